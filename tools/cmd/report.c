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
#include "util/text.h"

/* A table for people has this many rows, unless -n says otherwise. */
#define DEFAULT_LIMIT	20

static const struct grouping_name groupings[] = {
	{ "process", "processes", BY_PROCESS },
	{ "thread", "processes", BY_THREAD },
	{ "region", "regions", BY_REGION },
	{ "module", "modules", BY_MODULE },
	{ "function", "functions", BY_FUNCTION },
	{ "line", "lines", BY_LINE },
};

struct request {
	struct report_job job;
	struct selection selection;
	const char *path, *symbols;
	long pid;
	bool html;
};

enum { OPT_BY = 0x100, OPT_FROM, OPT_TO, OPT_SORT, OPT_SYMBOLS, OPT_HTML };

static const struct argp_option options[] = {
	{ "by", OPT_BY, "WHAT", 0, "process (the default), thread, region, module, function or line", 0 },
	{ "from", OPT_FROM, "TIME", 0, "Start this far in, as in 1.5 or 20ms", 0 },
	{ "to", OPT_TO, "TIME", 0, "End there", 0 },
	{ "pid", 'p', "PID", 0, "Only this process", 0 },
	{ "interval", 'I', "MS", 0, "Print the timeline too, in steps of MS", 0 },
	{ "sort", OPT_SORT, "EVENT", 0, "Put the rows with most of EVENT first", 0 },
	{ "rows", 'n', "N", 0, "Print N rows; 0 is all", 0 },
	{ "symbols", OPT_SYMBOLS, "PATH", 0, "A file with symbols, a directory of them or a sysroot", 0 },
	{ "html", OPT_HTML, NULL, 0, "Write a page with charts", 0 },
	{}
};

static const struct grouping_name *parse_grouping(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++)
		if (!strcasecmp(text, groupings[i].noun))
			return &groupings[i];
	usage_error("--by takes process, thread, region, module, function or line, not '%s'", text);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	struct report_job *job = &request->job;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &job->output;
		state->child_inputs[1] = &request->selection;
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
	case OPT_SYMBOLS:
		request->symbols = arg;
		break;
	case OPT_HTML:
		request->html = true;
		break;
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

static void parse(struct request *request, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &output_argp }, { .argp = &reports_argp }, {}
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "FILE",
		.doc = "Explain a recording. It needs no module, and runs on any machine.",
		.children = children,
	};
	struct report_job *job = &request->job;

	job->grouping = groupings;
	parse_options(&argp, argc, argv, request);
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

static unsigned int find_process(const struct capture *capture, long pid)
{
	unsigned int found = 0;

	for (unsigned int id = 1; id < capture->nr_tasks; id++) {
		if (capture->tasks[id].kind != TASK_PROCESS || capture->tasks[id].pid != pid)
			continue;
		if (found) {
			notice("several processes had the pid %ld; this is the first", pid);
			break;
		}
		found = id;
	}
	if (!found)
		fatal("the recording has no process %ld", pid);
	return found;
}

static void open_recording(struct request *request)
{
	struct report_job *job = &request->job;
	struct capture *capture = input_open(request->path, request->selection.reports);

	job->capture = capture;
	capture->symbols = request->symbols;
	if (request->pid)
		job->window.process = find_process(capture, request->pid);
	if (job->window.from_ns && job->window.from_ns >= capture->duration_ns)
		fatal("--from is past the end of the recording, which lasts %.3f s",
		      (double)capture->duration_ns / NSEC_PER_SEC);
	if (job->sort && !plan_find_event(capture->plan, job->sort))
		usage_error("--sort: the recording has no event '%s'", job->sort);
}

void report_check(int error)
{
	progress_end();
	if (error)
		fatal("%s", error_message());
}

static void end_result(struct report_job *job)
{
	if (job->result)
		result_end(job->result);
	job->result = NULL;
}

/* A JSON document holds rows of any plan. A CSV table has the columns of one. */
void report_use_plan(struct report_job *job, const struct plan *plan)
{
	if (job->result && !for_people(job))
		return;
	end_result(job);
	if (job->printed)
		fputc('\n', job->output.file);
	job->printed = for_people(job);
	job->result = result_begin(&job->output, plan, 0);
}

struct table *report_table(struct report_job *job)
{
	end_result(job);
	fputc('\n', job->output.file);
	return table_new(&job->output);
}

static int print_interval(const struct capture_point *point, void *data)
{
	result_interval(data, point->start_ns, point->end_ns, point->counts);
	return 0;
}

static void print_total(struct report_job *job, const struct capture_table *table)
{
	const struct capture *capture = job->capture;
	char *title = xasprintf("%s, on %s, from %.3f to %.3f s%s", capture->header.target,
				capture->header.host, (double)table->from_ns / NSEC_PER_SEC,
				(double)table->to_ns / NSEC_PER_SEC,
				capture->cut_short ? " (cut short)" : "");

	if (capture->failure)
		append(&title, ". ", "%s", capture->failure);
	report_use_plan(job, capture->plan);
	report_header(job, table);
	if (job->step_ns) {
		/* At the recorded step, a late reading must not pull the next one into its row. */
		uint64_t step_ns = job->step_ns > capture->header.interval_ns ? job->step_ns : 0;

		result_section(job->result, "intervals", "interval");
		report_check(capture_timeline(job->capture, &job->window, BY_TOTAL, step_ns,
					      print_interval, job->result));
	}
	result_total(job->result, title, table->total);
	free(title);
}

static void print(struct report_job *job)
{
	enum capture_by by = job->grouping->by;
	struct capture_table *table = report_query(job, by <= BY_THREAD ? BY_PROCESS : BY_TOTAL);

	report_judge(job, table);
	if (by <= BY_THREAD || job->output.format != OUTPUT_CSV)
		print_total(job, table);
	if (by <= BY_THREAD)
		report_tasks(job, table);
	else if (by == BY_REGION)
		report_regions(job);
	else
		report_locations(job);
	capture_table_free(table);
	report_stalls(job);
	report_frames(job);
	report_sensors(job);

	if (job->capture->nr_notes)
		report_use_plan(job, job->capture->plan);
	for (unsigned int i = 0; i < job->capture->nr_notes; i++)
		result_note(job->result, "%s", job->capture->notes[i]);
	end_result(job);
}

int cmd_report(int argc, char **argv)
{
	struct request request = {};
	struct report_job *job = &request.job;

	parse(&request, argc, argv);
	open_recording(&request);
	output_open(&job->output);
	if (request.html)
		html_report(job->output.file, job->capture, &job->window);
	else
		print(job);
	output_close(&job->output);
	capture_close(job->capture);
	free(request.selection.reports);
	return 0;
}
