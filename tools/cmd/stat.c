// SPDX-License-Identifier: GPL-2.0
/* invpkg stat: count a target, once or repeatedly. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "fit.h"
#include "stat.h"
#include "util/progress.h"

#define MAX_REPEATS		1000000
#define WAKE_NS			(100 * NSEC_PER_MSEC)
#define DEFAULT_EVENTS		"task-clock,cycles,instructions,cache-misses,branch-misses," \
				"context-switches,cpu-migrations,page-faults"

#define STAT_DOC \
	"Count a command with all its descendants, running processes, a cgroup or everything.\v" \
	"Beside a command the table goes to standard error. JSON and CSV go to standard " \
	"output, and the command's own output then goes to standard error. With -o FILE " \
	"the command keeps both. The exit status is the command's."

enum {
	OPT_RERUN = 0x100,
	OPT_PER_THREAD,
	OPT_PER_CORE,
	OPT_BY,
};

/* What each -d adds, as in perf. */
static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static void check_options(const struct stat_options *options)
{
	const struct target *target = &options->target;
	bool repeats = options->repeats != 1 || options->rerun;

	if (!target->argv && target_is_command(target))
		usage_error("say what to count: -- COMMAND, -p PID, -t TID, -G CGROUP, -C CPUS or -a");
	if (repeats && !target->argv)
		usage_error("-r and --rerun need a command to run");
	if (repeats && options->interval_ns)
		usage_error("-I cannot be used with -r or --rerun");
	if (options->per_thread && (options->per_cpu || options->group))
		usage_error("--per-thread cannot be used with -A, --per-core or --by");
	if (options->group && options->output.format >= OUTPUT_PERF_CSV)
		usage_error("perf's formats have no rows for --by; use --csv or --json");
}

static void parse_by(struct stat_options *options, const char *what)
{
	options->by_given = true;
	options->group = !strcasecmp(what, "comm") ? GROUP_BY_COMM :
			 !strcasecmp(what, "cgroup") ? GROUP_BY_CGROUP : GROUP_BY_NOTHING;
	if (!strcasecmp(what, "thread"))
		options->per_thread = true;
	else if (!options->group && strcasecmp(what, "process") != 0)
		usage_error("--by takes process, comm, cgroup or thread, not '%s'", what);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->selection;
		state->child_inputs[1] = &options->target;
		state->child_inputs[2] = &options->output;
		return 0;
	case 'I':
		options->interval_ns = parse_number("-I", arg, 1, INT_MAX) * NSEC_PER_MSEC;
		return 0;
	case 'D':
		options->delay_ns = parse_number("-D", arg, 0, INT_MAX) * NSEC_PER_MSEC;
		return 0;
	case 'r':
		options->repeats = parse_number("-r", arg, 0, MAX_REPEATS);
		return 0;
	case 'x':
		if (!*arg)
			usage_error("-x needs a separator, as in -x,");
		options->output.separator = strcmp(arg, "\\t") ? arg : "\t";
		output_choose(&options->output, OUTPUT_PERF_CSV);
		return 0;
	case 'j':
		output_choose(&options->output, OUTPUT_PERF_JSON);
		return 0;
	case 'A':
	case OPT_PER_CORE:
		options->per_cpu = true;
		options->per_core = key == OPT_PER_CORE;
		return 0;
	case OPT_BY:
		parse_by(options, arg);
		return 0;
	case 'd':
		options->detail++;
		return 0;
	case OPT_RERUN:
		options->rerun = true;
		return 0;
	case OPT_PER_THREAD:
		options->per_thread = true;
		return 0;
	case ARGP_KEY_SUCCESS:
		check_options(options);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp stat_argp = {
	.parser = parse_option,
	.options = (const struct argp_option[]){
		{ "interval-print", 'I', "MS", 0, "Also print the counts of every MS milliseconds", 0 },
		{ "delay", 'D', "MS", 0, "Leave out the first MS milliseconds", 0 },
		{ "repeat", 'r', "N", 0, "Run the command N times, 0 for ever: mean and spread", 0 },
		{ "detailed", 'd', NULL, 0, "Add perf's cache events; up to three times for more", 0 },
		{ "field-separator", 'x', "SEP", 0, "Print perf's columns, with SEP between them", 0 },
		{ "json-output", 'j', NULL, 0, "Print perf's JSON, an object for each count", 0 },
		{ "no-aggr", 'A', NULL, 0, "Print a row for each CPU", 0 },
		{ "per-core", OPT_PER_CORE, NULL, 0, "Print a row for each core", 0 },
		{ "by", OPT_BY, "WHAT", 0, "A row for each process, comm, cgroup or thread", 0 },
		{ "rerun", OPT_RERUN, NULL, 0,
		  "Run it once for each group of events, so that none rotates", 0 },
		{ "per-thread", OPT_PER_THREAD, NULL, 0, "List every process and thread", 0 },
		{}
	},
	.children = (const struct argp_child[]){
		{ .argp = &select_argp }, { .argp = &target_argp }, { .argp = &output_argp }, {}
	},
	.args_doc = "-- COMMAND [ARG...]\n-p PIDS | -t TIDS | -G CGROUP | -C CPUS | -a [-- COMMAND [ARG...]]",
	.doc = STAT_DOC,
};

/* People get what perf gives them, and programs a stream with nothing else in it. */
static void open_output(struct stat_options *options)
{
	struct output *output = &options->output;

	/* A stream of our own, as stderr has no buffer. */
	if (!output->path && (output->format >= OUTPUT_PERF_CSV ||
			      (options->target.argv && output->format == OUTPUT_TABLE)))
		output->file = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3), "w");
	output->cgroup = options->target.cgroup;
	output_open(output);
}

static struct source *open_source(struct stat_job *job, unsigned int group)
{
	struct stat_options *options = &job->options;
	struct source_config config = {
		.plan = job->plan,
		.group = group,
		.gpu_exclusive = options->selection.gpu_exclusive,
		.per_cpu = options->per_cpu,
		.threads = options->per_thread || options->output.format == OUTPUT_JSON ||
			   plan_find_metric(job->plan, "busiest_thread"),
		.keep_ended = true,
		.step_ns = options->interval_ns,
		.wake_ns = options->interval_ns < WAKE_NS ? WAKE_NS : 0,
	};

	return source_open(&job->host, &options->target, &config);
}

/* The first plan is not tried beforehand, as it seldom fails and a try takes time. */
static struct source *open_first_source(struct stat_job *job)
{
	struct source *source = open_source(job, job->options.rerun && job->plan->nr_groups);

	if (!source->cramped)
		return source;
	source_close(source);
	plan_free(job->plan);
	job->plan = selection_plan_to_fit(&job->options.selection, &job->host, 0);
	return open_source(job, job->options.rerun && job->plan->nr_groups);
}

static void print_intervals(struct stat_job *job, struct source *source)
{
	struct counts *before = counts_new(job->plan), *interval = counts_new(job->plan);
	uint64_t start = 0, merged = 0;
	size_t size = counts_size(job->plan);
	bool running;

	result_section(job->result, "intervals", "interval");
	do {
		uint64_t end;

		running = source_read_interval(source);
		end = source_elapsed_ns(source);
		memcpy(interval, source->total, size);
		counts_subtract(interval, before);
		memcpy(before, source->total, size);
		if (job->options.per_cpu)
			stat_cpus_print_interval(job, source, start);
		else
			result_interval(job->result, start, end, interval);
		merged += !!source->merged;
		if (source_is_current(source))
			output_flush(&job->options.output);
		start = end;
	} while (running);
	if (merged)
		result_note(job->result,
			    "%llu of the intervals span more than one step, as the counts could not be cut or kept in time.",
			    (unsigned long long)merged);
	free(before);
	free(interval);
}

static struct source *start_source(struct stat_job *job, unsigned int pass)
{
	struct stat_options *options = &job->options;
	struct source *source;

	target_prepare(&options->target);
	if (job->result)
		return open_source(job, options->rerun && job->plan->nr_groups ? pass : 0);

	/* No file is overwritten for a target that cannot be counted. */
	source = open_first_source(job);
	open_output(options);
	return source;
}

static void add_to_outcome(struct task *task, const struct counts *counts, void *outcome)
{
	const struct invpkg_row *row = &task->row;

	if (row->kind == INVPKG_ROW_PROCESS)
		outcome_add_process(outcome, row->comm, row->pid, row->flags, row->exit_status);
}

static void note_outcome(struct stat_job *job, struct source *source)
{
	const struct target *target = &job->options.target;

	job->outcome.exit_status = job->outcome.exit_status ?: target->exit_status;
	job->outcome.flags |= source->flags;
	/* The whole system goes on whatever becomes of one of its processes. */
	if (!target->all)
		source_for_each(source, add_to_outcome, &job->outcome);
}

/* Runs the target once. @pass counts from 1. */
static struct source *measure(struct stat_job *job, unsigned int pass)
{
	struct source *source = start_source(job, pass);
	struct stat_options *options = &job->options;
	struct target *target = &options->target;
	bool running = true;

	if (options->interval_ns)
		source_start_timeline(source, options->delay_ns);
	if (options->interval_ns && !options->delay_ns) {
		source_read_interval(source);
		source_rebase(source);
	}
	target_start(target);
	if (!job->result)
		job->result = result_begin(&options->output, job->plan,
					   options->per_thread || options->per_cpu ? RESULT_IN_PARTS : 0);
	if (options->delay_ns) {
		running = options->interval_ns ? source_read_interval(source) :
			  source_read_at(source, target->start_ns + options->delay_ns);
		source_rebase(source);
	}

	if (!running)
		result_note(job->result, "The target ended before the delay did, so nothing was counted.");
	else if (options->interval_ns)
		print_intervals(job, source);
	else
		source_read_at(source, NO_DEADLINE);

	job->exit_status = target->exit_status ?: job->exit_status;
	job->row_flags |= source->flags;
	note_outcome(job, source);
	return source;
}

struct repeat {
	struct source *source;
	struct counts *total, *first_process;
	unsigned int pass, processes;
};

/* The command's own process is the only one that is sure to be the same in every pass. */
static void merge_first_process(struct task *task, const struct counts *counts, void *data)
{
	struct repeat *repeat = data;

	if (!repeat->processes++)
		stat_merge_pass(&repeat->first_process, counts, repeat->pass);
}

static void run_passes(struct stat_job *job, struct repeat *repeat)
{
	do {
		unsigned int group;

		if (repeat->source)
			source_close(repeat->source);
		repeat->source = measure(job, ++repeat->pass);
		group = repeat->source->config.group;
		stat_merge_pass(&repeat->total, repeat->source->total, group);
		stat_cpus_end_pass(job, repeat->source, group);
		if (!group)
			return;
		repeat->processes = 0;
		if (target_is_command(&job->options.target))
			source_for_each(repeat->source, merge_first_process, repeat);
	} while (repeat->pass < job->plan->nr_groups && !target_interrupted());
}

static void drop_last_repeat(struct stat_job *job)
{
	if (job->source)
		source_close(job->source);
	free(job->first_process);
	job->source = NULL;
	job->first_process = NULL;
}

static void run_repeat(struct stat_job *job)
{
	struct repeat repeat = {};

	/* Orphans of the last repeat must not hold on to counters, or to the GPU. */
	drop_last_repeat(job);
	run_passes(job, &repeat);
	job->source = repeat.source;
	job->first_process = repeat.first_process;

	if (target_interrupted() && job->nr_runs) {
		result_note(job->result, "Run %u was interrupted, and is left out of the mean.",
			    job->nr_runs + 1);
		free(repeat.total);
		free(outcome_take(&job->outcome));
		return;
	}
	job->runs = xgrow(job->runs, job->nr_runs, sizeof(*job->runs));
	job->elapsed_ns = xgrow(job->elapsed_ns, job->nr_runs, sizeof(*job->elapsed_ns));
	job->failures = xgrow(job->failures, job->nr_runs, sizeof(*job->failures));
	job->failures[job->nr_runs] = outcome_take(&job->outcome);
	job->runs[job->nr_runs] = repeat.total;
	job->elapsed_ns[job->nr_runs++] = source_elapsed_ns(repeat.source);
	stat_cpus_end_repeat(job);
}

static void free_job(struct stat_job *job)
{
	drop_last_repeat(job);
	for (unsigned int i = 0; i < job->nr_runs; i++) {
		free(job->runs[i]);
		free(job->failures[i]);
	}
	free(job->failures);
	free(job->runs);
	free(job->elapsed_ns);
	stat_cpus_free(job);
	target_free(&job->options.target);
	plan_free(job->plan);
	host_close(&job->host);
	free(job->options.selection.events);
	free(job->options.selection.reports);
}

int cmd_stat(int argc, char **argv)
{
	struct stat_job job = { .options.repeats = 1 };
	struct stat_options *options = &job.options;
	struct selection *selection = &options->selection;

	parse_options(&stat_argp, argc, argv, options);
	if (!selection->events && !selection->reports)
		selection->events = xstrdup(DEFAULT_EVENTS);
	for (unsigned int i = 0; i < options->detail && i < ARRAY_SIZE(detailed_events); i++)
		append(&selection->events, ",", "%s", detailed_events[i]);
	options->target.divert_stdout = output_is_data_on_stdout(&options->output);

	host_open_partly(&job.host);
	job.plan = selection_plan(selection, &job.host.machine, NULL);
	if (selection->gpu_exclusive && !plan_counts_gpu(job.plan) && !job.host.machine.gpu.absent[0])
		usage_error("--gpu-exclusive needs -M gpu, or a GPU counter in -e");

	do {
		run_repeat(&job);
		if (options->repeats != 1)
			progress("Runs", job.nr_runs, options->repeats);
	} while (job.nr_runs < (options->repeats ?: MAX_REPEATS) && !target_interrupted());
	progress_end();

	stat_print(&job);
	result_end(job.result);
	output_close(&options->output);
	free_job(&job);
	return job.exit_status;
}
