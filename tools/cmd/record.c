// SPDX-License-Identifier: GPL-2.0
/* invpkg record: a timeline, samples, regions and sensors, into one file. */
#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "capture/record/interval_writer.h"
#include "commands.h"
#include "fit.h"
#include "options.h"
#include "record_sampling.h"
#include "source/notes.h"
#include "source/source.h"
#include "util/text.h"

struct recorder {
	struct selection selection;
	struct target target;
	struct record_sampling sampling;
	const char *path;
	uint64_t interval_ns;
	bool force;

	struct host host;
	struct plan *plan;
	struct source *source;
	struct task_table tasks;
	struct regions regions;
	struct sensors sensors;
	struct writer *writer;
	struct interval_writer *intervals;
	/* What we had used when the recording began. */
	struct rusage usage;
	/* Why there are no regions, or NULL. */
	char *no_regions;
};

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Write the recording to FILE", 0 },
	{ "force", 'f', NULL, 0, "Replace FILE if it exists", 0 },
	{ "interval", 'I', "MS", 0, "The timeline's step, from 1 (the default) to 100", 0 },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct recorder *recorder = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &recorder->selection;
		state->child_inputs[1] = &recorder->target;
		state->child_inputs[2] = &recorder->sampling;
		return 0;
	case 'o':
		recorder->path = arg;
		return 0;
	case 'f':
		recorder->force = true;
		return 0;
	case 'I':
		recorder->interval_ns = parse_number("-I", arg, 1, 100) * NSEC_PER_MSEC;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void parse(struct recorder *recorder, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &select_argp }, { .argp = &target_argp }, { .argp = &sampling_argp }, {}
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.children = children,
		.doc = "Record counters by millisecond and by function, for report and compare.\vBy default it samples cycles and cache misses, and keeps a timeline of the base set and the GPU.",
	};
	struct stat status;

	recorder->interval_ns = NSEC_PER_MSEC;
	parse_options(&argp, argc, argv, recorder);
	if (!recorder->path || !strcmp(recorder->path, "-"))
		usage_error("name the file to record to, with -o FILE");
	if (recorder->sampling.config.rerun && !(recorder->target.argv && target_is_command(&recorder->target)))
		usage_error("--rerun records a command, not -p, -t, -a, -G or -C");
	if (!recorder->force && !lstat(recorder->path, &status))
		fatal("%s exists; give --force to replace it", recorder->path);
}

static void select_default(struct recorder *recorder)
{
	const struct gpu_type *gpu = &recorder->host.machine.gpu;
	struct selection *selection = &recorder->selection;

	recorder->sampling.for_reports = selection->reports;
	if (selection->events || selection->reports)
		return;
	recorder->sampling.by_default = true;
	selection->events = selection_base_events(&recorder->host, &recorder->target);
	if (recorder->target.cpu_list)
		return;
	/* With no access the recording then says why it has no GPU counts, which the user can mend. */
	if ((gpu->product_id && !gpu->absent[0]) ||
	    recorder->host.gpu.absent == INVPKG_GPU_ABSENT_NO_ACCESS)
		selection->reports = xstrdup("gpu");
}

/* Groups are packed to fit beside the counters that sampling needs. */
static void plan_counting(struct recorder *recorder)
{
	unsigned int spare = record_sampling_counters(&recorder->sampling, &recorder->host);

	recorder->plan = selection_plan_to_fit(&recorder->selection, &recorder->host, spare);
}

static void take_task(struct task *task, const struct counts *change, void *data)
{
	struct recorder *recorder = data;

	if (recorder->intervals)
		interval_writer_task(recorder->intervals, task, change);
}

static void take_job(const struct invpkg_gpu_job *job, void *data)
{
	struct recorder *recorder = data;

	if (recorder->intervals)
		interval_writer_job(recorder->intervals, job);
}

static void open_source(struct recorder *recorder)
{
	struct source_config config = {
		.plan = recorder->plan,
		.spare_counters = record_sampling_counters(&recorder->sampling, &recorder->host),
		.gpu_exclusive = recorder->selection.gpu_exclusive,
		.threads = true,
		.sole_threads = true,
		.no_total = !plan_counts_gpu(recorder->plan),
		.changed = take_task,
		.step_ns = recorder->interval_ns,
		.job_ended = take_job,
		.data = recorder,
	};

	recorder->source = source_open(&recorder->host, &recorder->target, &config);
}

static void write_fact(struct writer *writer, const char *key, uint64_t value)
{
	char *text = xasprintf("%" PRIu64, value);

	if (value)
		writer_meta(writer, key, text);
	free(text);
}

static void open_writer(struct recorder *recorder)
{
	const struct invpkg_gpu_info *gpu = &recorder->host.gpu;
	char *target = target_describe(&recorder->target);
	struct writer_plans plans = {
		.counted = recorder->plan,
		.sampled = recorder->sampling.sampler ? recorder->sampling.plan : NULL,
		.regions = recorder->regions.plan,
	};
	struct utsname system = {};
	struct capture_header header = {
		.target = target,
		.host = system.nodename,
		.kernel = system.release,
		.events = recorder->selection.events ?: "",
		.reports = recorder->selection.reports ?: "",
		.date = time(NULL),
		.interval_ns = recorder->interval_ns,
		.stacks = recorder->sampling.sampler && recorder->sampling.config.stacks,
	};

	uname(&system);
	/* A limit on file size is then an error, like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	recorder->writer = writer_create(recorder->path, recorder->force, &header, &plans);
	if (!recorder->writer)
		fatal("%s", error_message());
	free(target);
	writer_meta(recorder->writer, "writer", "invpkg " INVPKG_VERSION);
	write_fact(recorder->writer, "gpu_core_mask", gpu->core_mask);
	write_fact(recorder->writer, "gpu_max_hz", gpu->max_clock_hz);
	if (recorder->sampling.absent)
		writer_no_samples(recorder->writer, recorder->sampling.absent);
	else if (recorder->sampling.fallback)
		writer_note(recorder->writer, recorder->sampling.fallback);
	if (recorder->no_regions)
		writer_note(recorder->writer, recorder->no_regions);
}

/* A command that cannot be run leaves no file, and replaces none. */
static struct writer *unstarted;

static void remove_unstarted(void)
{
	if (unstarted)
		writer_abandon(unstarted);
}

static void prepare(struct recorder *recorder)
{
	struct target *target = &recorder->target;
	struct plan *wanted;

	host_open_partly(&recorder->host);
	select_default(recorder);
	plan_counting(recorder);
	if (recorder->host.device && target->argv && !target->nr_ids && !target_is_confined(target) &&
	    regions_open(&recorder->regions, recorder->plan, target->user))
		recorder->no_regions = xasprintf("Regions were not recorded: %s.", error_message());
	target_prepare(target);
	/* Events are sampled one by one, so a ratio that is too wide for the timeline still has its own. */
	wanted = selection_plan(&recorder->selection, &recorder->host.machine, NULL);
	record_sampling_open(&recorder->sampling, &recorder->host, target, wanted);
	plan_free(wanted);
	open_source(recorder);
	open_writer(recorder);
	unstarted = recorder->writer;
	atexit(remove_unstarted);
	sensors_open(&recorder->sensors, recorder->writer, "/sys", recorder->host.gpu.device);
	if (recorder->sampling.sampler)
		sampler_attach(recorder->sampling.sampler, recorder->writer, &recorder->tasks);
	sensors_read(&recorder->sensors, 0);
	if (writer_commit(recorder->writer))
		fatal("%s", error_message());
}

static void start(struct recorder *recorder)
{
	struct interval_writer_parts parts = {
		.source = recorder->source,
		.writer = recorder->writer,
		.tasks = &recorder->tasks,
		.regions = &recorder->regions,
		.sensors = &recorder->sensors,
		.sampler = recorder->sampling.sampler,
	};

	if (recorder->sampling.sampler)
		sampler_start(recorder->sampling.sampler);
	source_start_timeline(recorder->source, 0);
	/* With no interval writer yet, this drops what was counted while we prepared. */
	source_read_interval(recorder->source);
	recorder->tasks.start_ns = recorder->source->time_ns;
	recorder->intervals = interval_writer_start(&parts);
	getrusage(RUSAGE_SELF, &recorder->usage);
	/* Reading symbols, or a slow disk, can keep us from waiting for a good part of a second. */
	if (target_is_command(&recorder->target))
		target_time_exit(&recorder->target);
	target_start(&recorder->target);
	unstarted = NULL;
}

/* Returns false if the file failed before the target ended. */
static bool follow(struct recorder *recorder)
{
	bool running = true, writable = true;

	while (running && writable) {
		running = source_read_interval(recorder->source);
		writable = interval_writer_end_interval(recorder->intervals);
	}
	return !running;
}

static uint64_t cpu_time_ns(const struct rusage *usage)
{
	return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * NSEC_PER_SEC +
	       (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

static void write_own_share(struct recorder *recorder)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	write_fact(recorder->writer, "recorder_ns", cpu_time_ns(&usage) - cpu_time_ns(&recorder->usage));
	write_fact(recorder->writer, "recorder_wakeups", usage.ru_nvcsw - recorder->usage.ru_nvcsw);
}

static void add_note(const char *sentence, void *writer)
{
	writer_note(writer, sentence);
}

static void note_gate(struct recorder *recorder)
{
	const struct invpkg_gpu_block *gpu = &recorder->source->gpu;
	char *note;

	if (!gpu->held_jobs)
		return;
	note = xasprintf("To count each process alone, %" PRIu64 " GPU %s held back for %.3f ms in all.",
			 (uint64_t)gpu->held_jobs, text_for_count(gpu->held_jobs, "job was", "jobs were"),
			 (double)gpu->held_ns / NSEC_PER_MSEC);
	writer_note(recorder->writer, note);
	free(note);
}

static int finish(struct recorder *recorder, bool ended)
{
	int stop, error;
	char *cut_short = NULL;

	write_own_share(recorder);
	if (recorder->sampling.sampler)
		sampler_stop(recorder->sampling.sampler);
	interval_writer_finish(recorder->intervals);
	note_gate(recorder);
	source_notes(recorder->source, add_note, recorder->writer);
	source_close(recorder->source);
	if (ended)
		record_sampling_rerun(&recorder->sampling, &recorder->target);
	stop = target_interrupted();
	write_fact(recorder->writer, "exit_status", recorder->target.exit_status);
	if (recorder->sampling.sampler)
		sampler_close(recorder->sampling.sampler);
	if (stop)
		cut_short = xasprintf("The recording was cut short by signal %d (%s).", stop,
				      strsignal(stop));
	error = writer_close(recorder->writer, cut_short);
	if (error)
		notice("%s", error_message());
	free(cut_short);
	return error;
}

static void release(struct recorder *recorder)
{
	sensors_close(&recorder->sensors);
	regions_close(&recorder->regions);
	task_table_free(&recorder->tasks);
	record_sampling_free(&recorder->sampling);
	plan_free(recorder->plan);
	host_close(&recorder->host);
	target_free(&recorder->target);
	free(recorder->selection.events);
	free(recorder->selection.reports);
	free(recorder->no_regions);
}

int cmd_record(int argc, char **argv)
{
	struct recorder recorder = {};
	bool ended;
	int error;

	parse(&recorder, argc, argv);
	prepare(&recorder);
	start(&recorder);
	ended = follow(&recorder);
	error = finish(&recorder, ended);
	/* A full disk is no reason to end the user's program. */
	while (!ended && recorder.target.argv)
		ended = target_wait(&recorder.target, NULL, 0, NO_DEADLINE) == TARGET_ENDED;
	release(&recorder);
	return recorder.target.exit_status ?: error ? EXIT_FAILURE : 0;
}
