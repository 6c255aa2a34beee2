// SPDX-License-Identifier: GPL-2.0
/* The GPUs that the model can be, and where each puts its counter blocks. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/host-utils.h"

#include "mali.h"

#define MIDGARD(part)	"arm,mali-" part
#define BIFROST		"arm,mali-bifrost"
#define VALHALL		"arm,mali-valhall-jm"

/* The top byte of L2_FEATURES gives the bus's width: 7 is 16 bytes, 8 is 32. */
static const struct mali_topology topologies[] = {
	/* name, compatible, architecture, id, cores, slices, spaces, threads, L2, warp, bits */
	{ "t860",	MIDGARD("t860"), 5, 0x08602000, 0xf,	 1, 8, 256,  0x07120206, 1,  48 },
	{ "g31",	BIFROST,	 7, 0x70930000, 0x1,	 1, 8, 512,  0x07100206, 4,  33 },
	{ "g52",	BIFROST,	 7, 0x72120000, 0x3,	 1, 8, 768,  0x07110206, 8,  48 },
	{ "g57",	VALHALL,	 9, 0x90910010, 0x50045, 4, 8, 1024, 0x07120206, 16, 48 },
	{ "g57-2l2",	VALHALL,	 9, 0x90910010, 0x50045, 2, 8, 1024, 0x07130206, 16, 48 },
	{ "g57-mp2",	VALHALL,	 9, 0x90910010, 0x5,	 1, 8, 1024, 0x08130206, 16, 48 },
	{ "g52-4as",	BIFROST,	 7, 0x72120000, 0x3,	 1, 4, 768,  0x07110206, 8,  48 },
	{ "t720",	MIDGARD("t720"), 4, 0x07201010, 0x3,	 1, 4, 256,  0x07110206, 1,  48 },
};

const struct mali_topology *mali_topology_find(const char *name, Error **errp)
{
	g_autoptr(GString) known = g_string_new(NULL);

	for (size_t i = 0; i < ARRAY_SIZE(topologies); i++) {
		if (!strcmp(name, topologies[i].name))
			return &topologies[i];
		g_string_append_printf(known, " %s", topologies[i].name);
	}
	error_setg(errp, "no GPU is called '%s'; the model has:%s", name, known->str);
	return NULL;
}

/* Fills in the read-only registers. */
void mali_topology_describe(struct mali *m)
{
	const struct mali_topology *t = m->topology;

	REG(m, GPU_ID) = t->id;
	REG(m, GPU_L2_FEATURES) = t->l2_features;
	REG(m, GPU_TILER_FEATURES) = 0x809;
	REG(m, GPU_MEM_FEATURES) = (t->slices - 1) << 8 | 1;
	REG(m, GPU_MMU_FEATURES) = 40 << 8 | t->address_bits;	/* physical and virtual bits */
	REG(m, GPU_AS_PRESENT) = BIT(t->spaces) - 1;
	REG(m, GPU_JS_PRESENT) = BIT(MALI_SLOTS) - 1;
	REG(m, GPU_MAX_THREADS) = t->threads;
	REG(m, GPU_MAX_WORKGROUP) = MAX(t->threads / 2, 256);
	REG(m, GPU_MAX_BARRIER) = MAX(t->threads / 2, 256);
	REG(m, GPU_THREAD_FEATURES) = 0x0a040000 | t->threads * (t->arch < 6 ? 4 : 32);
	REG(m, GPU_TEXTURE_FEATURES(0)) = 0x00fe001e;
	REG(m, GPU_TEXTURE_FEATURES(1)) = 0x0000ffff;
	REG(m, GPU_TEXTURE_FEATURES(2)) = 0x9f81ffff;
	/* Bit n stands for job type n. */
	REG(m, GPU_JS_FEATURES(0)) = SETTING(m, SLOT0_NULL) ? 0x20e : 0x20c;
	REG(m, GPU_JS_FEATURES(1)) = 0x1fe;
	REG(m, GPU_JS_FEATURES(2)) = 0x07e;
	REG(m, GPU_COHERENCY_FEATURES) = m->coherent && t->arch >= 6 ? COHERENCY_ACE_LITE : 0;
	REG(m, POWER_PRESENT + DOMAIN_SHADER) = t->cores;
	REG(m, POWER_PRESENT + DOMAIN_TILER) = 1;
	REG(m, POWER_PRESENT + DOMAIN_L2) = 1;
}

static void add_block(struct mali_counters *c, enum mali_block kind)
{
	assert(c->nr_blocks < MALI_MAX_BLOCKS);
	c->blocks[c->nr_blocks++].kind = kind;
	if (kind != MALI_BLOCKS)
		c->instances[kind]++;
}

/* An absent core keeps its position, as a hole. */
static void add_cores(struct mali_counters *c, uint32_t cores, int positions)
{
	for (int i = 0; i < positions; i++)
		add_block(c, cores & BIT(i) ? MALI_SHADER : MALI_BLOCKS);
}

void mali_topology_lay_out(struct mali *m)
{
	const struct mali_topology *t = m->topology;
	struct mali_counters *c = &m->counters;

	if (t->arch == 4) {
		add_cores(c, t->cores, 4);
		add_block(c, MALI_TILER);
		add_block(c, MALI_MEMORY);
		add_block(c, MALI_BLOCKS);
		add_block(c, MALI_FRONT_END);
		return;
	}
	add_block(c, MALI_FRONT_END);
	add_block(c, MALI_TILER);
	for (unsigned int i = 0; i < t->slices; i++)
		add_block(c, MALI_MEMORY);
	add_cores(c, t->cores, 32 - clz32(t->cores));
}
