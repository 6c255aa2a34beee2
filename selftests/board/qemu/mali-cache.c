// SPDX-License-Identifier: GPL-2.0
/* The L2 cache, as far as a dump is concerned: memory lags until a clean. */
#include "qemu/osdep.h"

#include "mali.h"

#define CLEAN_CYCLES MALI_US(5)

static void write_back(struct mali *m, bool clean_lines_too)
{
	for (unsigned int i = 0; i < m->cache.nr_lines; i++) {
		struct mali_cache_line *line = &m->cache.lines[i];

		if (line->dirty || clean_lines_too)
			cpu_physical_memory_write(line->address, line->words, MALI_BLOCK_BYTES);
		line->dirty = false;
	}
}

/* The clean and invalidate that comes with a job or an MMU command. */
void mali_cache_flush(struct mali *m)
{
	write_back(m, false);
	m->cache.nr_lines = 0;
}

static struct mali_cache_line *find_line(struct mali *m, uint64_t physical)
{
	struct mali_cache *cache = &m->cache;

	for (unsigned int i = 0; i < cache->nr_lines; i++)
		if (cache->lines[i].address == physical)
			return &cache->lines[i];
	if (cache->nr_lines == ARRAY_SIZE(cache->lines))
		mali_cache_flush(m);
	return &cache->lines[cache->nr_lines++];
}

void mali_cache_store(struct mali *m, uint64_t physical, const uint32_t *words)
{
	struct mali_cache_line *line = find_line(m, physical);

	line->address = physical;
	line->dirty = true;
	memcpy(line->words, words, MALI_BLOCK_BYTES);
	/* The CPU's reads would snoop the line. */
	if (m->coherent)
		mali_cache_flush(m);
}

void mali_cache_command(struct mali *m, bool invalidate)
{
	if (m->cache.due != MALI_NEVER) {
		mali_violation(m, "a second cache clean while one is in flight");
		return;
	}
	m->cache.due = m->now + CLEAN_CYCLES;
	m->cache.invalidate = invalidate;
}

/*
 * A plain clean leaves its lines in the cache, blind to what the CPU writes
 * next. The worst that can come of it is that they land on memory again.
 */
void mali_cache_event(struct mali *m)
{
	write_back(m, SETTING(m, STALE_LINES));
	if (m->cache.invalidate)
		m->cache.nr_lines = 0;
	m->cache.due = MALI_NEVER;
	REG(m, GPU_INT + INT_RAW) |= GPU_INT_CLEANED;
}
