// SPDX-License-Identifier: GPL-2.0
/* The steps of the self-check that dump, once the buffer is known to be ours. */
#include <linux/delay.h>

#include "check.h"

#define HOLDING_MS	100

/* Different lengths, so that one queue's counter cannot pass for the other's. */
static const unsigned int chain_length[MALI_QUEUES] = { 3, 5 };

static bool is_poison(const struct mali *mali, const __le32 *words, size_t bytes)
{
	for (size_t i = 0; i < bytes / sizeof(*words); i++)
		if (le32_to_cpu(words[i]) != mali->poison)
			return false;
	return true;
}

static int dump_over_poison(struct check *check)
{
	struct mali *mali = check->mali;
	size_t bytes = mali_nr_blocks(mali) * BLOCK_BYTES + MALI_GUARD_BYTES;
	int err;

	mali->poison = ~mali->poison;
	memset32((u32 *)mali_block(mali, 0), (__force u32)cpu_to_le32(mali->poison), bytes / 4);
	err = invpkg_mali_operate(mali, invpkg_mali_dump);
	if (!is_poison(mali, mali_block(mali, mali_nr_blocks(mali)), MALI_GUARD_BYTES))
		return say(check, -ENXIO, "a dump ran past its %u blocks", mali_nr_blocks(mali));
	return err;
}

/* Twice, with different poisons, so that a stale cache line shows. */
int invpkg_mali_check_layout(struct check *check)
{
	struct mali *mali = check->mali;
	unsigned int holes = 0, written = 0;
	int err = dump_over_poison(check) ?: dump_over_poison(check);
	bool moved;

	if (err)
		return err;
	for (unsigned int i = 0; i < mali_nr_blocks(mali); i++) {
		if (mali_unit_of(mali, i) != INVPKG_GPU_UNITS)
			continue;
		holes++;
		written += !is_poison(mali, mali_block(mali, i), BLOCK_BYTES);
	}
	/* A word that the GPU never writes must add nothing. */
	memset(mali_block(mali, 0), 0, mali_nr_blocks(mali) * BLOCK_BYTES);
	moved = mali_read64(mali, COUNTER_BASE) != mali->client.address + MALI_DUMP_OFFSET;
	return say(check, 0, "%u blocks arrived, %u of %u holes were written, the base %s",
		   mali_nr_blocks(mali) - holes, written, holes, moved ? "moves" : "stays");
}

static int work(struct mali *mali, enum mali_job_type type)
{
	return invpkg_mali_client_run(&mali->client, 0, type, chain_length[0]) ?:
	       invpkg_mali_client_run(&mali->client, 1, type, chain_length[1]);
}

static u64 jobs_counted(const struct mali *mali, unsigned int queue)
{
	return mali->counts[INVPKG_GPU_FRONT_END][FRONT_END_JOBS(queue)];
}

static bool counted(const struct mali *mali, unsigned int chains)
{
	return jobs_counted(mali, 0) == chains * chain_length[0] &&
	       jobs_counted(mali, 1) == chains * chain_length[1];
}

static int miscounted(struct check *check, unsigned int chains, const char *when)
{
	return say(check, -ENXIO, "%s, the slots counted %llu and %llu jobs, not %u and %u", when,
		   jobs_counted(check->mali, 0), jobs_counted(check->mali, 1),
		   chains * chain_length[0], chains * chain_length[1]);
}

static int expect(struct check *check, unsigned int chains, const char *when)
{
	int err = invpkg_mali_operate(check->mali, invpkg_mali_dump);

	return err ?: counted(check->mali, chains) ? 0 : miscounted(check, chains, when);
}

/* Returns whether jobs of @type are counted. Either all must be, or none. */
static int try_counting(struct check *check, enum mali_job_type type)
{
	struct mali *mali = check->mali;
	int err;

	if (!(mali->features.job_types[0] & mali->features.job_types[1] & BIT(type)))
		return false;
	err = invpkg_mali_operate(mali, invpkg_mali_clear) ?: work(mali, type) ?:
	      invpkg_mali_operate(mali, invpkg_mali_dump);
	if (err || counted(mali, 0))
		return err;
	check->counted = type;
	return counted(mali, 1) ? true : miscounted(check, 1, "after a chain on each");
}

int invpkg_mali_check_counting(struct check *check)
{
	int null = try_counting(check, MALI_JOB_NULL), write;

	write = null < 0 ? null : try_counting(check, MALI_JOB_WRITE_VALUE);
	if (write < 0)
		return write;
	return say(check, null || write ? 0 : -ENXIO, "null jobs are %s, write-value jobs are %s",
		   null ? "counted" : "not counted", write ? "counted" : "not counted");
}

int invpkg_mali_check_clearing(struct check *check)
{
	struct mali *mali = check->mali;

	return work(mali, check->counted) ?: expect(check, 1, "after a dump and more work") ?:
	       expect(check, 0, "in a second dump") ?:
	       work(mali, check->counted) ?: invpkg_mali_operate(mali, invpkg_mali_clear) ?:
	       expect(check, 0, "after a clear") ?:
	       invpkg_mali_operate(mali, invpkg_mali_disable) ?: work(mali, check->counted) ?:
	       invpkg_mali_operate(mali, invpkg_mali_enable) ?:
	       expect(check, 0, "after a restart") ?:
	       say(check, 0, "a dump, a clear and a restart each begin from zero");
}

int invpkg_mali_check_holding(struct check *check)
{
	int err = work(check->mali, check->counted);

	if (err)
		return err;
	msleep(HOLDING_MS);
	return expect(check, 1, "after a rest") ?:
	       say(check, 0, "counts survive %d ms of idleness", HOLDING_MS);
}

static int timed(struct mali *mali, int (*operation)(struct mali *mali), s64 *us)
{
	ktime_t start = ktime_get();
	int err = invpkg_mali_operate(mali, operation);

	*us = ktime_us_delta(ktime_get(), start);
	return err;
}

int invpkg_mali_check_timing(struct check *check)
{
	struct mali *mali = check->mali;
	u64 hz = mali->features.info.max_clock_hz, active, possible;
	ktime_t start = ktime_get();
	s64 clear_us, dump_us = 0;
	int err;

	err = timed(mali, invpkg_mali_clear, &clear_us) ?: work(mali, check->counted) ?:
	      timed(mali, invpkg_mali_dump, &dump_us);
	if (err)
		return err;
	active = mali->counts[INVPKG_GPU_FRONT_END][FRONT_END_GPU_ACTIVE];
	possible = div_u64((ktime_us_delta(ktime_get(), start) + 1) * hz, USEC_PER_SEC);
	if (mali_read(mali, MMU_INT_RAW) & MMU_FAULTS(mali->space) ||
	    (check->interrupt_mask && !mali_read(mali, GPU_INT_MASK)))
		return say(check, -ENXIO, "the GPU faulted during the check");
	return say(check, hz && active > possible ? -ENXIO : 0,
		   "a clear takes %lld us, a dump %lld us; active for %llu cycles of %llu at %llu Hz",
		   clear_us, dump_us, active, possible, hz);
}
