// SPDX-License-Identifier: GPL-2.0
/* Defines perf's generic and software event names, and those that every GPU has. */
#include <linux/perf_event.h>
#include <string.h>

#include "event.h"

#define HARDWARE(name, alias, id, text) \
	{ name, alias, EVENT_CPU, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, text }
#define SOFTWARE(name, alias, kind, text) \
	{ name, alias, kind, PERF_TYPE_SOFTWARE, 0, text }
#define CACHE(name, id, op, result, text)				\
	{ name, NULL, EVENT_CPU, PERF_TYPE_HW_CACHE,			\
	  PERF_COUNT_HW_CACHE_##id | PERF_COUNT_HW_CACHE_OP_##op << 8 |	\
	  PERF_COUNT_HW_CACHE_RESULT_##result << 16, text }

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
	CACHE("l1-dcache-loads", L1D, READ, ACCESS, "Reads of the L1 data cache"),
	CACHE("l1-dcache-load-misses", L1D, READ, MISS, "Reads that missed the L1 data cache"),
	CACHE("l1-dcache-stores", L1D, WRITE, ACCESS, "Writes to the L1 data cache"),
	CACHE("l1-dcache-store-misses", L1D, WRITE, MISS, "Writes that missed the L1 data cache"),
	CACHE("l1-dcache-prefetches", L1D, PREFETCH, ACCESS, "Prefetches into the L1 data cache"),
	CACHE("l1-dcache-prefetch-misses", L1D, PREFETCH, MISS,
	      "Prefetches that missed the L1 data cache"),
	CACHE("l1-icache-loads", L1I, READ, ACCESS, "Reads of the L1 instruction cache"),
	CACHE("l1-icache-load-misses", L1I, READ, MISS,
	      "Reads that missed the L1 instruction cache"),
	CACHE("l1-icache-prefetches", L1I, PREFETCH, ACCESS,
	      "Prefetches into the L1 instruction cache"),
	CACHE("l1-icache-prefetch-misses", L1I, PREFETCH, MISS,
	      "Prefetches that missed the L1 instruction cache"),
	CACHE("llc-loads", LL, READ, ACCESS, "Reads of the last-level cache"),
	CACHE("llc-load-misses", LL, READ, MISS, "Reads that missed the last-level cache"),
	CACHE("llc-stores", LL, WRITE, ACCESS, "Writes to the last-level cache"),
	CACHE("llc-store-misses", LL, WRITE, MISS, "Writes that missed the last-level cache"),
	CACHE("llc-prefetches", LL, PREFETCH, ACCESS, "Prefetches into the last-level cache"),
	CACHE("llc-prefetch-misses", LL, PREFETCH, MISS,
	      "Prefetches that missed the last-level cache"),
	CACHE("dtlb-loads", DTLB, READ, ACCESS, "Reads of the data TLB"),
	CACHE("dtlb-load-misses", DTLB, READ, MISS, "Reads that missed the data TLB"),
	CACHE("dtlb-stores", DTLB, WRITE, ACCESS, "Writes to the data TLB"),
	CACHE("dtlb-store-misses", DTLB, WRITE, MISS, "Writes that missed the data TLB"),
	CACHE("dtlb-prefetches", DTLB, PREFETCH, ACCESS, "Prefetches into the data TLB"),
	CACHE("dtlb-prefetch-misses", DTLB, PREFETCH, MISS, "Prefetches that missed the data TLB"),
	CACHE("itlb-loads", ITLB, READ, ACCESS, "Reads of the instruction TLB"),
	CACHE("itlb-load-misses", ITLB, READ, MISS, "Reads that missed the instruction TLB"),
	CACHE("branch-loads", BPU, READ, ACCESS, "Reads of the branch predictor"),
	CACHE("branch-load-misses", BPU, READ, MISS, "Reads that missed the branch predictor"),
	CACHE("node-loads", NODE, READ, ACCESS, "Reads of local memory"),
	CACHE("node-load-misses", NODE, READ, MISS, "Reads that missed local memory"),
	CACHE("node-stores", NODE, WRITE, ACCESS, "Writes to local memory"),
	CACHE("node-store-misses", NODE, WRITE, MISS, "Writes that missed local memory"),
	CACHE("node-prefetches", NODE, PREFETCH, ACCESS, "Prefetches into local memory"),
	CACHE("node-prefetch-misses", NODE, PREFETCH, MISS, "Prefetches that missed local memory"),
	SOFTWARE("task-clock", "cpu-clock", EVENT_TASK_CLOCK, "Nanoseconds spent running"),
	SOFTWARE("context-switches", "cs", EVENT_SWITCHES, "Times switched out"),
	SOFTWARE("cpu-migrations", "migrations", EVENT_MIGRATIONS, "Moves to another CPU"),
	SOFTWARE("page-faults", "faults", EVENT_FAULTS, "Page faults, minor and major"),
	SOFTWARE("duration_time", NULL, EVENT_DURATION, "Nanoseconds elapsed"),
	SOFTWARE("gpu.jobs", NULL, EVENT_GPU_JOBS, "GPU jobs finished"),
	SOFTWARE("gpu.latency", NULL, EVENT_GPU_LATENCY,
		 "Nanoseconds from queueing to finishing, summed over GPU jobs; not GPU use"),
	SOFTWARE("gpu.busy_time", NULL, EVENT_GPU_BUSY,
		 "Nanoseconds with a job on the GPU, summed over processes"),
	SOFTWARE("gpu.clock_cycles", NULL, EVENT_GPU_CLOCK,
		 "Cycles of the GPU's clock during gpu.busy_time"),
	{}
};

const struct generic_event *generic_find(const char *name)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (!strcasecmp(name, event->name) || (event->alias && !strcasecmp(name, event->alias)))
			return event;
	return NULL;
}

static size_t longer_prefix(const char *text, const char *name, size_t best)
{
	size_t len = name ? strlen(name) : 0;

	return len > best && !strncasecmp(text, name, len) ? len : best;
}

size_t generic_name_length(const char *text)
{
	size_t best = 0;

	for (const struct generic_event *event = generic_events; event->name; event++)
		best = longer_prefix(text, event->alias, longer_prefix(text, event->name, best));
	return best;
}
