// SPDX-License-Identifier: LGPL-2.1-or-later
/* Describes a process from /proc, for the sources that work without the module. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clock.h"
#include "proc.h"

/* These are numbered as in proc(5). */
enum { FIELD_STATE = 3, FIELD_PPID, FIELD_START = 22 };

/* /proc's clock runs on while the system is suspended, and that of a row does not. */
static uint64_t to_monotonic(uint64_t ticks)
{
	uint64_t monotonic_ns = now_ns();
	uint64_t age_ns = clock_ns(CLOCK_BOOTTIME) - ticks * (1000000000 / sysconf(_SC_CLK_TCK));

	return age_ns < monotonic_ns ? monotonic_ns - age_ns : 0;
}

static int parse_stat(char *text, struct invpkg_row *row)
{
	/* The name may hold anything, brackets too. */
	char *name = strchr(text, '('), *rest = strrchr(text, ')'), *field;

	if (!name || !rest || rest < name)
		return -ESRCH;
	*rest = '\0';
	snprintf(row->comm, sizeof(row->comm), "%s", name + 1);
	rest += rest[1] ? 2 : 1;
	for (int number = FIELD_STATE; (field = strsep(&rest, " ")); number++) {
		if (number == FIELD_PPID)
			row->ppid = (int)strtol(field, NULL, 10);
		if (number == FIELD_START)
			row->start_ns = to_monotonic(strtoull(field, NULL, 10));
	}
	return 0;
}

int invpkg_proc_read(pid_t pid, struct invpkg_row *row)
{
	char path[32], text[1024] = "";
	struct stat status;
	int fd, err;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT ? -ESRCH : -errno;
	err = fstat(fd, &status) || read(fd, text, sizeof(text) - 1) < 0 ? -ESRCH : 0;
	close(fd);
	if (err)
		return err;
	*row = (struct invpkg_row){
		.size = sizeof(*row), .kind = INVPKG_ROW_PROCESS,
		.pid = pid, .uid = status.st_uid,
	};
	return parse_stat(text, row);
}
