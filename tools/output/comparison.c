// SPDX-License-Identifier: GPL-2.0
/* Prints a comparison of two results as a table, JSON or CSV. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/words.h"
#include "comparison.h"
#include "csv.h"
#include "json.h"
#include "json_stalls.h"
#include "table.h"
#include "util/text.h"

static const char *const side_keys[NR_SIDES] = { "a", "b" };
static const char *const value_keys[NR_BASES] = { "value", "per_second", "per_frame" };
static const char *const kind_names[] = {
	[CHANGE_METRIC] = "metric", [CHANGE_COUNT] = "count",
	[CHANGE_TIME] = "time", [CHANGE_LEVEL] = "sensor", [CHANGE_FUNCTION] = "function",
};

static void print_side(FILE *file, const struct side *side, char letter)
{
	char *text = words_side(side), *line = xasprintf("%c: %s", letter, text);

	text_paragraph(file, 0, line);
	free(line);
	free(text);
}

static void print_checks(FILE *file, const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_checks; i++) {
		char *text = words_check(&comparison->checks[i]);

		text_paragraph(file, 0, text);
		free(text);
	}
	if (comparison->nr_checks)
		fputc('\n', file);
}

static void print_sentences(FILE *file, const struct sentences *sentences)
{
	for (size_t i = 0; i < sentences->count; i++) {
		fputc('\n', file);
		text_paragraph(file, 0, sentences->text[i]);
	}
}

/*
 * Each basis, such as per frame, has a column for its change. The columns A and B use
 * the basis of the verdict.
 */
static struct table *begin_table(struct output *output, const char *heading, enum basis basis)
{
	struct table *table = table_new(output);

	fputc('\n', output->file);
	table_column(table, heading, COLUMN_KEY);
	table_column(table, "A", COLUMN_RIGHT);
	table_column(table, "B", COLUMN_RIGHT);
	for (enum basis i = 0; i < NR_BASES; i++) {
		table_column(table, change_headings[i], COLUMN_RIGHT | COLUMN_OPTIONAL);
		table_rank(table, i != PER_RUN && i != basis, NULL);
	}
	table_column(table, "verdict", COLUMN_WRAP);
	table_short_prose(table, strlen("rose: better"));
	return table;
}

static void print_change(struct table *table, const struct change *change, bool indent)
{
	int depth = indent && change->metric ? (int)change->metric->depth : 0;
	char *label = words_label(change);

	table_row(table);
	table_printf(table, "%*s%s", 1 + depth, "", label);
	free(label);
	for (int side = 0; side < NR_SIDES; side++)
		table_text(table, words_cell(change, side).text);
	for (int basis = 0; basis < NR_BASES; basis++)
		table_text(table, words_relative(change, basis).text);
	table_text(table, words_verdict(change).text);
}

static void print_table(struct output *output, const struct comparison *comparison)
{
	const char *section = NULL;
	struct table *table;

	print_checks(output->file, comparison);
	for (int side = 0; side < NR_SIDES; side++)
		print_side(output->file, comparison->side[side], (char)('A' + side));
	print_sentences(output->file, &comparison->findings);
	print_sentences(output->file, &comparison->warnings);

	table = begin_table(output, comparison->nr_movers ? "Moved most" : "", comparison->basis);
	for (size_t i = 0; i < comparison->nr_movers; i++)
		print_change(table, comparison->movers[i], false);
	for (size_t i = 0; i < comparison->nr_changes; i++) {
		const struct change *change = &comparison->changes[i];

		if (!change->section)
			continue;
		if (change->section != section) {
			table_row(table);
			table_text(table, change->section);
			section = change->section;
		}
		print_change(table, change, true);
	}
	table_end(table);
}

static void csv_optional(struct csv *csv, double value)
{
	if (isfinite(value))
		csv_real(csv, value);
	else
		csv_text(csv, NULL);
}

static void csv_change(struct csv *csv, const struct change *change, enum basis basis)
{
	bool judged = basis == change->basis;

	csv_text(csv, kind_names[change->kind]);
	csv_text(csv, change->name);
	csv_text(csv, change->core_type);
	csv_text(csv, change->unit);
	csv_text(csv, change->amount ? basis_names[basis] : NULL);
	for (int side = 0; side < NR_SIDES; side++) {
		const struct measure *measure = &change->side[side];

		if (measure->text)
			csv_text(csv, measure->text);
		else
			csv_optional(csv, measure->value[basis]);
		csv_optional(csv, measure->stddev[basis]);
		csv_optional(csv, measure->absent ? NAN : measure->coverage);
	}
	csv_optional(csv, change_relative(change, basis));
	csv_text(csv, judged ? words_verdict(change).text : NULL);
	csv_end_row(csv);
}

static void print_csv(FILE *file, const struct comparison *comparison)
{
	struct csv csv = { .file = file };

	fputs("kind,name,core_type,unit,per,a,a_stddev,a_coverage,", file);
	fputs("b,b_stddev,b_coverage,change,verdict\n", file);
	for (size_t i = 0; i < comparison->nr_changes; i++) {
		const struct change *change = &comparison->changes[i];

		for (enum basis basis = 0; basis < NR_BASES; basis++)
			if (basis == change->basis || !isnan(change_relative(change, basis)))
				csv_change(&csv, change, basis);
	}
	for (size_t i = 0; i < comparison->warnings.count; i++)
		notice("%s", comparison->warnings.text[i]);
}

static struct json_object *json_side(const struct side *side)
{
	struct json_object *object = json_dict();

	json_set_text(object, "name", side->label);
	json_set_text(object, "target", side->target);
	json_set_u64(object, "runs", side->nr_runs);
	json_set_u64(object, "elapsed_ns", side->sum.elapsed_ns / side->nr_runs);
	json_set_u64(object, "frames", side->frames.count);
	json_set_text(object, "failure", side->failure);
	return object;
}

static struct json_object *json_measure(const struct measure *measure)
{
	struct json_object *object = json_dict();

	if (measure->absent) {
		json_set(object, "value", NULL);
		json_set_text(object, "reason", measure->absent);
		return object;
	}
	if (measure->text)
		json_set_text(object, "value", measure->text);
	for (int basis = 0; basis < NR_BASES; basis++)
		if (!isnan(measure->value[basis]))
			json_set_real(object, value_keys[basis], measure->value[basis]);
	if (!isnan(measure->stddev[PER_RUN]))
		json_set_real(object, "stddev", measure->stddev[PER_RUN]);
	json_set_real(object, "coverage", measure->coverage);
	json_set_bool(object, "estimate", measure->estimate);
	if (measure->impossible)
		json_set_text(object, "impossible", measure->impossible);
	return object;
}

static struct json_object *json_change(const struct change *change)
{
	struct json_object *object = json_dict(), *relative = json_dict();

	json_set_text(object, "kind", kind_names[change->kind]);
	json_set_text(object, "name", change->name);
	if (change->core_type)
		json_set_text(object, "core_type", change->core_type);
	json_set_text(object, "unit", change->unit);
	for (int side = 0; side < NR_SIDES; side++)
		json_set(object, side_keys[side], json_measure(&change->side[side]));
	for (int basis = 0; basis < NR_BASES; basis++)
		if (!isnan(change_relative(change, basis)))
			json_set_real(relative, value_keys[basis], change_relative(change, basis));
	json_set(object, "change", relative);
	json_set_text(object, "verdict", verdict_names[change->verdict]);
	if (change->verdict == VERDICT_WITHHELD)
		json_set_text(object, "because", doubt_names[change->doubt]);
	return object;
}

static struct json_object *json_stall(const struct stall *stall)
{
	static const char *const verdicts[] = {
		[STALL_WITHHELD] = "no verdict", [STALL_EXPLAINED] = "unit", [STALL_FOUND] = "stalled",
	};
	struct json_object *object;

	if (stall->verdict == STALL_NOT_ASKED)
		return NULL;
	object = json_dict();
	json_set_text(object, "verdict", verdicts[stall->verdict]);
	if (stall->verdict == STALL_EXPLAINED)
		json_set_text(object, "unit", stall->unit->name);
	if (stall->verdict == STALL_FOUND)
		json_set_text(object, "cause", stall->cause.text);
	if (stall->side[AFTER].nr_stretches)
		json_set_real(object, "units_below_percent", STALL_UNITS_BELOW);
	return object;
}

static void json_sentences(struct json_stream *stream, const char *key,
			   const struct sentences *sentences)
{
	json_stream_array(stream, key);
	for (size_t i = 0; i < sentences->count; i++)
		json_stream_item(stream, json_text(sentences->text[i]));
}

static void json_checks(struct json_stream *stream, const struct comparison *comparison)
{
	json_stream_array(stream, "checks");
	for (size_t i = 0; i < comparison->nr_checks; i++) {
		struct json_object *object = json_dict();

		json_set_bool(object, "passed", comparison->checks[i].passed);
		json_set_text(object, "text", comparison->checks[i].text);
		json_stream_item(stream, object);
	}
}

static void print_json(FILE *file, const struct comparison *comparison)
{
	const struct stall *stall = &comparison->stall;
	struct json_stream stream;

	json_stream_begin(&stream, file);
	for (int side = 0; side < NR_SIDES; side++)
		json_stream_member(&stream, side_keys[side], json_side(comparison->side[side]));
	json_stream_member(&stream, "per", json_text(basis_names[comparison->basis]));
	json_checks(&stream, comparison);
	json_sentences(&stream, "findings", &comparison->findings);
	json_sentences(&stream, "notes", &comparison->warnings);
	json_stream_member(&stream, "core_rise", json_stall(stall));
	json_stream_member(&stream, "stalls", json_stalls(&stall->side[AFTER]));
	json_stream_array(&stream, "moved_most");
	for (size_t i = 0; i < comparison->nr_movers; i++)
		json_stream_item(&stream, json_change(comparison->movers[i]));
	json_stream_array(&stream, "changes");
	for (size_t i = 0; i < comparison->nr_changes; i++)
		json_stream_item(&stream, json_change(&comparison->changes[i]));
	json_stream_end(&stream);
}

void comparison_print(struct output *output, const struct comparison *comparison)
{
	if (output->format == OUTPUT_JSON)
		print_json(output->file, comparison);
	else if (output->format == OUTPUT_CSV)
		print_csv(output->file, comparison);
	else
		print_table(output, comparison);
}
