/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A backend counts the units of one driver's GPUs. The code in gpu/ knows no
 * hardware, and reaches the backend only through this table.
 */
#ifndef INVPKG_GPU_BACKEND_H
#define INVPKG_GPU_BACKEND_H

#include "uapi/invpkg_gpu.h"

struct device;
struct invpkg_gpu_node;
struct invpkg_gpu_package;
struct invpkg_job;

/* The GPU whose units are counted: the first that the backend's driver binds. */
struct invpkg_gpu {
	/* NULL if there is none. We hold no reference, and forget it as its driver leaves. */
	struct device *dev;
	/* The result of its last self-check, which the backend updates. */
	struct invpkg_gpu_check check;
};

struct invpkg_gpu_backend {
	/* The name of the platform driver. */
	const char *driver;
	/* The hardware's job queues, and the counters in each of its units. */
	unsigned int nr_queues, nr_counters;
	/* The sizes of the backend's structures that begin with a job, and with a package. */
	size_t job_size, package_size;

	int (*init)(void);
	void (*exit)(void);

	/* These are called under invpkg_gpu_sessions.lock, while the GPU is bound. */
	void (*find_node)(struct device *dev, struct invpkg_gpu_node *node);
	/* Fills @info without touching the hardware. */
	int (*describe)(struct invpkg_gpu *gpu, struct invpkg_gpu_info *info);
	/* Prepares to count, if it has not yet. With -ENODEV, @describe gives the cause. */
	int (*start)(struct invpkg_gpu *gpu);
	/* As @start, but it also runs the self-check. Returns -EBUSY if that gave no result. */
	int (*check)(struct invpkg_gpu *gpu, bool privileged);
	void (*set_exclusive)(bool exclusive);
	/* Undoes @start, if need be. With @unbinding it also forgets all about this GPU. */
	void (*stop)(struct invpkg_gpu *gpu, bool unbinding);

	/* These may be called at any time, even with no GPU. Only @sync may sleep. */
	void (*sync)(void);
	/* Some jobs that are queued or running have just become measured. */
	void (*adopt)(void);
	/* Returns whether @package has counts still to be booked, and then books them soon. */
	bool (*hurry)(struct invpkg_gpu_package *package);
	/* A job that the backend marked as gated has ended. This runs under its fence's lock. */
	void (*job_ended)(struct invpkg_job *job);
};

#endif /* INVPKG_GPU_BACKEND_H */
