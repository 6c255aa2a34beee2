// SPDX-License-Identifier: GPL-2.0
/* The rows of a report that come from samples: modules, functions and source lines. */
#include <stdlib.h>
#include <string.h>

#include "analysis/call_tree.h"
#include "capture/symbols/source_files.h"
#include "output/table.h"
#include "report.h"

/* For people, a row past the limit still shows if it has this much of any event. */
#define NOTABLE_SHARE	0.1
/* A report that was not asked for functions has this many of them. */
#define HOTTEST_ROWS	10

struct listing {
	struct report_job *job;
	const struct grouping_name *grouping;
	struct capture_table *table;
	const struct event *leader;
	bool inclusive;
	/* The rows to print, and how many more there would be with no limit. */
	const struct capture_row **rows;
	size_t nr_rows, nr_hidden;
	struct source_files sources;
};

static double share_of(const struct listing *listing, const struct counts *counts,
		       const struct event *event)
{
	struct quantity quantity = quantity_of_event(event);
	double total = quantity_rough(&quantity, listing->table->total);

	return total > 0 ? quantity_rough(&quantity, counts) / total : 0;
}

/* Returns the first event of which @row has a notable share, or NULL. */
static const struct event *notable_event(const struct listing *listing, const struct capture_row *row)
{
	const struct counts *counts = capture_row_counts(listing->table, row);
	const struct plan *plan = counts->plan;

	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (share_of(listing, counts, plan->slots[slot].event) >= NOTABLE_SHARE)
			return plan->slots[slot].event;
	return NULL;
}

static bool is_wanted(const struct report_job *job, const struct capture_row *row)
{
	return !job->function || function_is_named(row->location.function, job->function) ||
	       function_is_named(row->location.inlined, job->function);
}

static void choose_rows(struct listing *listing, size_t limit)
{
	const struct report_job *job = listing->job;
	const struct capture_table *table = listing->table;
	bool elastic = for_people(job) && !job->limit_given;

	for (const struct capture_row *row = table->rows; row < table->rows + table->nr_rows; row++) {
		if (!is_wanted(job, row))
			continue;
		if (!limit || listing->nr_rows < limit ||
		    (elastic && (row->samples >= FEW_SAMPLES || row->unsampled) && notable_event(listing, row)))
			*ARRAY_APPEND(listing->rows, listing->nr_rows) = row;
		else
			listing->nr_hidden++;
	}
	if (job->function && !listing->nr_rows)
		report_no_function(job);
}

/* What tells a row from others of the same name. */
static const char *detail_of(const struct listing *listing, const struct capture_row *row)
{
	const struct capture_location *location = &row->location;

	if (listing->grouping->by == BY_MODULE || row->unsampled)
		return NULL;
	if (listing->grouping->by == BY_LINE && location->function)
		return location->function;
	return for_people(listing->job) ? basename(location->module) : location->module;
}

/* free() the result. */
static char *name_of(const struct listing *listing, const struct capture_row *row)
{
	const struct report_job *job = listing->job;
	bool brief = for_people(job) && !job->output.verbose && listing->grouping->by == BY_LINE;

	return xasprintf("%s%s", brief ? basename(row->name) : row->name,
			 row->location.is_inlined && job->output.format != OUTPUT_JSON ? INLINED : "");
}

static const char *source_of(struct listing *listing, const struct capture_row *row)
{
	const struct capture_location *location = &row->location;

	if (listing->grouping->by != BY_LINE || !location->file)
		return NULL;
	return source_files_line(&listing->sources, location->file, location->line);
}

static uint64_t samples_of(const struct counts *counts, const struct event *event)
{
	uint64_t samples = 0;

	for (unsigned int core = 0; core < counts->plan->machine.nr_core_types; core++)
		samples += counts_cell((struct counts *)counts, event->slot, core)->samples;
	return samples;
}

static void put_share(struct table *shares, const struct listing *listing,
		      const struct counts *counts, const struct event *event)
{
	double percent = 100 * share_of(listing, counts, event);

	if (samples_of(counts, event))
		table_printf(shares, "%.1f%% (%ju)", percent, (uintmax_t)samples_of(counts, event));
	else if (percent > 0)
		table_printf(shares, "%.1f%%", percent);
	else
		table_text(shares, counts_read(listing->table->total, event, CORE_ALL).absent ? "-" : ".");
}

/* Returns the slot of the @column-th event. The leading event stands first. */
static unsigned int slot_at(const struct listing *listing, unsigned int column)
{
	unsigned int leader = listing->leader->slot;

	return column ? column - (column <= leader) : leader;
}

static struct table *begin_shares(const struct listing *listing)
{
	const struct plan *plan = listing->table->plan;
	struct table *shares = report_table(listing->job);
	bool lines = listing->grouping->by == BY_LINE;

	for (unsigned int column = 0; column < plan->nr_slots; column++) {
		table_column(shares, plan->slots[slot_at(listing, column)].event->key, COLUMN_RIGHT);
		table_rank(shares, column > 1 ? 3 : column, NULL);
		if (!column && listing->inclusive)
			table_column(shares, "inclusive", COLUMN_RIGHT);
	}
	table_column(shares, listing->grouping->noun, COLUMN_KEY);
	table_column(shares, lines ? "function" : "module", COLUMN_OPTIONAL);
	table_rank(shares, lines ? 2 * !!listing->job->function : 0, NULL);
	table_column(shares, "source", COLUMN_OPTIONAL | COLUMN_CLIP);
	return shares;
}

static void put_shares(struct table *shares, struct listing *listing, const struct capture_row *row)
{
	struct capture_table *table = listing->table;
	char *name = name_of(listing, row);

	table_row(shares);
	put_share(shares, listing, capture_row_counts(table, row), listing->leader);
	if (listing->inclusive)
		table_printf(shares, "%.1f%%",
			     100 * share_of(listing, capture_row_inclusive(table, row), listing->leader));
	for (unsigned int column = 1; column < table->plan->nr_slots; column++)
		put_share(shares, listing, capture_row_counts(table, row),
			  table->plan->slots[slot_at(listing, column)].event);
	table_text(shares, name);
	table_text(shares, detail_of(listing, row));
	table_text(shares, source_of(listing, row));
	free(name);
}

/* Prints each row's share of each event, which tells whether its ratios matter. */
static void print_shares(struct listing *listing)
{
	struct table *shares = begin_shares(listing);
	bool lacks_lines = false;

	for (size_t i = 0; i < listing->nr_rows; i++) {
		const struct capture_location *location = &listing->rows[i]->location;

		put_shares(shares, listing, listing->rows[i]);
		lacks_lines |= listing->grouping->by == BY_LINE && location->function && !location->file;
	}
	if (lacks_lines)
		report_note(listing->job,
			    "Code with [no line] has no debug information. Compile it with -g, install its debug package, or give its debug file to --symbols.");
	table_row(shares);
	for (unsigned int column = 0; column < listing->table->plan->nr_slots; column++) {
		table_printf(shares, "%.1f%%",
			     100 * capture_sampled_share(listing->table, slot_at(listing, column)));
		if (!column && listing->inclusive)
			table_text(shares, "");
	}
	table_text(shares, "(coverage)");
	table_end(shares);
}

static struct json_object *json_inclusive(const struct counts *counts)
{
	struct json_object *events = json_dict();

	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++) {
		const struct event *event = counts->plan->slots[slot].event;
		struct figure figure = counts_read(counts, event, CORE_ALL);
		struct json_object *count = json_dict();

		json_set(count, "value", figure.absent ? NULL : json_object_new_uint64(figure.count));
		if (figure.absent) {
			json_set_text(count, "reason", figure.absent);
		} else {
			json_set_real(count, "scaled", figure.value);
			json_set_u64(count, "samples", figure.samples);
		}
		json_set(events, event->key, count);
	}
	return events;
}

static struct json_object *json_location(struct listing *listing, const struct capture_row *row)
{
	const struct capture_location *location = &row->location;
	struct json_object *object = json_dict();

	json_set_text(object, "module", location->module);
	if (listing->grouping->by == BY_LINE) {
		json_set_text(object, "function", location->function);
		json_set_text(object, "file", location->file);
		json_set(object, "line", location->file ? json_object_new_uint64(location->line) : NULL);
		if (listing->job->function)
			json_set_text(object, "text", source_of(listing, row));
	}
	json_set_u64(object, "samples", row->samples);
	if (listing->inclusive) {
		json_set_bool(object, "inlined", location->is_inlined);
		json_set(object, "inclusive", json_inclusive(capture_row_inclusive(listing->table, row)));
	}
	return object;
}

static void print_figures(struct listing *listing)
{
	struct report_job *job = listing->job;

	result_section(job->result, listing->grouping->key, listing->grouping->noun);
	for (size_t i = 0; i < listing->nr_rows; i++) {
		const struct capture_row *row = listing->rows[i];
		char *name = name_of(listing, row);
		struct result_item item = { .name = name, .detail = detail_of(listing, row) };

		if (job->output.format == OUTPUT_JSON)
			item.json = json_location(listing, row);
		result_item(job->result, &item, capture_row_counts(listing->table, row));
		free(name);
	}
}

static bool has_ratios(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		if (plan->reports[i]->nr_metrics)
			return true;
	return false;
}

static void note_row(const struct listing *listing, const struct capture_row *row)
{
	const struct event *event = row->unsampled ? notable_event(listing, row) : NULL;
	struct result *result = listing->job->result;

	if (event)
		result_note(result,
			    "No sample stands for %.0f%% of %s, which is the row %s. --by process has all of it. For short programs or rare events, record with a smaller -c.",
			    100 * share_of(listing, capture_row_counts(listing->table, row), event),
			    event->key, row->name);
	if (listing->inclusive && strcmp(row->name, TRUNCATED) == 0)
		result_note(result,
			    "%.1f%% of %s is in stacks that end early, at %s, so callers' inclusive counts lack it. For deep stacks, record with --call-graph dwarf,65528.",
			    100 * share_of(listing, capture_row_inclusive(listing->table, row), listing->leader),
			    listing->leader->key, row->name);
}

static void note_listing(const struct listing *listing)
{
	const struct capture *capture = listing->job->capture;
	const struct capture_table *table = listing->table;
	struct result *result = listing->job->result;
	uint64_t samples = 0;

	for (size_t i = 0; i < table->nr_rows; i++) {
		samples += table->rows[i].samples;
		note_row(listing, &table->rows[i]);
	}
	for (unsigned int slot = 0; for_people(listing->job) && slot < table->plan->nr_slots; slot++) {
		const struct event *event = table->plan->slots[slot].event;
		struct figure total = counts_read(table->total, event, CORE_ALL);

		if (total.absent && !total.apart)
			result_note(result, "\"-\" under %s: %s.", event->key, total.absent);
	}
	if (!samples && !capture->no_samples)
		result_note(result, "No sample fell here. For a short run, record with a smaller -c.");
	if (listing->sources.newest && listing->sources.newest_time > capture->header.date)
		result_note(result, "%s is newer than the recording, so its lines may have moved.",
			    listing->sources.newest);
}

static void list_rows(struct report_job *job, const struct grouping_name *grouping, size_t limit,
		      bool brief)
{
	struct listing listing = {
		.job = job, .grouping = grouping, .leader = report_leading_event(job),
		.inclusive = grouping->by == BY_FUNCTION && job->capture->header.stacks,
	};

	listing.table = report_query(job, listing.inclusive ? BY_CALLER : grouping->by);
	if (!brief)
		report_sorted(job, listing.table);
	choose_rows(&listing, limit);
	if (for_people(job) && listing.nr_rows)
		print_shares(&listing);
	report_use_plan(job, listing.table->plan);
	if (!for_people(job) || (!brief && (job->output.verbose || has_ratios(listing.table->plan))))
		print_figures(&listing);
	if (!brief)
		report_note_hidden(job, listing.nr_hidden);
	else if (listing.nr_hidden)
		result_note(job->result, "These are the hottest functions; --by function has more.");
	note_listing(&listing);
	source_files_free(&listing.sources);
	capture_table_free(listing.table);
	free(listing.rows);
}

void report_code(struct report_job *job)
{
	list_rows(job, job->grouping, job->limit, false);
}

void report_hottest(struct report_job *job)
{
	static const struct grouping_name functions = {
		.noun = "function", .key = "functions", .by = BY_FUNCTION,
	};

	if (job->capture->nr_samples)
		list_rows(job, &functions, job->limit_given ? job->limit : HOTTEST_ROWS, true);
}
