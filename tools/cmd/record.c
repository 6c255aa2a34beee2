// SPDX-License-Identifier: GPL-2.0
/* invpkg record: a timeline, samples, regions and sensors, into one file. */
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "capture/record/writer_thread.h"
#include "commands.h"
#include "options.h"
#include "source/source.h"

/* Of a Cortex-A's six counters instructions take one, so this leaves three for the timeline. */
#define SAMPLING_COUNTERS	2
#define RING_BYTES		(512 * 1024)

struct recorder {
	struct selection selection;
	struct target target;
	struct sampler_config sampling;
	const char *path;
	uint64_t interval_ns;
	bool force, no_samples;

	struct host host;
	struct plan *plan, *sampled_plan;
	struct source *source;
	struct task_table tasks;
	struct regions regions;
	struct sensors sensors;
	struct sampler *sampler;
	struct writer *writer;
	struct writer_thread *thread;
	/* Why there are no samples or no regions, or NULL. */
	char *no_sampler, *no_regions;
};

enum { OPTION_NO_SAMPLES = 0x100 };

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Write the recording to FILE", 0 },
	{ "force", 'f', NULL, 0, "Replace FILE if it exists", 0 },
	{ "call-graph", 'g', NULL, 0, "Keep each sample's call stack", 0 },
	{ "interval", 'I', "MS", 0, "The timeline's step, from 1 (the default) to 100", 0 },
	{ "count", 'c', "N", 0, "Sample every Nth event, rather than as suits each", 0 },
	{ "mmap-pages", 'm', "N", 0, "Pages of samples to buffer per CPU: a power of two", 0 },
	{ "no-samples", OPTION_NO_SAMPLES, NULL, 0, "Give every counter to the timeline", 0 },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct recorder *recorder = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &recorder->selection;
		state->child_inputs[1] = &recorder->target;
		return 0;
	case 'o':
		recorder->path = arg;
		return 0;
	case 'f':
		recorder->force = true;
		return 0;
	case 'g':
		recorder->sampling.stacks = true;
		return 0;
	case 'I':
		recorder->interval_ns = parse_number("-I", arg, 1, 100) * NSEC_PER_MSEC;
		return 0;
	case 'c':
		recorder->sampling.period = parse_number("-c", arg, 1, INT32_MAX);
		return 0;
	case 'm':
		recorder->sampling.pages = parse_number("-m", arg, 1, 1 << 18);
		if (!powerof2(recorder->sampling.pages))
			usage_error("-m takes a power of two, not %s", arg);
		return 0;
	case OPTION_NO_SAMPLES:
		recorder->no_samples = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void parse(struct recorder *recorder, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &select_argp }, { .argp = &target_argp }, {}
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.children = children,
		.doc = "Record counters by millisecond and by function, for report and compare.\vThe default is -M dcache, with gpu where its counters can be read.",
	};
	struct stat status;

	recorder->interval_ns = NSEC_PER_MSEC;
	recorder->sampling.pages = RING_BYTES / getpagesize();
	parse_options(&argp, argc, argv, recorder);
	if (!recorder->path || !strcmp(recorder->path, "-"))
		usage_error("name the file to record to, with -o FILE");
	if (recorder->no_samples && (recorder->sampling.stacks || recorder->sampling.period))
		usage_error("-g and -c need samples");
	if (!recorder->force && !lstat(recorder->path, &status))
		fatal("%s exists; give --force to replace it", recorder->path);
}

static const char *reports_of(const struct recorder *recorder)
{
	const struct selection *selection = &recorder->selection;
	const struct gpu_type *gpu = &recorder->host.machine.gpu;

	if (selection->events || selection->reports)
		return selection->reports ?: "";
	/* Then the recording says why it has no GPU counts, which the user can mend. */
	if (recorder->host.gpu.absent == INVPKG_GPU_ABSENT_NO_ACCESS)
		return "dcache,gpu";
	return gpu->product_id && !gpu->absent[0] ? "dcache,gpu" : "dcache";
}

/* Groups are packed to fit beside the counters that sampling needs. */
static void plan_counting(struct recorder *recorder)
{
	struct machine machine = recorder->host.machine;

	for (unsigned int i = 0; !recorder->no_samples && i < machine.nr_core_types; i++)
		if (machine.core_types[i].counters > SAMPLING_COUNTERS)
			machine.core_types[i].counters -= SAMPLING_COUNTERS;
	recorder->plan = selection_plan(&recorder->selection, &machine, reports_of(recorder));
}

/* Samples each CPU event once; but with -e alone, cycles and instructions only if named. */
static void plan_sampling(struct recorder *recorder)
{
	const struct plan *counted = recorder->plan;
	struct plan *plan = plan_new(&counted->machine);
	bool asked_only = !*reports_of(recorder);

	for (unsigned int i = 0; i < counted->nr_events; i++) {
		const struct event *event = counted->events[i];

		if (event_is_cpu_counter(event) && !event->absent && (event->asked || !asked_only) &&
		    plan_add_slot(plan, event->key, GROUP_ALWAYS) < 0)
			fatal("%s", error_message());
	}
	recorder->sampled_plan = plan;
}

static void open_sampler(struct recorder *recorder)
{
	if (recorder->no_samples) {
		recorder->no_sampler = xstrdup("it was recorded with --no-samples");
		return;
	}
	if (!recorder->host.device) {
		recorder->no_sampler = xstrdup("the invpkg module was not loaded");
		return;
	}
	plan_sampling(recorder);
	recorder->sampler = sampler_open(&recorder->host, &recorder->target, recorder->sampled_plan,
					 &recorder->sampling);
	if (recorder->sampler)
		return;
	recorder->no_sampler = xstrdup(error_message());
	notice("recording without samples: %s", recorder->no_sampler);
}

static void take_task(struct task *task, const struct counts *change, void *data)
{
	struct recorder *recorder = data;

	if (recorder->thread)
		writer_thread_task(recorder->thread, task, change);
}

static void open_source(struct recorder *recorder)
{
	struct source_config config = {
		.plan = recorder->plan,
		.spare_counters = recorder->sampler ? SAMPLING_COUNTERS : 0,
		.gpu_exclusive = recorder->selection.gpu_exclusive,
		.threads = true,
		.changed = take_task,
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
		.sampled = recorder->sampler ? recorder->sampled_plan : NULL,
		.regions = recorder->regions.plan,
	};
	struct utsname system = {};
	struct capture_header header = {
		.target = target,
		.host = system.nodename,
		.kernel = system.release,
		.events = recorder->selection.events ?: "",
		.reports = reports_of(recorder),
		.date = time(NULL),
		.interval_ns = recorder->interval_ns,
		.stacks = recorder->sampler && recorder->sampling.stacks,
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
	if (recorder->no_sampler)
		writer_no_samples(recorder->writer, recorder->no_sampler);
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

	host_open_partly(&recorder->host);
	plan_counting(recorder);
	if (recorder->host.device && target->argv && !target->nr_ids &&
	    regions_open(&recorder->regions, recorder->plan, target->user))
		recorder->no_regions = xasprintf("Regions were not recorded: %s.", error_message());
	target_prepare(target);
	open_sampler(recorder);
	open_source(recorder);
	open_writer(recorder);
	unstarted = recorder->writer;
	atexit(remove_unstarted);
	sensors_open(&recorder->sensors, recorder->writer, "/sys", recorder->host.gpu.device);
	if (recorder->sampler)
		sampler_attach(recorder->sampler, recorder->writer, &recorder->tasks);
	sensors_read(&recorder->sensors, 0);
	if (writer_commit(recorder->writer))
		fatal("%s", error_message());
}

static void start(struct recorder *recorder)
{
	struct writer_thread_parts tools = {
		.plan = recorder->plan,
		.writer = recorder->writer,
		.tasks = &recorder->tasks,
		.regions = &recorder->regions,
		.sensors = &recorder->sensors,
		.sampler = recorder->sampler,
	};

	if (recorder->sampler)
		sampler_start(recorder->sampler);
	/* With no writer thread yet, this drops what was counted while we prepared. */
	recorder->tasks.start_ns = source_read(recorder->source);
	recorder->thread = writer_thread_start(&tools);
	target_start(&recorder->target);
	unstarted = NULL;
}

/* Records the GPU work that overlapped, from the source's total, where it stands only once. */
static void take_gpu_overlap(struct recorder *recorder, struct counts *seen, struct counts *change)
{
	static const struct task overlap = { .row.kind = INVPKG_ROW_GPU_SHARED };
	const struct counts *total = recorder->source->total;
	unsigned int nr_cores = recorder->plan->machine.nr_core_types;
	uint64_t any = 0;

	for (unsigned int i = 0; i < recorder->plan->nr_slots * nr_cores; i += nr_cores) {
		change->cells[i].shared = total->cells[i].shared - seen->cells[i].shared;
		seen->cells[i].shared = total->cells[i].shared;
		any |= change->cells[i].shared;
	}
	if (any)
		writer_thread_task(recorder->thread, &overlap, change);
}

/* Returns false if the file failed before the target ended. */
static bool follow(struct recorder *recorder)
{
	uint64_t start_ns = recorder->tasks.start_ns, step_ns = recorder->interval_ns;
	uint64_t time_ns = start_ns, off_ns = recorder->source->gpu.off_ns;
	struct counts *seen = counts_dup(recorder->source->total);
	struct counts *change = counts_new(recorder->plan);
	bool gpu = plan_counts_gpu(recorder->plan), running = true, writable = true;

	while (running && writable) {
		running = source_read_at(recorder->source, time_ns + step_ns - (time_ns - start_ns) % step_ns);
		time_ns = recorder->source->time_ns;
		if (gpu)
			take_gpu_overlap(recorder, seen, change);
		writable = writer_thread_interval(recorder->thread, time_ns,
						  recorder->source->gpu.off_ns - off_ns);
	}
	free(seen);
	free(change);
	return !running;
}

static void note_gate(struct recorder *recorder)
{
	const struct invpkg_gpu_block *gpu = &recorder->source->gpu;
	char *note;

	if (!gpu->held_jobs)
		return;
	note = xasprintf("To count each process alone, %" PRIu64 " GPU jobs were held back for %.3f ms in all.",
			 (uint64_t)gpu->held_jobs, (double)gpu->held_ns / NSEC_PER_MSEC);
	writer_note(recorder->writer, note);
	free(note);
}

static int finish(struct recorder *recorder)
{
	int stop = target_interrupted(), error;
	char *cut_short = NULL;

	if (recorder->sampler)
		sampler_stop(recorder->sampler);
	writer_thread_finish(recorder->thread);
	note_gate(recorder);
	write_fact(recorder->writer, "exit_status", recorder->target.exit_status);
	source_close(recorder->source);
	if (recorder->sampler)
		sampler_close(recorder->sampler);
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
	plan_free(recorder->sampled_plan);
	plan_free(recorder->plan);
	host_close(&recorder->host);
	free(recorder->no_sampler);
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
	error = finish(&recorder);
	/* A full disk is no reason to end the user's program. */
	while (!ended && recorder.target.argv)
		ended = target_wait(&recorder.target, NULL, 0, NO_DEADLINE) == TARGET_ENDED;
	release(&recorder);
	return recorder.target.exit_status ?: error ? EXIT_FAILURE : 0;
}
