// SPDX-License-Identifier: GPL-2.0
/* Picks the busiest of the module's exited processes, and words their ages. */
#include <stdlib.h>
#include <string.h>

#include "ended.h"
#include "util/number.h"
#include "util/rank.h"
#include "util/util.h"

#define MAX_AGE_NS	(300 * NSEC_PER_SEC)

static void rank(struct ended *ended, const struct invpkg_row *row)
{
	struct ended_process process = { .pid = row->pid, .end_ns = row->end_ns };

	memcpy(process.comm, row->comm, sizeof(process.comm));
	for (unsigned int core = 0; core < row->nr_core_types; core++)
		process.run_ns += invpkg_row_counts(row, core)->run_ns;
	RANK_INSERT(ended->processes, ended->count, process, run_ns);
}

void ended_update(struct ended *ended, const struct host *host, bool any_exit)
{
	struct invpkg_rows *rows = NULL;
	uint64_t time_ns = now_ns();

	for (unsigned int i = 0; i < ended->count; i++)
		any_exit |= ended->processes[i].end_ns + MAX_AGE_NS < time_ns;
	if (!host->device || (ended->read && !any_exit))
		return;
	*ended = (struct ended){ .read = true };
	if (!invpkg_read(host->device, 0, INVPKG_READ_EXITED, &rows))
		for (const struct invpkg_row *row = NULL; (row = invpkg_rows_next(rows, row));)
			if (row->end_ns && row->end_ns + MAX_AGE_NS >= time_ns)
				rank(ended, row);
	invpkg_rows_free(rows);
}

char *ended_describe(const struct ended *ended, size_t width)
{
	char *text = ended->count ? xstrdup("Ended lately:") : NULL;

	for (unsigned int i = 0; i < ended->count; i++) {
		const struct ended_process *process = &ended->processes[i];
		char age[NUMBER_LEN], run[NUMBER_LEN];
		char *item = xasprintf("%s %s ago (%s CPU)", process->comm,
				       text_duration(age, now_ns() - process->end_ns),
				       text_duration(run, process->run_ns));

		if (!i || strlen(text) + strlen(item) + 2 <= width)
			append(&text, i ? ", " : " ", "%s", item);
		free(item);
	}
	return text;
}
