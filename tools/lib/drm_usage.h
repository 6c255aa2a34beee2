/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What DRM drivers tell of each open file's use of the GPU, in /proc/PID/fdinfo.
 * The kernel's Documentation/gpu/drm-usage-stats.rst has the format. The shared
 * library does not export this.
 */
#ifndef INVPKG_DRM_USAGE_H
#define INVPKG_DRM_USAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define DRM_NODES	"/dev/dri"
#define DRM_MAX_GPUS	8
#define DRM_MAX_ENGINES	16
#define DRM_NAME_LEN	32

/* A device that has a render node, unlike one that only drives a display. */
struct drm_gpu {
	char driver[DRM_NAME_LEN];
	/* These are names in DRM_NODES. */
	char render_node[DRM_NAME_LEN], primary_node[DRM_NAME_LEN];
	/* The file in sysfs that switches the driver's accounting on, or "" if it has none. */
	char switch_path[192];
	/* What that file holds when time and cycles are both on, and what it holds now. */
	unsigned int switch_on, switch_now;
};

enum drm_measure { DRM_TIME, DRM_CYCLES, DRM_MEASURES };

struct drm_engine {
	char name[DRM_NAME_LEN];
	/* Nanoseconds and cycles, each summed over @capacity engines of one kind. */
	uint64_t busy[DRM_MEASURES];
	uint64_t capacity;
};

struct drm_usage {
	/* This is the same for all descriptors of one open file, and 0 if the driver has none. */
	uint64_t client_id;
	bool has[DRM_MEASURES];
	unsigned int nr_engines;
	struct drm_engine engines[DRM_MAX_ENGINES];
};

/* Returns how many GPUs there are. It reads only sysfs, and so wakes none of them. */
unsigned int invpkg_drm_gpus(struct drm_gpu gpus[DRM_MAX_GPUS]);

/* Calls @fn for each descriptor of @pid that is open on a file in DRM_NODES. */
void invpkg_drm_each_fd(pid_t pid, void (*fn)(pid_t pid, int fd, const char *node, void *data),
			void *data);

/* Lines that it does not understand are passed over. */
void invpkg_drm_parse(FILE *fdinfo, struct drm_usage *usage);
int invpkg_drm_read(pid_t pid, int fd, struct drm_usage *usage);

/* Returns a descriptor of our own for the file that @pid has open as @fd. */
int invpkg_drm_borrow(pid_t pid, int fd);

/* Returns the engine called @name, which it adds if need be, or NULL if there is no room. */
struct drm_engine *invpkg_drm_engine(struct drm_usage *usage, const char *name);

#endif
