// SPDX-License-Identifier: GPL-2.0
/*
 * Scans the cgroup file system for ids and paths, and caches them. A cgroup's id is the
 * handle of its directory, and is never used again.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <mntent.h>
#include <search.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "cgroups.h"
#include "lib/removed_cgroup.h"
#include "util/util.h"

#define UNKNOWN		"(unknown)"
/* Once this many cgroups are cached, those that were removed are forgotten. */
#define MAX_KEPT	16384

struct cgroup {
	uint64_t id;
	char path[];
};

/* This is static because nftw() passes no argument to its callback. */
static struct {
	void *tree;
	size_t count;
	size_t root_length;
} known;

static int compare_ids(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static const struct cgroup *remember(uint64_t id, const char *path)
{
	struct cgroup **found = tfind(&id, &known.tree, compare_ids), *cgroup;

	if (found)
		return *found;
	cgroup = xcalloc(1, sizeof(*cgroup) + strlen(path) + 1);
	cgroup->id = id;
	memcpy(cgroup->path, path, strlen(path));
	if (!tsearch(cgroup, &known.tree, compare_ids))
		fatal("out of memory");
	known.count++;
	return cgroup;
}

/* On a 64-bit kernel this is also the inode number, but on a 32-bit one that is only half of it. */
static uint64_t id_of(const char *path, const struct stat *status)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + sizeof(uint64_t)];
	} named = { .handle.handle_bytes = sizeof(uint64_t) };
	uint64_t id = status->st_ino;
	int mount;

	if (!name_to_handle_at(AT_FDCWD, path, &named.handle, &mount, 0))
		memcpy(&id, named.room + offsetof(struct file_handle, f_handle), sizeof(id));
	return id;
}

static int visit(const char *path, const struct stat *status, int type, struct FTW *place)
{
	if (type == FTW_D || type == FTW_DNR)
		remember(id_of(path, status), place->level ? path + known.root_length : "/");
	return 0;
}

/* Returns the first place where a file system of @type is mounted, or NULL. free() it. */
static char *find_mount(const char *type)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *found = NULL;

	if (!mounts)
		return NULL;
	while (!found && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, type))
			found = xstrdup(mount->mnt_dir);
	endmntent(mounts);
	return found;
}

static void scan(void)
{
	char *root = find_mount("cgroup2");

	if (!root)
		return;
	known.root_length = strlen(root);
	nftw(root, visit, 16, FTW_PHYS | FTW_MOUNT);
	free(root);
}

static _Noreturn void refuse(const char *path, const char *root)
{
	const char *hint = "";

	if (errno != ENOENT && errno != ENOTDIR)
		fatal("cannot open the cgroup %s: %m", path);
	if (strchr(path, ','))
		hint = "; -G takes one cgroup, for all events";
	else if (find_mount("cgroup"))
		hint = "; those of cgroup v1 cannot be counted";
	fatal("there is no cgroup %s under %s%s", path, root, hint);
}

int cgroup_open(const char *path)
{
	char *root = find_mount("cgroup2"), *whole;
	int fd;

	if (!root && find_mount("cgroup"))
		fatal("only cgroup v1 is mounted, and -G needs cgroup v2");
	if (!root)
		fatal("-G needs cgroup v2, which is not mounted; try \"mount -t cgroup2 none /sys/fs/cgroup\"");
	whole = strncmp(path, root, strlen(root)) ? xasprintf("%s/%s", root, path) : xstrdup(path);
	fd = open(whole, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		refuse(path, root);
	free(whole);
	free(root);
	return fd;
}

const char *cgroup_path(uint64_t id)
{
	struct cgroup **found = tfind(&id, &known.tree, compare_ids);
	struct invpkg_removed_cgroup removed;

	if (found)
		return (*found)->path;
	if (known.count > MAX_KEPT) {
		tdestroy(known.tree, free);
		known.tree = NULL;
		known.count = 0;
	}
	scan();
	/* The module is asked second, so that a cgroup which goes during the scan is not missed. */
	removed = (struct invpkg_removed_cgroup){ .id = id };
	return remember(id, invpkg_find_removed_cgroup(&removed) ? UNKNOWN : removed.path)->path;
}
