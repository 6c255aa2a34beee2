// SPDX-License-Identifier: GPL-2.0
/* Puts a report's headline into sentences, and hides the details of all but its largest line. */
#include "analysis/words.h"
#include "headline.h"
#include "util/util.h"

static void add_sentence(char **text, const struct metric *metric, const struct figure *figure,
			 const struct core_type *type)
{
	append(text, " ", "%s%s%s", metric->title, type ? " on the " : "",
	       type ? core_type_title(type) : "");
	if (figure->absent || figure->impossible)
		append(text, "", ": unknown (%s).", figure->absent ?: figure->impossible);
	else
		append(text, "", ": %s%s.", figure->text,
		       figure->state == FIGURE_PARTIAL ? " (an estimate)" : "");
	if (!figure->absent && !figure->impossible && figure->note)
		append(text, " ", "%s", figure->note);
}

/* A verdict on the CPU may differ by core type, and so has no room in a line of the table. */
static bool is_headline(const struct metric *metric)
{
	return metric->headline && metric->kind == METRIC_VERDICT && metric->per_core;
}

char *headline_text(const struct report *report, const struct counts *counts)
{
	const struct machine *machine = &counts->plan->machine;
	char *text = NULL;

	for (unsigned int i = 0; i < report->nr_metrics && is_headline(&report->metrics[i]); i++) {
		const struct metric *metric = &report->metrics[i];
		struct figure total = metric_evaluate(metric, counts, CORE_ALL);

		if (!total.apart)
			add_sentence(&text, metric, &total, NULL);
		for (unsigned int core = 0; total.apart && core < machine->nr_core_types; core++) {
			struct figure figure = metric_evaluate(metric, counts, (int)core);

			if (counts_ran_on(counts, core))
				add_sentence(&text, metric, &figure, &machine->core_types[core]);
		}
	}
	return text;
}

static bool is_largest(const struct report *report, const struct metric *line,
		       const struct counts *counts, int core)
{
	struct figure own = metric_evaluate(line, counts, core);

	for (unsigned int i = 0; !own.absent && i < report->nr_metrics; i++) {
		const struct metric *other = &report->metrics[i];

		if (other->depth == line->depth && other->kind == line->kind &&
		    metric_evaluate(other, counts, core).value > own.value)
			return false;
	}
	return !own.absent;
}

bool headline_keeps_line(const struct report *report, const struct metric *metric,
			 const struct counts *counts)
{
	const struct metric *parent = metric;

	if (!metric->detail)
		return !is_headline(metric);
	while (parent > report->metrics && parent->depth >= metric->depth)
		parent--;
	/* Each core type may have its own largest line. */
	for (int core = CORE_ALL; core < (int)counts->plan->machine.nr_core_types; core++)
		if (is_largest(report, parent, counts, core))
			return true;
	return false;
}

char *headline_stalls(const struct stalls *stalls)
{
	size_t length;
	char *text;
	FILE *file = open_memstream(&text, &length);

	if (!file)
		fatal("out of memory");
	fprintf(file, "The GPU's execution core was stalled for %s of its %s cycles. ",
		words_number(stalls->cycles, "").text, words_number(stalls->all_cycles, "").text);
	stalls_put_times(file, stalls, "");
	fputs(". ", file);
	stalls_put_cause(file, &stalls->cause);
	fclose(file);
	return text;
}
