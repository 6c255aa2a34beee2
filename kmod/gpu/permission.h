/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Says who may open a GPU session.
 *
 * A GPU session can delay the GPU's other users, so it is only for those who could delay
 * them anyway, by submitting jobs of their own.
 */
#ifndef INVPKG_GPU_PERMISSION_H
#define INVPKG_GPU_PERMISSION_H

#include <linux/types.h>

/* A GPU's render node. */
struct invpkg_gpu_node {
	dev_t number;
	char path[32];
};

/* Whether the caller may open @node, or has it open. Hold no lock: it looks up a path. */
bool invpkg_gpu_may_use(const struct invpkg_gpu_node *node);

#endif /* INVPKG_GPU_PERMISSION_H */
