// SPDX-License-Identifier: GPL-2.0
/* Handles a recording as a plain file: recognises it, names the files beside it and copies it. */
#include <fcntl.h>
#include <unistd.h>

#include "common.h"
#include "files.h"

/*
 * The recorder locks this byte to mark the file as live. It follows the bytes that
 * SQLite locks, in a page that SQLite never reads or writes.
 */
#define LIVE_BYTE	0x40000200

bool capture_is_database(const char *path)
{
	static const char magic[] = "SQLite format 3";
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char start[sizeof(magic)];
	bool found;

	if (fd < 0)
		return false;
	found = pread(fd, start, sizeof(start), 0) == sizeof(start) &&
		!memcmp(start, magic, sizeof(magic));
	close(fd);
	return found;
}

void file_mark_live(int fd)
{
	fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK, .l_start = LIVE_BYTE, .l_len = 1 });
}

bool file_is_live(int fd)
{
	struct flock lock = { .l_type = F_RDLCK, .l_start = LIVE_BYTE, .l_len = 1 };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

char *file_journal(const char *path)
{
	struct stat status;
	/* SQLite follows links, and puts the journal beside the file itself. */
	char *real = !lstat(path, &status) && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
	char *journal = xasprintf("%s-journal", real ?: path);

	free(real);
	return journal;
}

char *file_unused_name(const char *path, const char *suffix)
{
	char *name = xasprintf("%s%s", path, suffix);
	struct stat status;

	for (unsigned int number = 1; !lstat(name, &status); number++) {
		free(name);
		name = xasprintf("%s%s.%u", path, suffix, number);
	}
	return name;
}

int file_copy(int from, int to)
{
	char block[65536];
	off_t done = 0;
	ssize_t size;

	while ((size = pread(from, block, sizeof(block), done)) > 0) {
		size = write(to, block, size);
		if (size < 0)
			break;
		done += size;
	}
	return size < 0 ? -errno : 0;
}
