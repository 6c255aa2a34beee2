// SPDX-License-Identifier: GPL-2.0
/* invpkg history: keep every process's counts, and say who used the machine at some time. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "history.h"
#include "options.h"
#include "output/html/html.h"

#define DEFAULT_LIMIT		20
#define DEFAULT_MAX_SIZE_MB	256
#define MIN_SIZE_MB		2
#define MB			1000000ULL

struct request {
	struct report_job job;
	struct selection selection;
	struct history_clock now;
	const char *path;
	int64_t from_ns, to_ns;
	uint64_t max_size;
	bool record, html;
	/* An option was given that is only for reading. */
	bool reads;
};

enum { OPT_RECORD = 0x100, OPT_FILE, OPT_MAX_SIZE, OPT_FROM, OPT_TO, OPT_BY, OPT_SORT, OPT_HTML };

static const struct argp_option options[] = {
	{ "from", OPT_FROM, "TIME", 0, "Start then, as in -5m, 14:03 or '2026-03-01 14:03'", 0 },
	{ "to", OPT_TO, "TIME", 0, "End then, and not now", 0 },
	{ "by", OPT_BY, "WHAT", 0, "process (the default), comm or cgroup", 0 },
	{ "sort", OPT_SORT, "COLUMN", 0, "Order the rows by this event, metric or other heading", 0 },
	{ "rows", 'n', "N", 0, "Print N rows; 0 is all", 0 },
	{ "html", OPT_HTML, NULL, 0, "Write a page with charts", 0 },
	{ "file", OPT_FILE, "FILE", 0, "The history, if not " HISTORY_PATH, 0 },
	{ "record", OPT_RECORD, NULL, 0, "Keep the history, until interrupted", 0 },
	{ "max-size", OPT_MAX_SIZE, "MB", 0, "With --record, the most that it may take (256)", 0 },
	{}
};

static error_t parse_reading_option(int key, char *arg, struct request *request)
{
	struct report_job *job = &request->job;

	switch (key) {
	case OPT_FROM:
	case OPT_TO:
		if (history_parse_time(arg, request->now.date_ns,
				       key == OPT_TO ? &request->to_ns : &request->from_ns))
			usage_error("%s", error_message());
		break;
	case OPT_BY:
		job->grouping = report_find_grouping(arg);
		if (!job->grouping || job->grouping->by != BY_PROCESS)
			usage_error("--by takes process, comm or cgroup, not '%s'", arg);
		break;
	case OPT_SORT:
		job->sort = arg;
		break;
	case 'n':
		job->limit = parse_number("-n", arg, 0, INT32_MAX);
		job->limit_given = true;
		break;
	case OPT_HTML:
		request->html = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	request->reads = true;
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->job.output;
		state->child_inputs[1] = &request->selection;
		return 0;
	case OPT_RECORD:
		request->record = true;
		return 0;
	case OPT_FILE:
		request->path = arg;
		return 0;
	case OPT_MAX_SIZE:
		request->max_size = parse_number("--max-size", arg, MIN_SIZE_MB, INT32_MAX) * MB;
		return 0;
	default:
		return parse_reading_option(key, arg, request);
	}
}

static void parse(struct request *request, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &output_argp }, { .argp = &reports_argp }, {}
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.doc = "Say who used the CPU, the caches and the GPU at some time in the past.",
		.children = children,
	};
	struct report_job *job = &request->job;

	job->grouping = report_find_grouping("process");
	parse_options(&argp, argc, argv, request);
	if (request->record &&
	    (request->reads || !for_people(job) || job->output.path || request->selection.reports))
		usage_error("--record takes only --file and --max-size");
	if (request->max_size && !request->record)
		usage_error("--max-size goes with --record");
	if (request->to_ns <= request->from_ns)
		usage_error("--to must be after --from");
	if (request->html && !for_people(job))
		usage_error("choose one of --html, --json and --csv");
	input_protect(request->path, job->output.path);
	if (!job->limit_given && for_people(job))
		job->limit = DEFAULT_LIMIT;
}

static void read_history(struct request *request)
{
	struct history *history = history_open(request->path, &request->now);
	struct history_extract window, before = {};
	struct report_job *job = &request->job;

	if (!history || history_extract(history, request->from_ns, request->to_ns,
					request->selection.reports, request->html, &window))
		fatal("%s", error_message());
	if (!window.capture)
		history_missed(history);
	if (!request->html && history_extract(history, 2 * window.from_ns - window.to_ns,
					      window.from_ns, NULL, false, &before))
		fatal("%s", error_message());
	history_close(history);

	job->capture = window.capture;
	report_check_sort(job);
	output_open(&job->output);
	if (request->html)
		html_report(job->output.file, job->capture, &job->window);
	else
		history_print(job, &window, &before);
	output_close(&job->output);
	capture_close(window.capture);
	capture_close(before.capture);
}

int cmd_history(int argc, char **argv)
{
	struct request request = { .path = HISTORY_PATH, .from_ns = HISTORY_START, .to_ns = HISTORY_END };

	history_clock_read(&request.now);
	parse(&request, argc, argv);
	if (request.record)
		history_record(request.path, request.max_size ?: DEFAULT_MAX_SIZE_MB * MB);
	else
		read_history(&request);
	free(request.selection.reports);
	return EXIT_SUCCESS;
}
