/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan lists events, which people see, and slots, which are counted. A slot
 * is an event in a group. An event has several slots when several ratios need
 * it, and two names for the same thing share theirs.
 *
 * To count:			To read what was counted earlier:
 *
 *	plan_new()			plan_new()
 *	plan_add_events() ...		plan_add_slot() ...
 *	plan_add_reports() ...		plan_add_reports() ...
 *	plan_pack()			plan_bind()
 *
 * To store a plan, store the machine and each slot's key and group.
 */
#ifndef METRICS_PLAN_H
#define METRICS_PLAN_H

#include "machine.h"

#define PLAN_MAX_EVENTS		512
#define PLAN_MAX_SLOTS		2048
#define PLAN_MAX_REPORTS	16

/* Group 0 is counted all the time. Groups 1 to nr_groups take turns. */
#define GROUP_ALWAYS		0

/* What an event's counts belong to. */
enum event_scope {
	SCOPE_CORE_TYPE,	/* each core type has a count of its own */
	/* The other scopes have one count, which is kept in the cell of core type 0. */
	SCOPE_GPU,
	SCOPE_SYSTEM,
};

/* Tells a source where to find the count. Code above source/ does not look at it. */
enum event_kind {
	EVENT_CPU,		/* see @code */
	EVENT_TASK_CLOCK,	/* "task-clock", in ns, per core type */
	EVENT_SWITCHES,		/* "context-switches" */
	EVENT_MIGRATIONS,	/* "cpu-migrations" */
	EVENT_FAULTS,		/* "page-faults" */
	EVENT_DURATION,		/* "duration_time", elapsed ns */
	EVENT_GPU_JOBS,		/* "gpu.jobs" */
	EVENT_GPU_LATENCY,	/* "gpu.latency", ns summed over the jobs */
	EVENT_GPU_BUSY,		/* "gpu.busy_time", ns with a job on the GPU */
	EVENT_GPU_CLOCK,	/* "gpu.clock_cycles", of the GPU's clock in that time */
	EVENT_GPU,		/* "gpu.NAME": see @gpu_block and @gpu_index */
};

/* In the order of a counter dump. */
enum gpu_block {
	GPU_BLOCK_FRONT_END,
	GPU_BLOCK_TILER,
	GPU_BLOCK_MEMORY,
	GPU_BLOCK_SHADER,
	NR_GPU_BLOCKS
};

const char *gpu_block_name(enum gpu_block block);

struct event_code {
	/* Why this core type cannot count the event, or NULL. */
	const char *absent;
	/* As in perf_event_attr: PERF_TYPE_RAW, _HARDWARE or _HW_CACHE. */
	uint32_t type;
	uint64_t config;
	/* The hardware's name for it, or NULL. */
	const char *name;
	/* Why even a whole count of it is only an estimate, such as an erratum; or NULL. */
	const char *caveat;
	/* The core lacks what the generic name means, and this event is the nearest. */
	bool stands_in;
};

/* What one core type can give for an event or a metric. */
struct core_support {
	/* Why it gives nothing, or NULL. */
	const char *absent;
	/* Core types add if this is equal. It is the index of the first of them. */
	unsigned int family;
};

struct event {
	/* As the user typed it, or the lower-case name that a report uses. */
	const char *key;
	/* "ns", or "" for a plain count. */
	const char *unit;
	enum event_kind kind;
	enum event_scope scope;
	/* A hardware counter counts it. The kernel keeps the other events in software. */
	bool hardware;
	/* The usual name of a software event, whichever alias @key is; otherwise NULL. */
	const char *software_name;
	/* Named with -e, rather than needed by a report or always counted. */
	bool asked;
	/* ":u" leaves only @user set and ":k" only @kernel. */
	bool user, kernel;
	/* It counts the CPU's cycles, by whichever name and with any filter. */
	bool cycles;
	/* Cycles or instructions with no filter, which take no counter. */
	bool fixed;
	/* Why no core type can count it, or NULL. An absent event has no slot. */
	const char *absent;
	struct event_code code[MACHINE_MAX_CORE_TYPES];
	enum gpu_block gpu_block;
	unsigned int gpu_index;
	/* Only the jobs of queue @gpu_queue add to this GPU counter. */
	bool has_gpu_queue;
	unsigned int gpu_queue;

	/* private: */
	/* Counts from two core types add only if these strings are equal. */
	const char *meaning[MACHINE_MAX_CORE_TYPES];
	/* plan_bind() fills this in. */
	struct core_support support[MACHINE_MAX_CORE_TYPES];
	/* The slot that gives its figure, or -1. */
	int slot;
	/* Events that stood in one pair of braces share a number other than 0. */
	unsigned int braces;
	bool listed;
	/* It belongs to another architecture, so its absence explains nothing. */
	bool foreign;
};

struct slot {
	const struct event *event;
	unsigned int group;
};

struct report;

struct plan {
	struct machine machine;
	struct event **events;
	unsigned int nr_events;
	/* After plan_pack(), sorted by group. */
	struct slot *slots;
	unsigned int nr_slots;
	/* 0 when everything fits the counters at once. */
	unsigned int nr_groups;
	struct report *reports[PLAN_MAX_REPORTS];
	unsigned int nr_reports;
	/* Set it to keep the metrics that reports leave out on this hardware. */
	bool keep_optional;

	/* private: */
	struct arena *arena;
	/* Every name that was resolved, whether or not it is among @events. */
	struct event **known;
	unsigned int nr_known;
	unsigned int nr_braces;
	bool packed;
};

struct plan *plan_new(const struct machine *machine);
void plan_free(struct plan *plan);

/* The text of -e, such as "cycles,r11:u,{l1d_cache,l1d_cache_refill}". */
int plan_add_events(struct plan *plan, const char *list);

/*
 * The text of -M, such as "dcache,tlb:u,./mine.report". The report "default"
 * holds a few ratios of the module's base set, such as "ipc". Beside other
 * events or reports it takes no counter, and shows what those allow.
 */
int plan_add_reports(struct plan *plan, const char *list);

/*
 * Make the slots. "cycles", "instructions" and "task-clock" are always among
 * the events, and each rotating group gets a slot of its own for all three.
 * Any counter of the GPU brings "gpu.busy_time" and "gpu.clock_cycles".
 */
int plan_pack(struct plan *plan);

/*
 * Append one slot and return its index. A key that our tables do not know is
 * accepted, so that a file stays readable without its author's tables.
 */
int plan_add_slot(struct plan *plan, const char *key, unsigned int group);
/* Appends a slot that is counted all the time, or exits with the cause. */
void plan_require_slot(struct plan *plan, const char *key);

/*
 * Somebody else has programmed Arm's event @code for @key on a core type. Returns @key if
 * that is what it means here, and otherwise the code's own name, with @key's filter.
 */
const char *plan_key_for_code(struct plan *plan, const char *key, unsigned int core,
			      unsigned int code);

/* Make no more slots: a metric whose events have none is absent. */
int plan_bind(struct plan *plan);

/* Look up by key, in any letter case. */
const struct event *plan_find_event(const struct plan *plan, const char *key);
/* Whether @event, which may be NULL, has a slot. A report can name an event that has none. */
bool plan_counted(const struct plan *plan, const struct event *event);
/* Returns cycles if they were counted, and otherwise the first event that was. */
const struct event *plan_main_event(const struct plan *plan);
bool plan_has_gpu_counters(const struct plan *plan);

/* Whether @event is the software event @name, such as "page-faults", by any alias. */
bool event_is(const struct event *event, const char *name);

/* Whether a task that ran on every core type has no total of @event. @plan must be bound. */
bool event_is_apart(const struct plan *plan, const struct event *event);

/* A set of counts has a cell for each slot on each core type. */
static inline size_t plan_nr_cells(const struct plan *plan)
{
	return (size_t)plan->nr_slots * plan->machine.nr_core_types;
}

static inline bool event_is_per_core(const struct event *event)
{
	return event->scope == SCOPE_CORE_TYPE;
}

static inline bool event_is_cpu_counter(const struct event *event)
{
	return event->hardware && event->scope == SCOPE_CORE_TYPE;
}

static inline bool event_is_gpu_counter(const struct event *event)
{
	return event->hardware && event->scope == SCOPE_GPU;
}

/* A GPU's jobs are counted all the time, but its other events only on request. */
static inline bool event_needs_gpu_session(const struct event *event)
{
	return event->scope == SCOPE_GPU && event->kind != EVENT_GPU_JOBS &&
	       event->kind != EVENT_GPU_LATENCY;
}

#endif
