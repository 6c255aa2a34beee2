// SPDX-License-Identifier: GPL-2.0
/* The attributes of a netlink package. */
#include <stdlib.h>
#include <string.h>

#include "lib/package.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct nlattr *attributes = malloc(size + 1);
	struct invpkg_rows *rows = NULL;
	const struct invpkg_row *row;
	uint64_t lost;

	if (!attributes || invpkg_rows_reset(&rows))
		abort();
	memcpy(attributes, data, size);
	invpkg_parse_package(attributes, (int)size, rows, &lost);
	row = invpkg_rows_next(rows, NULL);
	if (row && (row->size > sizeof(*row) + size || !memchr(row->comm, 0, sizeof(row->comm)) ||
		    (char *)invpkg_row_counts(row, row->nr_core_types) > (char *)row + row->size))
		abort();
	invpkg_rows_free(rows);
	free(attributes);
	return 0;
}
