// SPDX-License-Identifier: GPL-2.0
/* Turns the module's rows into counts with their reasons. */
#include <limits.h>

#include "row_map.h"
#include "util/util.h"

/* Why an event that the module took on was not counted for all of a row's time on a core type. */
static const char *core_loss(const struct row_map *map, unsigned int slot,
			     const struct invpkg_row *row, unsigned int core)
{
	const struct invpkg_counts *block = invpkg_row_counts(row, core);
	const struct slot *counted = &map->plan->slots[slot];
	bool turns = map->rounds[core] > 1 && (counted->group || !counted->event->fixed);
	/* The first event, cycles, is in every round, so its losses are not due to turns. */
	uint64_t lost = map->events[0].absent[core] ? 0 : block->run_ns - block->event[0].counted_ns;
	uint64_t uncounted = block->run_ns - block->event[map->slots[slot].event].counted_ns;

	if (map->owns_plan)
		return "for a time it was not in the base set, or a session or perf had its counter";
	/* Of two causes, name the one that cost more. */
	if (turns && lost < uncounted / 2)
		return REASON_TURNS;
	if (row->flags & INVPKG_ROW_DENIED)
		return "a process gained privileges, and was not counted after that";
	return "for a time perf or a privileged session had its counter, or its CPU was going on or off line";
}

/* Why a slot was not counted for all of a row's time on a core type, or NULL if it was. */
static const char *core_reason(const struct row_map *map, unsigned int slot,
			       const struct invpkg_row *row, unsigned int core)
{
	const struct invpkg_counts *block = invpkg_row_counts(row, core);
	const struct slot_mapping *mapping = &map->slots[slot];

	if (mapping->left_out)
		return "it was counted in another run";
	if (mapping->other_cores & 1U << core)
		return "on one kind of core, the kernel counts another event under that name";
	if (mapping->event == NO_EVENT)
		return NULL;
	if (row->generation != map->generation || mapping->event >= row->nr_events)
		return "the base set changed";
	if (map->events[mapping->event].absent[core])
		return invpkg_absence_text(map->events[mapping->event].absent[core]);
	if (block->event[mapping->event].counted_ns < block->run_ns)
		return core_loss(map, slot, row, core);
	return NULL;
}

static const __u64 *block_words(const struct invpkg_row *row, unsigned int core)
{
	static const __u64 nothing[COUNTED_WORD(INVPKG_MAX_EVENTS)];

	return row && core < row->nr_core_types ? &invpkg_row_counts(row, core)->run_ns : nothing;
}

/* A row from another base set than the map's has only its run time to give. */
static unsigned int last_word(const struct row_map *map, const struct invpkg_row *row)
{
	return row->generation == map->generation ? COUNTED_WORD(row->nr_events - 1) : RUN_WORD;
}

static uint64_t variance_of(const struct invpkg_row *row, unsigned int core, int event)
{
	const __u64 *variances = row && core < row->nr_core_types ? invpkg_row_variances(row, core) : NULL;

	return variances ? variances[event] : 0;
}

/* Fills a cell whose count missed part of the run time, or went down. */
static noinline void explain_core_cell(const struct row_map *map, const struct core_mapping *at,
				       const struct invpkg_row *before, const struct invpkg_row *row,
				       unsigned int core, struct cell *cell)
{
	const __u64 *now = block_words(row, core), *then = block_words(before, core);
	struct cell less = { .run = then[RUN_WORD] };

	*cell = (struct cell){ .run = now[RUN_WORD], .reason = core_reason(map, at->slot, row, core) };
	if (at->counted <= last_word(map, row)) {
		cell->value = now[at->value];
		cell->counted = now[at->counted];
		less.value = then[at->value];
		less.counted = then[at->counted];
	}
	cell_subtract(cell, &less);
}

static void fill_core_cells(const struct row_map *map, const struct invpkg_row *before,
			    const struct invpkg_row *row, unsigned int core, struct counts *gain)
{
	const struct core_mapping *at = map->cores[core].slots, *end = at + map->cores[core].count;
	const __u64 *now = block_words(row, core), *then = block_words(before, core);
	uint64_t run = now[RUN_WORD] - then[RUN_WORD];
	/* No count is whole if the run time went down. */
	unsigned int nr_words = now[RUN_WORD] < then[RUN_WORD] ? 0 : last_word(map, row) + 1;

	for (; at < end; at++) {
		struct cell *cell = (struct cell *)((char *)gain->cells + at->cell);

		if (at->counted < nr_words && now[at->counted] &&
		    now[at->counted] - then[at->counted] == run && now[at->value] >= then[at->value]) {
			cell->value = now[at->value] - then[at->value];
			cell->counted = run;
			cell->run = run;
		} else {
			explain_core_cell(map, at, before, row, core, cell);
		}
	}
}

static noinline void fill_variances(const struct row_map *map, const struct invpkg_row *before,
			   const struct invpkg_row *row, unsigned int core, struct counts *gain)
{
	for (unsigned int i = 0; i < map->cores[core].count; i++) {
		const struct core_mapping *at = &map->cores[core].slots[i];
		int event = map->slots[at->slot].event;

		if (at->counted != UINT_MAX && at->value != at->counted && event < row->nr_events)
			counts_cell(gain, at->slot, core)->variance =
				variance_of(row, core, event) - variance_of(before, core, event);
	}
}

/* Time on a core type that the plan lacks goes, uncounted, to its first type. */
static noinline void add_unknown_core(const struct row_map *map, const struct invpkg_row *before,
			     const struct invpkg_row *row, unsigned int core, struct counts *gain)
{
	uint64_t run_ns = block_words(row, core)[RUN_WORD], earlier_ns = block_words(before, core)[RUN_WORD];

	for (unsigned int i = 0; run_ns > earlier_ns && i < map->cores[0].count; i++) {
		struct cell *cell = counts_cell(gain, map->cores[0].slots[i].slot, 0);

		cell->run += run_ns - earlier_ns;
		if (!cell->reason)
			cell->reason = "it ran on a kind of core that came online after counting began";
	}
}

/* The time in which jobs could add to @event: that of its queue, or else of the whole GPU. */
static struct invpkg_gpu_queue gpu_time(const struct invpkg_gpu_block *gpu,
					const struct event *event)
{
	const struct invpkg_gpu_queue *queue =
		event->has_gpu_queue ? invpkg_gpu_queue(gpu, event->gpu_queue) : NULL;

	if (queue)
		return *queue;
	return (struct invpkg_gpu_queue){
		.busy_ns = gpu->busy_ns, .counted_ns = gpu->counted_ns, .shared_ns = gpu->shared_ns,
	};
}

static const char *gpu_loss(const struct invpkg_gpu_block *gpu, const struct invpkg_gpu_queue *time)
{
	unsigned int worst = 0;

	for (unsigned int i = 1; i < INVPKG_GPU_MAX_LOSSES; i++) {
		if (gpu->lost_ns[i] > gpu->lost_ns[worst])
			worst = i;
	}
	if (time->counted_ns + time->shared_ns < time->busy_ns)
		return invpkg_gpu_loss_text(worst);
	return time->shared_ns ? "it shared the GPU with another process; try --gpu-exclusive" : NULL;
}

const char *gpu_hidden_reason(const struct invpkg_gpu_block *gpu)
{
	if (gpu->lost_ns[INVPKG_GPU_LOST_DENIED])
		return invpkg_gpu_loss_text(INVPKG_GPU_LOST_DENIED);
	return gpu->lost_ns[INVPKG_GPU_LOST_MOVED] ? invpkg_gpu_loss_text(INVPKG_GPU_LOST_MOVED) : NULL;
}

static uint64_t gpu_counter(const struct invpkg_gpu_block *gpu, uint32_t offset,
			    const struct event *event)
{
	const __u64 *unit = invpkg_gpu_counters(gpu, offset, (enum invpkg_gpu_unit)event->gpu_block);

	return unit && event->gpu_index < gpu->nr_counters ? unit[event->gpu_index] : 0;
}

static void fill_gpu_clock_cell(const struct event *event, const struct invpkg_gpu_block *gpu,
				struct cell *cell)
{
	if (gpu->header_size > offsetof(struct invpkg_gpu_block, clock_cycles)) {
		cell->value = event->kind == EVENT_GPU_BUSY ? gpu->clocked_ns : gpu->clock_cycles;
		cell->counted = gpu->clocked_ns;
	}
	cell->run = gpu->busy_ns;
	cell->reason = gpu_hidden_reason(gpu);
	if (!cell->reason && cell->counted < cell->run)
		cell->reason = "the module could not follow the GPU's clock";
}

static void fill_gpu_cell(const struct row_map *map, const struct event *event,
			  const struct invpkg_row *row, struct cell *cell)
{
	const struct invpkg_gpu_block *gpu = invpkg_row_gpu(row);

	if (row->kind == INVPKG_ROW_THREAD || row->kind == INVPKG_ROW_CPU) {
		cell->reason = "the GPU is counted per process";
	} else if (row->kind == INVPKG_ROW_OUTSIDE) {
		cell->run = 1;
		cell->reason = "the GPU work of processes outside this pid namespace is not counted";
	} else if (!gpu && row->kind == INVPKG_ROW_EXITED && row->flags & INVPKG_ROW_INCOMPLETE) {
		cell->run = 1;
		cell->reason = "the module kept no GPU counts for some of the exited processes";
	} else if (!event_needs_gpu_session(event) && !(row->flags & INVPKG_ROW_GPU_JOBS) &&
		   row->kind != INVPKG_ROW_GPU_SHARED) {
		cell->reason = row->kind == INVPKG_ROW_EXITED && map->owns_plan ?
			       "the module keeps no GPU counts for the sum of exited processes" :
			       "the GPU has no driver that uses the kernel's job scheduler";
	} else if (!gpu) {
		return;
	} else if (event->kind == EVENT_GPU) {
		struct invpkg_gpu_queue time = gpu_time(gpu, event);

		cell->shared = gpu_counter(gpu, gpu->shared_offset, event);
		if (row->kind == INVPKG_ROW_GPU_SHARED)
			return;
		cell->value = gpu_counter(gpu, gpu->own_offset, event);
		cell->counted = time.counted_ns;
		cell->run = time.busy_ns;
		cell->reason = gpu_loss(gpu, &time);
	} else if (event_needs_gpu_session(event)) {
		if (row->kind != INVPKG_ROW_GPU_SHARED)
			fill_gpu_clock_cell(event, gpu, cell);
	} else {
		cell->value = event->kind == EVENT_GPU_JOBS ? gpu->jobs : gpu->latency_ns;
		if (!gpu->untracked)
			return;
		cell->counted = gpu->jobs;
		cell->run = gpu->jobs + gpu->untracked;
		cell->reason = gpu_hidden_reason(gpu) ?: invpkg_gpu_loss_text(INVPKG_GPU_LOST_NO_MEMORY);
	}
}

/* Fills the one cell of an event that is not counted for each core type. */
static void fill_single_cell(const struct row_map *map, const struct event *event,
			     const struct invpkg_row *row, struct cell *cell)
{
	switch (event->kind) {
	case EVENT_SWITCHES:
		cell->value = row->switches;
		break;
	case EVENT_MIGRATIONS:
		cell->value = row->migrations;
		break;
	case EVENT_FAULTS:
		cell->value = row->faults;
		break;
	case EVENT_GPU_JOBS:
	case EVENT_GPU_LATENCY:
	case EVENT_GPU_BUSY:
	case EVENT_GPU_CLOCK:
	case EVENT_GPU:
		fill_gpu_cell(map, event, row, cell);
		break;
	case EVENT_CPU:
	case EVENT_TASK_CLOCK:
	case EVENT_DURATION:
		break;
	}
}

static noinline void fill_single_cells(const struct row_map *map, const struct invpkg_row *before,
				       const struct invpkg_row *row, struct counts *gain)
{
	for (unsigned int i = 0; i < map->nr_single; i++) {
		const struct event *event = map->plan->slots[map->single[i]].event;
		struct cell *cell = counts_cell(gain, map->single[i], 0), less = {};

		fill_single_cell(map, event, row, cell);
		if (!before)
			continue;
		fill_single_cell(map, event, before, &less);
		cell_subtract(cell, &less);
	}
}

void row_gain(const struct row_map *map, const struct invpkg_row *before,
	      const struct invpkg_row *row, struct counts *gain)
{
	const struct plan *plan = map->plan;

	counts_init(gain, plan);
	for (unsigned int core = 0; core < row->nr_core_types; core++) {
		if (core >= plan->machine.nr_core_types) {
			add_unknown_core(map, before, row, core, gain);
			continue;
		}
		fill_core_cells(map, before, row, core, gain);
		if (row->flags & INVPKG_ROW_VARIANCES)
			fill_variances(map, before, row, core, gain);
	}
	if (map->nr_single)
		fill_single_cells(map, before, row, gain);
}

bool plan_counts_gpu(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		if (event_needs_gpu_session(plan->slots[i].event))
			return true;
	}
	return false;
}

const char *row_kind_name(const struct invpkg_row *row)
{
	static const char *const names[] = {
		[INVPKG_ROW_PROCESS]	= "process",
		[INVPKG_ROW_THREAD]	= "thread",
		[INVPKG_ROW_IDLE]	= "idle",
		[INVPKG_ROW_EXITED]	= "exited",
		[INVPKG_ROW_UNTRACKED]	= "untracked",
		[INVPKG_ROW_OUTSIDE]	= "outside",
	};

	return row->kind < ARRAY_SIZE(names) ? names[row->kind] : NULL;
}

const char *row_name(const struct invpkg_row *row)
{
	if (row->kind == INVPKG_ROW_PROCESS || row->kind == INVPKG_ROW_THREAD)
		return row->comm;
	return row_kind_name(row) ?: "";
}

void counts_set_duration(struct counts *counts, uint64_t ns)
{
	counts->elapsed_ns = ns;
	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++) {
		if (counts->plan->slots[slot].event->kind == EVENT_DURATION)
			counts_cell(counts, slot, 0)->value = ns;
	}
}
