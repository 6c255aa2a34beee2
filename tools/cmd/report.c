// SPDX-License-Identifier: GPL-2.0
/* invpkg report: what a recording says, by process, thread, region or code. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "options.h"
#include "output/html/html.h"
#include "output/table.h"
#include "report.h"
#include "util/progress.h"
#include "util/shorten.h"
#include "util/text.h"

/* A table for people has this many rows, unless -n says otherwise. */
#define DEFAULT_LIMIT	20
/* A longer command would push the answer down the screen. */
#define TARGET_WIDTH	110

static const struct grouping_name groupings[] = {
	{ "process", "processes", BY_PROCESS, GROUP_BY_NOTHING },
	{ "comm", "processes", BY_PROCESS, GROUP_BY_COMM },
	{ "cgroup", "processes", BY_PROCESS, GROUP_BY_CGROUP },
	{ "thread", "processes", BY_THREAD, GROUP_BY_NOTHING },
	{ "region", "regions", BY_REGION, GROUP_BY_NOTHING },
	{ "module", "modules", BY_MODULE, GROUP_BY_NOTHING },
	{ "function", "functions", BY_FUNCTION, GROUP_BY_NOTHING },
	{ "line", "lines", BY_LINE, GROUP_BY_NOTHING },
};

struct request {
	struct report_job job;
	struct selection selection;
	const char *path, *symbols;
	long pid, tid;
	bool html;
};

enum { OPT_BY = 0x100, OPT_FROM, OPT_TO, OPT_SORT, OPT_HTML, OPT_CALLERS, OPT_TREE, OPT_FUNCTION };

static const struct argp_option options[] = {
	{ "by", OPT_BY, "WHAT", 0, "process (the default), comm, cgroup, thread, region, module, function or line", 0 },
	{ "callers", OPT_CALLERS, "FUNCTION", 0, "Show who calls it", 0 },
	{ "tree", OPT_TREE, NULL, 0, "Show the call tree", 0 },
	{ "function", OPT_FUNCTION, "FUNCTION", 0, "Only its source lines, or its part of the tree", 0 },
	{ "input", 'i', "FILE", 0, "The recording, as for perf", 0 },
	{ "from", OPT_FROM, "TIME", 0, "Start this far in, as in 1.5 or 20ms", 0 },
	{ "to", OPT_TO, "TIME", 0, "End there", 0 },
	{ "pid", 'p', "PID", 0, "Only this process", 0 },
	{ "tid", 't', "TID", 0, "Only this thread's samples", 0 },
	{ "interval", 'I', "MS", 0, "Print the timeline too, in steps of MS", 0 },
	{ "sort", OPT_SORT, "COLUMN", 0, "Order the rows by this event, metric or other heading", 0 },
	{ "rows", 'n', "N", 0, "Print N rows; 0 is all", 0 },
	{ "html", OPT_HTML, NULL, 0, "Write a page with charts", 0 },
	{}
};

const struct grouping_name *report_find_grouping(const char *noun)
{
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		if (!strcasecmp(noun, groupings[i].noun))
			return &groupings[i];
	return NULL;
}

static const struct grouping_name *parse_grouping(const char *text)
{
	const struct grouping_name *grouping = report_find_grouping(text);

	if (!grouping)
		usage_error("--by takes process, comm, cgroup, thread, region, module, function or line, not '%s'",
			    text);
	return grouping;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	struct report_job *job = &request->job;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &job->output;
		state->child_inputs[1] = &request->selection;
		state->child_inputs[2] = &request->symbols;
		break;
	case OPT_BY:
		job->grouping = parse_grouping(arg);
		break;
	case OPT_FROM:
	case OPT_TO:
		if (capture_parse_time(arg, key == OPT_TO ? &job->window.to_ns : &job->window.from_ns))
			usage_error("%s", error_message());
		if (key == OPT_TO && !job->window.to_ns)
			usage_error("--to must be after the start");
		break;
	case 'p':
		request->pid = parse_number("-p", arg, 1, INT32_MAX);
		break;
	case 't':
		request->tid = parse_number("-t", arg, 1, INT32_MAX);
		break;
	case OPT_CALLERS:
	case OPT_FUNCTION:
		if (job->function)
			usage_error("name one function, with --callers or with --function");
		job->function = arg;
		job->callers = key == OPT_CALLERS;
		break;
	case OPT_TREE:
		job->tree = true;
		break;
	case 'I':
		job->step_ns = parse_number("-I", arg, 1, INT32_MAX) * NSEC_PER_MSEC;
		break;
	case 'n':
		job->limit = parse_number("-n", arg, 0, INT32_MAX);
		job->limit_given = true;
		break;
	case OPT_SORT:
		job->sort = arg;
		break;
	case OPT_HTML:
		request->html = true;
		break;
	case 'i':
	case ARGP_KEY_ARG:
		if (request->path)
			usage_error("report reads one recording; compare reads two");
		request->path = arg;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void choose_grouping(struct request *request)
{
	struct report_job *job = &request->job;

	job->tree |= job->callers;
	if (job->tree && job->grouping && job->grouping->by != BY_FUNCTION)
		usage_error("--callers and --tree go by function, not by %s", job->grouping->noun);
	if (!job->grouping && (job->tree || job->function || request->tid))
		job->grouping = parse_grouping(job->function && !job->tree ? "line" : "function");
	job->overview = !job->grouping;
	if (job->overview)
		job->grouping = groupings;
	if (job->function && job->grouping->by < BY_FUNCTION)
		usage_error("--function goes with --by line, --by function or --tree");
	if (request->tid && job->grouping->by < BY_MODULE)
		usage_error("-t goes with --by module, function or line; --by thread has each thread's counts");
	if (request->html && (job->tree || job->function || request->tid))
		usage_error("--html takes none of --callers, --tree, --function and -t");
}

static void parse(struct request *request, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &output_argp }, { .argp = &reports_argp }, { .argp = &symbols_argp }, {}
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "FILE",
		.doc = "Explain a recording. It needs no module, and runs on any machine.",
		.children = children,
	};
	struct report_job *job = &request->job;

	parse_options(&argp, argc, argv, request);
	choose_grouping(request);
	if (!request->path)
		usage_error("name a recording");
	if (job->window.to_ns && job->window.to_ns <= job->window.from_ns)
		usage_error("--to must be after --from");
	if (request->html && !for_people(job))
		usage_error("choose one of --html, --json and --csv");
	if (job->step_ns && job->grouping->by > BY_THREAD)
		usage_error("the timeline is not kept by %s", job->grouping->noun);
	input_protect(request->path, job->output.path);
	if (!job->limit_given && for_people(job))
		job->limit = DEFAULT_LIMIT;
}

static unsigned int find_task(const struct capture *capture, enum task_kind kind, long number)
{
	bool thread = kind == TASK_THREAD;
	unsigned int found = 0;

	for (unsigned int id = 1; id < capture->nr_tasks; id++) {
		const struct capture_task *task = &capture->tasks[id];

		if (task->kind != kind || (thread ? task->tid : task->pid) != number)
			continue;
		if (found) {
			notice("several %s %ld; this is the first",
			       thread ? "threads had the tid" : "processes had the pid", number);
			break;
		}
		found = id;
	}
	if (!found)
		fatal("the recording has no %s %ld", thread ? "thread" : "process", number);
	return found;
}

static void open_recording(struct request *request)
{
	struct report_job *job = &request->job;
	struct capture *capture = input_open(request->path, request->selection.reports);

	job->capture = capture;
	capture->symbols = request->symbols;
	if (request->pid)
		job->window.process = find_task(capture, TASK_PROCESS, request->pid);
	if (request->tid)
		job->window.thread = find_task(capture, TASK_THREAD, request->tid);
	if (job->window.from_ns && job->window.from_ns >= capture->duration_ns)
		fatal("--from is past the end of the recording, which lasts %.3f s",
		      (double)capture->duration_ns / NSEC_PER_SEC);
	if (job->tree && (!capture->header.stacks || !capture_leading_event(capture)))
		fatal("%s has no call stacks; record with -g, or with --call-graph dwarf", request->path);
	report_check_sort(job);
}

static int print_interval(const struct capture_point *point, void *data)
{
	result_interval(data, point->start_ns, point->end_ns, point->counts);
	return 0;
}

static void print_intervals(struct report_job *job)
{
	/* At the recorded step, a late reading must not pull the next one into its row. */
	uint64_t step_ns = job->step_ns > job->capture->header.interval_ns ? job->step_ns : 0;

	if (!job->step_ns)
		return;
	result_section(job->result, "intervals", "interval");
	report_check(capture_timeline(job->capture, &job->window, BY_TOTAL, step_ns, print_interval,
				      job->result));
}

static void print_rows(struct report_job *job, struct capture_table *table)
{
	if (job->tree)
		report_tree(job);
	else if (job->grouping->by < BY_REGION)
		report_tasks(job, table);
	else if (job->grouping->by == BY_REGION)
		report_regions(job);
	else
		report_code(job);
}

static void print_notes(struct report_job *job)
{
	for (unsigned int i = 0; i < job->capture->nr_notes; i++)
		report_note(job, "%s", job->capture->notes[i]);
}

static void print_for_programs(struct report_job *job, struct capture_table *table)
{
	if (job->grouping->by < BY_REGION || job->output.format == OUTPUT_JSON) {
		report_use_plan(job, job->capture->plan);
		report_header(job, table);
		print_intervals(job);
		result_total(job->result, NULL, table->total);
	}
	print_rows(job, table);
	report_stalls(job);
	report_frames(job);
	report_sensors(job);
	print_notes(job);
}

/* @flags leave out the total's reports, its counts or both. */
static void print_total(struct report_job *job, const char *title, const struct counts *total,
			unsigned int flags)
{
	job->flags |= flags;
	report_use_plan(job, job->capture->plan);
	job->flags &= ~flags;
	result_total(job->result, title, total);
}

static void print_title(struct report_job *job, const struct capture_table *table)
{
	const struct capture *capture = job->capture;
	char *whole = text_escape(capture->header.target);
	char *target = shorten_text(whole, job->output.verbose ? SIZE_MAX : TARGET_WIDTH);
	char *title = xasprintf("%s, on %s, from %.3f to %.3f s%s", target,
				capture->header.host, (double)table->from_ns / NSEC_PER_SEC,
				(double)table->to_ns / NSEC_PER_SEC,
				capture->cut_short ? " (cut short)" : "");

	if (capture->failure)
		append(&title, ". ", "%s", capture->failure);
	else if (capture->recorder_wakeups && capture->duration_ns)
		append(&title, ". ", "The recorder took %.1f%% of one CPU",
		       100.0 * (double)capture->recorder_ns / (double)capture->duration_ns);
	print_total(job, title, table->total, RESULT_NO_REPORTS | RESULT_NO_COUNTS);
	free(title);
	free(target);
	free(whole);
}

/* Whether people get a report that somebody asked for, beside the default one. */
static bool has_asked_report(const struct report_job *job)
{
	const struct plan *plan = job->capture->plan;

	for (unsigned int i = 1; i < plan->nr_reports; i++)
		if (!(job->flags & RESULT_NO_GPU && report_is_gpu(plan->reports[i])))
			return true;
	return false;
}

/* The answer comes first: the rows, or if the user chose none, the reports. The counts come last. */
static void print_for_people(struct report_job *job, struct capture_table *table)
{
	bool reports_first = job->overview && has_asked_report(job);

	print_title(job, table);
	print_intervals(job);
	if (reports_first) {
		print_total(job, NULL, table->total, RESULT_NO_COUNTS);
		report_stalls(job);
	}
	if (job->overview)
		report_hottest(job);
	print_rows(job, table);
	print_notes(job);
	report_frames(job);
	if (!reports_first) {
		print_total(job, NULL, table->total, RESULT_NO_COUNTS);
		report_stalls(job);
	}
	report_sensors(job);
	print_total(job, NULL, table->total, RESULT_NO_REPORTS);
}

/* @reports is the text of this command's own -M, or NULL. */
static void print(struct report_job *job, const char *reports)
{
	struct capture_table *table = report_query(job, job->grouping->by < BY_REGION ? BY_PROCESS : BY_TOTAL);

	report_judge(job, table);
	if (!reports && !job->output.verbose && gpu_was_unused(table->total))
		job->flags |= RESULT_NO_GPU;
	if (for_people(job))
		print_for_people(job, table);
	else
		print_for_programs(job, table);
	report_end_result(job);
	capture_table_free(table);
}

int cmd_report(int argc, char **argv)
{
	struct request request = {};
	struct report_job *job = &request.job;

	parse(&request, argc, argv);
	open_recording(&request);
	if (request.html) {
		output_open(&job->output);
		html_report(job->output.file, job->capture, &job->window);
	} else {
		output_open_paged(&job->output);
		print(job, request.selection.reports);
	}
	output_close(&job->output);
	capture_close(job->capture);
	free(request.selection.reports);
	return 0;
}
