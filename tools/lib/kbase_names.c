// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds the process that made a context. debugfs tells even of one that has ended,
 * but phones do not mount it. A living process can be asked through its descriptor.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kbase_abi.h"
#include "kbase_names.h"
#include "proc.h"

#define FIRST_PID_NAMESPACE	0xeffffffc

void invpkg_kbase_names_open(struct kbase_names *names)
{
	struct stat status;

	names->same_pids = stat("/proc/self/ns/pid", &status) || status.st_ino == FIRST_PID_NAMESPACE;
	names->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	inotify_add_watch(names->fd, KBASE_NODE, IN_OPEN);
	if (names->same_pids)
		inotify_add_watch(names->fd, KBASE_CONTEXTS, IN_CREATE);
}

void invpkg_kbase_names_close(struct kbase_names *names)
{
	if (names->fd >= 0)
		close(names->fd);
}

/* debugfs has a directory PID_ID for each context. */
static void remember(struct kbase_names *names, const char *directory)
{
	char *rest;
	pid_t pid = (pid_t)strtol(directory, &rest, 10);
	uint32_t id;

	if (*rest != '_')
		return;
	id = strtoul(rest + 1, NULL, 10);
	names->recent[id % KBASE_RECENT_NAMES].id = id;
	names->recent[id % KBASE_RECENT_NAMES].pid = pid;
}

void invpkg_kbase_names_update(struct kbase_names *names)
{
	_Alignas(struct inotify_event) char buffer[4096];
	const struct inotify_event *event;
	ssize_t size;

	while ((size = read(names->fd, buffer, sizeof(buffer))) > 0) {
		for (char *at = buffer; at < buffer + size; at += sizeof(*event) + event->len) {
			event = (const void *)at;
			if (event->len)
				remember(names, event->name);
		}
	}
}

static bool is_node(int directory, const char *name)
{
	char target[sizeof(KBASE_NODE)];

	return readlinkat(directory, name, target, sizeof(target)) == sizeof(target) - 1 &&
	       !memcmp(target, KBASE_NODE, sizeof(target) - 1);
}

static bool is_context(pid_t pid, int number, uint32_t id)
{
	int pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	int fd = pidfd < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, pidfd, number, 0);
	char path[32];
	uint32_t its;
	bool same;

	/* The process may have given the number to another file meanwhile. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	same = fd >= 0 && is_node(AT_FDCWD, path) && !ioctl(fd, KBASE_GET_CONTEXT_ID, &its) && its == id;
	if (fd >= 0)
		close(fd);
	if (pidfd >= 0)
		close(pidfd);
	return same;
}

/* If @id is NULL, any context will do. */
static bool holds_context(pid_t pid, const uint32_t *id)
{
	const struct dirent *entry;
	bool found = false;
	char path[32];
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds)
		return false;
	while (!found && (entry = readdir(fds)))
		found = is_node(dirfd(fds), entry->d_name) &&
			(!id || is_context(pid, (int)strtol(entry->d_name, NULL, 10), *id));
	closedir(fds);
	return found;
}

/* A child inherits the descriptor, but only the process that made a context can use it. */
static pid_t oldest_holder(pid_t pid, uint32_t id)
{
	struct invpkg_row row;

	while (!invpkg_proc_read(pid, &row) && holds_context(row.ppid, &id))
		pid = row.ppid;
	return pid;
}

static int is_pid(const struct dirent *entry)
{
	return entry->d_name[0] >= '1' && entry->d_name[0] <= '9';
}

/*
 * Returns the first holder of context @id, or with NULL passes every client to @fn. A new
 * context is most often a new process's, so the search begins with the highest pid.
 */
static pid_t search(const uint32_t *id, void (*fn)(pid_t pid, void *data), void *data)
{
	struct dirent **entries = NULL;
	pid_t found = 0;

	for (int i = scandir("/proc", &entries, is_pid, NULL) - 1; i >= 0; i--) {
		pid_t pid = (pid_t)strtol(entries[i]->d_name, NULL, 10);

		free(entries[i]);
		if (found || !holds_context(pid, id))
			continue;
		if (id)
			found = oldest_holder(pid, *id);
		else
			fn(pid, data);
	}
	free(entries);
	return found;
}

void invpkg_kbase_each_client(void (*fn)(pid_t pid, void *data), void *data)
{
	search(NULL, fn, data);
}

pid_t invpkg_kbase_name(struct kbase_names *names, uint32_t id, pid_t told)
{
	unsigned int at = id % KBASE_RECENT_NAMES;

	if (told > 0 && names->same_pids)
		return told;
	invpkg_kbase_names_update(names);
	if (names->recent[at].id == id && names->recent[at].pid)
		return names->recent[at].pid;
	return search(&id, NULL, NULL);
}
