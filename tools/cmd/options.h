/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Options that subcommands share, as children for argp. A subcommand lists
 * those that it takes and gives each its input:
 *
 *	static const struct argp_child children[] = {
 *		{ .argp = &output_argp }, { .argp = &target_argp }, {}
 *	};
 *	...
 *	case ARGP_KEY_INIT:
 *		state->child_inputs[0] = &options->output;
 *		state->child_inputs[1] = &options->target;
 */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include <argp.h>

#include "metrics/metrics.h"
#include "source/host.h"
#include "source/target.h"
#include "util/util.h"

/* What to count. An option that is given again adds to its list. */
struct selection {
	char *events;
	char *reports;
	bool gpu_exclusive;
};

/* The hardware that "list" and "explain" are about. */
struct subject {
	/* This machine, unless --cpu or --gpu names other hardware. */
	struct machine machine;
	bool cpu_named, gpu_named;
};

extern const struct argp output_argp;	/* struct output: --json, --csv, -o */
extern const struct argp select_argp;	/* struct selection: -e, -M, --gpu-exclusive */
extern const struct argp reports_argp;	/* struct selection: -M alone */
extern const struct argp symbols_argp;	/* const char *: --symbols */
extern const struct argp confine_argp;	/* struct target: -G, -C, --children */
extern const struct argp target_argp;	/* struct target: those, -p, -t, -a, -i, --user, CMD */
extern const struct argp subject_argp;	/* struct subject: --cpu, --gpu */

/* Parses in order, so that the options of a command to run stay its own. */
void parse_options(const struct argp *argp, int argc, char **argv, void *input);

/* The value of @option, which must be a whole number from @min to @max. */
long parse_number(const char *option, const char *text, long min, long max);

/* The events that the module always counts, as a list for a session on @target. free() it. */
char *selection_base_events(const struct host *host, const struct target *target);

/* A packed plan. @fallback names the reports to use if nothing is selected, or is NULL. */
struct plan *selection_plan(const struct selection *selection, const struct machine *machine,
			    const char *fallback);

/* Exits with error_message() if @result is negative, and returns it if not. */
int subject_check(int result);

#endif
