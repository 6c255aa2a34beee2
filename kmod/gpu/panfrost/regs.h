/* SPDX-License-Identifier: GPL-2.0 */
/* The registers and layouts of job-manager Mali GPUs that counting needs. */
#ifndef INVPKG_GPU_PANFROST_REGS_H
#define INVPKG_GPU_PANFROST_REGS_H

#include <linux/bits.h>
#include <linux/types.h>

/* Product ids. */
#define MALI_FIRST_BIFROST	0x6000
#define MALI_FIRST_VALHALL	0x9000

#define GPU_INT_RAW		0x020
#define GPU_INT_CLEAR		0x024
#define GPU_INT_MASK		0x028
#define   INT_FAULTS		(BIT(0) | BIT(7))
#define   INT_SAMPLED		BIT(16)
#define   INT_CLEANED		BIT(17)
#define GPU_COMMAND		0x030
#define   COMMAND_CLEAR		3
#define   COMMAND_SAMPLE	4
#define   COMMAND_CLEAN_INV	8
#define GPU_STATUS		0x034
#define   STATUS_COUNTERS_BUSY	BIT(2)

#define COUNTER_BASE		0x060
#define COUNTER_CONFIG		0x068
#define   CONFIG_MODE_BITS	GENMASK(3, 0)
#define   CONFIG_MANUAL_MODE	1
#define   CONFIG_SPACE(n)	((n) << 4)
#define COUNTER_FRONT_END_EN	0x06c
#define COUNTER_SHADER_EN	0x070
#define COUNTER_TILER_EN	0x074
#define COUNTER_MEMORY_EN	0x07c

#define SHADER_READY		0x140
#define TILER_READY		0x150
#define L2_READY		0x160

/* Arm calls a job queue a job slot, hence JS. Queue 0 runs fragment jobs, and 1 all others. */
#define MALI_QUEUES		2
#define JS_HEAD(queue)		(0x1800 + (queue) * 0x80)
#define JS_CONFIG(queue)	(0x1818 + (queue) * 0x80)
#define   JS_CONFIG_SPACE	GENMASK(3, 0)

#define MMU_INT_RAW		0x2000
#define   MMU_FAULTS(n)		(BIT(n) | BIT((n) + 16))
#define AS_TRANSTAB(n)		(0x2400 + (n) * 0x40)
#define   TRANSTAB_MODE		GENMASK(1, 0)
#define   TRANSTAB_LEGACY	3
#define AS_TRANSCFG(n)		(0x2430 + (n) * 0x40)
#define   TRANSCFG_MODE		GENMASK(3, 0)
#define   TRANSCFG_AARCH64_4K	6
#define   TRANSCFG_INA_BITS	GENMASK(10, 6)
#define MAX_SPACES		16

/* Fields of the feature registers, which the driver has read for us. */
#define L2_FEATURES_BUS_BITS	GENMASK(31, 24)
#define MEM_FEATURES_SLICES	GENMASK(11, 8)

/* A dump is a block for the front end, the tiler, each L2 slice and each core position. */
#define BLOCK_WORDS		64
#define BLOCK_BYTES		(BLOCK_WORDS * 4)
#define BLOCK_ENABLE_WORD	2
#define BLOCK_FIRST_COUNTER	4
#define FRONT_END_GPU_ACTIVE	6
#define FRONT_END_JOBS(queue)	(8 + 8 * (queue))

/* A type is also its bit in JS_FEATURES. */
enum mali_job_type {
	MALI_JOB_NULL = 1,
	MALI_JOB_WRITE_VALUE = 2,
};

#define JOB_DONE		1
#define JOB_64BIT		BIT(0)	/* not defined from Valhall on */
#define JOB_TYPE(type)		((type) << 1)
#define JOB_INDEX(index)	((index) << 16)
#define JOB_WRITES_ZERO		3

/* Valhall wants it aligned to its size. */
struct mali_job {
	__le32 status;
	__le32 first_incomplete_task;
	__le64 fault_address;
	__le32 control;
	__le32 dependency;
	__le64 next;
	/* The payload of a write-value job. */
	__le64 address;
	__le32 value_type;
	u8 unused[76];
	/* No part of the descriptor: what such a job writes to. */
	__le64 target;
};

#endif /* INVPKG_GPU_PANFROST_REGS_H */
