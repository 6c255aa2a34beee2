// SPDX-License-Identifier: GPL-2.0
/* The rows of a report by command name or by cgroup. */
#include <stdlib.h>

#include "report.h"

static struct json_object *json_group(const struct report_job *job, const struct capture_row *row)
{
	struct json_object *object = json_dict();

	json_set_text(object, job->grouping->noun, row->name);
	json_set_u64(object, "nr_processes", row->calls);
	json_set_text(object, "command", row->task->command);
	return object;
}

void report_groups(struct report_job *job, struct capture_table *groups, size_t shown)
{
	report_use_plan(job, groups->plan);
	result_section(job->result, job->grouping->key, job->grouping->noun);
	for (const struct capture_row *row = groups->rows; row < groups->rows + shown; row++) {
		const char *command = row->task->command ?: "";
		char *detail = row->calls > 1 ? xasprintf("%ju x %s", (uintmax_t)row->calls, command) :
						xasprintf("%s", command);
		struct result_item item = { .name = row->name, .detail = detail };

		if (job->output.format == OUTPUT_JSON)
			item = (struct result_item){ .name = row->name, .json = json_group(job, row) };
		result_item(job->result, &item, capture_row_counts(groups, row));
		free(detail);
	}
}
