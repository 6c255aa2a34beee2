// SPDX-License-Identifier: GPL-2.0
/* invpkg export: Prometheus text, or a recording as a trace or as folded stacks. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "capture/input.h"
#include "options.h"
#include "output/exporter.h"
#include "output/writer.h"
#include "output/trace.h"
#include "util/progress.h"

#define DEFAULT_NAMES		100
#define MAX_NAMES		10000
#define DEFAULT_INTERVAL_MS	15000
#define MAX_INTERVAL_MS		3600000

enum {
	FORMAT_TRACE = 0x200, FORMAT_FOLDED, FORMAT_PROMETHEUS,
	OPTION_FROM, OPTION_TO, OPTION_BY, OPTION_MAX_NAMES,
};

struct export_options {
	int format;
	const char *path;
	struct output output;
	struct selection selection;
	struct capture_window window;
	const char *event, *by, *symbols;
	uint64_t interval_ns;
	size_t max_names;
};

static void check_options(const struct export_options *options)
{
	bool live = options->format == FORMAT_PROMETHEUS;

	if (!options->format)
		usage_error("choose --trace, --folded or --prometheus");
	if (!live && !options->path)
		usage_error("name the recording to export");
	if (live && (options->path || options->window.from_ns || options->window.to_ns))
		usage_error("--prometheus reads the module, not a recording; -o names its file");
	if (!live && (options->by || options->max_names))
		usage_error("--by and --max-names go with --prometheus");
	if (options->event && options->format != FORMAT_FOLDED)
		usage_error("-e goes with --folded");
	if (options->symbols && live)
		usage_error("--symbols goes with a recording");
	if (options->interval_ns && options->format == FORMAT_FOLDED)
		usage_error("-I goes with --trace or --prometheus");
	if (options->selection.reports && options->format != FORMAT_TRACE)
		usage_error("-M goes with --trace");
	if (options->by && strcasecmp(options->by, "comm") != 0 &&
	    strcasecmp(options->by, "cgroup") != 0)
		usage_error("--by takes comm or cgroup, not '%s'", options->by);
	if (options->window.to_ns && options->window.to_ns <= options->window.from_ns)
		usage_error("--to must be later than --from");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct export_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->selection;
		state->child_inputs[1] = &options->symbols;
		break;
	case FORMAT_TRACE ... FORMAT_PROMETHEUS:
		if (options->format && options->format != key)
			usage_error("choose one of --trace, --folded and --prometheus");
		options->format = key;
		break;
	case OPTION_FROM:
	case OPTION_TO:
		if (capture_parse_time(argument, key == OPTION_FROM ? &options->window.from_ns :
								      &options->window.to_ns))
			usage_error("%s", error_message());
		break;
	case OPTION_BY:
		options->by = argument;
		break;
	case OPTION_MAX_NAMES:
		options->max_names = parse_number("--max-names", argument, 1, MAX_NAMES);
		break;
	case 'I':
		options->interval_ns = parse_number("-I", argument, 1, MAX_INTERVAL_MS) * NSEC_PER_MSEC;
		break;
	case 'e':
		options->event = argument;
		break;
	case 'o':
		options->output.path = strcmp(argument, "-") != 0 ? argument : NULL;
		break;
	case ARGP_KEY_ARG:
		if (options->path)
			usage_error("export takes one recording, and '%s' is a second", argument);
		options->path = argument;
		break;
	case ARGP_KEY_END:
		check_options(options);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option option_table[] = {
	{ "trace", FORMAT_TRACE, NULL, 0, "A trace for Perfetto", 1 },
	{ "folded", FORMAT_FOLDED, NULL, 0, "Stacks for a flame graph", 1 },
	{ "prometheus", FORMAT_PROMETHEUS, NULL, 0, "This board's counters, for Prometheus", 1 },
	{ "output", 'o', "FILE", 0, "Write to FILE; --prometheus then keeps it current", 2 },
	{ "interval", 'I', "MS", 0, "The trace's step, or how often to write (15000)", 2 },
	{ "from", OPTION_FROM, "TIME", 0, "Start here in the recording, as in 1.5s or 200ms", 2 },
	{ "to", OPTION_TO, "TIME", 0, "End here", 2 },
	{ "event", 'e', "EVENT", 0, "Weigh stacks by this event (cycles)", 2 },
	{ "by", OPTION_BY, "KEY", 0, "Sum by comm (the default) or by cgroup", 2 },
	{ "max-names", OPTION_MAX_NAMES, "N", 0, "Give series to this many names (100)", 2 },
	{}
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "--trace FILE\n--folded FILE\n--prometheus",
	.doc = "Write a recording, or the live counters, for another program.",
	.children = (const struct argp_child[]){ { .argp = &reports_argp }, { .argp = &symbols_argp }, {} },
};

static const struct event *sampled_event(const struct capture *capture, const char *path,
					 const char *key)
{
	const struct plan *plan = capture->sampled_plan;
	const struct event *event;
	char *list = NULL;

	if (!plan || !plan->nr_slots || capture->no_samples)
		fatal("%s has no samples: %s", path, capture->no_samples ?: "none were taken");
	event = key ? plan_find_event(plan, key) : plan_main_event(plan);
	if (plan_counted(plan, event))
		return event;
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		append(&list, ", ", "%s", plan->slots[i].event->key);
	fatal("%s has no samples of '%s', only of %s", path, key, list);
}

static void export_recording(struct export_options *options)
{
	const struct event *event = NULL;
	struct capture *capture;

	input_protect(options->path, options->output.path);
	capture = input_open(options->path, options->selection.reports);
	capture->symbols = options->symbols;
	if (options->window.from_ns && options->window.from_ns >= capture->duration_ns)
		fatal("--from is past the end: %s lasts %.3f s", options->path,
		      (double)capture->duration_ns / NSEC_PER_SEC);
	if (options->format == FORMAT_FOLDED)
		event = sampled_event(capture, options->path, options->event);

	output_open(&options->output);
	if (event)
		folded_write(options->output.file, capture, &options->window, event);
	else
		trace_write(options->output.file, capture, &options->window, options->interval_ns);
	progress_end();
	output_close(&options->output);
	for (unsigned int i = 0; i < capture->nr_notes; i++)
		notice("%s", capture->notes[i]);
	capture_close(capture);
}

static void export_counters(struct export_options *options)
{
	struct exporter_config config = {
		.by_cgroup = options->by && strcasecmp(options->by, "cgroup") == 0,
		.max_names = options->max_names ?: DEFAULT_NAMES,
		.interval_ns = options->interval_ns ?: DEFAULT_INTERVAL_MS * NSEC_PER_MSEC,
	};

	if (options->output.path) {
		exporter_serve(&config, options->output.path);
		return;
	}
	if (options->interval_ns)
		usage_error("-I needs -o FILE, the file to keep current");
	output_open(&options->output);
	fputs("# One reading, not for scraping: a process moves to (exited) when it ends.\n",
	      options->output.file);
	fputs("# With -o FILE, invpkg keeps running and no counter goes down.\n", options->output.file);
	exporter_print(&config, options->output.file);
	output_close(&options->output);
}

int cmd_export(int argc, char **argv)
{
	struct export_options options = {};

	parse_options(&argp, argc, argv, &options);
	if (options.format == FORMAT_PROMETHEUS)
		export_counters(&options);
	else
		export_recording(&options);
	return EXIT_SUCCESS;
}
