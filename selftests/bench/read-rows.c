// SPDX-License-Identifier: GPL-2.0
/*
 * read-rows device|netlink [threads|exited]
 *
 * Takes every process's row through the library, and prints how many rows there were.
 */
#include <err.h>
#include <invpkg.h>
#include <stdio.h>
#include <string.h>

#include "lib/process.h"

int main(int argc, char **argv)
{
	const struct invpkg_row *row = NULL;
	struct invpkg_rows *rows = NULL;
	unsigned int count = 0, flags = 0;
	struct invpkg *device;

	if (argc < 2 || argc > 3)
		errx(2, "usage: read-rows device|netlink [threads|exited]");
	if (argc == 3)
		flags = strcmp(argv[2], "threads") ? INVPKG_READ_EXITED : INVPKG_READ_THREADS;
	if (!strcmp(argv[1], "netlink"))
		must(!invpkg_dump(0, flags, &rows));
	else
		must(!invpkg_open(&device) && !invpkg_read(device, 0, flags, &rows));
	while ((row = invpkg_rows_next(rows, row)))
		count++;
	printf("%u\n", count);
	return !count;
}
