// SPDX-License-Identifier: GPL-2.0
/* perf's generic and software names, and the two that every GPU has. */
#include <linux/perf_event.h>
#include <string.h>

#include "event.h"

#define HARDWARE(name, alias, id, text) \
	{ name, alias, EVENT_CPU, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, text }
#define SOFTWARE(name, alias, kind, text) \
	{ name, alias, kind, PERF_TYPE_SOFTWARE, 0, text }
#define CACHE_EVENT(name, id, op, result, text)				\
	{ name, NULL, EVENT_CPU, PERF_TYPE_HW_CACHE,			\
	  PERF_COUNT_HW_CACHE_##id | PERF_COUNT_HW_CACHE_OP_##op << 8 |	\
	  PERF_COUNT_HW_CACHE_RESULT_##result << 16, text }
#define LOADS(name, id, what)						\
	CACHE_EVENT(name "-loads", id, READ, ACCESS, "Reads of " what),	\
	CACHE_EVENT(name "-load-misses", id, READ, MISS, "Reads that missed " what)
#define STORES(name, id, what)							\
	CACHE_EVENT(name "-stores", id, WRITE, ACCESS, "Writes to " what),	\
	CACHE_EVENT(name "-store-misses", id, WRITE, MISS, "Writes that missed " what)
#define PREFETCHES(name, id, what)							\
	CACHE_EVENT(name "-prefetches", id, PREFETCH, ACCESS, "Prefetches into " what),	\
	CACHE_EVENT(name "-prefetch-misses", id, PREFETCH, MISS, "Prefetches that missed " what)
#define CACHE(name, id, what) \
	LOADS(name, id, what), STORES(name, id, what), PREFETCHES(name, id, what)

const struct generic_event generic_events[] = {
	HARDWARE("cycles", "cpu-cycles", CPU_CYCLES, "Clock cycles"),
	HARDWARE("instructions", NULL, INSTRUCTIONS, "Instructions retired"),
	HARDWARE("cache-references", NULL, CACHE_REFERENCES,
		 "Cache accesses: L1 data on Arm, the last level on x86"),
	HARDWARE("cache-misses", NULL, CACHE_MISSES,
		 "Cache misses: L1 data on Arm, the last level on x86"),
	HARDWARE("branches", "branch-instructions", BRANCH_INSTRUCTIONS, "Branches retired"),
	HARDWARE("branch-misses", NULL, BRANCH_MISSES, "Branches mispredicted"),
	HARDWARE("bus-cycles", NULL, BUS_CYCLES, "Cycles of the bus clock"),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND,
		 "Cycles with no instruction to issue"),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND,
		 "Cycles in which no instruction could be accepted"),
	HARDWARE("ref-cycles", NULL, REF_CPU_CYCLES, "Cycles of a clock with a fixed rate"),
	CACHE("l1-dcache", L1D, "the L1 data cache"),
	LOADS("l1-icache", L1I, "the L1 instruction cache"),
	PREFETCHES("l1-icache", L1I, "the L1 instruction cache"),
	CACHE("llc", LL, "the last-level cache"),
	CACHE("dtlb", DTLB, "the data TLB"),
	LOADS("itlb", ITLB, "the instruction TLB"),
	LOADS("branch", BPU, "the branch predictor"),
	CACHE("node", NODE, "local memory"),
	SOFTWARE("task-clock", NULL, EVENT_TASK_CLOCK, "Nanoseconds spent running"),
	SOFTWARE("context-switches", "cs", EVENT_SWITCHES, "Times switched out"),
	SOFTWARE("cpu-migrations", "migrations", EVENT_MIGRATIONS, "Moves to another CPU"),
	SOFTWARE("page-faults", "faults", EVENT_FAULTS, "Page faults, minor and major"),
	SOFTWARE("duration_time", NULL, EVENT_DURATION, "Nanoseconds elapsed"),
	SOFTWARE("gpu.jobs", NULL, EVENT_GPU_JOBS, "GPU jobs finished"),
	SOFTWARE("gpu.latency", NULL, EVENT_GPU_LATENCY,
		 "Nanoseconds from queueing to finishing, summed over GPU jobs; not GPU use"),
	{}
};

const struct generic_event *generic_find(const char *name)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (!strcasecmp(name, event->name) ||
		    (event->alias && !strcasecmp(name, event->alias)))
			return event;
	return NULL;
}

static size_t longer_prefix(const char *text, const char *name, size_t best)
{
	size_t len = name && (*text | ' ') == *name ? strlen(name) : 0;

	return len > best && !strncasecmp(text, name, len) ? len : best;
}

size_t generic_name_length(const char *text)
{
	size_t best = 0;

	for (const struct generic_event *event = generic_events; event->name; event++)
		best = longer_prefix(text, event->alias, longer_prefix(text, event->name, best));
	return best;
}
