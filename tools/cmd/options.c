// SPDX-License-Identifier: GPL-2.0
/* Parses the options that several subcommands share. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "output/output.h"
#include "source/cgroups.h"

/* These keys are above those that subcommands choose for their own options. */
enum {
	OPT_JSON = 0x1000,
	OPT_CSV,
	OPT_NO_PAGER,
	OPT_GPU_EXCLUSIVE,
	OPT_SYMBOLS,
	OPT_USER,
	OPT_CHILDREN,
	OPT_CPU,
	OPT_GPU,
};

long parse_number(const char *option, const char *text, long min, long max)
{
	char *end;
	long value;

	errno = 0;
	value = strtol(text, &end, 10);
	if (errno || end == text || *end || isspace((unsigned char)*text) ||
	    value < min || value > max)
		usage_error("%s takes a whole number from %ld to %ld, not '%s'", option, min, max,
			    text);
	return value;
}

static error_t parse_output(int key, char *arg, struct argp_state *state)
{
	enum output_format format = key == OPT_JSON ? OUTPUT_JSON : OUTPUT_CSV;
	struct output *output = state->input;

	switch (key) {
	case OPT_JSON:
	case OPT_CSV:
		output_choose(output, format);
		return 0;
	case 'o':
		output->path = arg;
		return 0;
	case 'v':
		output->verbose = true;
		return 0;
	case OPT_NO_PAGER:
		output->no_pager = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp output_argp = {
	.parser = parse_output,
	.options = (const struct argp_option[]){
		{ "json", OPT_JSON, NULL, 0, "Print JSON", 0 },
		{ "csv", OPT_CSV, NULL, 0, "Print CSV", 0 },
		{ "output", 'o', "FILE", 0, "Write to FILE", 0 },
		{ "verbose", 'v', NULL, 0, "Show every column, and whole names", 0 },
		{ "no-pager", OPT_NO_PAGER, NULL, 0, "Do not page long output", 0 },
		{}
	},
};

static error_t parse_selection(int key, char *arg, struct argp_state *state)
{
	struct selection *selection = state->input;

	switch (key) {
	case 'e':
		append(&selection->events, ",", "%s", arg);
		return 0;
	case 'M':
		append(&selection->reports, ",", "%s", arg);
		return 0;
	case OPT_GPU_EXCLUSIVE:
		selection->gpu_exclusive = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option select_options[] = {
	{ "event", 'e', "EVENTS", 0, "Count these events, as in cycles,r11:u,l1d_cache", 0 },
	{ "gpu-exclusive", OPT_GPU_EXCLUSIVE, NULL, 0,
	  "Exact GPU counts, however long other clients must wait", 0 },
	{ "metrics", 'M', "REPORTS", 0, "topdown, dcache, gpu and others of \"invpkg list\", or a file", 0 },
	{}
};

const struct argp select_argp = { .parser = parse_selection, .options = select_options };
const struct argp reports_argp = {
	.parser = parse_selection,
	.options = &select_options[ARRAY_SIZE(select_options) - 2],
};

static error_t parse_symbols(int key, char *arg, struct argp_state *state)
{
	if (key != OPT_SYMBOLS)
		return ARGP_ERR_UNKNOWN;
	*(const char **)state->input = arg;
	return 0;
}

const struct argp symbols_argp = {
	.parser = parse_symbols,
	.options = (const struct argp_option[]){
		{ "symbols", OPT_SYMBOLS, "PATH", 0, "A file with symbols, a directory of them or a sysroot", 0 },
		{}
	},
};

static void parse_cpus(struct target *target, const char *list)
{
	if (target->cpu_list)
		usage_error("give -C one list, as in -C 0,2-3");
	if (!cpus_parse(&target->cpus, list))
		usage_error("-C takes CPUs from 0 to %d, as in 0,2-3, not '%s'", INVPKG_MAX_CPUS - 1, list);
	target->cpu_list = list;
	for (unsigned int cpu = 0; cpu < INVPKG_MAX_CPUS; cpu++)
		if (cpus_have(&target->cpus, cpu) && !sysfs_cpu_is_online(cpu))
			fatal("-C: no CPU %u is online", cpu);
}

static void confine(struct target *target)
{
	if (target->cgroup && (target->nr_ids || target->no_inherit))
		usage_error("-G cannot be used with -p, -t or -i");
	if (target->children && (!target->nr_ids || target->threads))
		usage_error("--children goes with -p");
	if (target->cgroup)
		target->cgroup_fd = cgroup_open(target->cgroup);
	target->all |= target_is_confined(target) && !target->nr_ids;
}

static error_t parse_confinement(int key, char *arg, struct argp_state *state)
{
	struct target *target = state->input;

	switch (key) {
	case 'G':
		if (target->cgroup || !*arg)
			usage_error("-G takes one cgroup, for all events");
		target->cgroup = arg;
		return 0;
	case 'C':
		parse_cpus(target, arg);
		return 0;
	case OPT_CHILDREN:
		target->children = true;
		return 0;
	case ARGP_KEY_END:
		confine(target);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp confine_argp = {
	.parser = parse_confinement,
	.options = (const struct argp_option[]){
		{ "cgroup", 'G', "CGROUP", 0, "Count this cgroup and those below it", 0 },
		{ "cpu", 'C', "CPUS", 0, "Count only on these CPUs, as in 0,2-3", 0 },
		{ "children", OPT_CHILDREN, NULL, 0, "With -p, also the descendants that exist already", 0 },
		{}
	},
};

static void add_id(struct target *target, const char *option, pid_t id)
{
	for (unsigned int i = 0; i < target->nr_ids; i++) {
		if (target->ids[i] == id)
			return;
	}
	if (target->nr_ids == TARGET_MAX_IDS)
		usage_error("%s takes at most %d ids", option, TARGET_MAX_IDS);
	target->ids[target->nr_ids++] = id;
}

static void parse_ids(struct target *target, bool threads, const char *list)
{
	const char *option = threads ? "-t" : "-p";
	char *copy = xstrdup(list), *rest = copy;

	if (target->nr_ids && target->threads != threads)
		usage_error("choose one of -p, -t and -a");
	target->threads = threads;
	while (rest)
		add_id(target, option, (pid_t)parse_number(option, strsep(&rest, ","), 1, INT_MAX));
	free(copy);
}

static void check_target(const struct target *target)
{
	if (target->all && target->nr_ids)
		usage_error("choose one of -p, -t and -a");
	if (target->user && !target->argv)
		usage_error("--user needs a command to run");
}

static error_t parse_target(int key, char *arg, struct argp_state *state)
{
	struct target *target = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = target;
		return 0;
	case 'p':
	case 't':
		parse_ids(target, key == 't', arg);
		return 0;
	case 'a':
		target->all = true;
		return 0;
	case 'i':
		target->no_inherit = true;
		return 0;
	case OPT_USER:
		target->user = arg;
		return 0;
	case ARGP_KEY_ARGS:
		target->argv = &state->argv[state->next];
		state->next = state->argc;
		return 0;
	case ARGP_KEY_END:
		check_target(target);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp target_argp = {
	.parser = parse_target,
	.options = (const struct argp_option[]){
		{ "pid", 'p', "PIDS", 0, "Count these running processes", 0 },
		{ "tid", 't', "TIDS", 0, "Count these running threads", 0 },
		{ "all-cpus", 'a', NULL, 0, "Count everything", 0 },
		{ "no-inherit", 'i', NULL, 0, "Leave out new children and threads", 0 },
		{ "user", OPT_USER, "NAME", 0, "Run the command as this user", 0 },
		{}
	},
	.children = (const struct argp_child[]){ { .argp = &confine_argp }, {} },
};

static error_t parse_help(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = state->input;
	else if (key == 'h')
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

void parse_options(const struct argp *argp, int argc, char **argv, void *input)
{
	const struct argp with_help = {
		.parser = parse_help,
		.options = (const struct argp_option[]){
			{ NULL, 'h', NULL, OPTION_HIDDEN, NULL, 0 }, {}
		},
		.children = (const struct argp_child[]){ { .argp = argp }, {} },
	};

	argp_err_exit_status = EXIT_USAGE;
	errno = argp_parse(&with_help, argc, argv, ARGP_IN_ORDER, NULL, input);
	if (errno)
		usage_error("cannot read the options: %m");
}

char *selection_base_events(const struct host *host, const struct target *target)
{
	struct plan *plan = plan_new(&host->machine);
	char *events = xstrdup("cycles,instructions,cache-misses");

	plan_add_events(plan, events);
	for (unsigned int i = 0; i < host->info.nr_events; i++) {
		const char *name = host->info.events[i].name;

		if (!plan_find_event(plan, name) && !plan_add_events(plan, name))
			append(&events, ",", "%s", name);
	}
	append(&events, ",", "context-switches,cpu-migrations,page-faults");
	if (host->gpu.flags & INVPKG_GPU_INFO_JOBS && !target->cpu_list)
		append(&events, ",", "gpu.jobs");
	plan_free(plan);
	return events;
}

struct plan *selection_plan(const struct selection *selection, const struct machine *machine,
			    const char *fallback)
{
	const char *reports = selection->events || selection->reports ? selection->reports : fallback;
	struct plan *plan = plan_new(machine);

	/* Beside anything else, "default" takes no counter and shows what it can. */
	if ((selection->events && plan_add_events(plan, selection->events)) ||
	    plan_add_reports(plan, "default") || (reports && plan_add_reports(plan, reports)) ||
	    plan_pack(plan))
		usage_error("%s", error_message());
	return plan;
}

int subject_check(int result)
{
	if (result < 0)
		usage_error("%s", error_message());
	return result;
}

static void fill_from_host(struct subject *subject)
{
	struct machine named = subject->machine;

	host_machine(&subject->machine);
	if (subject->gpu_named)
		subject->machine.gpu = named.gpu;
	if (subject->cpu_named) {
		subject->machine.nr_core_types = named.nr_core_types;
		memcpy(subject->machine.core_types, named.core_types, sizeof(named.core_types));
	}
}

static error_t parse_subject(int key, char *arg, struct argp_state *state)
{
	struct subject *subject = state->input;

	switch (key) {
	case OPT_CPU:
		subject->cpu_named = true;
		while (arg)
			subject_check(machine_add_core(&subject->machine, strsep(&arg, ",")));
		return 0;
	case OPT_GPU:
		subject->gpu_named = true;
		return subject_check(machine_set_gpu(&subject->machine, arg));
	case ARGP_KEY_SUCCESS:
		fill_from_host(subject);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option subject_options[] = {
	{ .name = "cpu", .key = OPT_CPU, .arg = "CORE",
	  .doc = "For this core, such as cortex-a76, rather than this machine's" },
	{ .name = "gpu", .key = OPT_GPU, .arg = "MODEL",
	  .doc = "For this GPU, such as g52, rather than this machine's" },
	{}
};

const struct argp subject_argp = { .options = subject_options, .parser = parse_subject };
