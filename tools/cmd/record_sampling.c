// SPDX-License-Identifier: GPL-2.0
/* Takes record's options for sampling, chooses the events to sample, and reruns the command. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "record_sampling.h"

#define MAX_FREQUENCY	100000
#define STACK_BYTES	16384
/* A sample must fit 64 KiB, with the kernel's frames. */
#define MAX_STACK_BYTES	65528
/* Instructions and the two terms of a ratio come first. */
#define MIN_COUNTERS_TO_SAMPLE	4
/* How often the rings are drained in a run that keeps no timeline. */
#define RERUN_DRAIN_NS	(10 * NSEC_PER_MSEC)

enum { OPTION_CALL_GRAPH = 0x300, OPTION_NO_SAMPLES, OPTION_RERUN };

static const struct argp_option options[] = {
	{ NULL, 'g', NULL, 0, "Keep each sample's call stack, by frame pointers", 0 },
	{ "call-graph", OPTION_CALL_GRAPH, "HOW", OPTION_ARG_OPTIONAL,
	  "The same by fp, or by dwarf[,BYTES] for code that has none", 0 },
	{ "freq", 'F', "HZ", 0, "Sample a busy CPU's cycles this often a second", 0 },
	{ "count", 'c', "N", 0, "Sample every Nth event, rather than as suits each", 0 },
	{ "mmap-pages", 'm', "N", 0, "Pages of samples to buffer per CPU: a power of two", 0 },
	{ "rerun", OPTION_RERUN, NULL, 0, "Run the command until each event has had a whole run", 0 },
	{ "no-samples", OPTION_NO_SAMPLES, NULL, 0, "Give every counter to the timeline", 0 },
	{}
};

static void check_options(const struct record_sampling *sampling)
{
	const struct sampler_config *config = &sampling->config;

	if (sampling->off && (config->stacks || config->period || config->frequency || config->rerun))
		usage_error("-g, -F, -c and --rerun need samples");
	if (config->period && config->frequency)
		usage_error("choose one of -F and -c");
}

/* Returns false if @text names no method. */
static bool parse_call_graph(struct sampler_config *config, const char *text)
{
	const char *comma = strchrnul(text, ',');

	if (!strcasecmp(text, "fp"))
		return true;
	if ((size_t)(comma - text) != strlen("dwarf") || strncasecmp(text, "dwarf", comma - text) != 0)
		return false;
	if (!SAMPLER_CAN_UNWIND)
		usage_error("--call-graph dwarf needs an invpkg with libdw, on arm64 or x86-64");
	config->stack_bytes = !*comma ? STACK_BYTES :
		roundup(parse_number("--call-graph dwarf,BYTES", comma + 1, 8, MAX_STACK_BYTES), 8);
	return true;
}

/* The method may be the next word, as for perf, or be left out. */
static void take_call_graph(struct sampler_config *config, const char *arg, struct argp_state *state)
{
	const char *next = state->next < state->argc ? state->argv[state->next] : "";

	config->stacks = true;
	config->stack_bytes = 0;
	if (!arg && parse_call_graph(config, next))
		state->next++;
	else if (arg ? !parse_call_graph(config, arg) : !strcmp(next, "lbr"))
		usage_error("--call-graph takes fp or dwarf, not '%s'", arg ?: next);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct record_sampling *sampling = state->input;
	struct sampler_config *config = &sampling->config;

	switch (key) {
	case 'g':
		config->stacks = true;
		return 0;
	case OPTION_CALL_GRAPH:
		take_call_graph(config, arg, state);
		return 0;
	case 'F':
		config->frequency = parse_number("-F", arg, 1, MAX_FREQUENCY);
		return 0;
	case 'c':
		config->period = parse_number("-c", arg, 1, INT32_MAX);
		return 0;
	case 'm':
		config->pages = parse_number("-m", arg, 1, 1 << 18);
		if (!powerof2(config->pages))
			usage_error("-m takes a power of two, not %s", arg);
		return 0;
	case OPTION_RERUN:
		config->rerun = true;
		return 0;
	case OPTION_NO_SAMPLES:
		sampling->off = true;
		return 0;
	case ARGP_KEY_SUCCESS:
		check_options(sampling);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp sampling_argp = { .options = options, .parser = parse_option };

/* With -e alone, cycles and instructions are sampled only if they were named. */
static bool wants_samples(const struct record_sampling *sampling, const struct event *event)
{
	if (sampling->by_default)
		return !strcmp(event->key, "cycles") || !strcmp(event->key, "cache-misses");
	if (event_is_cpu_counter(event))
		return event->asked || sampling->for_reports;
	return event->asked && (event_is(event, "task-clock") || event_is(event, "page-faults"));
}

/* Returns whether any of the PMU's events was wanted, be it there or not. */
static bool plan_samples(struct record_sampling *sampling, const struct plan *counted)
{
	bool wants_pmu = false;

	sampling->plan = plan_new(&counted->machine);
	for (unsigned int i = 0; i < counted->nr_events; i++) {
		const struct event *event = counted->events[i];

		if (!wants_samples(sampling, event))
			continue;
		wants_pmu |= event->hardware;
		if (!event->absent)
			plan_require_slot(sampling->plan, event->key);
	}
	return wants_pmu;
}

static void plan_fallback(struct record_sampling *sampling, const struct machine *machine)
{
	sampling->fallback = xasprintf("The samples are of task-clock and page-faults, as %s.",
				       error_message());
	plan_free(sampling->plan);
	sampling->plan = plan_new(machine);
	plan_require_slot(sampling->plan, "task-clock");
	plan_require_slot(sampling->plan, "page-faults");
}

/* perf accepts a sampling event that can never interrupt or never get a counter, so ask first. */
static int check_pmu_samples(const struct invpkg_info *info)
{
	for (unsigned int i = 0; i < info->nr_core_types; i++) {
		const struct invpkg_core_type *type = &info->core_types[i];

		if (type->absent && type->pmu[0])
			return error_set(-ENODEV, "%s", invpkg_absence_text(type->absent));
		if (type->flags & INVPKG_CORE_NO_INTERRUPT)
			return error_set(-EOPNOTSUPP, "the PMU has no working overflow interrupt");
		if (type->counters && type->counters - type->taken < MIN_COUNTERS_TO_SAMPLE)
			return error_set(-ENOSPC, "the PMU has too few counters to spare any");
	}
	return 0;
}

unsigned int record_sampling_counters(const struct record_sampling *sampling,
				      const struct host *host)
{
	if (sampling->off || sampling->absent || check_pmu_samples(&host->info))
		return 0;
	return SAMPLING_COUNTERS;
}

void record_sampling_open(struct record_sampling *sampling, const struct host *host,
			  const struct target *target, const struct plan *counted)
{
	bool wants_pmu;

	if (sampling->off) {
		sampling->absent = xstrdup("it was recorded with --no-samples");
		return;
	}
	if (!host->device) {
		sampling->absent = xstrdup("the invpkg module was not loaded");
		return;
	}
	wants_pmu = plan_samples(sampling, counted);
	if (!wants_pmu || !check_pmu_samples(&host->info))
		sampling->sampler = sampler_open(host, target, sampling->plan, &sampling->config);
	if (!sampling->sampler && wants_pmu) {
		plan_fallback(sampling, &counted->machine);
		sampling->sampler = sampler_open(host, target, sampling->plan, &sampling->config);
	}
	if (sampling->sampler && sampling->fallback)
		notice("%s", sampling->fallback);
	if (sampling->sampler)
		return;
	sampling->absent = xstrdup(error_message());
	notice("recording without samples: %s", sampling->absent);
}

static void run_again(struct sampler *sampler, struct target *target)
{
	target_prepare(target);
	sampler_next_run(sampler);
	target_start(target);
	while (target_wait(target, NULL, 0, now_ns() + RERUN_DRAIN_NS) != TARGET_ENDED) {
		sampler_hold_files(sampler);
		sampler_drain(sampler, now_ns());
	}
	sampler_stop(sampler);
	sampler_drain(sampler, now_ns());
	sampler_write_coverage(sampler, now_ns());
}

void record_sampling_rerun(struct record_sampling *sampling, struct target *target)
{
	int status = target->exit_status;

	while (sampling->sampler && sampler_wants_run(sampling->sampler) && !target_interrupted()) {
		run_again(sampling->sampler, target);
		status = status ?: target->exit_status;
	}
	target->exit_status = status;
}

void record_sampling_free(struct record_sampling *sampling)
{
	plan_free(sampling->plan);
	free(sampling->absent);
	free(sampling->fallback);
}
