// SPDX-License-Identifier: GPL-2.0
/* Writes a result as one CSV table, in which the column "scope" says what each row is. */
#include <stdlib.h>
#include <string.h>

#include <json-c/printbuf.h>

#include "source/rows.h"
#include "writer.h"

static bool has_shared(const struct quantity *quantity)
{
	return quantity->event && event_is_gpu_counter(quantity->event);
}

static bool has_coverage(const struct quantity *quantity)
{
	return quantity->event && (event_is_cpu_counter(quantity->event) || has_shared(quantity));
}

static void put_heading(struct csv *csv, const struct quantity *quantity, const char *suffix)
{
	char *heading = xasprintf("%s %s", quantity_key(quantity), suffix);

	csv_text(csv, heading);
	free(heading);
}

static void begin(struct result *result)
{
	static const char *const headings[] = {
		"scope", "core_type", "start_ns", "end_ns", "pid", "tid", "ppid", "uid", "exited",
		"name", "detail",
	};
	struct csv *csv = &result->csv;

	csv->file = result->output->file;
	result->estimates = printbuf_new();
	result->reasons = printbuf_new();
	if (!result->estimates || !result->reasons)
		fatal("out of memory");
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		csv_text(csv, headings[i]);
	for (unsigned int i = 0; i < result->nr_quantities; i++) {
		const struct quantity *quantity = &result->quantities[i];

		csv_text(csv, quantity_key(quantity));
		if (has_coverage(quantity))
			put_heading(csv, quantity, "coverage");
		if (has_shared(quantity))
			put_heading(csv, quantity, "shared");
	}
	csv_text(csv, "samples");
	csv_text(csv, "estimates");
	csv_text(csv, "notes");
	csv_end_row(csv);
}

static void put_if(struct csv *csv, bool present, uint64_t value)
{
	if (present)
		csv_u64(csv, value);
	else
		csv_text(csv, NULL);
}

static void put_identity(struct result *result, const char *scope, const struct entry *entry,
			 int core)
{
	static const struct invpkg_row nobody = { .kind = INVPKG_ROW_EXITED };
	const struct invpkg_row *task = entry->task ?: &nobody;
	bool thread = task->kind == INVPKG_ROW_THREAD;
	bool real = thread || task->kind == INVPKG_ROW_PROCESS;
	const struct result_item *item = entry->item;
	struct csv *csv = &result->csv;

	csv_text(csv, scope);
	csv_text(csv, core == CORE_ALL ? NULL : result->plan->machine.core_types[core].name);
	put_if(csv, entry->end_ns, entry->start_ns);
	put_if(csv, entry->end_ns, entry->end_ns);
	put_if(csv, real, task->pid);
	put_if(csv, thread, task->tid);
	put_if(csv, real, task->ppid);
	put_if(csv, real, task->uid);
	put_if(csv, real, !!(task->flags & INVPKG_ROW_FINAL));
	csv_text(csv, item ? item->name : entry->task ? row_name(task) : NULL);
	csv_text(csv, item ? item->detail : invpkg_row_command(task));
}

static void put_figure(struct csv *csv, const struct quantity *quantity, const struct figure *figure)
{
	if (figure->absent || figure->text)
		csv_text(csv, figure->text);
	else if (quantity->event)
		csv_u64(csv, figure->count);
	else
		csv_real(csv, figure->value);

	if (has_coverage(quantity) && figure->absent)
		csv_text(csv, NULL);
	else if (has_coverage(quantity))
		csv_real(csv, figure->coverage);
	if (has_shared(quantity))
		put_if(csv, !figure->shared_absent, figure->shared);
}

static void add(struct printbuf *list, const char *separator, const char *text)
{
	if (list->bpos)
		printbuf_memappend(list, separator, (int)strlen(separator));
	printbuf_memappend(list, text, (int)strlen(text));
}

static void add_reason(struct result *result, const struct quantity *quantity, const char *reason)
{
	if (!reason || !*reason)
		return;
	add(result->reasons, "; ", quantity_key(quantity));
	add(result->reasons, ": ", reason);
}

static void add_shared_reason(struct result *result, const struct quantity *quantity,
			      const struct figure *figure)
{
	if (!has_shared(quantity) || !figure->shared_absent || !*figure->shared_absent ||
	    figure->shared_absent == figure->absent)
		return;
	add(result->reasons, "; ", quantity_key(quantity));
	add(result->reasons, " ", "shared");
	add(result->reasons, ": ", figure->shared_absent);
}

/* Returns true if some figure has no total, so that each core type needs a row. */
static bool put_row(struct result *result, const char *scope, const struct entry *entry, int core)
{
	struct csv *csv = &result->csv;
	bool apart = false;

	put_identity(result, scope, entry, core);
	for (unsigned int i = 0; i < result->nr_quantities; i++) {
		const struct quantity *quantity = &result->quantities[i];
		struct figure figure = { .state = FIGURE_ABSENT, .absent = "", .shared_absent = "" };

		if (core == CORE_ALL || quantity_is_per_core(quantity))
			figure = quantity_read_on(quantity, entry->counts, core);
		put_figure(csv, quantity, &figure);
		apart |= figure.apart;
		if (figure.state == FIGURE_PARTIAL)
			add(result->estimates, " ", quantity_key(quantity));
		add_reason(result, quantity, figure.absent ?: figure.note);
		add_shared_reason(result, quantity, &figure);
		add_reason(result, quantity, figure.few ? "too few samples" : NULL);
		add_reason(result, quantity, figure.impossible);
	}
	put_if(csv, entry->counts->sampled, count_samples(entry->counts, core));
	csv_text(csv, result->estimates->buf);
	csv_text(csv, result->reasons->buf);
	csv_end_row(csv);
	printbuf_reset(result->estimates);
	printbuf_reset(result->reasons);
	return apart;
}

static void put_core_types(struct result *result, const char *scope, const struct entry *entry)
{
	for (unsigned int core = 0; core < result->plan->machine.nr_core_types; core++) {
		if (counts_ran_on(entry->counts, core))
			put_row(result, scope, entry, (int)core);
	}
}

static void write_total(struct result *result, const struct total *total)
{
	struct entry entry = { .counts = total->counts };

	put_row(result, "total", &entry, CORE_ALL);
	if (result->plan->machine.nr_core_types > 1)
		put_core_types(result, "total", &entry);
	for (unsigned int i = 0; total->nr_runs > 1 && i < total->nr_runs; i++)
		put_row(result, "run", &(struct entry){ .counts = total->runs[i] }, CORE_ALL);
}

static void write_entry(struct result *result, const struct entry *entry)
{
	const char *scope = entry->task ? row_kind_name(entry->task) : result->noun;

	if (put_row(result, scope, entry, CORE_ALL))
		put_core_types(result, scope, entry);
}

static void end(struct result *result)
{
	printbuf_free(result->estimates);
	printbuf_free(result->reasons);
	notes_to_stderr(result);
}

const struct result_writer csv_writer = {
	.begin	= begin,
	.total	= write_total,
	.entry	= write_entry,
	.end	= end,
};
