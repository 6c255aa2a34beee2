// SPDX-License-Identifier: GPL-2.0
/* Prints a window of the history: who used what, what changed, and then the report's rows. */
#include <stdlib.h>
#include <string.h>

#include "analysis/users.h"
#include "analysis/words.h"
#include "history.h"
#include "output/table.h"
#include "util/number.h"
#include "util/text.h"

/* Two times are compared only if at least this share of the earlier one was recorded. */
#define MIN_RECORDED	0.1

static const char *const resource_names[NR_RESOURCES] = { "CPU", "Caches", "GPU" };

struct changes {
	struct recorded_table before, after;
	struct shift shifts[MAX_SHIFTS];
	unsigned int count;
};

static void find_changes(struct changes *changes, const struct report_job *job,
			 struct capture_table *processes, const struct history_extract *window,
			 const struct history_extract *before)
{
	/* A pid says little about another time, so processes are compared by name. */
	enum capture_group by = job->grouping->group ?: GROUP_BY_COMM;
	struct capture_table *earlier;

	changes->after = (struct recorded_table){ capture_group(processes, by), window->recorded_ns };
	if (!before->capture || (double)before->recorded_ns < MIN_RECORDED * (double)window->recorded_ns)
		return;
	earlier = input_query(before->capture, NULL, BY_PROCESS);
	changes->before = (struct recorded_table){ capture_group(earlier, by), before->recorded_ns };
	capture_table_free(earlier);
	changes->count = find_shifts(&changes->before, &changes->after, changes->shifts);
}

static char *rate_text(enum resource resource, double rate, bool estimate)
{
	if (resource == RESOURCE_CPU)
		return xasprintf("%s%.1f%%", estimate ? "~" : "", 100 * rate);
	return xasprintf("%s%s", estimate ? "~" : "", words_number(rate, "").text);
}

static char *unit_text(enum resource resource, const char *event)
{
	return resource == RESOURCE_CPU ? xstrdup("of a CPU") : xasprintf("%s/s", event);
}

static void print_use(struct table *table, const struct recorded_table *time,
		      enum resource resource)
{
	struct resource_use use = resource_use(time, resource);
	char *users = NULL, *rate, *unit;

	if (!use.event)
		return;
	for (const struct user *user = use.users; user < use.users + MAX_USERS && user->row; user++)
		if (user == use.users || user->rate >= use.rate / 200)
			append(&users, ", ", "%s %.0f%%", user->row->name, 100 * user->rate / use.rate);
	rate = rate_text(resource, use.rate, use.estimate);
	unit = unit_text(resource, use.event->key);
	table_row(table);
	table_text(table, resource_names[resource]);
	table_printf(table, "%s %s", rate, unit);
	table_text(table, users ?: "nobody");
	free(users);
	free(rate);
	free(unit);
}

static void put_and_free(struct table *table, char *text)
{
	table_text(table, text);
	free(text);
}

static void print_shifts(struct output *output, const struct changes *changes)
{
	struct table *table = table_new(output);

	table_column(table, "NAME", COLUMN_KEY);
	table_column(table, "BEFORE", COLUMN_RIGHT);
	table_column(table, "THEN", COLUMN_RIGHT);
	table_column(table, "", 0);
	for (unsigned int i = 0; i < changes->count; i++) {
		const struct shift *shift = &changes->shifts[i];

		table_row(table);
		table_text(table, shift->name);
		put_and_free(table, rate_text(shift->resource, shift->before, shift->estimate));
		put_and_free(table, rate_text(shift->resource, shift->after, shift->estimate));
		put_and_free(table, unit_text(shift->resource, shift->event));
	}
	table_end(table);
}

static void print_answer(struct report_job *job, const struct history_extract *window,
			 const struct changes *changes)
{
	char from[DATE_LEN], to[DATE_LEN], length[NUMBER_LEN];
	size_t day = strlen("2026-03-01 ");
	FILE *file = job->output.file;
	struct table *table;
	char *title;

	history_date_text(from, window->from_ns);
	history_date_text(to, window->to_ns);
	title = xasprintf("%s from %s to %s (%s)", job->capture->header.host, from,
			  to + (strncmp(from, to, day) != 0 ? 0 : day),
			  text_duration(length, window->to_ns - window->from_ns));
	text_paragraph(file, 0, title);
	free(title);
	fputc('\n', file);

	table = table_new(&job->output);
	table_hide_headings(table);
	table_column(table, "", 0);
	table_column(table, "", 0);
	table_column(table, "", COLUMN_WRAP);
	for (int resource = 0; resource < NR_RESOURCES; resource++)
		print_use(table, &changes->after, resource);
	table_end(table);

	if (!changes->before.table) {
		fputs("\nThe time before was not recorded, so there is nothing to compare with.\n", file);
	} else if (!changes->count) {
		fputs("\nNothing differed much from the time before.\n", file);
	} else {
		fputs("\nWhat differed most from the time before:\n\n", file);
		print_shifts(&job->output, changes);
	}
	job->flags |= RESULT_CONTINUES;
}

static void put_json(struct report_job *job, const struct history_extract *window,
		     const struct changes *changes)
{
	struct json_object *object = json_dict(), *shifts = changes->before.table ? json_list() : NULL;

	for (unsigned int i = 0; i < changes->count; i++) {
		const struct shift *shift = &changes->shifts[i];
		double scale = shift->resource == RESOURCE_CPU ? NSEC_PER_SEC : 1;
		struct json_object *item = json_dict();

		json_set_text(item, "name", shift->name);
		json_set_text(item, "event", shift->event);
		json_set_real(item, "before", shift->before * scale);
		json_set_real(item, "after", shift->after * scale);
		json_set_bool(item, "estimate", shift->estimate);
		json_object_array_add(shifts, item);
	}
	json_set_real(object, "from", (double)window->from_ns / NSEC_PER_SEC);
	json_set_real(object, "to", (double)window->to_ns / NSEC_PER_SEC);
	json_set_int(object, "recorded_ns", window->recorded_ns);
	json_set(object, "changes", shifts);
	result_json(job->result, "history", object);
}

void history_print(struct report_job *job, const struct history_extract *window,
		   const struct history_extract *before)
{
	struct capture_table *processes = report_query(job, BY_PROCESS);
	const struct capture *capture = job->capture;
	struct changes changes = {};

	find_changes(&changes, job, processes, window, before);
	if (for_people(job))
		print_answer(job, window, &changes);
	if (!for_people(job)) {
		report_use_plan(job, capture->plan);
		report_header(job, processes);
		put_json(job, window, &changes);
		result_total(job->result, NULL, processes->total);
	}
	report_tasks(job, processes);
	for (unsigned int i = 0; i < capture->nr_notes; i++)
		report_note(job, "%s", capture->notes[i]);
	report_sensors(job);
	if (job->result)
		result_end(job->result);
	capture_table_free(changes.before.table);
	capture_table_free(changes.after.table);
	capture_table_free(processes);
}
