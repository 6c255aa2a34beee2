// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the machine's GPUs and a process's files on them, and reads those files' fdinfo. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "drm_usage.h"

/* panthor's switch has a bit for cycles and a bit for time. panfrost's is a boolean. */
#define PANTHOR_PROFILE_ALL	3

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static void find_name(char name[DRM_NAME_LEN], const char *device, const char *pattern)
{
	char path[PATH_MAX], real[PATH_MAX];
	glob_t found;

	snprintf(path, sizeof(path), "%s/%s", device, pattern);
	if (!glob(path, 0, NULL, &found) && realpath(found.gl_pathv[0], real))
		snprintf(name, DRM_NAME_LEN, "%.*s", DRM_NAME_LEN - 1, strrchr(real, '/') + 1);
	globfree(&found);
}

static void find_switch(struct drm_gpu *gpu, const char *device)
{
	char text[16] = "";
	FILE *file;

	snprintf(gpu->switch_path, sizeof(gpu->switch_path), "%s/profiling", device);
	file = fopen(gpu->switch_path, "re");
	if (!file) {
		gpu->switch_path[0] = '\0';
		return;
	}
	if (fgets(text, sizeof(text), file))
		gpu->switch_now = strtoul(text, NULL, 0);
	fclose(file);
	gpu->switch_on = strcmp(gpu->driver, "panthor") ? 1 : PANTHOR_PROFILE_ALL;
}

unsigned int invpkg_drm_gpus(struct drm_gpu gpus[DRM_MAX_GPUS])
{
	unsigned int count = 0;
	glob_t devices;

	if (glob("/sys/class/drm/renderD*/device", 0, NULL, &devices))
		return 0;
	for (; count < devices.gl_pathc && count < DRM_MAX_GPUS; count++) {
		const char *device = devices.gl_pathv[count];
		struct drm_gpu *gpu = &gpus[count];

		*gpu = (struct drm_gpu){ .driver = "the GPU's driver" };
		find_name(gpu->driver, device, "driver");
		find_name(gpu->render_node, device, "drm/renderD*");
		find_name(gpu->primary_node, device, "drm/card*");
		find_switch(gpu, device);
	}
	globfree(&devices);
	return count;
}

/* This reads the links and does not follow them, which could hang on a network's file system. */
void invpkg_drm_each_fd(pid_t pid, void (*fn)(pid_t pid, int fd, const char *node, void *data),
			void *data)
{
	const struct dirent *entry;
	char path[64];
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds)
		return;
	while ((entry = readdir(fds))) {
		ssize_t length = readlinkat(dirfd(fds), entry->d_name, path, sizeof(path) - 1);

		path[length > 0 ? length : 0] = '\0';
		if (after(path, DRM_NODES "/"))
			fn(pid, (int)strtol(entry->d_name, NULL, 10), after(path, DRM_NODES "/"), data);
	}
	closedir(fds);
}

struct drm_engine *invpkg_drm_engine(struct drm_usage *usage, const char *name)
{
	struct drm_engine *engine = usage->engines;

	for (; engine < usage->engines + usage->nr_engines; engine++)
		if (!strncmp(engine->name, name, DRM_NAME_LEN - 1))
			return engine;
	if (usage->nr_engines == DRM_MAX_ENGINES)
		return NULL;
	usage->nr_engines++;
	*engine = (struct drm_engine){ .capacity = 1 };
	snprintf(engine->name, sizeof(engine->name), "%.*s", DRM_NAME_LEN - 1, name);
	return engine;
}

static void take_busy(struct drm_usage *usage, const char *name, enum drm_measure measure,
		      uint64_t value)
{
	/* v3d lists the jobs that it runs on a CPU as those of an engine. */
	struct drm_engine *engine = strcmp(name, "cpu") ? invpkg_drm_engine(usage, name) : NULL;

	if (!engine)
		return;
	engine->busy[measure] = value;
	usage->has[measure] = true;
}

static void take_pair(struct drm_usage *usage, const char *key, uint64_t value, const char *unit)
{
	if (!strcmp(key, "drm-client-id")) {
		usage->client_id = value;
	} else if (after(key, "drm-engine-capacity-")) {
		struct drm_engine *engine = invpkg_drm_engine(usage, after(key, "drm-engine-capacity-"));

		if (engine && value)
			engine->capacity = value;
	} else if (after(key, "drm-engine-") && !strcmp(unit, "ns")) {
		take_busy(usage, after(key, "drm-engine-"), DRM_TIME, value);
	} else if (after(key, "drm-cycles-") && !*unit) {
		take_busy(usage, after(key, "drm-cycles-"), DRM_CYCLES, value);
	}
}

void invpkg_drm_parse(FILE *fdinfo, struct drm_usage *usage)
{
	char *line = NULL;
	size_t room = 0;

	*usage = (struct drm_usage){};
	while (getline(&line, &room, fdinfo) > 0) {
		char *rest = line, *key = strsep(&rest, ":");
		uint64_t value;

		if (!rest)
			continue;
		rest[strcspn(rest, "\n")] = '\0';
		rest += strspn(rest, " \t");
		if (!isdigit((unsigned char)*rest))
			continue;
		errno = 0;
		value = strtoull(rest, &rest, 10);
		if (!errno)
			take_pair(usage, key, value, rest + strspn(rest, " \t"));
	}
	free(line);
}

int invpkg_drm_read(pid_t pid, int fd, struct drm_usage *usage)
{
	char path[64];
	FILE *file;
	int err;

	snprintf(path, sizeof(path), "/proc/%d/fdinfo/%d", pid, fd);
	file = fopen(path, "re");
	if (!file)
		return -errno;
	invpkg_drm_parse(file, usage);
	err = ferror(file) ? -ESRCH : 0;
	fclose(file);
	return err;
}

int invpkg_drm_borrow(pid_t pid, int fd)
{
	int pidfd = (int)syscall(SYS_pidfd_open, pid, 0), own;

	if (pidfd < 0)
		return -errno;
	own = (int)syscall(SYS_pidfd_getfd, pidfd, fd, 0);
	if (own < 0)
		own = -errno;
	close(pidfd);
	return own;
}
