/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the Mali model offers to tests beyond a GPU's registers: jobs that name
 * their own cost, a page of settings, and a log of the true counts. Both QEMU
 * and the guest's programs include this file. Everything is little-endian.
 */
#ifndef MALI_TEST_H
#define MALI_TEST_H

#include <stdint.h>

#define MALI_REGS_BASE		0x0b000000
#define MALI_REGS_SIZE		0x4000
#define MALI_ALIAS_BASE		0x0b004000	/* the registers, unclaimed by the driver */
#define MALI_SETTINGS_BASE	0x0b008000
#define MALI_SETTINGS_SIZE	0x1000
#define MALI_LOG_BASE		0x0b400000
#define MALI_LOG_SIZE		0x400000

/* This property of the GPU's device-tree node tells the model from silicon. */
#define MALI_NODE		"/gpu@b000000"
#define MALI_NODE_MODEL		"invpkg,model"

#define MALI_CYCLES_PER_US	500	/* at the highest clock */

/* Counts are summed over cores and slices, in the order of a v5 dump. */
enum mali_block { MALI_FRONT_END, MALI_TILER, MALI_MEMORY, MALI_SHADER, MALI_BLOCKS };

static const char *const mali_block_names[] = { "front-end", "tiler", "memory", "shader" };

#define MALI_BLOCK_WORDS	64
#define MALI_HEADER_WORDS	4
#define MALI_COUNTERS		(MALI_BLOCKS * MALI_BLOCK_WORDS)
#define MALI_COUNTER(block, i)	((block) * MALI_BLOCK_WORDS + (i))

#define MALI_GPU_ACTIVE		6
#define MALI_JS_JOBS(slot)	(8 + 8 * (slot))
#define MALI_JS_TASKS(slot)	(9 + 8 * (slot))
#define MALI_JS_ACTIVE(slot)	(10 + 8 * (slot))

enum mali_job_type {
	MALI_JOB_NULL = 1,
	MALI_JOB_WRITE_VALUE,
	MALI_JOB_CACHE_FLUSH,
	MALI_JOB_COMPUTE,
	MALI_JOB_VERTEX,
	MALI_JOB_GEOMETRY,
	MALI_JOB_TILER,
	MALI_JOB_FUSED,
	MALI_JOB_FRAGMENT,
	MALI_JOB_INDEXED_VERTEX,
	MALI_JOB_MALLOC_VERTEX,
};

enum mali_job_status {
	MALI_STATUS_IDLE,
	MALI_STATUS_DONE,
	MALI_STATUS_STOPPED = 0x03,
	MALI_STATUS_TERMINATED,
	MALI_STATUS_ACTIVE = 0x08,
	MALI_STATUS_CONFIG_FAULT = 0x40,
	MALI_STATUS_POWER_FAULT,
	MALI_STATUS_READ_FAULT,
	MALI_STATUS_WRITE_FAULT,
	MALI_STATUS_DATA_INVALID = 0x58,
};

#define MALI_CONTROL_64BIT	1	/* not defined from Valhall on */
#define MALI_CONTROL_TYPE(t)	((t) << 1)
#define MALI_CONTROL_INDEX(i)	((uint32_t)(i) << 16)

struct mali_job_header {
	uint32_t status;
	uint32_t progress;	/* where a soft-stopped job resumes */
	uint64_t fault_address;
	uint32_t control;
	uint32_t dependencies;	/* two indices of 16 bits; 0 is none */
	uint64_t next;
};

enum mali_cost {
	/* Cycles on each shader core. */
	MALI_COST_CORE,
	MALI_COST_ARITHMETIC,
	MALI_COST_LOAD_STORE,
	MALI_COST_VARYING,	/* Midgard has no such counter */
	MALI_COST_TEXTURE,
	/* Cycles of the one tiler. */
	MALI_COST_TILER,
	/* Totals, rounded up to whole beats, tasks and warps. */
	MALI_COST_READ_BYTES,
	MALI_COST_WRITE_BYTES,
	MALI_COST_PIXELS,
	MALI_COST_FRAGMENTS,
	/* Cycles that each core is starved, and that each slice's reads and writes are stalled. */
	MALI_COST_STARVED,	/* Midgard has no such counter */
	MALI_COST_READ_STALLS,
	MALI_COST_WRITE_STALLS,
	/* The cycles that every read takes. Midgard does not count them. */
	MALI_COST_LATENCY,
	/* Every other counter gains this times its MALI_COUNTER() number. */
	MALI_COST_OTHER,
	MALI_COSTS
};

#define MALI_WORK_MAGIC		0x4b524f57
#define MALI_WORK_HANGS		UINT64_MAX

/* The payload of a NULL job that stands for real work. */
struct mali_work {
	uint32_t magic;
	int32_t owner;		/* its account in the log, by custom a pid */
	uint64_t cycles;	/* or MALI_WORK_HANGS */
	uint64_t cost[MALI_COSTS];
};

#define MALI_NAME_MAGIC		0x454d414e494c414dULL

/*
 * At the start of any mapped page, this gives an address space's other jobs
 * an owner, and marks it as a client's, which no dump may enter.
 */
struct mali_name {
	uint64_t magic;
	int32_t owner;
};

/*
 * Each is a property of the device and a 32-bit word of the settings page.
 * Documentation/mali-model.rst describes them.
 */
enum mali_setting {
	MALI_SET_ZERO_JS_AS,
	MALI_SET_JUNK_HOLES,
	MALI_SET_STRICT_BUSY,
	MALI_SET_BUSY_US,
	MALI_SET_SCRAMBLE_BASE,
	MALI_SET_FROZEN_TIMESTAMPS,
	MALI_SET_STALE_LINES,
	MALI_SET_FLUSH_COUNTS,
	MALI_SET_COUNT_NULL,
	MALI_SET_COUNT_WRITE_VALUE,
	MALI_SET_SLOT0_NULL,
	MALI_SET_STRICT_V9_HEADER,
	MALI_SET_DUMP_CLEARS,
	MALI_SET_LATCH_ENABLES,
	MALI_SET_ERRATUM_8186,
	MALI_SET_CORE_OFF,
	MALI_SET_LATE_US,
	MALI_SET_FAULT_BLOCK,
	MALI_SET_EXPECT_VIOLATIONS,
	/* A fault set to N strikes once, at its Nth opportunity, and then reads 0. */
	MALI_SET_DUMP_FAULT,
	MALI_SET_DUMP_LOST,
	MALI_SET_DUMP_LATE,
	MALI_SET_DUMP_HANG,
	MALI_SET_CORE_BLANK,
	MALI_SET_GPU_FAULT,
	MALI_SET_LOST_IRQ,
	MALI_SET_PROFILER,
	MALI_SETTINGS
};

static const struct {
	const char *name;
	uint32_t initial;
} mali_settings[MALI_SETTINGS] = {
	[MALI_SET_ZERO_JS_AS] = { "zero-js-as", 0 },
	[MALI_SET_JUNK_HOLES] = { "junk-holes", 1 },
	[MALI_SET_STRICT_BUSY] = { "strict-busy", 1 },
	[MALI_SET_BUSY_US] = { "busy-us", 8 },
	[MALI_SET_SCRAMBLE_BASE] = { "scramble-base", 1 },
	[MALI_SET_FROZEN_TIMESTAMPS] = { "frozen-timestamps", 1 },
	[MALI_SET_STALE_LINES] = { "stale-lines", 1 },
	[MALI_SET_FLUSH_COUNTS] = { "flush-counts", 0 },
	[MALI_SET_COUNT_NULL] = { "count-null", 1 },
	[MALI_SET_COUNT_WRITE_VALUE] = { "count-write-value", 1 },
	[MALI_SET_SLOT0_NULL] = { "slot0-null", 1 },
	[MALI_SET_STRICT_V9_HEADER] = { "strict-v9-header", 0 },
	[MALI_SET_DUMP_CLEARS] = { "dump-clears", 1 },
	[MALI_SET_LATCH_ENABLES] = { "latch-enables", 1 },
	[MALI_SET_ERRATUM_8186] = { "erratum-8186", 0 },
	[MALI_SET_CORE_OFF] = { "core-off", 0 },
	[MALI_SET_LATE_US] = { "late-us", 200000 },
	[MALI_SET_FAULT_BLOCK] = { "fault-block", 2 },
	[MALI_SET_EXPECT_VIOLATIONS] = { "expect-violations", 0 },
	[MALI_SET_DUMP_FAULT] = { "dump-fault", 0 },
	[MALI_SET_DUMP_LOST] = { "dump-lost", 0 },
	[MALI_SET_DUMP_LATE] = { "dump-late", 0 },
	[MALI_SET_DUMP_HANG] = { "dump-hang", 0 },
	[MALI_SET_CORE_BLANK] = { "core-blank", 0 },
	[MALI_SET_GPU_FAULT] = { "gpu-fault", 0 },
	[MALI_SET_LOST_IRQ] = { "lost-irq", 0 },
	[MALI_SET_PROFILER] = { "profiler", 0 },
};

/* The last word of the settings page takes these. */
#define MALI_REQUEST_WORD	(MALI_SETTINGS_SIZE / 4 - 1)

enum mali_request {
	MALI_REQUEST_SYNC = 1,	/* bring the log up to this instant */
	MALI_REQUEST_CLEAR_LOG,
	MALI_REQUEST_DEFAULTS,	/* the settings of the command line */
};

#define MALI_OWNER_NONE		0	/* unnamed: the module's own jobs */
#define MALI_OWNER_FLUSHES	(-1)	/* see the flush-counts setting */

struct mali_account {
	int32_t owner;
	uint32_t chains;		/* submissions that have ended */
	uint64_t counts[MALI_COUNTERS];
	uint64_t alone[MALI_COUNTERS];	/* the part with no other owner running */
};

/* One run of a chain, from its start in a slot to its end. */
struct mali_record {
	int32_t owner;
	uint8_t slot;
	uint8_t address_space;
	uint16_t status;
	uint64_t table;
	uint64_t start, end;		/* since QEMU started, in cycles of the highest clock */
	uint64_t counts[MALI_COUNTERS];
};

#define MALI_LOG_ACCOUNTS	256
#define MALI_LOG_RECORDS	1024

/* What happened, whether the GPU's counters were on or not. */
struct mali_log {
	uint64_t accesses;		/* to any register */
	uint64_t dumps;
	uint64_t resets;		/* each resume is one */
	uint64_t suspends;
	uint64_t busy_writes;
	uint64_t violations;
	char last_violation[128];
	uint64_t nr_accounts;		/* both arrays are rings */
	uint64_t nr_records;
	uint64_t total[MALI_COUNTERS];
	struct mali_account accounts[MALI_LOG_ACCOUNTS];
	struct mali_record records[MALI_LOG_RECORDS];
};

#endif
