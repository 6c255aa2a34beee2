/* SPDX-License-Identifier: GPL-2.0 */
/* The ioctls of drm-sim, a driver for tests whose jobs only take time. */
#ifndef DRM_SIM_H
#define DRM_SIM_H

#include <drm/drm.h>

#define SIM_SYSFS		"/sys/devices/platform/drm-sim"
#define SIM_QUEUES		3
/* Shaped like v3d, this queue stands for the jobs that the driver runs on a CPU. */
#define SIM_CPU_QUEUE		2
/* Shaped like panthor, this queue stands for the jobs that only change page tables. */
#define SIM_BIND_QUEUE		2
/* Shaped like panthor, a queue hands this many jobs to the hardware at once. */
#define SIM_RING_JOBS		4
#define SIM_CYCLES_PER_US	800

/* The bits of the file "profiling", which are panthor's. */
#define SIM_PROFILE_CYCLES	1
#define SIM_PROFILE_TIME	2

struct sim_submit {
	__u32 queue;
	__u32 us;
};

enum sim_ending {
	SIM_CANCEL,	/* each job ends with an error, as in panthor */
	SIM_DROP,	/* the jobs in the ring are freed, and their fences never signal */
};

struct sim_destroy {
	__u32 queue;
	__u32 ending;
};

enum { DRM_SIM_SUBMIT, DRM_SIM_WAIT, DRM_SIM_DESTROY };

#define DRM_IOCTL_SIM_SUBMIT	DRM_IOW(DRM_COMMAND_BASE + DRM_SIM_SUBMIT, struct sim_submit)
/* Waits until the file has no job left. */
#define DRM_IOCTL_SIM_WAIT	DRM_IO(DRM_COMMAND_BASE + DRM_SIM_WAIT)
/* Destroys a queue's scheduler and makes a new one. Only the panthor shape has it. */
#define DRM_IOCTL_SIM_DESTROY	DRM_IOW(DRM_COMMAND_BASE + DRM_SIM_DESTROY, struct sim_destroy)

#endif
