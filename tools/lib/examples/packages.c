// SPDX-License-Identifier: LGPL-2.1-or-later
/* Prints the first base event of every process that we may see. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <invpkg.h>

static void print_process(const struct invpkg_row *row, const struct invpkg_info *info)
{
	/* Core types stay apart: an event may mean different things on them. */
	for (unsigned int type = 0; type < row->nr_core_types; type++) {
		const struct invpkg_counts *counts = invpkg_row_counts(row, type);

		if (!counts->run_ns || !row->nr_events)
			continue;
		printf("%d on %s: ", row->pid, info->core_types[type].pmu);
		if (counts->event[0].counted_ns)
			printf("%" PRIu64 " %s in %.0f%% of its time\n",
			       (uint64_t)counts->event[0].value, info->events[0].name,
			       100.0 * (double)counts->event[0].counted_ns / (double)counts->run_ns);
		else
			printf("not counted\n");
	}
}

int main(void)
{
	const struct invpkg_row *row = NULL;
	struct invpkg_rows *rows = NULL;
	struct invpkg *device = NULL;
	struct invpkg_info info;
	int err;

	err = invpkg_open(&device);
	if (!err)
		err = invpkg_get_info(device, &info, sizeof(info));
	if (!err)
		err = invpkg_read(device, 0, 0, &rows);
	while (!err && (row = invpkg_rows_next(rows, row))) {
		if (row->kind == INVPKG_ROW_PROCESS)
			print_process(row, &info);
	}
	if (err)
		fprintf(stderr, "invpkg: %s\n", strerror(-err));
	invpkg_rows_free(rows);
	invpkg_close(device);
	return !!err;
}
