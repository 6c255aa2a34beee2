/* SPDX-License-Identifier: GPL-2.0 */
/* The state that GPU sessions share with the ioctls and with the bus notifier. */
#ifndef INVPKG_GPU_SESSION_H
#define INVPKG_GPU_SESSION_H

#include <linux/mutex.h>

#include "backend.h"
#include "permission.h"

extern struct invpkg_gpu_sessions {
	/* Set once, as the module loads. NULL in a build without DRM. */
	const struct invpkg_gpu_backend *backend;
	/* Covers the rest. It nests in a device's lock, so it holds up an unbind. */
	struct mutex lock;
	struct invpkg_gpu gpu;
	unsigned int nr_open, nr_exclusive;
} invpkg_gpu_sessions;

/* The backend's driver has bound @dev, or is about to leave it. Hold the device's lock. */
void invpkg_gpu_sessions_bind(struct device *dev);
void invpkg_gpu_sessions_unbind(struct device *dev);

/* Fills @node. Returns 0 if the caller may count the GPU, and else -ENODEV or -EINTR. */
int invpkg_gpu_check_permission(struct invpkg_gpu_node *node);
/* Tells the backend what the open sessions need, and stops it if there are none. Hold the lock. */
void invpkg_gpu_sessions_settle(void);

#endif /* INVPKG_GPU_SESSION_H */
