// SPDX-License-Identifier: GPL-2.0
/* Tries each path that may lead to a mapped file, and checks that it led to the right one. */
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "mapped.h"

#define elf_header_t	ElfW(Ehdr)

/* These stand in @fds for a file that has no descriptor yet, and one that needs none any more. */
#define NOT_HELD	(-1)
#define OPENED		(-2)

/* The ways to a file, the surest first. */
enum route { BY_MAPPING, BY_PROCESS_ROOT, BY_PATH, BY_PROGRAM, NR_ROUTES };

void held_files_init(struct held_files *held)
{
	*held = (struct held_files){};
	pthread_mutex_init(&held->lock, NULL);
}

void held_files_free(struct held_files *held)
{
	for (unsigned int i = 0; i < held->count; i++)
		if (held->fds[i] >= 0)
			close(held->fds[i]);
	free(held->fds);
	names_free(&held->keys);
	pthread_mutex_destroy(&held->lock);
}

static bool is_vdso(const struct mapping *mapping)
{
	return !strcmp(mapping->path, "[vdso]");
}

static bool is_file(const struct mapping *mapping)
{
	return mapping->path[0] == '/' && strcmp(mapping->path, "//anon") != 0;
}

char *mapping_key(const struct mapping *mapping)
{
	return xasprintf("%s %" PRIu64 " %s", mapping->build_id,
			 is_vdso(mapping) ? mapping->start > UINT32_MAX : mapping->inode, mapping->path);
}

/*
 * Only root may open /proc/PID/map_files. The other routes let any user reach a
 * container's files and a deleted program.
 */
static char *route_path(const struct mapping *mapping, enum route route)
{
	switch (route) {
	case BY_MAPPING:
		return xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->tid,
				 mapping->start, mapping->end);
	case BY_PROCESS_ROOT:
		return xasprintf("/proc/%d/root%s", mapping->tid, mapping->path);
	case BY_PATH:
		return xstrdup(mapping->path);
	default:
		return xasprintf("/proc/%d/exe", mapping->tid);
	}
}

/* The caller holds the lock. */
static int *find_held(struct held_files *held, const struct mapping *mapping)
{
	char *key = mapping_key(mapping);
	unsigned int number = names_add(&held->keys, key);

	free(key);
	if (number > held->count)
		*ARRAY_APPEND(held->fds, held->count) = NOT_HELD;
	return &held->fds[number - 1];
}

void mapping_hold(struct held_files *held, const struct mapping *mapping)
{
	int *fd;

	if (!is_file(mapping))
		return;
	pthread_mutex_lock(&held->lock);
	fd = find_held(held, mapping);
	for (enum route route = 0; *fd == NOT_HELD && route < NR_ROUTES; route++) {
		char *path = route_path(mapping, route);

		*fd = open(path, O_PATH | O_CLOEXEC);
		free(path);
	}
	pthread_mutex_unlock(&held->lock);
}

/* Replace the mapping's entry in @fds with @state, and return the old entry. */
static int swap_held(struct held_files *held, const struct mapping *mapping, int state)
{
	int *entry, fd;

	pthread_mutex_lock(&held->lock);
	entry = find_held(held, mapping);
	fd = *entry;
	*entry = state;
	pthread_mutex_unlock(&held->lock);
	return fd;
}

/* A time in the future comes from a wrong clock, and tells nothing. */
static bool changed_since(const struct stat *status, uint64_t monotonic_ns)
{
	/* Deleting a file moves its ctime, and "cp -p" sets its mtime back. */
	const struct timespec *changed = status->st_nlink ? &status->st_ctim : &status->st_mtim;
	struct timespec now;
	double age_ns;

	clock_gettime(CLOCK_REALTIME, &now);
	age_ns = (double)(now.tv_sec - changed->tv_sec) * NSEC_PER_SEC +
		 (double)(now.tv_nsec - changed->tv_nsec);
	return age_ns >= 0 && age_ns < (double)(now_ns() - monotonic_ns);
}

/*
 * A file can be rewritten under the same inode, and an inode's number can be reused. So
 * without a build id the file must not have changed since it was mapped.
 */
static bool is_same_file(const struct symfile_header *header, const struct mapping *mapping)
{
	if (*mapping->build_id)
		return !strcmp(mapping->build_id, header->build_id);
	return mapping->inode == header->status.st_ino &&
	       !changed_since(&header->status, mapping->time_ns);
}

/* This frees @path. */
static struct symfile *open_checked(char *path, const struct mapping *mapping)
{
	struct symfile *file = symfile_open(path, mapping->path);

	free(path);
	if (!file || (symfile_header(file)->nr_segments && is_same_file(symfile_header(file), mapping)))
		return file;
	symfile_close(file);
	return NULL;
}

/* Every process of our own word size has the vDSO that we have. */
static struct symfile *open_vdso(const struct mapping *mapping)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const elf_header_t *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct symfile *file = NULL;
	char path[32];
	int fd;

	if (!image || (mapping->start > UINT32_MAX) != (sizeof(image) > 4))
		return NULL;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return NULL;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) > 0)
		file = symfile_open(path, path);
	close(fd);
	return file;
}

struct symfile *mapping_open(struct held_files *held, const struct mapping *mapping)
{
	struct symfile *file = NULL;
	int fd;

	if (!is_file(mapping))
		return is_vdso(mapping) ? open_vdso(mapping) : NULL;
	fd = swap_held(held, mapping, OPENED);
	if (fd >= 0) {
		file = open_checked(xasprintf("/proc/self/fd/%d", fd), mapping);
		close(fd);
	}
	for (enum route route = 0; !file && route < NR_ROUTES; route++)
		file = open_checked(route_path(mapping, route), mapping);
	if (!file)
		swap_held(held, mapping, NOT_HELD);
	return file;
}
