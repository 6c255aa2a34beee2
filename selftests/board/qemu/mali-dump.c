// SPDX-License-Identifier: GPL-2.0
/* A dump: a snapshot of the counters, written block by block through the MMU. */
#include "qemu/osdep.h"

#include "mali.h"

#define BASE_ALIGNMENT		2048
#define SCRAMBLED_BASE		0xdead00000000ULL
#define FIRST_BLOCK_CYCLES	MALI_US(4)
#define BLOCK_CYCLES		(MALI_US(1) / 4)

static void snapshot_block(struct mali *m, struct mali_counter_block *block, uint32_t *words)
{
	uint64_t timestamp = SETTING(m, FROZEN_TIMESTAMPS) ? mali_cycle_count(m) : m->now;

	if (block->kind == MALI_BLOCKS) {
		for (int i = 0; i < MALI_BLOCK_WORDS; i++)
			words[i] = g_rand_int(m->random);
		return;
	}
	memcpy(words, block->words, MALI_BLOCK_BYTES);
	words[0] = timestamp;
	words[1] = timestamp >> 32;
	words[2] = m->counters.enabled[block->kind] & 0xffff;
	if (SETTING(m, DUMP_CLEARS))
		memset(block->words, 0, MALI_BLOCK_BYTES);
}

/* panfrost waits for its dump's interrupt; anyone else has to hide it. */
static bool is_drivers(const struct mali *m)
{
	return m->now < m->drivers_until && REG(m, GPU_INT + INT_MASK) & GPU_INT_SAMPLED;
}

static const char *objection(struct mali *m)
{
	uint32_t config = REG(m, COUNTER_CONFIG);

	if (m->dump.live)
		return "while another is in flight";
	if (!CONFIG_MODE(config))
		return "with the counters off";
	if (!REG(m, POWER_READY + DOMAIN_L2))
		return "with the L2 off";
	if (REG(m, COUNTER_BASE) % BASE_ALIGNMENT)
		return "to a base that is not a multiple of 2048";
	if (CONFIG_AS(config) >= m->topology->spaces)
		return "through an absent address space";
	if (!is_drivers(m) && mali_mmu_is_clients(m, CONFIG_AS(config)))
		return "into a client's address space";
	return NULL;
}

static void inject_faults(struct mali *m)
{
	struct mali_dump *dump = &m->dump;
	uint32_t *last_core = dump->words[m->counters.nr_blocks - 1];

	/* Only the READY register gives the first away, and only the header the second. */
	if (SETTING(m, CORE_OFF))
		memset(last_core + MALI_HEADER_WORDS, 0, MALI_BLOCK_BYTES - 4 * MALI_HEADER_WORDS);
	if (mali_fault_strikes(m, MALI_SET_CORE_BLANK))
		memset(last_core, 0, MALI_BLOCK_BYTES);
	dump->faults = mali_fault_strikes(m, MALI_SET_DUMP_FAULT);
	dump->lost = mali_fault_strikes(m, MALI_SET_DUMP_LOST);
	if (mali_fault_strikes(m, MALI_SET_DUMP_LATE))
		dump->due += MALI_US(SETTING(m, LATE_US));
	if (mali_fault_strikes(m, MALI_SET_DUMP_HANG))
		dump->due = MALI_NEVER;
}

void mali_dump_start(struct mali *m)
{
	struct mali_dump *dump = &m->dump;
	const char *why = objection(m);

	if (why) {
		mali_violation(m, "a dump %s", why);
		return;
	}
	if (!mali_counters_accept(m, "the sample command"))
		return;
	mali_costs_accrue(m);
	for (unsigned int i = 0; i < m->counters.nr_blocks; i++)
		snapshot_block(m, &m->counters.blocks[i], dump->words[i]);
	dump->live = true;
	dump->due = m->now + FIRST_BLOCK_CYCLES;
	dump->next_block = 0;
	dump->space = CONFIG_AS(REG(m, COUNTER_CONFIG));
	dump->table = m->spaces[dump->space].table;
	dump->address = mali_reg64(m, COUNTER_BASE);
	inject_faults(m);
	m->log->dumps++;
	mali_log_line(m, "dump as=%u table=0x%" PRIx64 " address=0x%" PRIx64, dump->space,
		      dump->table, dump->address);
}

/* Returns false if the rest of the dump goes unwritten. */
static bool write_block(struct mali *m, unsigned int i)
{
	struct mali_dump *dump = &m->dump;
	uint64_t address = dump->address + i * MALI_BLOCK_BYTES, physical;
	uint32_t fault = mali_mmu_translate(m, dump->space, address, true, &physical);

	if (m->spaces[dump->space].table != dump->table) {
		mali_violation(m, "address space %u changed hands under a dump", dump->space);
		return false;
	}
	if (fault)
		mali_violation(m, "a dump reached 0x%" PRIx64 ", which is not writable", address);
	if (i >= SETTING(m, FAULT_BLOCK) && dump->lost)
		return false;
	/* For a translation fault in a mapped buffer, panfrost would WARN. */
	if (i >= SETTING(m, FAULT_BLOCK) && dump->faults)
		fault = FAULT_ON_WRITE | (FAULT_PERMISSION + 3);
	if (fault) {
		mali_mmu_fault(m, dump->space, address, fault);
		return false;
	}
	if (m->counters.blocks[i].kind == MALI_BLOCKS && !SETTING(m, JUNK_HOLES))
		return true;
	if (mali_mmu_is_cached(m, dump->space, address))
		mali_cache_store(m, physical, dump->words[i]);
	else
		cpu_physical_memory_write(physical, dump->words[i], MALI_BLOCK_BYTES);
	return true;
}

void mali_dump_abort(struct mali *m)
{
	m->dump.live = false;
	m->dump.due = MALI_NEVER;
}

/* Completion is signalled whether or not the data arrived. */
void mali_dump_event(struct mali *m)
{
	struct mali_dump *dump = &m->dump;

	if (write_block(m, dump->next_block) && ++dump->next_block < m->counters.nr_blocks) {
		dump->due += BLOCK_CYCLES;
		return;
	}
	mali_dump_abort(m);
	if (SETTING(m, SCRAMBLE_BASE))
		mali_set_reg64(m, COUNTER_BASE, SCRAMBLED_BASE);
	mali_counters_make_busy(m);
	REG(m, GPU_INT + INT_RAW) |= GPU_INT_SAMPLED;
}
