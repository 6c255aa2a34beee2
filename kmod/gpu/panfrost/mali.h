/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Mali's counters, beside an unmodified panfrost.
 *
 * The GPU writes a dump through one of its address spaces, which are the
 * driver's to hand out. So we are a client like any other, with a buffer of our
 * own, and a job that does nothing makes the driver load our page table.
 *
 * Errors say what was lost: EOVERFLOW, a counter saturated; ECONNRESET, the GPU
 * was reset; EBUSY, another profiler; ESTALE, our address space has gone; EIO,
 * the dump did not arrive; ETIME, it has not ended.
 */
#ifndef INVPKG_GPU_PANFROST_MALI_H
#define INVPKG_GPU_PANFROST_MALI_H

#include <linux/io.h>
#include <linux/iosys-map.h>
#include <linux/sizes.h>

#include "gpu/jobs.h"
#include "gpu/permission.h"
#include "regs.h"

/* A client's buffer begins with its jobs. The sampler's goes on with a dump and a guard page. */
#define MALI_MAX_CHAIN		8
#define MALI_DUMP_OFFSET	SZ_4K
#define MALI_GUARD_BYTES	SZ_4K

struct mali_client {
	struct file *file;
	struct drm_gem_object *object;
	struct iosys_map map;
	/* The buffer, as the GPU sees it. */
	u64 address;
	size_t size;
	bool valhall;
	/* The last chain on each queue, whose descriptors are in use until it ends. */
	struct mali_chain {
		struct invpkg_own_job job;
		enum mali_job_type type;
		unsigned int length;
	} chain[MALI_QUEUES];
};

/* What the driver knows of the GPU. */
struct mali_features {
	struct invpkg_gpu_info info;
	u64 tilers, l2_caches;
	u32 spaces;
	u32 job_types[MALI_QUEUES];
};

/* panfrost's unstable_ioctls parameter, which lets any client take the counters. */
struct mali_parameter {
	struct kobject *module;
	struct module_attribute *attribute;
	char *page;
};

/* Only the sampler's thread, and work that it waits for, touches this. */
struct mali {
	struct device *dev;
	struct mali_features features;
	struct mali_parameter unstable_ioctls;
	struct mali_client client;
	void __iomem *io;
	/* The driver resets the GPU only from this ordered workqueue. Set once the gate is in. */
	struct workqueue_struct *reset_wq;
	bool powered;
	/* AS_TRANSTAB for our page table, once proved, and the space that last held it. */
	u64 table;
	unsigned int space;
	/* What we wrote to COUNTER_CONFIG to start; 0 once we know that it has gone. */
	u32 config;
	/* Interrupts that we have masked, and the one that a timed-out command owes. */
	u32 hidden, overdue;
	/* A dump has timed out, and is not yet known to have ended. Nothing counts meanwhile. */
	bool hung;
	/* The self-check has failed, which ends all counting. */
	bool unfit;
	/* The dumps that have timed out since the last one that did not. */
	unsigned int late_dumps;
	u32 poison;
	/* The last dump, summed over the blocks of each unit. */
	u64 counts[INVPKG_GPU_UNITS][BLOCK_WORDS];
};

static inline u32 mali_read(const struct mali *mali, unsigned int reg)
{
	return readl(mali->io + reg);
}

static inline u64 mali_read64(const struct mali *mali, unsigned int reg)
{
	return mali_read(mali, reg) | (u64)mali_read(mali, reg + 4) << 32;
}

static inline __le32 *mali_block(const struct mali *mali, unsigned int block)
{
	return mali->client.map.vaddr + MALI_DUMP_OFFSET + block * BLOCK_BYTES;
}

static inline unsigned int mali_nr_blocks(const struct mali *mali)
{
	return 2 + mali->features.info.l2_slices + fls64(mali->features.info.core_mask);
}

/* INVPKG_GPU_UNITS for the hole that an absent core leaves. */
static inline enum invpkg_gpu_unit mali_unit_of(const struct mali *mali, unsigned int block)
{
	const struct invpkg_gpu_info *info = &mali->features.info;
	unsigned int first_core = 2 + info->l2_slices;

	if (block < first_core)
		return min_t(unsigned int, block, INVPKG_GPU_MEMORY);
	return info->core_mask & BIT_ULL(block - first_core) ? INVPKG_GPU_SHADER : INVPKG_GPU_UNITS;
}

/* client.c. Reads the driver's first @count parameters. It must stay bound meanwhile. */
int invpkg_mali_read_params(struct device *dev, u64 *values, unsigned int count);
/* Leaves @node as it is if there is none. */
void invpkg_mali_find_node(struct device *dev, struct invpkg_gpu_node *node);
/* Only for kernel threads: their credentials open the node, and they close at once. */
int invpkg_mali_client_open(struct mali_client *client, struct device *dev);
void invpkg_mali_client_close(struct mali_client *client);
/* With @high, the buffer lies where other clients are least likely to have anything. */
int invpkg_mali_client_map(struct mali_client *client, size_t size, bool high);
int invpkg_mali_client_submit(struct mali_client *client, unsigned int queue,
			      enum mali_job_type type, unsigned int length);
/* Fails unless each job of the queue's chain has done what it should. */
int invpkg_mali_client_wait(struct mali_client *client, unsigned int queue);
/* Waits until the client has no job left, however those end. */
int invpkg_mali_client_finish(struct mali_client *client);
int invpkg_mali_client_run(struct mali_client *client, unsigned int queue, enum mali_job_type type,
			   unsigned int length);
u64 invpkg_mali_chain_address(const struct mali_client *client, unsigned int queue);

/* features.c. The driver must stay bound during each call. None touches a register. */
int invpkg_mali_describe(struct device *dev, struct mali_features *features);
void invpkg_mali_read_clock(struct device *dev, struct invpkg_gpu_info *info);
int invpkg_mali_parameter_open(struct mali_parameter *parameter);
void invpkg_mali_parameter_close(struct mali_parameter *parameter);
bool invpkg_mali_parameter_is_on(const struct mali_parameter *parameter);

/* space.c. Each returns the one space that qualifies, or -ESTALE. */
int invpkg_mali_space_mapping(const struct mali *mali, const struct mali_client *client);
int invpkg_mali_space_holding(const struct mali *mali, u64 table);

/* counters.c. All need the GPU powered. */
bool invpkg_mali_is_ready(const struct mali *mali);
/* A command that timed out has still not ended. */
bool invpkg_mali_is_stuck(const struct mali *mali);
/* These also need it neither to be reset nor to be given new jobs. */
int invpkg_mali_enable(struct mali *mali);
int invpkg_mali_disable(struct mali *mali);
int invpkg_mali_clear(struct mali *mali);
/* Leaves the counts since the last dump or clear in @mali->counts. */
int invpkg_mali_dump(struct mali *mali);
/* Gives a command that timed out more time. */
int invpkg_mali_linger(struct mali *mali);

/* access.c */
int invpkg_mali_power_get(struct mali *mali);
void invpkg_mali_power_put(struct mali *mali);
/* Powers the GPU off and on, which resets it. -EAGAIN if it will not sleep. */
int invpkg_mali_power_cycle(struct mali *mali);
/* Calls one of counters.c's functions under its conditions. It begins a cut. */
int invpkg_mali_operate(struct mali *mali, int (*operation)(struct mali *mali));
/* Stops the counters if they are ours, ends a hung dump if it can, and lets the GPU sleep. */
void invpkg_mali_release(struct mali *mali);

/* In place of an error or 0: the self-check has come to no verdict. */
#define MALI_UNCHECKED	1

/* check.c. The first steps set up @mali and put the gate in place, and hold no job. */
int invpkg_mali_set_up(struct mali *mali, struct invpkg_gpu_check *result);
/*
 * The other steps need the GPU to themselves, and leave the gate closed. Without
 * @insist they give way to the first job that comes, and return MALI_UNCHECKED.
 */
int invpkg_mali_check(struct mali *mali, bool insist, struct invpkg_gpu_check *result);
/* Sets @mali->table. Our job must be the last to have been given an address space. */
int invpkg_mali_find_table(struct mali *mali);

/* sampler.c */
struct mali_sampler;

enum mali_check_time {
	/* This GPU has passed before. */
	MALI_CHECK_NEVER,
	/* Now if no job wants the GPU meanwhile, or else before the first measured job. */
	MALI_CHECK_WHEN_FREE,
	MALI_CHECK_NOW,
};

/* It returns a sampler even if the self-check fails, but that one is only good for stopping. */
struct mali_sampler *invpkg_mali_start(struct device *dev, const struct mali_features *features,
				       enum mali_check_time when);
/* What the self-check found. Fills @result unless that is MALI_UNCHECKED. */
int invpkg_mali_verdict(const struct mali_sampler *sampler, struct invpkg_gpu_check *result);
void invpkg_mali_stop(struct mali_sampler *sampler);
bool invpkg_mali_has_hung(const struct mali_sampler *sampler);

#endif /* INVPKG_GPU_PANFROST_MALI_H */
