/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A register-level model of Arm's job-manager Mali GPUs. It runs no shaders:
 * it walks job chains through the GPU's MMU, takes time, and counts.
 *
 * Time is in cycles of the GPU's highest clock. Before every register access the
 * model replays, in order and each at its own time, the events that have fallen
 * due, so counts do not depend on how late the host runs a timer. QEMU's big
 * lock covers all of the state.
 */
#ifndef MALI_H
#define MALI_H

#include "exec/memory.h"
#include "hw/qdev-core.h"
#include "qemu/bitmap.h"
#include "qemu/timer.h"

#include "mali-regs.h"
#include "mali-test.h"

#define MALI_SLOTS		3
#define MALI_SPACES		8
#define MALI_MAX_BLOCKS		32	/* in a dump */
#define MALI_BLOCK_BYTES	(4 * MALI_BLOCK_WORDS)
#define MALI_JOB_INDICES	(1 << 16)
#define MALI_NEVER		INT64_MAX
#define MALI_US(us)		((int64_t)(us) * MALI_CYCLES_PER_US)

enum mali_line { MALI_LINE_GPU, MALI_LINE_JOB, MALI_LINE_MMU, MALI_LINES };

struct mali_topology {
	const char *name;
	const char *compatible;
	unsigned int arch;	/* 4, 5: Midgard; 7: Bifrost; 9: Valhall */
	uint32_t id;
	uint32_t cores;		/* a mask */
	unsigned int slices;
	unsigned int spaces;
	unsigned int threads;
	uint32_t l2_features;
	unsigned int warp_fragments;
	unsigned int address_bits;
};

struct mali_clock {
	MemoryRegion region;
	unsigned int divider;
	/* When the divider was last set, and the cycles until then. */
	int64_t since, cycles;
};

/* A position in a dump. */
struct mali_counter_block {
	enum mali_block kind;	/* MALI_BLOCKS for a hole */
	uint32_t words[MALI_BLOCK_WORDS];
};

struct mali_counters {
	struct mali_counter_block blocks[MALI_MAX_BLOCKS];
	unsigned int nr_blocks;
	unsigned int instances[MALI_BLOCKS];
	uint32_t enabled[MALI_BLOCKS];
	int64_t busy_until;
	int64_t clear_due;
};

struct mali_dump {
	uint32_t words[MALI_MAX_BLOCKS][MALI_BLOCK_WORDS];
	bool live;
	bool faults, lost;	/* injected */
	int64_t due;
	unsigned int next_block;
	unsigned int space;
	uint64_t table;
	uint64_t address;
};

struct mali_cache {
	struct mali_cache_line {
		uint64_t address;
		bool dirty;
		uint32_t words[MALI_BLOCK_WORDS];
	} lines[2 * MALI_MAX_BLOCKS];
	unsigned int nr_lines;
	int64_t due;
	bool invalidate;
};

struct mali_space {
	uint64_t table;		/* as of the last AS_UPDATE */
	uint64_t config;
	uint64_t attributes;
	uint64_t name_address;	/* where its name was last seen */
	bool ran_work;
};

struct mali_descriptor {
	struct mali_job_header header;
	union {
		uint32_t payload[8];
		struct mali_work work;
	};
};

struct mali_slot {
	bool active;
	int64_t due;
	struct mali_record record;
	/* The indices of the chain's jobs that later ones may depend on. */
	DECLARE_BITMAP(finished, MALI_JOB_INDICES);
	/* The job in hand. */
	struct mali_descriptor job;
	uint64_t cycles, progress;
	uint64_t cost[MALI_COUNTERS];
};

struct mali {
	DeviceState parent;

	/* Properties. */
	char *model;
	char *log_path;
	bool coherent;
	bool aarch64;
	bool dvfs;
	uint32_t defaults[MALI_SETTINGS];

	const struct mali_topology *topology;
	MemoryRegion regs_region, alias_region, settings_region, log_region;
	MemoryRegion domain_region;
	uint32_t domain_state;
	qemu_irq lines[MALI_LINES];
	QEMUTimer *timer;
	GRand *random;
	const uint8_t *ram;
	uint64_t ram_base, ram_size;

	uint32_t settings[MALI_SETTINGS];
	struct mali_log *log;
	FILE *log_file;

	int64_t now;
	struct mali_clock clock;
	int64_t counted_cycles;	/* of the clock, when costs were last accrued */
	uint32_t regs[MALI_REGS_SIZE / 4];
	bool sample_acknowledged;	/* by the latest write */
	int64_t drivers_until;	/* panfrost's own session has the counters */
	bool suspended;
	bool job_line_lost;
	bool fault_masked;	/* the driver has masked a GPU fault */
	bool cycles_on;
	int64_t cycles, cycles_since;
	struct mali_slot slots[MALI_SLOTS];
	struct mali_space spaces[MALI_SPACES];
	struct mali_counters counters;
	struct mali_dump dump;
	struct mali_cache cache;
};

#define REG(m, offset)		((m)->regs[(offset) / 4])
#define SETTING(m, id)		((m)->settings[MALI_SET_##id])

static inline uint64_t mali_reg64(const struct mali *m, unsigned int offset)
{
	return REG(m, offset) | (uint64_t)REG(m, offset + 4) << 32;
}

static inline void mali_set_reg64(struct mali *m, unsigned int offset, uint64_t value)
{
	REG(m, offset) = value;
	REG(m, offset + 4) = value >> 32;
}

/* mali-device.c */
uint32_t mali_add_node(void *fdt, const char *path, const char *compatible);

/* mali-clock.c */
void mali_clock_init(struct mali *m, void *fdt);
int64_t mali_clock_cycles(const struct mali *m);
int64_t mali_clock_after(const struct mali *m, uint64_t cycles);

/* mali-topology.c */
const struct mali_topology *mali_topology_find(const char *name, Error **errp);
void mali_topology_describe(struct mali *m);
void mali_topology_lay_out(struct mali *m);

/* mali-mt8188.c */
void mali_pose_as_mt8188(struct mali *m, void *fdt);

/* mali-control.c */
extern const MemoryRegionOps mali_regs_ops;
void mali_reset(struct mali *m);
void mali_catch_up(struct mali *m);
void mali_settle(struct mali *m);
uint64_t mali_cycle_count(const struct mali *m);

/* mali-mmu.c */
uint32_t mali_mmu_translate(struct mali *m, unsigned int space, uint64_t address, bool write,
			    uint64_t *physical);
bool mali_mmu_is_cached(const struct mali *m, unsigned int space, uint64_t address);
void mali_mmu_fault(struct mali *m, unsigned int space, uint64_t address, uint32_t status);
bool mali_mmu_copy(struct mali *m, unsigned int space, uint64_t address, void *data, size_t size,
		   bool write);
int32_t mali_mmu_owner(struct mali *m, unsigned int space);
bool mali_mmu_is_clients(struct mali *m, unsigned int space);
void mali_mmu_write(struct mali *m, unsigned int offset, uint32_t value);

/* mali-cache.c */
void mali_cache_store(struct mali *m, uint64_t physical, const uint32_t *words);
void mali_cache_flush(struct mali *m);
void mali_cache_command(struct mali *m, bool invalidate);
void mali_cache_event(struct mali *m);

/* mali-slots.c */
void mali_slots_write(struct mali *m, unsigned int offset, uint32_t value);
void mali_slots_acknowledge(struct mali *m, uint32_t bits);
void mali_slots_abort(struct mali *m);
bool mali_slots_active(const struct mali *m);
void mali_slot_schedule(struct mali *m, unsigned int slot);
void mali_slot_event(struct mali *m, unsigned int slot);

/* mali-job.c */
unsigned int mali_job_type(const struct mali_descriptor *job);
bool mali_job_is_work(const struct mali_descriptor *job);
enum mali_job_status mali_job_fetch(struct mali *m, unsigned int slot);
enum mali_job_status mali_job_finish(struct mali *m, unsigned int slot);
enum mali_job_status mali_job_write_back(struct mali *m, unsigned int slot,
					 enum mali_job_status status);

/* mali-costs.c */
void mali_costs_price(struct mali *m, unsigned int slot);
void mali_costs_accrue(struct mali *m);
void mali_costs_job_done(struct mali *m, unsigned int slot);
void mali_costs_flush(struct mali *m);

/* mali-counters.c */
void mali_counters_add(struct mali *m, unsigned int counter, uint64_t amount);
void mali_counters_zero(struct mali *m, enum mali_block kind);
void mali_counters_clear(struct mali *m);
void mali_counters_start_clear(struct mali *m);
bool mali_counters_busy(const struct mali *m);
void mali_counters_make_busy(struct mali *m);
bool mali_counters_accept(struct mali *m, const char *what);
void mali_counters_configure(struct mali *m, uint32_t config);
void mali_counters_write(struct mali *m, unsigned int offset, uint32_t value);

/* mali-dump.c */
void mali_dump_start(struct mali *m);
void mali_dump_event(struct mali *m);
void mali_dump_abort(struct mali *m);

/* mali-faults.c */
extern const MemoryRegionOps mali_settings_ops;
bool mali_fault_strikes(struct mali *m, enum mali_setting fault);
void mali_fault_gpu(struct mali *m);
void mali_fault_profiler(struct mali *m);
void G_GNUC_PRINTF(2, 3) mali_violation(struct mali *m, const char *format, ...);

/* mali-log.c */
struct mali_account *mali_log_account(struct mali *m, int32_t owner);
void mali_log_chain(struct mali *m, const struct mali_record *record);
void G_GNUC_PRINTF(2, 3) mali_log_line(struct mali *m, const char *format, ...);

#endif
