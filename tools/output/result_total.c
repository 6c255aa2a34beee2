// SPDX-License-Identifier: GPL-2.0
/* Writes a total for people: each report, then a line for each count. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/whole_gpu.h"
#include "headline.h"
#include "writer.h"

struct sheet {
	struct table *table;
	const struct total *total;
	/* The core types that get a column: those that ran, if several did. */
	int cores[MACHINE_MAX_CORE_TYPES];
	unsigned int nr_cores;
	/* A line that repeats the reason of the line before says "likewise" instead. */
	const char *last_reason;
};

static bool is_time(const struct event *event)
{
	return event && !strcmp(event->unit, "ns");
}

static const char *text_amount(char digits[NUMBER_LEN], const struct event *event,
			       const struct figure *figure)
{
	if (is_time(event))
		return text_fixed(digits, figure->value / NSEC_PER_MSEC, 3);
	if (figure->state == FIGURE_PARTIAL && figure->value < 1e19)
		return text_count(digits, (uint64_t)figure->value);
	return text_count(digits, figure->count);
}

static const char *unit_of(const struct quantity *quantity)
{
	if (quantity->metric)
		return quantity->metric->unit;
	return is_time(quantity->event) ? "ms" : "";
}

const char *text_figure(char buffer[FIGURE_LEN], const struct quantity *quantity,
			const struct figure *figure)
{
	char *digits = buffer + 1, *start;

	if (figure->text && figure->impossible) {
		snprintf(buffer, FIGURE_LEN, "%.*s!", FIGURE_LEN - 2, figure->text);
		return buffer;
	}
	if (figure->absent || figure->text)
		return figure->text ?: "-";
	if (!quantity->metric)
		start = (char *)text_amount(digits, quantity->event, figure);
	else if (quantity->metric->kind == METRIC_AMOUNT && figure->value == floor(figure->value) &&
		 fabs(figure->value) < 1e18)
		start = (char *)text_fixed(digits, figure->value, 0);
	else
		start = (char *)text_real(digits, figure->value);
	if (figure->state == FIGURE_PARTIAL)
		*--start = '~';
	if (figure->few)
		memcpy(start + strlen(start), "?", sizeof("?"));
	if (figure->impossible)
		memcpy(start + strlen(start), "!", sizeof("!"));
	return start;
}

static bool report_has(const struct report *report, const struct metric *metric)
{
	return metric >= report->metrics && metric < report->metrics + report->nr_metrics;
}

bool is_default_metric(const struct plan *plan, const struct metric *metric)
{
	return !strcmp(plan->reports[0]->name, "default") && report_has(plan->reports[0], metric);
}

/* A default metric is of no interest if its events were not asked for. */
static bool lacks_events(const struct plan *plan, const struct metric *metric)
{
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		if (!metric->support[core].absent)
			return false;
	return true;
}

bool text_shows(const struct result *result, const struct quantity *quantity)
{
	bool gpu = !(result->flags & RESULT_NO_GPU);

	if (quantity->event)
		return gpu || quantity->event->scope != SCOPE_GPU;
	if (is_default_metric(result->plan, quantity->metric))
		return !lacks_events(result->plan, quantity->metric);
	for (unsigned int i = 0; !gpu && i < result->plan->nr_reports; i++)
		if (report_is_gpu(result->plan->reports[i]) &&
		    report_has(result->plan->reports[i], quantity->metric))
			return false;
	return true;
}

void text_separate(struct result *result)
{
	if (result->printed)
		fputc('\n', result->output->file);
	result->printed = true;
}

static void begin_sheet(struct sheet *sheet, struct result *result, const char *title)
{
	const struct machine *machine = &result->plan->machine;

	text_separate(result);
	sheet->last_reason = NULL;
	sheet->table = table_new(result->output);
	table_column(sheet->table, title, 0);
	table_column(sheet->table, sheet->nr_cores ? "Total" : "", COLUMN_RIGHT);
	table_column(sheet->table, "", COLUMN_OPTIONAL);
	for (unsigned int i = 0; i < sheet->nr_cores; i++) {
		table_column(sheet->table, machine->core_types[sheet->cores[i]].name,
			     COLUMN_RIGHT | COLUMN_OPTIONAL);
		/* Two core types always fit. */
		table_rank(sheet->table, i >= 2, NULL);
	}
	table_column(sheet->table, "", COLUMN_RIGHT | COLUMN_OPTIONAL);
	table_column(sheet->table, "", COLUMN_WRAP | COLUMN_OPTIONAL);
	table_column(sheet->table, "", COLUMN_RIGHT | COLUMN_OPTIONAL);
	table_column(sheet->table, "", COLUMN_WRAP | COLUMN_OPTIONAL);
}

/* Rounding must not turn partial coverage into "100%" or "0%". */
double coverage_percent(double coverage)
{
	return fmin(fmax(100 * coverage, 0.1), 99.9);
}

static void remark_once(char **remarks, const char *text)
{
	if (text && *text && !(*remarks && strstr(*remarks, text)))
		append(remarks, "; ", "%s", text);
}

static void remark_on(char **remarks, const struct quantity *quantity, const struct figure *figure)
{
	char number[NUMBER_LEN];

	/* A GPU's metrics are not scaled, so each needs its coverage as much as a count does. */
	if ((quantity->event || !quantity_is_per_core(quantity)) && !figure->absent && figure->coverage < 1) {
		append(remarks, "; ", "coverage %.1f%%", coverage_percent(figure->coverage));
		if (quantity->event && event_is_cpu_counter(quantity->event))
			append(remarks, ", ", "scaled from %s", text_count(number, figure->count));
	}
	/*
	 * Full coverage means that the counter's queue was never shared, so the shared
	 * amount belongs to other processes.
	 */
	if (figure->shared && (figure->absent || figure->coverage < 1))
		append(remarks, ", ", "%s more while shared", text_count(number, figure->shared));
	if (figure->shared_absent && !figure->absent && figure->coverage < 1)
		append(remarks, ", ", "the shared amount is withheld");
	if (figure->few)
		remark_once(remarks, "too few samples");
	remark_once(remarks, figure->impossible);
}

static void put_core_types(struct sheet *sheet, const struct quantity *quantity, bool apart,
			   char **remarks)
{
	char buffer[FIGURE_LEN];

	for (unsigned int i = 0; i < sheet->nr_cores; i++) {
		struct figure figure;

		if (!quantity_is_per_core(quantity)) {
			table_text(sheet->table, "");
			continue;
		}
		figure = quantity_read_on(quantity, sheet->total->counts, sheet->cores[i]);
		table_text(sheet->table, text_figure(buffer, quantity, &figure));
		if (apart)
			remark_once(remarks, figure.absent ?: figure.note);
		remark_once(remarks, figure.impossible);
	}
}

static void put_beside(struct sheet *sheet, const struct metric *metric, char **remarks)
{
	struct quantity quantity = quantity_of_metric(metric);
	struct figure figure = figure_absent("");
	char buffer[FIGURE_LEN];

	if (metric)
		figure = quantity_read(&quantity, sheet->total->counts);
	if (figure.absent) {
		table_text(sheet->table, "");
		table_text(sheet->table, "");
		return;
	}
	table_printf(sheet->table, "%s%s%s", text_figure(buffer, &quantity, &figure),
		     *metric->unit && *metric->unit != '%' ? " " : "", metric->unit);
	table_text(sheet->table, *metric->label ? metric->label : metric->title);
	remark_once(remarks, figure.note);
	remark_once(remarks, figure.impossible);
}

/*
 * As in perf: the standard error of the mean, over the mean. Taking turns gives an
 * error to a single run too, and a few repeats may agree by chance.
 */
static void put_spread(struct sheet *sheet, const struct quantity *quantity, const struct figure *figure)
{
	const struct total *total = sheet->total;
	double error = quantity_stddev(quantity, total->runs, total->nr_runs) / sqrt(total->nr_runs);

	if (figure->error > 0)
		error = fmax(error, figure->error);
	if (figure->absent || isnan(error) || figure->value == 0)
		table_text(sheet->table, "");
	else
		table_printf(sheet->table, "+- %.2f%%", 100 * error / fabs(figure->value));
}

static void put_line(struct sheet *sheet, const struct quantity *quantity, const struct metric *beside)
{
	struct figure figure = quantity_read(quantity, sheet->total->counts);
	const char *reason = figure.absent ?: figure.note;
	const struct metric *metric = quantity->metric;
	char buffer[FIGURE_LEN], *remarks = NULL;

	table_row(sheet->table);
	table_printf(sheet->table, "%*s%s", 2 + (metric ? 2 * (int)metric->depth : 0), "",
		     /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is one or the other */
		     metric ? metric->title : quantity->event->key);
	table_text(sheet->table, text_figure(buffer, quantity, &figure));
	table_text(sheet->table, figure.absent && !figure.apart ? "" : unit_of(quantity));

	if (metric && !figure.absent)
		remark_once(&remarks, metric->label);
	remark_on(&remarks, quantity, &figure);
	if (reason && sheet->last_reason && !strcmp(reason, sheet->last_reason) && !figure.apart)
		remark_once(&remarks, "likewise");
	else
		remark_once(&remarks, reason);
	sheet->last_reason = reason;

	put_core_types(sheet, quantity, figure.apart, &remarks);
	put_beside(sheet, beside, &remarks);
	put_spread(sheet, quantity, &figure);
	table_text(sheet->table, remarks);
	free(remarks);
}

static void begin_report(struct sheet *sheet, struct result *result, const struct report *report)
{
	bool whole_gpu = sheet->total->whole_gpu && report_is_gpu(report);
	char *headline = headline_text(report, sheet->total->counts);

	if (headline) {
		text_separate(result);
		text_paragraph(result->output->file, 0, headline);
		free(headline);
	}
	begin_sheet(sheet, result, whole_gpu ? "The whole GPU" : report->title);
}

static void put_report(struct sheet *sheet, struct result *result, const struct report *report)
{
	sheet->table = NULL;
	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		const struct metric *metric = &report->metrics[i];
		struct quantity quantity = quantity_of_metric(metric);
		/*
		 * With a column for each core type, a line has no room for a second
		 * metric beside it.
		 */
		bool pair = i + 1 < report->nr_metrics && metric[1].beside &&
			    !(sheet->nr_cores && metric[1].per_core);

		if (!text_shows(result, &quantity))
			continue;
		if (!sheet->table)
			begin_report(sheet, result, report);
		if (headline_keeps_line(report, metric, sheet->total->counts))
			put_line(sheet, &quantity, pair ? &metric[1] : NULL);
		i += pair;
	}
	if (!sheet->table)
		return;
	table_end(sheet->table);
	text_paragraph(result->output->file, 2, report->footer);
}

/* The reports that were asked for come before the default one, which is the plan's first. */
static void put_reports(struct sheet *sheet, struct result *result)
{
	const struct plan *plan = result->plan;
	unsigned int start = plan->nr_reports && !strcmp(plan->reports[0]->name, "default");

	for (unsigned int i = 0; i < plan->nr_reports; i++)
		put_report(sheet, result, plan->reports[(start + i) % plan->nr_reports]);
}

static void put_counts(struct sheet *sheet, struct result *result)
{
	begin_sheet(sheet, result, "Counts");
	for (unsigned int i = 0; i < result->plan->nr_events; i++)
		if (text_shows(result, &result->quantities[i]))
			put_line(sheet, &result->quantities[i], NULL);
	table_end(sheet->table);
}

void text_total(struct result *result, const struct total *total)
{
	const struct plan *plan = result->plan;
	const struct total whole = { .counts = total->whole_gpu, .whole_gpu = total->whole_gpu };
	struct sheet sheet = { .total = total->whole_gpu ? &whole : total };

	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
		if (counts_ran_on(total->counts, core))
			sheet.cores[sheet.nr_cores++] = (int)core;
	}
	if (sheet.nr_cores == 1)
		sheet.nr_cores = 0;

	if (total->title) {
		text_separate(result);
		text_paragraph(result->output->file, 0, total->title);
	}
	if (total->title && total->whole_gpu)
		text_paragraph(result->output->file, 0, WHOLE_GPU_NOTE);
	if (!(result->flags & RESULT_NO_REPORTS))
		put_reports(&sheet, result);
	if (!(result->flags & RESULT_NO_COUNTS))
		put_counts(&sheet, result);
}
