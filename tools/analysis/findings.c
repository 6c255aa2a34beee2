// SPDX-License-Identifier: GPL-2.0
/* Says what the comparison found, and what limits it. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "words.h"

#define for_each_change(change, comparison)					\
	for (const struct change *change = (comparison)->changes;		\
	     change < (comparison)->changes + (comparison)->nr_changes; change++)

/* Starts a sentence, which fclose() ends. One is open at a time. */
static FILE *sentence(struct sentences *list)
{
	static size_t length;
	FILE *file;

	file = open_memstream(ARRAY_APPEND(list->text, list->count), &length);
	if (!file)
		fatal("out of memory");
	return file;
}

static void put_span(FILE *file, const struct change *change)
{
	fprintf(file, "from %s to %s%s (%s)", words_measure(change, BEFORE).text,
		words_measure(change, AFTER).text, basis_suffixes[change->basis],
		words_relative(change, change->basis).text);
}

static bool is_work(const struct change *change)
{
	return change->metric && change->metric->role == ROLE_WORK && change->amount;
}

/* "The work fell (...)", if some of it did and none rose. */
static bool put_less_work(FILE *file, const struct comparison *comparison)
{
	const char *separator = "The work fell (";
	bool fell = false;

	for_each_change(change, comparison) {
		if (is_work(change) && change->verdict == VERDICT_ROSE)
			return false;
	}
	for_each_change(change, comparison) {
		if (!is_work(change) || change->verdict != VERDICT_FELL)
			continue;
		fprintf(file, "%s%s %s", separator, change->title,
			words_relative(change, change->basis).text);
		separator = ", ";
		fell = true;
	}
	return fell;
}

static void tell_rise(struct comparison *comparison)
{
	const struct change *core = comparison->stall.core;
	FILE *file = sentence(&comparison->findings);

	fputs(put_less_work(file, comparison) ? ") while the" : "The", file);
	fputs(" execution core's cycles rose ", file);
	put_span(file, core);
	if (core->basis != PER_RUN)
		fprintf(file, ", and went from %s to %s in all",
			words_number(core->side[BEFORE].value[PER_RUN], "").text,
			words_number(core->side[AFTER].value[PER_RUN], "").text);
	fputc('.', file);
	fclose(file);
}

static void tell_cause(struct comparison *comparison)
{
	const struct stall *stall = &comparison->stall;
	FILE *file = sentence(&comparison->findings);
	const char *separator = "No unit accounts for the rise (";

	if (stall->verdict == STALL_EXPLAINED) {
		fprintf(file, "%s accounts for the rise: it went ", stall->unit->title);
		put_span(file, stall->unit);
		fputc('.', file);
		fclose(file);
		return;
	}
	for_each_change(change, comparison) {
		if (!change->metric || change->metric->role != ROLE_UNIT || !change->amount ||
		    change->verdict == VERDICT_ABSENT)
			continue;
		fprintf(file, "%s%s %s", separator, change->title,
			words_relative(change, change->basis).text);
		separator = ", ";
	}
	fputs("), so the core was stalled: active, but waiting.", file);
	if (stall->uncounted)
		fprintf(file, " That leaves out %s, which was not counted.", stall->uncounted->title);
	fclose(file);
}

static void tell_why(struct comparison *comparison)
{
	FILE *file = sentence(&comparison->findings);
	bool listed = false;

	stalls_put_cause(file, &comparison->stall.cause);
	for_each_change(change, comparison) {
		if (!change->metric || change->metric->role != ROLE_WAIT ||
		    change->verdict != VERDICT_ROSE)
			continue;
		fprintf(file, "%s%s from %s to %s", listed ? ", " : " These rose: ", change->title,
			words_measure(change, BEFORE).text, words_measure(change, AFTER).text);
		listed = true;
	}
	fputs(listed ? "." : "", file);
	fclose(file);
}

static struct words stalled_cycles(const struct comparison *comparison, int side)
{
	return words_number(comparison->stall.side[side].cycles /
			    side_divisor(comparison->side[side], comparison->basis), "");
}

static void tell_when(struct comparison *comparison)
{
	const struct stall *stall = &comparison->stall;
	FILE *file = sentence(&comparison->findings);

	if (stall->side[AFTER].nr_stretches) {
		stalls_put_times(file, &stall->side[AFTER], " of B");
		fprintf(file, ". In them every unit was under %d%% busy. They hold %s cycles%s, against %s in A.",
			STALL_UNITS_BELOW, stalled_cycles(comparison, AFTER).text,
			basis_suffixes[comparison->basis], stalled_cycles(comparison, BEFORE).text);
	} else if (stall->located) {
		fputs("The waiting is spread out: no interval of B is stalled as a whole.", file);
	} else {
		fputs("To see in which milliseconds, compare two recordings.", file);
	}
	fclose(file);
}

static void tell_power(struct comparison *comparison)
{
	for_each_change(change, comparison) {
		FILE *file;

		if (change->kind != CHANGE_LEVEL || change->verdict == VERDICT_WITHHELD ||
		    strcmp(change->unit, sensor_unit(SENSOR_POWER)) != 0)
			continue;
		file = sentence(&comparison->findings);
		fprintf(file, "Power at %s %s ", change->name,
			change->verdict == VERDICT_FELL ? "dropped" : "did not drop: it went");
		put_span(file, change);
		fputc('.', file);
		fclose(file);
	}
}

static void put_clocks(FILE *file, const struct comparison *comparison, enum sensor_kind kind)
{
	const struct side *before = comparison->side[BEFORE];

	for (unsigned int i = 0; i < before->nr_levels; i++) {
		const struct side_level *a = &before->levels[i];
		const struct side_level *b = side_find_level(comparison->side[AFTER], a);

		if (a->kind == kind && b && a->mean != b->mean)
			fprintf(file, " %s ran at %s in A and %s in B.", a->name,
				words_number(a->mean, "Hz").text, words_number(b->mean, "Hz").text);
	}
	fputs(" Fix the clock and measure again.", file);
}

static void put_doubt(FILE *file, const struct comparison *comparison, const struct change *change)
{
	if (change->doubt == DOUBT_COVERAGE)
		fprintf(file, " %s was counted for %.1f%% of the time in A and %.1f%% in B. %s",
			change->title, 100 * change->side[BEFORE].coverage,
			100 * change->side[AFTER].coverage,
			change->of_gpu ? "--gpu-exclusive counts all of it." :
					 "Count fewer events at once, or repeat with stat -r.");
	else if (change->doubt == DOUBT_CORE_TYPES)
		fprintf(file, " %.0f%% of the run time moved to another kind of core. %s",
			100 * doubt_size(comparison, change, DOUBT_CORE_TYPES),
			"Pin the program with taskset.");
	else
		put_clocks(file, comparison, change->doubt == DOUBT_GPU_CLOCK ?
			   SENSOR_GPU_FREQUENCY : SENSOR_CPU_FREQUENCY);
}

static void warn_of_doubt(struct comparison *comparison, enum doubt doubt)
{
	const struct change *worst = NULL;
	size_t count = 0;
	FILE *file;

	for_each_change(change, comparison) {
		if (change->verdict != VERDICT_WITHHELD || change->doubt != doubt || !change->section)
			continue;
		count++;
		if (!worst || doubt_size(comparison, change, doubt) > doubt_size(comparison, worst, doubt))
			worst = change;
	}
	if (!worst)
		return;
	file = sentence(&comparison->warnings);
	fprintf(file, "No verdict on %zu figure%s: the %s could explain the change.", count,
		count == 1 ? "" : "s", doubt_names[doubt]);
	put_doubt(file, comparison, worst);
	fclose(file);
}

static void warn_of_impossible(struct comparison *comparison, int side)
{
	for_each_change(change, comparison) {
		FILE *file;

		if (!change->side[side].impossible || !change->section)
			continue;
		file = sentence(&comparison->warnings);
		fprintf(file, "%c: \"!\" marks what %s. Such a figure gets no verdict.", 'A' + side,
			change->side[side].impossible);
		fclose(file);
		return;
	}
}

/* Returns whether the failure of the side rules out every verdict. */
static bool warn_of_failure(struct comparison *comparison, int index)
{
	const struct side *side = comparison->side[index];
	FILE *file;

	if (!side->failure)
		return false;
	file = sentence(&comparison->warnings);
	fprintf(file, "%c: %s%s", 'A' + index, side->failure, side->ignore_failure ? "" :
		" So there is no verdict; if this was meant, give --ignore-failure.");
	fclose(file);
	return !side->ignore_failure;
}

static void pass_on_notes(struct comparison *comparison, int side)
{
	const struct capture *capture = comparison->side[side]->capture;

	for (unsigned int i = 0; capture && i < capture->nr_notes; i++) {
		FILE *file;

		if (capture->notes[i] == capture->failure)
			continue;
		file = sentence(&comparison->warnings);
		fprintf(file, "%c: %s", 'A' + side, capture->notes[i]);
		fclose(file);
	}
}

static void tell(struct sentences *list, const char *text)
{
	FILE *file = sentence(list);

	fputs(text, file);
	fclose(file);
}

static bool has_moved_function(const struct comparison *comparison)
{
	for_each_change(change, comparison) {
		if (change->kind == CHANGE_FUNCTION && change->verdict >= VERDICT_ROSE)
			return true;
	}
	return false;
}

void write_findings(struct comparison *comparison)
{
	enum stall_verdict verdict = comparison->stall.verdict;
	bool failed = false;

	for (int side = 0; side < NR_SIDES; side++) {
		failed |= warn_of_failure(comparison, side);
		warn_of_impossible(comparison, side);
	}
	if (verdict == STALL_EXPLAINED || verdict == STALL_FOUND) {
		tell_rise(comparison);
		tell_cause(comparison);
	}
	if (verdict == STALL_FOUND) {
		tell_why(comparison);
		tell_when(comparison);
	}
	tell_power(comparison);
	if (!failed && !comparison->nr_movers && !has_moved_function(comparison))
		tell(&comparison->findings, "Nothing is shown to have moved.");

	for (int doubt = 0; doubt < NR_SIZED_DOUBTS; doubt++)
		warn_of_doubt(comparison, doubt);
	for (int side = 0; side < NR_SIDES; side++)
		pass_on_notes(comparison, side);
}
