// SPDX-License-Identifier: GPL-2.0
/* invpkg watch: a line for each process as it exits. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "options.h"
#include "output/result.h"
#include "source/rows.h"
#include "source/target.h"
#include "util/text.h"

/* Signals are checked after this many rows, so that a storm of exits cannot hide one. */
#define BATCH	1024

struct watcher {
	struct output output;
	struct selection selection;
	struct target target;
	/* Rows left to print. */
	long left;

	struct host host;
	struct invpkg_watch *watch;
	struct row_map *map;
	struct counts *counts;
	struct result *result;
	uint64_t lost;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct watcher *watcher = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &watcher->selection;
		state->child_inputs[1] = &watcher->output;
		return 0;
	case 'n':
		watcher->left = parse_number("-n", arg, 1, INT_MAX);
		return 0;
	case ARGP_KEY_ARGS:
		watcher->target.argv = &state->argv[state->next];
		state->next = state->argc;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp watch_argp = {
	.parser = parse_option,
	.options = (const struct argp_option[]){
		{ "count", 'n', "N", 0, "Stop after N processes", 0 },
		{}
	},
	.children = (const struct argp_child[]){
		{ .argp = &reports_argp }, { .argp = &output_argp }, {}
	},
	.args_doc = "[-- COMMAND [ARG...]]",
	.doc = "Print the counters of every process in the system as it exits, until interrupted or until COMMAND ends.",
};

static void begin_result(struct watcher *watcher)
{
	watcher->map = row_map_base(&watcher->host, watcher->selection.reports);
	watcher->counts = counts_new(watcher->map->plan);
	output_open(&watcher->output);
	watcher->result = result_begin(&watcher->output, watcher->map->plan,
				       RESULT_ALL_EVENTS | RESULT_LIVE);
	result_section(watcher->result, "processes", "process");
}

static void end_result(struct watcher *watcher)
{
	result_end(watcher->result);
	free(watcher->counts);
	row_map_free(watcher->map);
}

static void print_row(struct watcher *watcher, const struct invpkg_row *row)
{
	/* Another base set has other columns. */
	if (row->generation > watcher->host.info.generation && host_refresh(&watcher->host)) {
		end_result(watcher);
		begin_result(watcher);
	}
	row_to_counts(watcher->map, row, watcher->counts);
	result_task(watcher->result, row, watcher->counts);
	watcher->left--;
}

/* Returns whether more rows may be waiting. */
static bool print_batch(struct watcher *watcher)
{
	const struct invpkg_row *row;
	uint64_t lost;
	int err = 0;

	for (unsigned int i = 0; !err && i < BATCH && watcher->left; i++) {
		err = invpkg_watch_next(watcher->watch, &row);
		if (!err)
			print_row(watcher, row);
	}
	if (err && err != -EAGAIN)
		fatal("cannot receive: %s", strerror(-err));
	output_flush(&watcher->output);

	lost = invpkg_watch_lost(watcher->watch);
	if (lost > watcher->lost)
		notice("lost %" PRIu64 " %s, as the output was not taken fast enough", lost - watcher->lost,
		       text_for_count(lost - watcher->lost, "process", "processes"));
	watcher->lost = lost;
	return !err && watcher->left;
}

static void subscribe(struct watcher *watcher)
{
	int err = invpkg_watch_open(&watcher->watch);

	if (err == -EPERM)
		fatal("watch needs CAP_PERFMON: run it under sudo");
	if (err)
		fatal("cannot listen for exits: %s", strerror(-err));
}

static void watch(struct watcher *watcher)
{
	struct pollfd socket = { .fd = invpkg_watch_fd(watcher->watch), .events = POLLIN };
	bool more;
	int err;

	do
		more = print_batch(watcher);
	while (watcher->left &&
	       target_wait(&watcher->target, &socket, 1, more ? 0 : NO_DEADLINE) != TARGET_ENDED);
	if (!watcher->left)
		return;

	err = invpkg_watch_stop(watcher->watch);
	if (err)
		notice("the last processes may be missing: %s", strerror(-err));
	while (print_batch(watcher))
		;
}

int cmd_watch(int argc, char **argv)
{
	struct watcher watcher = { .left = LONG_MAX };

	parse_options(&watch_argp, argc, argv, &watcher);
	watcher.target.divert_stdout = output_is_data_on_stdout(&watcher.output);
	host_open(&watcher.host);
	target_prepare(&watcher.target);
	subscribe(&watcher);
	begin_result(&watcher);
	if (isatty(STDERR_FILENO) && !watcher.target.argv)
		notice("waiting for processes to exit; Ctrl-C stops");

	target_start(&watcher.target);
	watch(&watcher);

	end_result(&watcher);
	output_close(&watcher.output);
	invpkg_watch_close(watcher.watch);
	host_close(&watcher.host);
	free(watcher.selection.reports);
	return watcher.target.exit_status;
}
