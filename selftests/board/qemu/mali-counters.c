// SPDX-License-Identifier: GPL-2.0
/* The 32-bit hardware counters and the registers that control them. */
#include "qemu/osdep.h"

#include "mali.h"

static const unsigned int enable_regs[MALI_BLOCKS] = {
	[MALI_FRONT_END] = COUNTER_FRONT_END_EN,
	[MALI_TILER] = COUNTER_TILER_EN,
	[MALI_MEMORY] = COUNTER_MEMORY_EN,
	[MALI_SHADER] = COUNTER_SHADER_EN,
};

/*
 * Shares @amount among the cores or slices, each of which saturates alone.
 * The shares differ, so that no one instance can stand in for the others.
 */
void mali_counters_add(struct mali *m, unsigned int counter, uint64_t amount)
{
	unsigned int kind = counter / MALI_BLOCK_WORDS, word = counter % MALI_BLOCK_WORDS;
	struct mali_counters *c = &m->counters;
	unsigned int left = c->instances[kind];

	if (!CONFIG_MODE(REG(m, COUNTER_CONFIG)) || !(c->enabled[kind] & BIT(word / 4)))
		return;
	for (struct mali_counter_block *block = c->blocks; left; block++) {
		uint64_t share = amount / left;

		if (block->kind != kind)
			continue;
		if (--left)
			share -= share / 16;
		amount -= share;
		block->words[word] = MIN(block->words[word] + share, UINT32_MAX);
	}
}

void mali_counters_zero(struct mali *m, enum mali_block kind)
{
	struct mali_counters *c = &m->counters;

	for (unsigned int i = 0; i < c->nr_blocks; i++)
		if (c->blocks[i].kind == kind)
			memset(c->blocks[i].words, 0, MALI_BLOCK_BYTES);
}

void mali_counters_clear(struct mali *m)
{
	mali_costs_accrue(m);
	for (int kind = 0; kind < MALI_BLOCKS; kind++)
		mali_counters_zero(m, kind);
	m->counters.clear_due = MALI_NEVER;
}

/*
 * A clear takes effect as the busy flag falls, and so wipes the start of a job
 * that did not wait for it. panfrost never waits, and is let off.
 */
void mali_counters_start_clear(struct mali *m)
{
	mali_counters_make_busy(m);
	if (m->now < m->drivers_until)
		mali_counters_clear(m);
	else
		m->counters.clear_due = m->counters.busy_until;
}

bool mali_counters_busy(const struct mali *m)
{
	return m->dump.live || m->now < m->counters.busy_until;
}

void mali_counters_make_busy(struct mali *m)
{
	m->counters.busy_until = m->now + MALI_US(SETTING(m, BUSY_US)) * g_rand_double(m->random);
}

/*
 * Arm's driver waits for the busy flag before each write. panfrost does not,
 * so its own session is let off.
 */
bool mali_counters_accept(struct mali *m, const char *what)
{
	if (!mali_counters_busy(m))
		return true;
	m->log->busy_writes++;
	mali_log_line(m, "busy-write %s", what);
	if (!SETTING(m, STRICT_BUSY) || m->now < m->drivers_until)
		return true;
	mali_violation(m, "%s was written while the counters were busy", what);
	return false;
}

static void latch_enables(struct mali *m)
{
	for (int kind = 0; kind < MALI_BLOCKS; kind++)
		m->counters.enabled[kind] = REG(m, enable_regs[kind]);
}

void mali_counters_configure(struct mali *m, uint32_t config)
{
	bool starts = CONFIG_MODE(config) && !CONFIG_MODE(REG(m, COUNTER_CONFIG));

	if (config != REG(m, COUNTER_CONFIG))
		mali_counters_make_busy(m);
	mali_costs_accrue(m);
	REG(m, COUNTER_CONFIG) = config;
	if (starts)
		latch_enables(m);
	if (starts && SETTING(m, ERRATUM_8186) && REG(m, COUNTER_TILER_EN))
		mali_dump_start(m);
	if (!CONFIG_MODE(config))
		m->drivers_until = MIN(m->drivers_until, m->counters.busy_until);
}

void mali_counters_write(struct mali *m, unsigned int offset, uint32_t value)
{
	if (offset == COUNTER_CONFIG) {
		if (mali_counters_accept(m, "the configuration"))
			mali_counters_configure(m, value);
		return;
	}
	if (!mali_counters_accept(m, offset < COUNTER_CONFIG ? "the base" : "an enable mask"))
		return;
	mali_costs_accrue(m);
	REG(m, offset) = value;
	if (!SETTING(m, LATCH_ENABLES))
		latch_enables(m);
}
