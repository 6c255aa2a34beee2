// SPDX-License-Identifier: GPL-2.0
/* What each job adds to each counter, spread evenly over its run time. */
#include "qemu/osdep.h"
#include "qemu/host-utils.h"

#include "mali.h"

#define TRIVIAL_JOB_CYCLES	MALI_US(1)
#define LONGEST_JOB_CYCLES	UINT32_MAX	/* what a descriptor's progress word holds */
#define TASK_PIXELS		(32 * 32)
#define TILES_ACROSS_TASK	2
#define VALHALL_FETCH_UNITS	4
#define FLUSH_BEATS		4

#define TILER(i)		MALI_COUNTER(MALI_TILER, i)
#define MEMORY(i)		MALI_COUNTER(MALI_MEMORY, i)
#define SHADER(i)		MALI_COUNTER(MALI_SHADER, i)
#define JS_WORDS		8
#define FRAGMENT_ACTIVE		SHADER(4)
#define COMPUTE_ACTIVE		SHADER(22)
#define CORE_ACTIVE		SHADER(26)
#define MIDGARD_TILES		SHADER(20)
#define LATENCY_RANGES		MEMORY(37)

/* Where a family counts each cost. A cost is divided among a run of counters. */
struct family {
	struct {
		unsigned int first, count;
	} at[MALI_COSTS];
	unsigned int triangles;
};

static const struct family midgard = {
	.at = {
		[MALI_COST_CORE]	= { CORE_ACTIVE, 1 },
		[MALI_COST_ARITHMETIC]	= { SHADER(27), 1 },
		[MALI_COST_LOAD_STORE]	= { SHADER(32), 1 },
		[MALI_COST_TEXTURE]	= { SHADER(42), 1 },
		[MALI_COST_TILER]	= { TILER(45), 1 },
		[MALI_COST_READ_BYTES]	= { MEMORY(31), 1 },
		[MALI_COST_WRITE_BYTES]	= { MEMORY(30), 1 },
		[MALI_COST_FRAGMENTS]	= { SHADER(12), 1 },
		[MALI_COST_READ_STALLS]	= { MEMORY(54), 1 },
		[MALI_COST_WRITE_STALLS] = { MEMORY(58), 1 },
	},
	.triangles = TILER(4),
};

static const struct family bifrost = {
	.at = {
		[MALI_COST_CORE]	= { CORE_ACTIVE, 1 },
		[MALI_COST_ARITHMETIC]	= { SHADER(28), 1 },
		[MALI_COST_LOAD_STORE]	= { SHADER(44), 5 },
		[MALI_COST_VARYING]	= { SHADER(50), 2 },
		[MALI_COST_TEXTURE]	= { SHADER(43), 1 },
		[MALI_COST_TILER]	= { TILER(4), 1 },
		[MALI_COST_READ_BYTES]	= { MEMORY(32), 1 },
		[MALI_COST_WRITE_BYTES]	= { MEMORY(47), 1 },
		[MALI_COST_FRAGMENTS]	= { SHADER(9), 1 },
		[MALI_COST_STARVED]	= { SHADER(30), 1 },
		[MALI_COST_READ_STALLS]	= { MEMORY(33), 1 },
		[MALI_COST_WRITE_STALLS] = { MEMORY(48), 1 },
	},
	.triangles = TILER(6),
};

static const struct family valhall = {
	.at = {
		[MALI_COST_CORE]	= { CORE_ACTIVE, 1 },
		[MALI_COST_ARITHMETIC]	= { SHADER(27), 1 },
		[MALI_COST_LOAD_STORE]	= { SHADER(44), 5 },
		[MALI_COST_VARYING]	= { SHADER(50), 2 },
		[MALI_COST_TEXTURE]	= { SHADER(39), 1 },
		[MALI_COST_TILER]	= { TILER(4), 1 },
		[MALI_COST_READ_BYTES]	= { MEMORY(32), 1 },
		[MALI_COST_WRITE_BYTES]	= { MEMORY(47), 1 },
		[MALI_COST_FRAGMENTS]	= { SHADER(9), 1 },
		[MALI_COST_STARVED]	= { SHADER(33), 1 },
		[MALI_COST_READ_STALLS]	= { MEMORY(33), 1 },
		[MALI_COST_WRITE_STALLS] = { MEMORY(48), 1 },
	},
	.triangles = TILER(6),
};

static const struct family *family_of(const struct mali *m)
{
	if (m->topology->arch < 6)
		return &midgard;
	return m->topology->arch < 9 ? &bifrost : &valhall;
}

/* A cost in the unit of its counters, summed over their instances. */
static uint64_t in_counter_units(const struct mali *m, enum mali_cost cost, uint64_t value)
{
	unsigned int beat_bytes = BIT(m->topology->l2_features >> 24) / 8;

	switch (cost) {
	case MALI_COST_CORE ... MALI_COST_TEXTURE:
		return value * m->counters.instances[MALI_SHADER];
	case MALI_COST_STARVED:
		return value * m->counters.instances[MALI_SHADER] *
		       (family_of(m) == &valhall ? VALHALL_FETCH_UNITS : 1);
	case MALI_COST_READ_STALLS:
	case MALI_COST_WRITE_STALLS:
		return value * m->counters.instances[MALI_MEMORY];
	case MALI_COST_READ_BYTES:
	case MALI_COST_WRITE_BYTES:
		return DIV_ROUND_UP(value, beat_bytes);
	case MALI_COST_FRAGMENTS:
		return DIV_ROUND_UP(value, m->topology->warp_fragments);
	default:
		return value;
	}
}

/* A different amount in every word shows up a reader that mixes two of them. */
static void price_other(unsigned int slot, uint64_t scale, uint64_t *cost)
{
	for (unsigned int i = MALI_JS_ACTIVE(slot) + 1; i < MALI_JS_JOBS(slot) + JS_WORDS; i++)
		cost[i] = scale * i;
	for (unsigned int i = TILER(0); i < MALI_COUNTERS; i++)
		if (i % MALI_BLOCK_WORDS >= MALI_HEADER_WORDS)
			cost[i] = scale * i;
}

/* Beats are counted by their latency: under 128 cycles, then in ranges of 64 up to 384. */
static void price_latency(uint64_t beats, uint64_t latency, uint64_t *cost)
{
	uint64_t range = latency < 128 ? 0 : latency / 64 - 1;

	for (unsigned int i = 0; i < 5; i++)
		cost[LATENCY_RANGES + i] = i == range ? beats : 0;
}

static void price_work(struct mali *m, unsigned int slot, const struct mali_work *work)
{
	const struct family *family = family_of(m);
	struct mali_slot *s = &m->slots[slot];
	uint64_t core_cycles;

	s->cycles = work->cycles;
	if (work->cycles == MALI_WORK_HANGS)
		return;
	s->cycles = MIN(MAX(s->cycles, 1), LONGEST_JOB_CYCLES);
	price_other(slot, work->cost[MALI_COST_OTHER], s->cost);
	for (int cost = 0; cost < MALI_COSTS; cost++) {
		uint64_t amount = in_counter_units(m, cost, work->cost[cost]);

		for (unsigned int i = 0, n = family->at[cost].count; i < n; i++)
			s->cost[family->at[cost].first + i] = amount / n + (i < amount % n);
	}
	if (family == &valhall) {
		/* The convert and special-function pipes, less busy than FMA. */
		s->cost[SHADER(28)] = s->cost[SHADER(27)] / 2;
		s->cost[SHADER(29)] = s->cost[SHADER(27)] / 16;
	}
	core_cycles = in_counter_units(m, MALI_COST_CORE, s->cycles);
	s->cost[FRAGMENT_ACTIVE] = slot == 0 ? core_cycles : 0;
	s->cost[COMPUTE_ACTIVE] = slot == 0 ? 0 : core_cycles;
	s->cost[MALI_JS_TASKS(slot)] = DIV_ROUND_UP(work->cost[MALI_COST_PIXELS], TASK_PIXELS);
	if (family == &midgard)
		s->cost[MIDGARD_TILES] = slot == 0 ? s->cost[MALI_JS_TASKS(slot)] : 0;
	else
		price_latency(s->cost[family->at[MALI_COST_READ_BYTES].first],
			      work->cost[MALI_COST_LATENCY], s->cost);
	s->cost[family->triangles] = 0;
}

/* How many tasks a fragment job's bounds span along one axis. */
static uint64_t tasks_across(const uint32_t *payload, int shift)
{
	unsigned int first = (payload[0] >> shift & 0xfff) / TILES_ACROSS_TASK;
	unsigned int last = (payload[1] >> shift & 0xfff) / TILES_ACROSS_TASK;

	return last < first ? 0 : last - first + 1;
}

/* A pass that shades each pixel 1.5 times, at 4 cycles, bound by arithmetic. */
static struct mali_work fragment_work(const struct mali *m, const uint32_t *payload)
{
	uint64_t pixels = tasks_across(payload, 0) * tasks_across(payload, 16) * TASK_PIXELS;
	uint64_t core = 6 * pixels / m->counters.instances[MALI_SHADER];

	return (struct mali_work){
		.cycles = core + MALI_US(20),
		.cost = {
			[MALI_COST_CORE]	= core,
			[MALI_COST_ARITHMETIC]	= core * 3 / 4,
			[MALI_COST_LOAD_STORE]	= core / 8,
			[MALI_COST_VARYING]	= core / 4,
			[MALI_COST_TEXTURE]	= core * 3 / 8,
			[MALI_COST_READ_BYTES]	= 2 * pixels,
			[MALI_COST_WRITE_BYTES]	= 4 * pixels,
			[MALI_COST_PIXELS]	= pixels,
			[MALI_COST_FRAGMENTS]	= pixels * 3 / 2,
			[MALI_COST_OTHER]	= 1,
		},
	};
}

/* Every other job from a real driver costs what a small mesh might. */
static struct mali_work geometry_work(unsigned int type)
{
	bool shades = type != MALI_JOB_TILER;

	return (struct mali_work){
		.cycles = MALI_US(20),
		.cost = {
			[MALI_COST_CORE]	= shades ? 6000 : 0,
			[MALI_COST_ARITHMETIC]	= shades ? 2400 : 0,
			[MALI_COST_LOAD_STORE]	= shades ? 3000 : 0,
			[MALI_COST_TILER]	= type >= MALI_JOB_TILER ? 8000 : 0,
			[MALI_COST_READ_BYTES]	= 8192,
			[MALI_COST_WRITE_BYTES]	= 4096,
			[MALI_COST_OTHER]	= 1,
		},
	};
}

/* Every draw is taken to be a list of triangles. Before Valhall, its count is stored less 1. */
static uint64_t triangles_of(const struct mali *m, const uint32_t *payload)
{
	return (family_of(m) == &valhall ? payload[3] : payload[5] + 1ULL) / 3;
}

/* Sets the run time and the costs of the job in hand. */
void mali_costs_price(struct mali *m, unsigned int slot)
{
	struct mali_slot *s = &m->slots[slot];
	unsigned int type = mali_job_type(&s->job);
	struct mali_work work;

	memset(s->cost, 0, sizeof(s->cost));
	s->cycles = TRIVIAL_JOB_CYCLES;
	if (mali_job_is_work(&s->job))
		work = s->job.work;
	else if (type == MALI_JOB_FRAGMENT)
		work = fragment_work(m, s->job.payload);
	else if (type > MALI_JOB_CACHE_FLUSH)
		work = geometry_work(type);
	else
		return;
	price_work(m, slot, &work);
	if (type >= MALI_JOB_TILER && type != MALI_JOB_FRAGMENT)
		s->cost[family_of(m)->triangles] = triangles_of(m, s->job.payload);
}

/* Counts the running slots before @limit that do, or do not, belong to @owner. */
static unsigned int running(const struct mali *m, unsigned int limit, int32_t owner, bool its)
{
	unsigned int n = 0;

	for (unsigned int i = 0; i < limit; i++)
		n += m->slots[i].active && (m->slots[i].record.owner == owner) == its;
	return n;
}

static void book_gpu(struct mali *m, unsigned int counter, uint64_t amount)
{
	m->log->total[counter] += amount;
	mali_counters_add(m, counter, amount);
}

static void book_owner(struct mali *m, int32_t owner, unsigned int counter, uint64_t amount)
{
	struct mali_account *account = mali_log_account(m, owner);

	account->counts[counter] += amount;
	if (!running(m, MALI_SLOTS, owner, false))
		account->alone[counter] += amount;
}

static void book(struct mali *m, unsigned int slot, unsigned int counter, uint64_t amount)
{
	struct mali_record *record = &m->slots[slot].record;

	record->counts[counter] += amount;
	book_owner(m, record->owner, counter, amount);
	book_gpu(m, counter, amount);
}

static uint64_t spent(const struct mali_slot *s, unsigned int counter, uint64_t progress)
{
	return (__uint128_t)s->cost[counter] * progress / s->cycles;
}

static void accrue_slot(struct mali *m, unsigned int slot, uint64_t cycles)
{
	struct mali_slot *s = &m->slots[slot];

	for (unsigned int i = 0; i < MALI_COUNTERS; i++)
		if (s->cost[i])
			book(m, slot, i,
			     spent(s, i, s->progress + cycles) - spent(s, i, s->progress));
	s->progress += cycles;
	book(m, slot, MALI_JS_ACTIVE(slot), cycles);
	/* GPU_ACTIVE counts a cycle once, however many slots run in it. */
	s->record.counts[MALI_GPU_ACTIVE] += cycles;
	if (!running(m, slot, s->record.owner, true))
		book_owner(m, s->record.owner, MALI_GPU_ACTIVE, cycles);
}

/* Counts up to now. Call it before changing what runs, or what is counted. */
void mali_costs_accrue(struct mali *m)
{
	uint64_t cycles = mali_clock_cycles(m) - m->counted_cycles;

	m->counted_cycles += cycles;
	if (!cycles || !mali_slots_active(m))
		return;
	book_gpu(m, MALI_GPU_ACTIVE, cycles);
	for (unsigned int slot = 0; slot < MALI_SLOTS; slot++)
		if (m->slots[slot].active)
			accrue_slot(m, slot, cycles);
}

void mali_costs_job_done(struct mali *m, unsigned int slot)
{
	const struct mali_descriptor *job = &m->slots[slot].job;
	unsigned int type = mali_job_type(job);

	if (type == MALI_JOB_NULL && !mali_job_is_work(job) && !SETTING(m, COUNT_NULL))
		return;
	if (type == MALI_JOB_WRITE_VALUE && !SETTING(m, COUNT_WRITE_VALUE))
		return;
	book(m, slot, MALI_JS_JOBS(slot), 1);
}

/* An MMU flush writes the L2 back, no matter whose jobs are running. */
void mali_costs_flush(struct mali *m)
{
	unsigned int counter = family_of(m)->at[MALI_COST_WRITE_BYTES].first;

	if (!SETTING(m, FLUSH_COUNTS))
		return;
	book_owner(m, MALI_OWNER_FLUSHES, counter, FLUSH_BEATS);
	book_gpu(m, counter, FLUSH_BEATS);
}
