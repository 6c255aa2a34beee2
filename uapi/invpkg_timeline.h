/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * A session's timeline. The rules for change are those of invpkg.h.
 *
 * The module cuts the session's counts at the boundaries of a grid, and keeps
 * them until they are read. So a reader that comes late, or only a few times a
 * second, gets the same intervals as one that reads at each boundary.
 *
 * A timer or a GPU dump comes some microseconds after its boundary. The counts
 * since the cut before it are then divided at the boundary, in proportion to time.
 */
#ifndef _UAPI_INVPKG_TIMELINE_H
#define _UAPI_INVPKG_TIMELINE_H

#include "invpkg.h"

/* For &invpkg_session_open.flags: allow a timeline. Not with INVPKG_TARGET_SELF. */
#define INVPKG_SESSION_TIMELINE		(1 << 8)

#define INVPKG_TIMELINE_MIN_STEP_NS	1000000
#define INVPKG_TIMELINE_MIN_SIZE	(1 << 14)
#define INVPKG_TIMELINE_MAX_SIZE	(1 << 26)
#define INVPKG_MAX_USER_TIMELINE_SIZE	(1 << 28)	/* of all one user's buffers */

/**
 * struct invpkg_timeline_start - sets the grid going.
 * @origin_ns: CLOCK_MONOTONIC at the first boundary, below 2^62. If it is 0, the
 *	module sets it to @delay_ns after the moment at which it is ready, or with no
 *	delay to the next whole millisecond.
 * @delay_ns: below 2^56, and 0 if there is an @origin_ns.
 * @step_ns: from one boundary to the next; below 2^56.
 * @size: of the buffer in bytes, a power of two. It is charged to the caller's
 *	memory cgroup and user.
 *
 * Errors: EINVAL, a field is out of range, or the session was opened without
 * INVPKG_SESSION_TIMELINE. EBUSY, the timeline has been started, or the session
 * has been read with INVPKG_READ_CHANGES. EDQUOT, the user's buffers are too large.
 */
struct invpkg_timeline_start {
	__u64 origin_ns;
	__u64 delay_ns;
	__u64 step_ns;
	__u64 size;
};

/* These records begin as a row does, and stand between rows. */
#define INVPKG_RECORD_INTERVAL	0x100
#define INVPKG_RECORD_GPU_JOB	0x101

#define INVPKG_INTERVAL_FULL	(1 << 0)	/* several in one: the buffer was full */
#define INVPKG_INTERVAL_LATE	(1 << 1)	/* several in one: a cut was a whole step late */
#define INVPKG_INTERVAL_PARTIAL	(1 << 2)	/* it ends at the read, and not at a boundary */
#define INVPKG_INTERVAL_QUIET	(1 << 3)	/* it stands for whole steps in which nothing changed */

/**
 * struct invpkg_interval - ends the rows and jobs of one interval.
 * @size: of this record, a multiple of 8.
 * @kind: INVPKG_RECORD_INTERVAL.
 * @flags: INVPKG_INTERVAL_*.
 * @start_ns: the end of the one before. The first has 0, and holds all that was
 *	counted before the origin.
 * @end_ns: CLOCK_MONOTONIC at its end.
 * @lost_jobs: GPU jobs so far that have no record, because the buffer was full.
 */
struct invpkg_interval {
	__u32 size;
	__u16 kind;
	__u16 flags;
	__u64 start_ns;
	__u64 end_ns;
	__u64 lost_jobs;
};

#define INVPKG_GPU_JOB_FAILED	(1 << 0)

/**
 * struct invpkg_gpu_job - a job that ended in the interval. Times are CLOCK_MONOTONIC.
 * @size: of this record, a multiple of 8.
 * @kind: INVPKG_RECORD_GPU_JOB.
 * @flags: INVPKG_GPU_JOB_*.
 * @process: the &invpkg_row.id of the process that queued it.
 * @context: jobs with the same number were queued, and run, one after another.
 * @queued_ns: when the process queued it.
 * @started_ns: when the scheduler gave it to the driver, which may still have had
 *	an earlier job to finish. @ended_ns if it never ran.
 * @ended_ns: when it ended.
 * @pid: the process, in the reader's namespace.
 * @reserved: zero.
 */
struct invpkg_gpu_job {
	__u32 size;
	__u16 kind;
	__u16 flags;
	__u64 process;
	__u64 context;
	__u64 queued_ns;
	__u64 started_ns;
	__u64 ended_ns;
	__s32 pid;
	__u32 reserved;
};

/* From then on the session refuses INVPKG_READ_CHANGES, with EBUSY. */
#define INVPKG_IOC_TIMELINE_START	_IOWR(INVPKG_IOC_TYPE, 0x20, struct invpkg_timeline_start)

/* For &invpkg_read.flags: go on to an interval that ends now. */
#define INVPKG_READ_PARTIAL	(1 << 8)
/*
 * Most processes have only one thread, whose counts are the process's. With this flag
 * such a thread's row may be left out, if it has had one and only its counts have changed.
 * The process's row then has INVPKG_ROW_SOLE_THREAD.
 */
#define INVPKG_READ_OMIT_SOLE	(1 << 9)
#define INVPKG_ROW_SOLE_THREAD	(1 << 8)

/*
 * Gives the next intervals that have ended: none, or up to about a megabyte of
 * them. Each has the rows that INVPKG_READ_CHANGES would have given at its end,
 * so their counts are running totals. Names, and the flags other than
 * INVPKG_ROW_FINAL, are those at the time of the read. The whole GPU's @others_ns,
 * @idle_ns and @off_ns grow only at a read and when a measured job wakes the GPU.
 *
 * The flags are INVPKG_READ_THREADS, INVPKG_READ_SETTLE and the two above.
 * A failed read loses nothing. poll() gives POLLIN when the buffer is half full.
 */
#define INVPKG_IOC_TIMELINE_READ	_IOWR(INVPKG_IOC_TYPE, 0x21, struct invpkg_read)

#endif /* _UAPI_INVPKG_TIMELINE_H */
