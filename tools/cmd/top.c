// SPDX-License-Identifier: GPL-2.0
/* invpkg top: what every process is doing now, on a screen or as one table after another. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "fit.h"
#include "options.h"
#include "output/json.h"
#include "output/screen.h"
#include "output/table.h"

#define DEFAULT_INTERVAL_MS	1000
#define MIN_INTERVAL_MS		10
#define MAX_INTERVAL_MS		3600000

enum { OPTION_CGROUPS = 0x200, OPTION_FILTER };

struct top_options {
	struct output output;
	struct selection selection;
	struct view view;
	uint64_t interval_ns;
	long count;
	struct target target;
	const char *sort;
	bool batch;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct top_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->output;
		state->child_inputs[1] = &options->selection;
		state->child_inputs[2] = &options->target;
		break;
	case 'I':
		options->interval_ns = NSEC_PER_MSEC *
				       parse_number("-I", argument, MIN_INTERVAL_MS, MAX_INTERVAL_MS);
		break;
	case 'n':
		options->count = parse_number("-n", argument, 1, INT_MAX);
		break;
	case 'p':
		options->target.ids[0] = (pid_t)parse_number("-p", argument, 1, INT_MAX);
		options->target.nr_ids = 1;
		break;
	case 'b':
		options->batch = true;
		break;
	case 's':
		options->sort = argument;
		break;
	case 'H':
	case OPTION_CGROUPS:
		options->view.by = key == 'H' ? VIEW_THREADS : VIEW_CGROUPS;
		break;
	case OPTION_FILTER:
		if (snprintf(options->view.filter, VIEW_FILTER_LEN, "%s", argument) >= VIEW_FILTER_LEN)
			usage_error("--filter takes at most %d bytes", VIEW_FILTER_LEN - 1);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option option_table[] = {
	{ "interval", 'I', "MS", 0, "Refresh this often (1000)", 0 },
	{ "pid", 'p', "PID", 0, "Only this process", 0 },
	{ "threads", 'H', NULL, 0, "A row for each thread", 0 },
	{ "cgroups", OPTION_CGROUPS, NULL, 0, "A row for each cgroup", 0 },
	{ "sort", 's', "COLUMN", 0, "Sort by this column (cpu%, or gpu_busy with -M gpu)", 0 },
	{ "filter", OPTION_FILTER, "TEXT", 0, "Only names that hold TEXT, or this id", 0 },
	{ "batch", 'b', NULL, 0, "Print one table after another", 0 },
	{ "count", 'n', "N", 0, "Print N of them and exit", 0 },
	{}
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.doc = "Show what every process is doing now.",
	.children = (const struct argp_child[]){
		{ .argp = &output_argp }, { .argp = &select_argp }, { .argp = &confine_argp }, {}
	},
};

/* "cpu" will do for "cpu%", and "gpu.jobs" for "gpu.jobs/s". */
static unsigned int find_column(const struct view *view, const char *name)
{
	size_t length = strlen(name);
	char *list = NULL;

	for (unsigned int i = 0; i < view->nr_columns; i++) {
		const char *heading = view_heading(view, i);

		if (strncasecmp(heading, name, length) == 0 && strchr("%/", heading[length]))
			return i;
		append(&list, ", ", "%s", heading);
	}
	usage_error("--sort: there is no column '%s', only %s", name, list);
}

static void print_cells(struct table *table, const struct view *view, const struct view_row *row,
			bool csv)
{
	char number[NUMBER_LEN];

	for (unsigned int column = COLUMN_CPU; column < view->nr_columns; column++) {
		struct figure figure = csv ? view_read(view, row, column) : (struct figure){};

		if (!csv)
			table_text(table, view_text(number, view, row, column));
		else if (figure.absent || figure.apart || figure.text)
			table_text(table, figure.text ?: "");
		else
			table_real(table, figure.value);
	}
}

static void print_impossible(struct table *table, const struct view *view, const struct view_row *row)
{
	char *notes = NULL;

	for (unsigned int column = COLUMN_CPU; column < view->nr_columns; column++) {
		const char *impossible = view_read(view, row, column).impossible;

		if (impossible)
			append(&notes, "; ", "%s: %s", view_heading(view, column), impossible);
	}
	table_text(table, notes);
	free(notes);
}

/* Idle tasks are left out. */
static bool is_printed(const struct view_row *row)
{
	return !row->task || row->task->active;
}

static struct table *begin_table(struct output *output, const struct view *view)
{
	struct table *table = table_new(output);

	if (output->format == OUTPUT_CSV)
		table_column(table, "interval", 0);
	for (unsigned int column = 0; column < view->nr_columns; column++) {
		table_column(table, view_heading(view, column), column == COLUMN_NAME ? COLUMN_KEY : COLUMN_RIGHT);
		table_rank(table, column > COLUMN_NAME && column != view->sort, NULL);
	}
	table_column(table, "state", COLUMN_OPTIONAL);
	if (output->format == OUTPUT_CSV)
		table_column(table, "notes", 0);
	return table;
}

/* CSV is one table for all refreshes, which is kept in *@kept. */
static void print_table(struct output *output, const struct view *view, long refresh,
			struct table **kept)
{
	struct table *table = *kept ?: begin_table(output, view);
	bool csv = output->format == OUTPUT_CSV;

	if (refresh > 1 && !csv)
		fputc('\n', output->file);
	for (const struct view_row *row = view->rows; row < view->rows + view->nr_rows; row++) {
		if (!is_printed(row))
			continue;
		table_row(table);
		if (csv)
			table_count(table, refresh);
		table_printf(table, "%d", row->id);
		table_text(table, row->name);
		print_cells(table, view, row, csv);
		table_text(table, row->task && row->task->exited ? "exited" : "");
		if (csv)
			print_impossible(table, view, row);
	}
	if (csv)
		*kept = table;
	else
		table_end(table);
}

static void put_json_row(struct json_stream *stream, const struct view_row *row)
{
	json_open(stream, NULL, '{');
	if (row->task) {
		json_put_task(stream, &row->task->row, row->counts);
	} else {
		json_put_text(stream, "name", row->name);
		json_put_u64(stream, "processes", row->id);
		json_put_figures(stream,
				 &(struct json_figures){ .counts = row->counts, .core_types = true });
	}
	json_close(stream, '}');
}

static void put_json_ended(struct json_stream *stream, const struct ended *ended)
{
	json_open(stream, "ended", '[');
	for (unsigned int i = 0; i < ended->count; i++) {
		json_open(stream, NULL, '{');
		json_put_u64(stream, "pid", ended->processes[i].pid);
		json_put_text(stream, "comm", ended->processes[i].comm);
		json_put_u64(stream, "age_ns", now_ns() - ended->processes[i].end_ns);
		json_put_u64(stream, "run_ns", ended->processes[i].run_ns);
		json_close(stream, '}');
	}
	json_close(stream, ']');
}

static void print_ended(FILE *file, const struct ended *ended)
{
	char *text = ended_describe(ended, SIZE_MAX);

	if (text)
		text_paragraph(file, 0, text);
	free(text);
}

static void print_json(FILE *file, const struct view *view, const struct ended *ended)
{
	struct json_stream stream;

	json_stream_begin(&stream, file);
	json_put_u64(&stream, "interval_ns", view->interval_ns);
	json_open(&stream, view_nouns[view->by], '[');
	for (const struct view_row *row = view->rows; row < view->rows + view->nr_rows; row++)
		if (is_printed(row))
			put_json_row(&stream, row);
	json_close(&stream, ']');
	put_json_ended(&stream, ended);
	json_stream_end(&stream);
}

static void run_batch(struct top_options *options, struct monitor *monitor)
{
	struct view *view = &options->view;
	struct table *csv = NULL;
	bool ended = false;

	output_open(&options->output);
	for (long refresh = 1; !ended && (!options->count || refresh <= options->count);) {
		ended = monitor_wait(monitor, NULL, 0, now_ns() + options->interval_ns) == TARGET_ENDED;
		if (monitor_refresh(monitor)) {
			if (csv)
				fatal("the base set changed, so the columns no longer fit");
			view_set_columns(view, monitor->plan);
			continue;
		}
		view_set_rows(view, monitor);
		if (options->output.format == OUTPUT_JSON)
			print_json(options->output.file, view, &monitor->ended);
		else
			print_table(&options->output, view, refresh, &csv);
		if (options->output.format == OUTPUT_TABLE && !*view->filter)
			print_ended(options->output.file, &monitor->ended);
		output_flush(&options->output);
		refresh++;
	}
	if (csv)
		table_end(csv);
	if (monitor_caveat(monitor))
		notice("%s", monitor_caveat(monitor));
	output_close(&options->output);
}

static void tell_note(const char *sentence, void *unused)
{
	notice("%s", sentence);
}

/*
 * Plans the base set's events for a session, since only that can follow cgroups, CPUs or
 * children.
 */
static struct plan *plan_like_base_set(const struct host *host, const struct target *target)
{
	struct selection selection = { .events = selection_base_events(host, target) };
	struct plan *plan = selection_plan_to_fit(&selection, host, 0);

	/* Only the events that the user names get columns. */
	for (unsigned int i = 0; i < plan->nr_events; i++)
		plan->events[i]->asked = false;
	free(selection.events);
	return plan;
}

static bool wants_screen(const struct top_options *options)
{
	return !options->batch && !options->count && options->output.format == OUTPUT_TABLE &&
	       !options->output.path && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

int cmd_top(int argc, char **argv)
{
	struct top_options options = { .interval_ns = DEFAULT_INTERVAL_MS * NSEC_PER_MSEC };
	struct view *view = &options.view;
	const struct selection *selection = &options.selection;
	struct target *target = &options.target;
	struct source_config config = {};
	struct monitor monitor;
	struct host host;

	parse_options(&argp, argc, argv, &options);
	target->all = !target->nr_ids;
	host_open_partly(&host);
	if (selection->events || selection->reports)
		config.plan = selection_plan_to_fit(selection, &host, 0);
	else if (target_is_confined(target) || target->children)
		config.plan = plan_like_base_set(&host, target);
	config.gpu_exclusive = selection->gpu_exclusive;
	config.threads = view->by == VIEW_THREADS;
	monitor_open(&monitor, &host, &config, target);
	view_set_columns(view, monitor.plan);
	view->sort = options.sort ? find_column(view, options.sort) : view_default_sort(view);
	if (!wants_screen(&options) || !screen_run(view, &monitor, options.interval_ns))
		run_batch(&options, &monitor);
	monitor_notes(&monitor, tell_note, NULL);
	view_free(view);
	monitor_close(&monitor);
	plan_free(config.plan);
	host_close(&host);
	return EXIT_SUCCESS;
}
