// SPDX-License-Identifier: GPL-2.0
/* netlink-dump [threads]: takes every process's package over netlink, and counts them. */
#include <invpkg.h>
#include <stdio.h>

#include "lib/process.h"

int main(int argc, char **argv __attribute__((unused)))
{
	const struct invpkg_row *row = NULL;
	struct invpkg_rows *rows = NULL;
	unsigned int count = 0;

	must(!invpkg_dump(0, argc > 1 ? INVPKG_READ_THREADS : 0, &rows));
	while ((row = invpkg_rows_next(rows, row)))
		count++;
	printf("%u\n", count);
	return !count;
}
