// SPDX-License-Identifier: LGPL-2.1-or-later
/* A buffer of rows, and filling it from the device. */
#include <errno.h>
#include <stdlib.h>

#include "private.h"

#define MIN_ROOM	(64 * 1024)

int invpkg_rows_reset(struct invpkg_rows **rows)
{
	if (!*rows)
		*rows = calloc(1, sizeof(**rows));
	if (!*rows)
		return -ENOMEM;
	(*rows)->used = 0;
	return 0;
}

void invpkg_rows_free(struct invpkg_rows *rows)
{
	if (rows)
		free(rows->data);
	free(rows);
}

/* This reserves twice what is needed, because a reading that does not fit must be repeated. */
int invpkg_rows_reserve(struct invpkg_rows *rows, size_t more)
{
	size_t room;
	char *data;

	if (rows->data && more <= rows->room - rows->used)
		return 0;
	room = 2 * (rows->used + more) + MIN_ROOM;
	data = realloc(rows->data, room);
	if (!data)
		return -ENOMEM;
	rows->data = data;
	rows->room = room;
	return 0;
}

int invpkg_rows_fetch(struct invpkg_rows *rows, int fd, unsigned long request, pid_t pid,
		      unsigned int flags)
{
	struct invpkg_read read = { .flags = flags, .pid = pid };
	int err;

	rows->used = 0;
	do {
		err = invpkg_rows_reserve(rows, read.size);
		if (err)
			return err;
		read.rows = (uintptr_t)rows->data;
		read.size = rows->room;
		read.time_ns = rows->time_ns;
		err = invpkg_ioctl(fd, request, &read, sizeof(read));
	} while (err == -ENOSPC);
	if (err)
		return err;
	rows->used = read.size;
	rows->time_ns = read.time_ns;
	return 0;
}

static int reserve_for_all(struct invpkg *device, unsigned int flags, struct invpkg_rows *rows)
{
	struct invpkg_info info;
	size_t count, size;
	int err;

	err = invpkg_get_info(device, &info, sizeof(info));
	if (err)
		return err;
	count = info.nr_processes + (flags & INVPKG_READ_THREADS ? info.nr_threads : 0);
	size = sizeof(struct invpkg_row) + info.nr_core_types * INVPKG_COUNTS_SIZE(info.nr_events);
	return invpkg_rows_reserve(rows, count * size);
}

int invpkg_read(struct invpkg *device, pid_t pid, unsigned int flags, struct invpkg_rows **rows)
{
	int err = invpkg_rows_reset(rows);

	if (!err && !(*rows)->data)
		err = reserve_for_all(device, flags, *rows);
	if (err)
		return err;
	return invpkg_rows_fetch(*rows, device->fd, INVPKG_IOC_READ, pid, flags);
}

const struct invpkg_row *invpkg_rows_next(const struct invpkg_rows *rows,
					  const struct invpkg_row *row)
{
	return row ? invpkg_rows_after(rows, row) : invpkg_rows_at(rows, 0);
}

uint64_t invpkg_rows_time_ns(const struct invpkg_rows *rows)
{
	return rows->time_ns;
}
