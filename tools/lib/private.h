/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shared within the library, and not exported. */
#ifndef INVPKG_PRIVATE_H
#define INVPKG_PRIVATE_H

#include "invpkg.h"

#define INVPKG_MODULE	"invpkg"

struct invpkg {
	int fd;
};

struct invpkg_rows {
	char *data;
	size_t used, room;
	uint64_t time_ns;
};

static inline const struct invpkg_row *invpkg_rows_at(const struct invpkg_rows *rows, size_t offset)
{
	return offset < rows->used ? (const struct invpkg_row *)(rows->data + offset) : NULL;
}

static inline const struct invpkg_row *invpkg_rows_after(const struct invpkg_rows *rows,
							 const struct invpkg_row *row)
{
	return invpkg_rows_at(rows, (size_t)((const char *)row - rows->data) + row->size);
}

/* Returns a new descriptor of the device. */
int invpkg_open_fd(void);

/* An ioctl whose argument has the @size that the caller was compiled with. */
int invpkg_ioctl(int fd, unsigned long request, void *argument, size_t size);

/* Makes *@rows if it is NULL, and empties it. */
int invpkg_rows_reset(struct invpkg_rows **rows);
int invpkg_rows_reserve(struct invpkg_rows *rows, size_t more);

/* Replaces the contents of @rows by INVPKG_IOC_READ or INVPKG_IOC_SESSION_READ. */
int invpkg_rows_fetch(struct invpkg_rows *rows, int fd, unsigned long request, pid_t pid,
		      unsigned int flags);

/* The module that modprobe would load. */
struct invpkg_module_file {
	char path[256];
	/* The release of the kernel that it was built for. */
	char release[72];
	int is_signed;
};

int invpkg_find_module(struct invpkg_module_file *file);

#endif
