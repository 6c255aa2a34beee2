/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of a job-manager Mali, as panfrost and kbase use them. */
#ifndef MALI_REGS_H
#define MALI_REGS_H

#define GPU_ID			0x000
#define GPU_L2_FEATURES		0x004
#define GPU_TILER_FEATURES	0x00c
#define GPU_MEM_FEATURES	0x010
#define GPU_MMU_FEATURES	0x014
#define GPU_AS_PRESENT		0x018
#define GPU_JS_PRESENT		0x01c
#define GPU_COMMAND		0x030
#define GPU_STATUS		0x034
#define  STATUS_ACTIVE		0x01
#define  STATUS_COUNTERS_BUSY	0x04
#define  STATUS_CYCLE_COUNT	0x40
#define GPU_FAULT_STATUS	0x03c
#define GPU_MAX_THREADS		0x0a0
#define GPU_MAX_WORKGROUP	0x0a4
#define GPU_MAX_BARRIER		0x0a8
#define GPU_THREAD_FEATURES	0x0ac
#define GPU_TEXTURE_FEATURES(n)	(0x0b0 + 4 * (n))
#define GPU_JS_FEATURES(n)	(0x0c0 + 4 * (n))
#define GPU_CYCLE_COUNT		0x090
#define GPU_TIMESTAMP		0x098
#define GPU_COHERENCY_FEATURES	0x300
#define  COHERENCY_ACE_LITE	0x01
#define GPU_QUIRKS_FIRST	0xf00
#define GPU_QUIRKS_LAST		0xf0c

enum {
	COMMAND_SOFT_RESET = 1,
	COMMAND_HARD_RESET,
	COMMAND_CLEAR,
	COMMAND_SAMPLE,
	COMMAND_CYCLES_START,
	COMMAND_CYCLES_STOP,
	COMMAND_CLEAN,
	COMMAND_CLEAN_INVALIDATE,
};

/* Three interrupt lines, each with the same four registers. */
#define GPU_INT			0x0020
#define JOB_INT			0x1000
#define MMU_INT			0x2000
#define  INT_RAW		0x0
#define  INT_CLEAR		0x4
#define  INT_MASK		0x8
#define  INT_STATUS		0xc
#define GPU_INT_FAULT		0x00001
#define GPU_INT_RESET		0x00100
#define GPU_INT_POWER		0x00600
#define GPU_INT_SAMPLED		0x10000
#define GPU_INT_CLEANED		0x20000
#define JOB_INT_DONE(slot)	(0x00001 << (slot))
#define JOB_INT_FAILED(slot)	(0x10000 << (slot))
#define JOB_JS_STATE		0x1010

#define COUNTER_BASE		0x060
#define COUNTER_CONFIG		0x068
#define  CONFIG_MODE(v)		((v) & 15)
#define  CONFIG_AS(v)		((v) >> 4 & 15)
#define  CONFIG_MANUAL(as)	((as) << 4 | 1)
#define COUNTER_FRONT_END_EN	0x06c
#define COUNTER_SHADER_EN	0x070
#define COUNTER_TILER_EN	0x074
#define COUNTER_MEMORY_EN	0x07c

/* Add a domain to a power register. */
#define POWER_PRESENT		0x100
#define POWER_READY		0x140
#define POWER_ON		0x180
#define POWER_OFF		0x1c0
#define POWER_CHANGING		0x200
#define  DOMAIN_SHADER		0x00
#define  DOMAIN_TILER		0x10
#define  DOMAIN_L2		0x20

#define JS(slot)		(0x1800 + 0x80 * (slot))
#define  JS_HEAD		0x00
#define  JS_TAIL		0x08
#define  JS_AFFINITY		0x10
#define  JS_CONFIG		0x18
#define   JS_CONFIG_AS		0x0000f
#define   JS_CONFIG_CHAIN_FLAG	0x00800
#define   JS_CONFIG_PRIORITY	0xf0000
#define  JS_COMMAND		0x20
#define  JS_STATUS		0x24
#define  JS_NEXT		0x40	/* added to the above */

enum {
	JS_START = 1,
	JS_SOFT_STOP,
	JS_HARD_STOP,
	JS_SOFT_STOP_0,		/* only a chain whose flag is 0 */
	JS_HARD_STOP_0,
	JS_SOFT_STOP_1,
	JS_HARD_STOP_1,
};

#define AS(n)			(0x2400 + 0x40 * (n))
#define  AS_TRANSTAB		0x00
#define  AS_MEMATTR		0x08
#define  AS_COMMAND		0x18
#define  AS_FAULT_STATUS	0x1c
#define  AS_FAULT_ADDRESS	0x20
#define  AS_STATUS		0x28
#define  AS_TRANSCFG		0x30

enum { AS_UPDATE = 1, AS_LOCK, AS_UNLOCK, AS_FLUSH_TABLES, AS_FLUSH_MEMORY };

#define FAULT_TRANSLATION	0xc0	/* plus the level */
#define FAULT_PERMISSION	0xc8
#define FAULT_ON_READ		0x200
#define FAULT_ON_WRITE		0x300
#define FAULT_GPU_BUS		0x80

#endif
