/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A small recording whose every figure follows from arithmetic.
 *
 * It has 600 intervals of 1 ms, on an A53 and an A72. In interval i:
 *  - "game" runs 1000 + i instructions on the A53, all in its thread "main",
 *    and has 440 misses, which is what its samples stand for;
 *  - "tool", which ends after 100 intervals, runs 7 on the A72, a thread each
 *    3 and 4, and has its misses counted in even intervals only, 2 each time;
 *  - "main" has a sample of misses in hot() at 0.1 ms, and in every tenth
 *    interval one in cold() at 0.6 ms. main() calls both.
 * Misses are sampled at a period of 100, for a quarter of the time. Frame n of
 * 100 starts at 6n ms and lasts 5 ms + n us; "inner" is its first 0.5 ms.
 */
#ifndef SELFTESTS_CAPTURE_EXAMPLE_H
#define SELFTESTS_CAPTURE_EXAMPLE_H

#include <stdlib.h>

#include "capture/read/read.h"
#include "capture/write/write.h"

#define US		1000ULL
#define MS		1000000ULL
#define INTERVALS	600

enum { GAME = 1, GAME_MAIN, TOOL, TOOL_ONE, TOOL_TWO };
enum { INSTRUCTIONS, MISSES, CLOCK };

static const struct capture_header example_header = {
	.target = "game", .host = "board", .kernel = "6.12", .events = "", .reports = "",
	.interval_ns = MS, .stacks = true,
};

static inline struct plan *example_plan(unsigned int nr_slots, unsigned int nr_cores)
{
	static const char *const keys[] = { "instructions", "l1d_cache_refill", "task-clock" };
	struct machine machine = {};
	struct plan *plan;

	machine_add_core(&machine, "a53");
	machine_add_core(&machine, "a72");
	machine.nr_core_types = nr_cores;
	plan = plan_new(&machine);
	for (unsigned int i = 0; i < nr_slots; i++)
		plan_add_slot(plan, keys[i], GROUP_ALWAYS);
	return plan;
}

static inline struct cell whole_cell(uint64_t value)
{
	return (struct cell){ .value = value, .counted = MS, .run = MS };
}

static inline void example_point(struct writer *writer, const struct plan *plan, unsigned int task,
				 uint64_t instructions, bool misses)
{
	struct counts *counts = counts_new(plan);
	unsigned int core = task >= TOOL;

	*counts_cell(counts, INSTRUCTIONS, core) = whole_cell(instructions);
	*counts_cell(counts, CLOCK, core) = whole_cell(MS);
	*counts_cell(counts, MISSES, core) = misses ? whole_cell(core ? 2 : 440) :
						      (struct cell){ .run = MS, .reason = "not its turn" };
	writer_point(writer, task, counts);
	free(counts);
}

static inline void example_interval(struct writer *writer, const struct plan *plan, uint64_t i)
{
	struct sample sample = { i * MS + 100 * US, GAME_MAIN, MISSES, 0, 2 };

	writer_interval(writer, (i + 1) * MS);
	example_point(writer, plan, GAME, 1000 + i, true);
	example_point(writer, plan, GAME_MAIN, 1000 + i, true);
	if (i < 100) {
		example_point(writer, plan, TOOL, 7, i % 2 == 0);
		example_point(writer, plan, TOOL_ONE, 3, false);
		example_point(writer, plan, TOOL_TWO, 4, i % 2 == 0);
	}
	writer_sample(writer, &sample);
	sample.time_ns += 500 * US;
	sample.stack = 3;
	if (i % 10 == 0)
		writer_sample(writer, &sample);
}

static inline void example_frame(struct writer *writer, uint64_t n)
{
	uint64_t start = 6 * n * MS;

	writer_span(writer, &(struct capture_span){
		.name = "inner", .thread = GAME_MAIN, .depth = 1, .start_ns = start,
		.end_ns = start + 500 * US, .values = (uint64_t[]){ 11 },
	});
	writer_span(writer, &(struct capture_span){
		.name = "frame", .thread = GAME_MAIN, .start_ns = start,
		.end_ns = start + 5 * MS + n * US, .values = (uint64_t[]){ 5000 },
	});
}

static inline void example_tables(struct writer *writer)
{
	static const char *const functions[] = { "main", "hot", "cold" };
	struct capture_task tasks[] = {
		{ .pid = 10, .comm = "game" },
		{ .kind = TASK_THREAD, .process = GAME, .pid = 10, .tid = 10, .comm = "main" },
		{ .pid = 20, .comm = "tool", .exited = true, .end_ns = 100 * MS },
		{ .kind = TASK_THREAD, .process = TOOL, .pid = 20, .tid = 20, .comm = "one" },
		{ .kind = TASK_THREAD, .process = TOOL, .pid = 20, .tid = 21, .comm = "two" },
	};

	for (unsigned int i = 0; i < 5; i++)
		writer_task(writer, &tasks[i]);
	writer_module(writer, "/bin/game", "");
	for (unsigned int i = 0; i < 3; i++) {
		writer_location(writer, 1, 16ULL * i, writer_function(writer, 1, functions[i]));
		writer_line(writer, i + 1, "game.c", 10 * (i + 1));
		writer_stack(writer, i > 0, i + 1);
	}
	writer_period(writer, MISSES, 100);
	writer_coverage(writer, &(struct sample_coverage){ 0, 600 * MS, MISSES, 0, 150 * MS, 600 * MS });
	writer_coverage(writer, &(struct sample_coverage){ 0, 600 * MS, INSTRUCTIONS, 0, 0, 600 * MS });
	writer_sensor(writer, &(struct capture_sensor){ SENSOR_POWER, "rail" });
	writer_reading(writer, 0, 0, 1);
	writer_reading(writer, 0, 300 * MS, 4);
}

/* @more, or NULL, adds to it before it is closed. */
static inline int write_example(const char *path, void (*more)(struct writer *writer))
{
	struct plan *plan = example_plan(3, 2), *sampled = example_plan(2, 2);
	struct plan *regions = example_plan(1, 1);
	struct writer *writer = writer_create(path, true, &example_header,
					      &(struct writer_plans){ plan, sampled, regions });
	int error = -1;

	if (writer) {
		example_tables(writer);
		for (uint64_t i = 0; i < INTERVALS; i++)
			example_interval(writer, plan, i);
		for (uint64_t n = 0; n < 100; n++)
			example_frame(writer, n);
		if (more)
			more(writer);
		error = writer_close(writer, NULL);
	}
	plan_free(plan);
	plan_free(sampled);
	plan_free(regions);
	return error;
}

#endif
