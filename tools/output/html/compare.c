// SPDX-License-Identifier: GPL-2.0
/* Writes the page of "compare --html". */
#include <math.h>
#include <stdlib.h>

#include "analysis/words.h"
#include "html.h"
#include "page.h"

static void write_summary(FILE *file, const struct comparison *comparison)
{
	for (int i = 0; i < NR_SIDES; i++) {
		const struct side *side = comparison->side[i];
		char *text = words_side(side);

		page_fact(file, i == BEFORE ? "A" : "B", "%s", text);
		free(text);
	}
	page_machine(file, &comparison->side[BEFORE]->plan->machine);
	for (size_t i = 0; i < comparison->findings.count; i++)
		page_element(file, "p", "finding", "%s", comparison->findings.text[i]);
	for (size_t i = 0; i < comparison->warnings.count; i++)
		page_element(file, "p", "warning", "%s", comparison->warnings.text[i]);
}

static bool gpu_matters(const struct comparison *comparison)
{
	return !gpu_was_unused(comparison->side[BEFORE]->sum.counts) ||
	       !gpu_was_unused(comparison->side[AFTER]->sum.counts);
}

static void write_bars(FILE *file, const struct comparison *comparison)
{
	bool begun = false;

	for (size_t i = 0; i < comparison->nr_changes; i++) {
		const struct change *change = &comparison->changes[i];
		const struct metric *metric = change->metric;

		if (!metric || metric->kind != METRIC_PERCENT || metric->role == ROLE_NONE ||
		    change->verdict == VERDICT_ABSENT)
			continue;
		if (!begun)
			page_element(file, "h2", "", "GPU utilisation: A in grey, B in blue");
		begun = true;
		page_bar_begin(file, metric);
		for (int side = 0; side < NR_SIDES; side++)
			page_bar(file, side == BEFORE, change_value(change, side),
				 words_measure(change, side).text);
		page_bar_end(file);
	}
	if (begun)
		page_element(file, "p", "note", "Queues overlap and units run in parallel, %s",
			     "so the bars do not add up.");
}

static void write_pictures(FILE *file, const struct comparison *comparison)
{
	struct page_input inputs[NR_SIDES];

	for (int i = 0; i < NR_SIDES; i++) {
		const struct side *side = comparison->side[i];

		if (!side->capture)
			return;
		inputs[i] = (struct page_input){
			side->capture, side->window, side->sum.counts,
			.no_gpu = !gpu_matters(comparison),
			.stalls = i == AFTER ? &comparison->stall.side[AFTER] : NULL,
			.sampled = side_window(side, comparison->basis),
			.divisor = side_divisor(side, comparison->basis),
		};
	}
	page_pictures(file, inputs, NR_SIDES, basis_suffixes[comparison->basis]);
}

/* The change per frame has a column only if there are frames. */
static int nr_bases(const struct comparison *comparison)
{
	return comparison->side[BEFORE]->framed && comparison->side[AFTER]->framed ? NR_BASES :
										     PER_FRAME;
}

static void begin_table(FILE *file, const struct comparison *comparison, const char *title)
{
	page_element(file, "h2", "", "%s", title);
	page_table_begin(file);
	page_column(file, "Figure", false);
	page_column(file, "A", true);
	page_column(file, "B", true);
	for (int basis = 0; basis < nr_bases(comparison); basis++)
		page_column(file, change_headings[basis], true);
	page_column(file, "verdict", false);
	page_table_body(file);
}

static void write_change(FILE *file, const struct comparison *comparison, const struct change *change)
{
	char *label = words_label(change);

	page_row(file);
	page_cell(file, label);
	free(label);
	for (int side = 0; side < NR_SIDES; side++)
		page_number(file, change_value(change, side), words_cell(change, side).text,
			    change->side[side].absent ?: change->side[side].impossible);
	for (int basis = 0; basis < nr_bases(comparison); basis++)
		page_number(file, change_relative(change, basis), words_relative(change, basis).text,
			    NULL);
	page_cell(file, words_verdict(change).text);
}

static void write_movers(FILE *file, const struct comparison *comparison)
{
	if (!comparison->nr_movers)
		return;
	begin_table(file, comparison, "Moved most");
	for (size_t i = 0; i < comparison->nr_movers; i++)
		write_change(file, comparison, comparison->movers[i]);
	page_table_end(file);
}

static void write_sections(FILE *file, const struct comparison *comparison)
{
	bool gpu = gpu_matters(comparison);
	const char *section = NULL;

	for (size_t i = 0; i < comparison->nr_changes; i++) {
		const struct change *change = &comparison->changes[i];

		if (!change->section || (change->of_gpu && !gpu))
			continue;
		if (change->section != section) {
			if (section)
				page_table_end(file);
			section = change->section;
			begin_table(file, comparison, section);
		}
		write_change(file, comparison, change);
	}
	if (section)
		page_table_end(file);
}

void html_comparison(FILE *file, const struct comparison *comparison)
{
	char *title = xasprintf("%s against %s", comparison->side[AFTER]->label,
				comparison->side[BEFORE]->label);

	page_begin(file, title);
	write_summary(file, comparison);
	write_movers(file, comparison);
	if (gpu_matters(comparison))
		write_bars(file, comparison);
	write_pictures(file, comparison);
	write_sections(file, comparison);
	page_end(file);
	free(title);
}
