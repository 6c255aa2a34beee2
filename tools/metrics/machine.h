/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A machine describes the hardware that counted. It has no pointers, so that a
 * recording can store it member by member and another computer can read it.
 */
#ifndef METRICS_MACHINE_H
#define METRICS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define MACHINE_MAX_CORE_TYPES	8
#define MACHINE_NAME_LEN	48

enum core_arch {
	CORE_ARCH_OTHER,	/* perf's generic names and raw codes only */
	CORE_ARCH_ARM64,	/* and 32-bit Arm, whose events have the same codes */
	CORE_ARCH_X86,
};

struct core_type {
	/* The key in JSON, such as "cortex-a53". Unique within a machine. */
	char name[MACHINE_NAME_LEN];
	/* The name of the kernel's PMU, such as "armv8_cortex_a53". */
	char pmu[MACHINE_NAME_LEN];
	/* The table of events: "cortex-a53", libpfm4's "skl", or "". */
	char model[MACHINE_NAME_LEN];
	enum core_arch arch;
	uint32_t midr;
	/* As core_revision() gives it, or 0 if unknown. @midr is without it. */
	unsigned int revision;
	/* PMCEID0_EL0 and PMCEID1_EL0 as read, or both 0 if unknown. */
	uint64_t pmceid[2];
	/* Counters that a session can fill beside cycles and instructions. */
	unsigned int counters;
	/* A mask of CORE_*, below. */
	unsigned int limits;
};

/* No counter can be kept for instructions, which take one of @counters like any event. */
#define CORE_FEW_COUNTERS	(1U << 0)
/* A hypervisor may filter events, which then count 0. */
#define CORE_VIRTUAL		(1U << 1)

struct gpu_type {
	/* The top half of GPU_ID, such as 0x860 or 0x7212; 0 without a Mali. */
	uint32_t product_id;
	unsigned int cores;
	unsigned int l2_slices;
	unsigned int bus_bytes;
	/* The highest clock that it can be set to, or 0 if that is unknown. */
	uint64_t max_hz;
	/* Whoever counts has no right to see what was counted while processes overlapped. */
	bool shared_withheld;
	/* There are no unit counters, but the driver may report busy time and cycles. */
	bool has_busy_time;
	/* Why there are no unit counters, or "" if there are. */
	char absent[160];
};

struct machine {
	unsigned int nr_core_types;
	struct core_type core_types[MACHINE_MAX_CORE_TYPES];
	/* The fastest CPU's highest clock, or 0 if that is unknown. */
	uint64_t cpu_max_hz;
	struct gpu_type gpu;
};

/* Revision rNpM is 16 N + M. One is added, so that 0 can stand for none. */
static inline unsigned int core_revision(uint32_t whole_midr)
{
	return 1 + ((whole_midr >> 16 & 0xf0) | (whole_midr & 0xf));
}

/*
 * Fill in @name and @model wherever they are empty, from @arch, @pmu and @midr.
 * On x86 the model is that of the processor that we run on. A machine with no
 * core type gains one, named "cpu".
 */
int machine_identify(struct machine *machine);

/* Add a core type or the GPU by name alone, as in "a76", "skl" or "g52". */
int machine_add_core(struct machine *machine, const char *model);
int machine_set_gpu(struct machine *machine, const char *model);

/* Names for people: "Cortex-A53", and "Mali-G52" or NULL if unknown. */
const char *core_type_title(const struct core_type *type);
const char *gpu_type_title(const struct gpu_type *gpu);

#endif
