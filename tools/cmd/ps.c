// SPDX-License-Identifier: GPL-2.0
/* invpkg ps: every process's counters since its birth. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "options.h"
#include "output/result.h"
#include "source/rows.h"

enum {
	OPT_NETLINK = 0x100,
	OPT_SORT,
	OPT_EXITED,
};

struct ps_options {
	struct output output;
	struct selection selection;
	const char *sort;
	pid_t pid;
	bool threads, netlink, exited;
};

struct process {
	const struct invpkg_row *row;
	double key;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct ps_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->selection;
		state->child_inputs[1] = &options->output;
		return 0;
	case 'p':
		options->pid = (pid_t)parse_number("-p", arg, 1, INT_MAX);
		return 0;
	case 'T':
		options->threads = true;
		return 0;
	case OPT_SORT:
		options->sort = arg;
		return 0;
	case OPT_EXITED:
		options->exited = true;
		return 0;
	case OPT_NETLINK:
		options->netlink = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp ps_argp = {
	.parser = parse_option,
	.options = (const struct argp_option[]){
		{ "pid", 'p', "PID", 0, "Only this process", 0 },
		{ "threads", 'T', NULL, 0, "Add a row for each thread; JSON always has them", 0 },
		{ "exited", OPT_EXITED, NULL, 0, "Add the processes that ended recently", 0 },
		{ "sort", OPT_SORT, "COLUMN", 0, "Order by this event, metric or other heading, not by pid", 0 },
		{ "netlink", OPT_NETLINK, NULL, 0, "Read by netlink, not from the device", 0 },
		{}
	},
	.children = (const struct argp_child[]){
		{ .argp = &reports_argp }, { .argp = &output_argp }, {}
	},
	.doc = "Show what every process has counted since its birth, or since the module was loaded.",
};

static int read_rows(struct host *host, const struct ps_options *options, struct invpkg_rows **rows)
{
	bool threads = options->threads || options->output.format == OUTPUT_JSON;
	unsigned int flags = threads ? INVPKG_READ_THREADS : 0;

	if (options->exited && options->netlink)
		usage_error("--exited cannot go with --netlink");
	if (options->exited)
		flags |= INVPKG_READ_EXITED;
	if (options->netlink)
		return invpkg_dump(options->pid, flags, rows);
	return invpkg_read(host->device, options->pid, flags, rows);
}

static _Noreturn void read_failed(const struct ps_options *options, int err)
{
	if (err == -ESRCH)
		fatal("there is no process %d", options->pid);
	if (err == -EPERM && options->netlink)
		fatal("--netlink needs CAP_PERFMON: run it under sudo");
	if (err == -EPERM)
		fatal("no permission to read process %d", options->pid);
	fatal("cannot read the counters: %s", strerror(-err));
}

/* Absent values come last. */
static double sort_key(const char *key, const struct counts *counts)
{
	struct quantity quantity;
	struct figure figure;

	if (!result_find_column(counts->plan, key, &quantity))
		usage_error("--sort: '%s' is not among the columns; -v shows them all", key);
	figure = quantity_read(&quantity, counts);
	return figure.absent ? -1 : figure.value;
}

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	if (a->key != b->key)
		return a->key > b->key ? -1 : 1;
	/* The living have no end, and so come first. The last to end is at the bottom. */
	if (a->row->kind == b->row->kind && a->row->end_ns != b->row->end_ns)
		return a->row->end_ns < b->row->end_ns ? -1 : 1;
	return a->row->kind - b->row->kind ?: a->row->pid - b->row->pid;
}

static int compare_names(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return strcmp(row_name(a->row), row_name(b->row)) ?: compare_processes(left, right);
}

static bool has_run(const struct counts *counts)
{
	return sort_key("task-clock", counts) > 0;
}

struct listing {
	struct process *processes;
	size_t count;
	struct counts *total, *counts;
};

static void gather(struct listing *listing, const struct row_map *map,
		   const struct invpkg_rows *rows, const char *sort)
{
	bool by_name = sort && !strcasecmp(sort, "command");
	bool by_figure = sort && !by_name && strcasecmp(sort, "pid") != 0;

	for (const struct invpkg_row *row = NULL; (row = invpkg_rows_next(rows, row));) {
		if (row->kind == INVPKG_ROW_THREAD || !row_kind_name(row))
			continue;
		row_to_counts(map, row, listing->counts);
		if (row->kind == INVPKG_ROW_UNTRACKED && !has_run(listing->counts))
			continue;
		counts_add(listing->total, listing->counts);
		*ARRAY_APPEND(listing->processes, listing->count) =
			(struct process){ row, by_figure ? sort_key(sort, listing->counts) : 0 };
	}
	if (listing->count)
		qsort(listing->processes, listing->count, sizeof(struct process),
		      by_name ? compare_names : compare_processes);
}

static void print_listing(struct listing *listing, const struct row_map *map,
			  const struct invpkg_rows *rows, struct ps_options *options)
{
	struct output *output = &options->output;
	struct result *result = result_begin(output, map->plan,
					     RESULT_ALL_EVENTS | (options->exited ? RESULT_AGES : 0));

	result_json(result, "time_ns", json_object_new_uint64(invpkg_rows_time_ns(rows)));
	if (output->format == OUTPUT_JSON)
		result_total(result, NULL, listing->total);
	result_keep_column(result, options->sort);
	result_section(result, "processes", "process");
	result_section_sum(result, listing->total, options->threads);
	for (size_t i = 0; i < listing->count; i++) {
		const struct invpkg_row *row = listing->processes[i].row;

		if (row->flags & INVPKG_ROW_INCOMPLETE)
			result_note(result, "Some counts are too low: the module ran out of memory and missed a thread.");
		if (row->flags & INVPKG_ROW_WITHHELD)
			result_note(result, "A process that was once privileged is counted from when it no longer was.");
		do {
			row_to_counts(map, row, listing->counts);
			result_task(result, row, listing->counts);
			row = invpkg_rows_next(rows, row);
		} while (row && row->kind == INVPKG_ROW_THREAD);
	}
	result_end(result);
}

int cmd_ps(int argc, char **argv)
{
	struct invpkg_rows *rows = NULL;
	struct ps_options options = {};
	struct listing listing = {};
	struct row_map *map;
	struct host host;
	int err;

	parse_options(&ps_argp, argc, argv, &options);
	host_open(&host);
	map = row_map_base(&host, options.selection.reports);
	err = read_rows(&host, &options, &rows);
	if (!err && options.pid && !invpkg_rows_next(rows, NULL))
		err = -ESRCH;
	if (err)
		read_failed(&options, err);

	listing.total = counts_new(map->plan);
	listing.counts = counts_new(map->plan);
	gather(&listing, map, rows, options.sort);
	output_open_paged(&options.output);
	print_listing(&listing, map, rows, &options);
	output_close(&options.output);

	free(listing.processes);
	free(listing.total);
	free(listing.counts);
	invpkg_rows_free(rows);
	row_map_free(map);
	host_close(&host);
	free(options.selection.reports);
	return EXIT_SUCCESS;
}
