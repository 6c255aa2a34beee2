// SPDX-License-Identifier: GPL-2.0
/* Replacing the file that -o names only once there is something to replace it with. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/format/files.h"
#include "destination.h"
#include "util/util.h"

/* What is left to do, at exit or in destination_keep(). */
static struct {
	const char *path;
	bool created;
	/* Open on the earlier result, or -1. */
	int earlier;
} pending = { .earlier = -1 };

static void remove_created(void)
{
	if (pending.created)
		unlink(pending.path);
}

/* Beside @path if it can be, since only then can it take that name. */
static FILE *open_nameless(const char *path)
{
	char *copy = xstrdup(path);
	int fd = open(dirname(copy), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);

	free(copy);
	return fd < 0 ? tmpfile() : fdopen(fd, "w");
}

FILE *destination_open(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	struct stat status;

	pending.path = path;
	if (fd >= 0) {
		pending.created = true;
		atexit(remove_created);
		return fdopen(fd, "w");
	}
	if (errno != EEXIST)
		return NULL;
	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return fopen(path, "we");
	if (capture_is_database(path))
		fatal("%s is a recording or another database; remove it, or give -o another name",
		      path);
	pending.earlier = open(path, O_WRONLY | O_CLOEXEC);
	return pending.earlier < 0 ? NULL : open_nameless(path);
}

/* Fails where the new file could not be all that the old one was: a link, or another's. */
static bool replace_by_rename(int fd)
{
	char *link, *temporary;
	struct stat old;
	bool done;

	if (lstat(pending.path, &old) || !S_ISREG(old.st_mode) || old.st_nlink != 1 ||
	    fchown(fd, old.st_uid, old.st_gid) || fchmod(fd, old.st_mode & ACCESSPERMS))
		return false;
	link = xasprintf("/proc/self/fd/%d", fd);
	temporary = file_unused_name(pending.path, ".new");
	done = !linkat(AT_FDCWD, link, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW);
	if (done && rename(temporary, pending.path)) {
		unlink(temporary);
		done = false;
	}
	free(temporary);
	free(link);
	return done;
}

/* The room is claimed before the first byte is overwritten. */
static int replace_in_place(int fd)
{
	off_t size = lseek(fd, 0, SEEK_CUR);
	int error;

	if (size && fallocate(pending.earlier, FALLOC_FL_KEEP_SIZE, 0, size) && errno != EOPNOTSUPP)
		return -errno;
	error = file_copy(fd, pending.earlier);
	if (!error && (ftruncate(pending.earlier, size) || dup3(pending.earlier, fd, O_CLOEXEC) < 0))
		return -errno;
	return error;
}

int destination_keep(FILE *file)
{
	sigset_t all, before;
	int error;

	pending.created = false;
	if (pending.earlier < 0)
		return 0;
	/* Otherwise a loss of power could leave neither result. */
	if (fsync(fileno(file)))
		return -1;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	error = replace_by_rename(fileno(file)) ? 0 : replace_in_place(fileno(file));
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(pending.earlier);
	pending.earlier = -1;
	errno = -error;
	return error ? -1 : 0;
}
