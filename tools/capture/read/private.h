/* SPDX-License-Identifier: GPL-2.0 */
/* This is the state of an open recording, and what the files that read it offer one another. */
#ifndef CAPTURE_READ_PRIVATE_H
#define CAPTURE_READ_PRIVATE_H

#include "capture/format/db.h"
#include "capture/format/format.h"
#include "read.h"

struct stored_module {
	const char *path, *build_id;
	/*
	 * Its range in @reader->segments, which is empty if the recorder could not read
	 * the file.
	 */
	size_t first_segment, nr_segments;
	/* This machine has its file, or has a debug file that is of no use alone. */
	bool found, found_debug_only;
	/* A query has met code in it that has no name, and a note says why. */
	bool shows_unknown, explained;
	/* A note names its debug package. */
	bool advised;
};

struct stored_location {
	struct capture_location info;
	/* These are ids, because two functions may share a name. */
	unsigned int module, function;
	/* The innermost function that is inlined here, as an index in @reader->inlined, or 0. */
	unsigned int inlined;
};

/* An inlined function, in the chain of functions that it is inlined into. */
struct stored_inlined {
	struct stored_location frame;
	/* The inlined function around it, or 0. */
	unsigned int outer;
};

struct stored_stack {
	unsigned int caller, location;
};

/* Arrays indexed by id have an entry 0, which is empty. */
struct reader {
	struct db db;
	int fd;
	/* Its recorder was running when we opened it. */
	bool live;
	/* Every string that we hand out. */
	char **strings;
	size_t nr_strings;
	char **names;
	unsigned int nr_names;
	/* The sampling period of each slot of the sampled plan. */
	uint64_t *periods;
	/* With --rerun, the sampled slots from this one on come from later runs. Otherwise 0. */
	unsigned int first_run_slots;
	/* The id of the TASK_GPU_SHARED, or 0. */
	unsigned int gpu_shared;
	/* The kernel could not be sampled, whatever the events' filters say. */
	bool user_samples;
	/* The recorder lived to look up every symbol and line. */
	bool resolved;
	/* Why some of the kernel's code has no name, or NULL. */
	const char *unnamed_kernel;

	/* Loaded by the first query that needs them. */
	struct stored_module *modules;
	struct segment *segments;
	bool has_segments;
	struct stored_location *locations;
	struct stored_stack *stacks;
	struct stored_inlined *inlined;
	unsigned int nr_inlined;
	/* These give an entry of @inlined for a module and a name, and for an outer entry and a function. */
	struct names inlined_names;
	struct index inlined_by_name, inlined_by_outer;
	/* Source files that were looked up on this machine. */
	struct names files;
	unsigned int nr_modules, nr_functions, nr_locations, nr_stacks;
};

/* Call reader_close_file() even if reader_open_file() fails. */
int reader_open_file(struct reader *reader, const char *path);
void reader_close_file(struct reader *reader);

/* Take over @text, to free it with the recording. */
char *reader_keep(struct reader *reader, char *text);
/* A column as a string that lasts. */
char *reader_string(struct reader *reader, sqlite3_stmt *query, int column);
/* Check that the first column, an id, is @expected. */
bool reader_next_id(struct reader *reader, sqlite3_stmt *query, uint64_t expected,
		    const char *table);

/* @window, or the whole, with an end that is never 0. */
struct capture_window reader_window(const struct capture_window *window);
void reader_progress(const struct capture *capture, uint64_t time_ns);

static inline bool window_has_task(const struct capture *capture,
				   const struct capture_window *window, unsigned int task)
{
	unsigned int process = capture->tasks[task].process;

	return (!window->process || process == window->process) &&
	       (!window->thread || task == window->thread) &&
	       !(window->without_idle && capture->tasks[process].kind == TASK_IDLE);
}

/* A later run has its own times and tasks, so its samples belong to no part of the first. */
static inline bool window_has_slot(const struct capture *capture,
				   const struct capture_window *window, unsigned int slot)
{
	unsigned int first_run_slots = capture->reader->first_run_slots;

	return !first_run_slots || slot < first_run_slots ||
	       (!window->from_ns && window->to_ns == INT64_MAX && !window->process && !window->thread);
}

static inline bool window_has(const struct capture *capture, const struct capture_window *window,
			      uint64_t time_ns, unsigned int task)
{
	return time_ns >= window->from_ns && time_ns < window->to_ns &&
	       window_has_task(capture, window, task);
}

void reader_load_plans(struct capture *capture, const char *reports);
void reader_load_locations(struct capture *capture);
/* Add names and lines from the files on this machine to the locations just loaded. */
void reader_add_symbols(struct capture *capture);
/* Give a location one more inlined function, inside those that it has. */
void reader_add_inlined(struct reader *reader, struct stored_location *location, const char *name);
/* Fill in the frames of a stack, the innermost first, and return their number. */
unsigned int reader_frames(const struct reader *reader, unsigned int stack,
			   const struct stored_location *frames[STACK_MAX_DEPTH]);
/* Add a note on the package with a module's debug symbols, if a distribution ships the module. */
void reader_advise_package(struct capture *capture, struct stored_module *module);
/* Add notes on the modules that have @shows_unknown. */
void reader_explain_unknown(struct capture *capture);
__printf(2, 3) void reader_note(struct capture *capture, const char *format, ...);

struct capture_table *query_table_new(struct capture *capture, const struct plan *plan,
				      const struct capture_window *window);

/* Each of these fills in a table from query_table_new(). */
void query_tasks(struct capture_table *table, const struct capture_window *window,
		 enum capture_by by);
void query_code(struct capture_table *table, const struct capture_window *window,
		enum capture_by by);
void query_regions(struct capture_table *table, const struct capture_window *window);
void query_sampled_regions(struct capture_table *table, const struct capture_window *window);

/*
 * Returns a key for a location's function: an even number, or an odd one that stands for
 * all unnamed code in its module.
 */
static inline uint32_t function_key(const struct stored_location *location)
{
	return location->function ? 2 * location->function : 2 * location->module + 1;
}

struct stored_sample {
	uint64_t time_ns;
	unsigned int thread, stack;
	/* As in struct counts: its slot times the core types, plus its core type. */
	unsigned int cell;
};

typedef void sample_fn(const struct stored_sample *sample, void *data);

void walk_samples(struct capture *capture, const struct capture_window *window, sample_fn *visit,
		  void *data);

/*
 * Fill in the table's @sampled with all samples and their coverage, and then its
 * @unsampled. @histogram has the samples of each cell, or is NULL to have them counted.
 */
void load_sampled(struct capture_table *table, const struct capture_window *window,
		  const uint64_t *histogram);
void load_unsampled(struct capture_table *table, const struct capture_window *window, bool throttled);
/* The events that one sample in a cell stands for, its coverage allowed for. */
double sample_weight(const struct capture_table *table, size_t index);
/* The events of a slot that no sample stands for. */
double unsampled_amount(const struct capture_table *table, unsigned int slot);
/*
 * Returns new counts with the sum of the sampled and the unsampled events. Their
 * coverage is the share that was sampled.
 */
struct counts *sampled_total(const struct capture_table *table);

/* Returns a sampled row's histogram: its number of samples in each cell. */
uint64_t *row_histogram(const struct capture_table *table, struct capture_row *row);
/* Weigh the rows, and make the total of all samples unless the rows may overlap. */
void histograms_finish(struct capture_table *table, const struct capture_window *window, bool total);

#endif
