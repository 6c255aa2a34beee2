// SPDX-License-Identifier: GPL-2.0
/* Keeps the result that the parts of a report write to, and their notes. */
#include <stdlib.h>

#include "output/table.h"
#include "report.h"
#include "util/progress.h"

void report_check(int error)
{
	progress_end();
	if (error)
		fatal("%s", error_message());
}

void report_end_result(struct report_job *job)
{
	if (job->result)
		result_end(job->result);
	job->result = NULL;
}

/* A JSON document holds rows of any plan. A CSV table has the columns of one. */
void report_use_plan(struct report_job *job, const struct plan *plan)
{
	if (job->result && !for_people(job))
		return;
	report_end_result(job);
	job->result = result_begin(&job->output, plan, job->flags);
	result_keep_column(job->result, job->sort);
	/* From now on, a blank line sets each piece apart from the one before. */
	job->flags |= RESULT_CONTINUES;
}

void report_note(struct report_job *job, const char *format, ...)
{
	va_list args;
	char *note;

	va_start(args, format);
	note = xvasprintf(format, args);
	va_end(args);
	/* A result would start a CSV table of its own. */
	if (!job->result && job->output.format == OUTPUT_CSV) {
		notice("%s", note);
	} else {
		if (!job->result)
			report_use_plan(job, job->capture->plan);
		result_note(job->result, "%s", note);
	}
	free(note);
}

struct table *report_table(struct report_job *job)
{
	report_end_result(job);
	fputc('\n', job->output.file);
	return table_new(&job->output);
}
