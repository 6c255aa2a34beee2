/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The GPU's part of /dev/invpkg. The rules for change are those of invpkg.h.
 *
 * Jobs and their latency are counted always, for every driver built on
 * drm_sched. A row without INVPKG_ROW_GPU_JOBS may have had jobs that the module
 * could not see: they are not measured, whatever its block or the lack of one says.
 *
 * The counters of the GPU's units need INVPKG_SESSION_GPU, and access to the
 * render node. Hardware keeps one set of those for everybody, so during such a
 * session a gate gives each measured process turns alone on the GPU.
 */
#ifndef _UAPI_INVPKG_GPU_H
#define _UAPI_INVPKG_GPU_H

#ifndef __KERNEL__
#include <stddef.h>
#endif

#include "invpkg.h"

#define INVPKG_GPU_MAX_HOLD_NS	4000000	/* without INVPKG_SESSION_GPU_EXCLUSIVE */
#define INVPKG_GPU_MAX_LOSSES	12
#define INVPKG_GPU_MAX_STEPS	12
#define INVPKG_GPU_TEXT_LEN	160

/* The hardware's blocks of counters. */
enum invpkg_gpu_unit {
	INVPKG_GPU_FRONT_END,
	INVPKG_GPU_TILER,
	INVPKG_GPU_MEMORY,	/* summed over the L2 slices */
	INVPKG_GPU_SHADER,	/* summed over the cores */
	INVPKG_GPU_UNITS,
};

/* Why time on the GPU went uncounted. */
enum invpkg_gpu_loss {
	INVPKG_GPU_LOST_SATURATED,	/* a 32-bit counter filled up */
	INVPKG_GPU_LOST_RESET,		/* the GPU was reset or lost power */
	INVPKG_GPU_LOST_NO_MEMORY,	/* an allocation failed */
	INVPKG_GPU_LOST_PROFILER,	/* another profiler has, or may take, the counters */
	INVPKG_GPU_LOST_EVICTED,	/* other clients could have taken our address space */
	INVPKG_GPU_LOST_DUMP_FAULT,	/* the counters did not arrive in memory */
	INVPKG_GPU_LOST_DUMP_HUNG,	/* a dump timed out; counting has stopped */
	INVPKG_GPU_LOST_NOT_READY,	/* the counters could not be started in time */
	INVPKG_GPU_LOST_UNBOUND,	/* the driver let go of the GPU */
	INVPKG_GPU_LOST_DENIED,		/* the access rules hide the process */
	INVPKG_GPU_LOST_SELF_CHECK,	/* it failed after the session had opened */
	INVPKG_GPU_LOST_MOVED,		/* the process was also outside the session's cgroup */
	INVPKG_GPU_LOSSES,
};

/**
 * struct invpkg_gpu_queue - a process's time on one of the GPU's queues.
 * @busy_ns: time with a job in this queue while a session measured the process.
 * @counted_ns: the part that the process had the whole GPU to itself.
 * @shared_ns: the part that it overlapped with another process. The rest of
 *	@busy_ns was lost.
 *
 * Queues run in parallel, and one may be shared far more than another. So the
 * coverage of a counter that only this queue feeds is @counted_ns / @busy_ns.
 * On panfrost a queue is a job slot: 0 runs fragment jobs, and 1 all others.
 * Time that was lost on an unknown queue stands in every queue.
 */
struct invpkg_gpu_queue {
	__u64 busy_ns;
	__u64 counted_ns;
	__u64 shared_ns;
};

/**
 * struct invpkg_gpu_block - the end of a row, at &invpkg_row.gpu_offset.
 * @header_size: of this structure in the module. Later fields are missing.
 * @nr_counters: counters in each unit; 0 if the block has none.
 * @own_offset: from the block's start to __u64 [INVPKG_GPU_UNITS][@nr_counters],
 *	indexed as in the hardware, where 0 to 3 are no counters and read 0. It
 *	holds what was counted in @counted_ns. 0 if there is no such array.
 * @shared_offset: likewise for all that was counted in @shared_ns, the other
 *	processes' work included. So with no loss a process's true count lies
 *	between own and own + shared. Without CAP_PERFMON the array is withheld:
 *	this offset is 0, and the amounts are unknown.
 * @submitted: jobs queued. A job is one submission; it may be a chain.
 * @jobs: jobs that have ended.
 * @failed: those of them that ended in an error or were cancelled.
 * @untracked: jobs that are in @submitted only, for lack of memory.
 * @latency_ns: the sum over @jobs of the time from queueing to the end. It
 *	includes waiting, so it is not GPU use.
 * @busy_ns: time with a job on the GPU while a session measured the process.
 *	It is @counted_ns + @shared_ns + all of @lost_ns.
 * @counted_ns: the part that it had the GPU to itself. The coverage of a counter
 *	that every queue feeds is @counted_ns / @busy_ns. If only @counted_ns is 0
 *	the counts are absent.
 * @shared_ns: the part that it overlapped with another process.
 * @lost_ns: the part that was not counted, by enum invpkg_gpu_loss.
 * @held_jobs: jobs that the gate held back.
 * @held_ns: the sum of their waits.
 * @others_ns: time that only unmeasured processes had jobs on the GPU.
 * @idle_ns: time that it was powered and had no job.
 * @off_ns: time that it was powered off.
 * @nr_queues: how many &struct invpkg_gpu_queue there are.
 * @queue_size: of each of them in the module. Later fields are missing.
 * @queues_offset: from the block's start to the first; see invpkg_gpu_queue().
 * @clocked_ns: the part of @busy_ns for which the rate of the GPU's clock is known.
 * @clock_cycles: the cycles of that clock in @clocked_ns, whatever the GPU did with
 *	them. Their ratio is the mean clock, weighted by busy time.
 *
 * Every __u64 only grows, so two readings give an interval. A process that has
 * never used a GPU has no block, and one that has had no job in a GPU session
 * has no arrays and no @busy_ns: in both cases its counts are an exact 0. Work
 * that was not measured always has @busy_ns, and never reads as 0.
 *
 * Once a row has INVPKG_ROW_DENIED, its block starts afresh and says only that
 * nothing is known: @untracked is 1, and its whole life in the session, the
 * most that it can have used, is lost to INVPKG_GPU_LOST_DENIED. The same goes,
 * with INVPKG_GPU_LOST_MOVED, for a process that has left a session's cgroup, or
 * had used the GPU before it joined.
 *
 * In the INVPKG_ROW_GPU_SHARED row, which needs CAP_PERFMON, the block describes
 * the whole GPU. It has only the shared array, where each overlap stands once.
 * Its times are those of all measured processes together, and @busy_ns,
 * @others_ns, @idle_ns and @off_ns add up to the elapsed time. @held_jobs and
 * @held_ns cover every process, measured or not. @others_ns, @idle_ns and @off_ns
 * are 0 in all other rows, and the first five __u64 are 0 in this one.
 */
struct invpkg_gpu_block {
	__u32 header_size;
	__u32 nr_counters;
	__u32 own_offset;
	__u32 shared_offset;
	__u64 submitted;
	__u64 jobs;
	__u64 failed;
	__u64 untracked;
	__u64 latency_ns;
	__u64 busy_ns;
	__u64 counted_ns;
	__u64 shared_ns;
	__u64 lost_ns[INVPKG_GPU_MAX_LOSSES];
	__u64 held_jobs;
	__u64 held_ns;
	__u64 others_ns;
	__u64 idle_ns;
	__u64 off_ns;
	__u16 nr_queues;
	__u16 queue_size;
	__u32 queues_offset;
	__u64 clocked_ns;
	__u64 clock_cycles;
};

/* The least that a module's @header_size can be. */
#define INVPKG_GPU_BLOCK_SIZE_VER0	216

/* NULL if the row has none. */
static inline struct invpkg_gpu_block *invpkg_row_gpu(const struct invpkg_row *row)
{
	return row->gpu_offset ? (struct invpkg_gpu_block *)((char *)row + row->gpu_offset) : NULL;
}

/* One unit's counters in the array at @offset, or NULL if the block lacks it. */
static inline __u64 *invpkg_gpu_counters(const struct invpkg_gpu_block *block, __u32 offset,
					 enum invpkg_gpu_unit unit)
{
	return offset ? (__u64 *)((char *)block + offset) + (size_t)unit * block->nr_counters : NULL;
}

/* NULL past the last queue, and for every queue if the module does not tell them apart. */
static inline struct invpkg_gpu_queue *invpkg_gpu_queue(const struct invpkg_gpu_block *block,
							unsigned int index)
{
	if (block->header_size <= INVPKG_GPU_BLOCK_SIZE_VER0 || index >= block->nr_queues)
		return NULL;
	return (struct invpkg_gpu_queue *)((char *)block + block->queues_offset +
					   (size_t)index * block->queue_size);
}

/* Why the units cannot be counted. */
enum invpkg_gpu_absence {
	INVPKG_GPU_PRESENT,
	INVPKG_GPU_ABSENT_NO_GPU,	/* the machine has no Mali */
	INVPKG_GPU_ABSENT_NO_DRM,	/* the module was built without DRM */
	INVPKG_GPU_ABSENT_NO_DRIVER,	/* it has one, but no driver is bound */
	INVPKG_GPU_ABSENT_FIRMWARE,	/* panthor: only the firmware can sample */
	INVPKG_GPU_ABSENT_VENDOR,	/* kbase owns the counters, and has no drm_sched */
	INVPKG_GPU_ABSENT_OLD_LAYOUT,	/* T600, T620, T720: the v4 layout */
	INVPKG_GPU_ABSENT_UNKNOWN_GPU,	/* the module does not know this product */
	INVPKG_GPU_ABSENT_NO_NODE,	/* the driver's device node cannot be opened */
	INVPKG_GPU_ABSENT_PROFILER,	/* another profiler has, or may take, the counters */
	INVPKG_GPU_ABSENT_SELF_CHECK,	/* the last one failed; a new session tries again */
	INVPKG_GPU_ABSENT_DUMP_HUNG,	/* a dump has not ended, and the GPU was not reset */
	INVPKG_GPU_ABSENT_NO_ACCESS,	/* the caller may not open the render node */
};

#define INVPKG_GPU_INFO_JOBS		(1 << 0)	/* rows can have INVPKG_ROW_GPU_JOBS */
#define INVPKG_GPU_INFO_SESSION		(1 << 1)	/* the gate is in place */
#define INVPKG_GPU_INFO_EXCLUSIVE	(1 << 2)	/* and its turns are unbounded */

/**
 * struct invpkg_gpu_info - the GPU. All fields are outputs, and 0 if unknown.
 * @core_mask: the shader cores that are present; it may have holes.
 * @clock_hz: the clock now.
 * @max_clock_hz: the highest that it can be set to.
 * @flags: INVPKG_GPU_INFO_*.
 * @absent: an enum invpkg_gpu_absence.
 * @product_id: the top half of GPU_ID, such as 0x860 or 0x7212.
 * @revision: its bottom half.
 * @cores: shader cores.
 * @l2_slices: slices of the L2 cache.
 * @bus_bytes: bytes in one beat of the external bus.
 * @address_spaces: that the GPU's MMU holds at once.
 * @nr_counters: as in &struct invpkg_gpu_block.
 * @reserved: zero.
 * @driver: the name of the bound driver.
 * @device: the device's name in sysfs, which is also its name in devfreq.
 * @reason: @absent as a sentence for people, with the product or the failed
 *	step named; empty if the units can be counted.
 */
struct invpkg_gpu_info {
	__u64 core_mask;
	__u64 clock_hz;
	__u64 max_clock_hz;
	__u32 flags;
	__u32 absent;
	__u32 product_id;
	__u32 revision;
	__u32 cores;
	__u32 l2_slices;
	__u32 bus_bytes;
	__u32 address_spaces;
	__u32 nr_counters;
	__u32 reserved;
	char driver[INVPKG_NAME_LEN];
	char device[INVPKG_NAME_LEN];
	char reason[INVPKG_GPU_TEXT_LEN];
};

enum invpkg_gpu_verdict {
	INVPKG_GPU_STEP_NOT_RUN,	/* an earlier step failed */
	INVPKG_GPU_STEP_PASSED,
	INVPKG_GPU_STEP_FAILED,
	INVPKG_GPU_STEP_SKIPPED,	/* it does not apply; @detail says why */
};

/**
 * struct invpkg_gpu_step - one step of the self-check. Its size is fixed.
 * @verdict: an enum invpkg_gpu_verdict.
 * @duration_us: how long it took.
 * @name: such as "ownership".
 * @detail: what it saw, as one line of ASCII with no personal data.
 */
struct invpkg_gpu_step {
	__u32 verdict;
	__u32 duration_us;
	char name[INVPKG_NAME_LEN];
	char detail[INVPKG_GPU_TEXT_LEN];
};

#define INVPKG_GPU_CHECK_RUN	(1 << 0)

/**
 * struct invpkg_gpu_check - the self-check, which precedes the first count on a GPU.
 * @flags: in: INVPKG_GPU_CHECK_RUN runs every step now, unless a session is
 *	open or, without CAP_PERFMON, the GPU has passed. Otherwise the result
 *	is that of the last run.
 * @absent: out: an enum invpkg_gpu_absence; INVPKG_GPU_PRESENT if all is well.
 * @nr_steps: out: entries in @steps; 0 if no check has run, or none can.
 * @reserved: zero.
 * @steps: out.
 *
 * A failed check is a result: the ioctl succeeds. It fails with EBUSY if there
 * is no result because the GPU is in use: only CAP_PERFMON may hold other
 * clients' jobs for a check, and only while no session is open.
 */
struct invpkg_gpu_check {
	__u32 flags;
	__u32 absent;
	__u32 nr_steps;
	__u32 reserved;
	struct invpkg_gpu_step steps[INVPKG_GPU_MAX_STEPS];
};

/* It neither powers the GPU nor touches its registers. */
#define INVPKG_IOC_GPU_INFO	_IOR(INVPKG_IOC_TYPE, 0x40, struct invpkg_gpu_info)
#define INVPKG_IOC_GPU_CHECK	_IOWR(INVPKG_IOC_TYPE, 0x41, struct invpkg_gpu_check)

#endif /* _UAPI_INVPKG_GPU_H */
