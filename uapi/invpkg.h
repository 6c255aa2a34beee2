/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The binary interface of /dev/invpkg.
 *
 * Rules for change:
 *  - Numbers (ioctls, flags, kinds, reasons) keep their meaning. New ones are
 *    added at the end; a program treats an unknown reason as "absent" and
 *    skips a row of unknown kind.
 *  - An ioctl's argument only grows at its end. The ioctl number carries the
 *    size, so an older program's missing fields read as zero, and a newer
 *    program's extra fields must be zero (E2BIG).
 *  - Unknown flags and non-zero reserved fields are refused (EINVAL).
 *  - A row's header only grows at its end. Find what follows it by the offsets
 *    in the header, and the next row by its size.
 *  - Every field is naturally aligned and pointers travel as __u64, so 32-bit
 *    and 64-bit programs share one layout.
 */
#ifndef _UAPI_INVPKG_H
#define _UAPI_INVPKG_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define INVPKG_DEVICE			"/dev/invpkg"
/* Each release that adds to the interface raises this. It was 0 in release 0.1. */
#define INVPKG_INTERFACE		1

#define INVPKG_MAX_CORE_TYPES		4
#define INVPKG_MAX_CPUS			512	/* named in a core type's mask */
#define INVPKG_MAX_BASE_EVENTS		7
#define INVPKG_MAX_EVENTS		128	/* in a session */
#define INVPKG_MAX_COUNTERS		8	/* that the module holds on one CPU */
#define INVPKG_MAX_ROUNDS		32	/* of a session's rotation */
#define INVPKG_MAX_THREAD_SESSIONS	8	/* that follow one thread */
#define INVPKG_MAX_USER_SESSIONS	1024	/* each has at most one mapped page */
#define INVPKG_MAX_USER_RECORDS		32768	/* exited threads kept for one user */
#define INVPKG_NAME_LEN			32
#define INVPKG_COMM_LEN			16
#define INVPKG_COMMAND_LEN		252	/* a command line is cut to this, with its NUL */
#define INVPKG_MAX_RECENT		4096	/* exited processes that are remembered */

/* Why an event is not counted on a core type. */
enum invpkg_absence {
	INVPKG_PRESENT,
	INVPKG_ABSENT_BY_CALLER,	/* the caller ruled this core type out */
	INVPKG_ABSENT_NO_PMU,		/* the kernel has no PMU for the core */
	INVPKG_ABSENT_NO_INTERRUPT,	/* so overflows would go unseen */
	INVPKG_ABSENT_UNSUPPORTED,	/* the core lacks the event */
	INVPKG_ABSENT_NO_COUNTER,	/* too few are left for its group */
	INVPKG_ABSENT_OFFLINE,		/* no such core was online to ask */
	INVPKG_ABSENT_PMU_STILL,	/* the PMU's counters do not move */
	INVPKG_ABSENT_PMU_IN_USE,	/* something other than perf has started the PMU */
};

enum invpkg_event_kind {
	INVPKG_EVENT_NAMED,	/* @name: a generic name or rNNN, then :u or :k */
	INVPKG_EVENT_RAW,	/* @config: the PMU's own code */
	INVPKG_EVENT_HARDWARE,	/* @config: as for PERF_TYPE_HARDWARE */
	INVPKG_EVENT_CACHE,	/* @config: as for PERF_TYPE_HW_CACHE */
};

#define INVPKG_EVENT_EXCLUDE_USER	(1 << 0)
#define INVPKG_EVENT_EXCLUDE_KERNEL	(1 << 1)

/**
 * struct invpkg_event - something to count. Its size is fixed.
 * @config: its code on each core type.
 * @absent: an enum invpkg_absence for each core type. In: INVPKG_PRESENT or
 *	INVPKG_ABSENT_BY_CALLER. Out: what the module found.
 * @kind: an enum invpkg_event_kind. The module rewrites a named event into
 *	one of the other kinds.
 * @flags: INVPKG_EVENT_EXCLUDE_*, not both.
 * @group: events with the same non-zero number are only ever counted
 *	together, over the same windows. 0 stands alone. The same event may be
 *	listed in several groups and still takes one counter.
 * @reserved: zero.
 * @name: NUL-terminated; only a label unless the kind is INVPKG_EVENT_NAMED.
 */
struct invpkg_event {
	__u64 config[INVPKG_MAX_CORE_TYPES];
	__u8 absent[INVPKG_MAX_CORE_TYPES];
	__u8 kind;
	__u8 flags;
	__u8 group;
	__u8 reserved;
	char name[INVPKG_NAME_LEN];
};

#define INVPKG_CORE_OWN_DRIVER		(1 << 0)	/* perf has no PMU; the module drives it */
#define INVPKG_CORE_NO_INTERRUPT	(1 << 1)	/* it may count, but perf cannot sample */
#define INVPKG_CORE_VIRTUAL		(1 << 2)	/* a hypervisor may filter its events */

/**
 * struct invpkg_core_type - the CPUs that share a PMU and a MIDR.
 * @pmu: the PMU's name in sysfs, such as "armv8_cortex_a53"; "invpkg" with
 *	INVPKG_CORE_OWN_DRIVER; empty for none.
 * @cpus: bit n % 64 of word n / 64 stands for CPU n, online or not.
 * @advertised: Arm's PMCEID: bit n of word 0 for event n, and of word 1 for
 *	event 0x4000 + n.
 * @midr: Arm's MIDR_EL1 without variant and revision; 0 elsewhere.
 * @perf_type: the PMU's type for perf_event_open().
 * @counters: general counters, the cycle counter apart; 0 where unknown.
 * @held: counters that the module holds now on the CPU that has fewest, the
 *	cycle counter included.
 * @wanted: counters that it is asking for. Others have taken the difference.
 * @absent: why nothing can be counted here, or INVPKG_PRESENT.
 * @flags: INVPKG_CORE_*.
 * @yielded: those of @wanted that it has given up, on some CPU, until another
 *	user of perf has finished.
 * @taken: the most counters that other users of perf have on one CPU, for
 *	everything there or for the calling thread.
 * @reserved: zero.
 */
struct invpkg_core_type {
	char pmu[INVPKG_NAME_LEN];
	__u64 cpus[INVPKG_MAX_CPUS / 64];
	__u64 advertised[2];
	__u32 midr;
	__u32 perf_type;
	__u8 counters;
	__u8 held;
	__u8 wanted;
	__u8 absent;
	__u8 flags;
	__u8 yielded;
	__u8 taken;
	__u8 reserved;
};

#define INVPKG_INFO_PORTABLE	(1 << 0)	/* reads go through the perf driver */
#define INVPKG_INFO_PRIVILEGED	(1 << 1)	/* the caller sees every process */

/**
 * struct invpkg_info - the machine and the base set. All fields are outputs.
 * @loaded_ns: CLOCK_MONOTONIC when counting began.
 * @untracked: threads that had no package from their birth, for lack of memory.
 * @flags: INVPKG_INFO_*.
 * @generation: changes when @events or @core_types do.
 * @nr_core_types: entries in @core_types. It grows if a new kind of core
 *	comes online.
 * @nr_events: entries in @events.
 * @nr_processes: processes now, to size a buffer; 0 without CAP_PERFMON.
 * @nr_threads: likewise.
 * @core_types: in the order that events and rows use.
 * @events: the base set, named as in the "events" parameter.
 * @programmed: for each of @events and each core type, the number of the Arm
 *	event that the kernel's driver chose for it; 0 if absent, and elsewhere.
 * @interface: the module's INVPKG_INTERFACE. A program that uses all of this
 *	header needs at least its own.
 * @reserved: 0.
 */
struct invpkg_info {
	__u64 loaded_ns;
	__u64 untracked;
	__u32 flags;
	__u32 generation;
	__u32 nr_core_types;
	__u32 nr_events;
	__u32 nr_processes;
	__u32 nr_threads;
	struct invpkg_core_type core_types[INVPKG_MAX_CORE_TYPES];
	struct invpkg_event events[INVPKG_MAX_BASE_EVENTS];
	__u16 programmed[INVPKG_MAX_BASE_EVENTS][INVPKG_MAX_CORE_TYPES];
	__u32 interface;
	__u32 reserved;
};

/*
 * No count stands in two rows, but for INVPKG_ROW_THREAD: such rows follow
 * their process's row, which includes them. INVPKG_ROW_CPU divides the same counts
 * another way.
 */
enum invpkg_row_kind {
	INVPKG_ROW_PROCESS,	/* with its exited threads */
	INVPKG_ROW_THREAD,
	INVPKG_ROW_IDLE,	/* its threads are the CPUs: @tid is a CPU number */
	INVPKG_ROW_EXITED,	/* the sum of exited processes that have no row */
	INVPKG_ROW_UNTRACKED,	/* the sum of threads while they had no package */
	INVPKG_ROW_GPU_SHARED,	/* GPU work that overlapped; it has no CPU counts */
	INVPKG_ROW_OUTSIDE,	/* in a session, the sum of processes outside its pid namespace */
	INVPKG_ROW_CPU,		/* with INVPKG_SESSION_PER_CPU: @tid is a CPU number */
};

#define INVPKG_ROW_FINAL	(1 << 0)	/* it has ended; this is its last row */
#define INVPKG_ROW_KERNEL	(1 << 1)	/* a kernel thread */
#define INVPKG_ROW_BEFORE_LOAD	(1 << 2)	/* older than the module: counted since load */
#define INVPKG_ROW_INCOMPLETE	(1 << 3)	/* a thread or child was missed: no memory */
#define INVPKG_ROW_DENIED	(1 << 4)	/* lost to the access rules, with its last slice */
#define INVPKG_ROW_WITHHELD	(1 << 5)	/* its counts leave out a privileged past */
#define INVPKG_ROW_GPU_JOBS	(1 << 6)	/* its GPU jobs are counted; else unknown, not 0 */
#define INVPKG_ROW_VARIANCES	(1 << 7)	/* see invpkg_row_variances() */

/**
 * struct invpkg_row - one package.
 * @size: of the whole row, a multiple of 8.
 * @kind: an enum invpkg_row_kind.
 * @flags: INVPKG_ROW_*.
 * @id: never reused while the module is loaded, unlike a pid. A process has
 *	the same id in every interface. A thread's id is unique within its
 *	session, and 0 outside one. 0 for the sums.
 * @start_ns: CLOCK_MONOTONIC at its birth.
 * @cgroup: the id of its cgroup in the unified hierarchy.
 * @switches: context switches away from it.
 * @migrations: moves between CPUs.
 * @faults: page faults, minor and major.
 * @pid: its process, in the reader's namespace. One outside that namespace
 *	has no row.
 * @tid: the thread; 0 in a process's row.
 * @ppid: the process that was its parent at birth, or at load.
 * @uid: its real user, in the reader's namespace.
 * @nr_threads: threads that are alive.
 * @exit_status: as from wait(), in a final row.
 * @generation: the &invpkg_info.generation whose base set the counts follow;
 *	0 in a session, where they follow the session's events.
 * @nr_core_types: blocks of counts.
 * @nr_events: counts in each block.
 * @counts_offset: from the row's start to the first &struct invpkg_counts.
 * @gpu_offset: likewise to the GPU block (invpkg_gpu.h), which runs to the
 *	row's end; 0 if it has none.
 * @comm: its name, NUL-terminated. Any bytes: it is not to be trusted.
 * @withheld_ns: with INVPKG_ROW_WITHHELD, the run time at the start of its life
 *	that the counts leave out, because the reader could not see it then. If
 *	this differs between two readings, the counts have started again.
 * @end_ns: CLOCK_MONOTONIC when the module closed the base set's counts of a
 *	process that had ended, or of a stage (invpkg_netlink.h). That is some
 *	20 ms after the event. 0 in every other row.
 * @command_offset: from the row's start to a process's command line; 0 if it
 *	has none. See invpkg_row_command().
 * @reserved: zero.
 */
struct invpkg_row {
	__u32 size;
	__u16 kind;
	__u16 flags;
	__u64 id;
	__u64 start_ns;
	__u64 cgroup;
	__u64 switches;
	__u64 migrations;
	__u64 faults;
	__s32 pid;
	__s32 tid;
	__s32 ppid;
	__u32 uid;
	__u32 nr_threads;
	__s32 exit_status;
	__u32 generation;
	__u16 nr_core_types;
	__u16 nr_events;
	__u32 counts_offset;
	__u32 gpu_offset;
	char comm[INVPKG_COMM_LEN];
	__u64 withheld_ns;
	__u64 end_ns;
	__u32 command_offset;
	__u32 reserved;
};

/*
 * The arguments of a process's last exec, joined by spaces, or NULL if that was
 * before the module's load. Like @comm, they are not to be trusted.
 */
static inline const char *invpkg_row_command(const struct invpkg_row *row)
{
	if (row->counts_offset <= __builtin_offsetof(struct invpkg_row, command_offset) ||
	    !row->command_offset)
		return (const char *)0;
	return (const char *)row + row->command_offset;
}

/*
 * A count is never scaled. It is exact if @counted_ns equals the block's
 * @run_ns; their ratio is its coverage. If @counted_ns is 0 and @run_ns is
 * not, the count is absent, not zero.
 */
struct invpkg_count {
	__u64 value;
	__u64 counted_ns;
};

/* What a row did on one core type. */
struct invpkg_counts {
	__u64 run_ns;
	struct invpkg_count event[];
};

#define INVPKG_COUNTS_SIZE(nr_events) \
	(sizeof(struct invpkg_counts) + (nr_events) * sizeof(struct invpkg_count))

static inline struct invpkg_counts *invpkg_row_counts(const struct invpkg_row *row,
						      unsigned int core_type)
{
	return (struct invpkg_counts *)((char *)row + row->counts_offset +
					core_type * INVPKG_COUNTS_SIZE(row->nr_events));
}

/*
 * The rows of a session that rotates have one word for each event, for each core
 * type, after their last block of counts; others give NULL. The word is the
 * variance of the event's count, as estimated from the differences between its
 * finished turns, modulo 2^64. It adds over rows and over time. With coverage f,
 * value / f has the standard error sqrt((1 - f) * variance) / f.
 */
static inline __u64 *invpkg_row_variances(const struct invpkg_row *row, unsigned int core_type)
{
	if (!(row->flags & INVPKG_ROW_VARIANCES))
		return (__u64 *)0;
	return (__u64 *)invpkg_row_counts(row, row->nr_core_types) + core_type * row->nr_events;
}

#define INVPKG_READ_THREADS	(1 << 0)	/* add the threads' rows */
#define INVPKG_READ_CHANGES	(1 << 1)	/* see INVPKG_IOC_SESSION_READ */
#define INVPKG_READ_SETTLE	(1 << 2)	/* likewise */
#define INVPKG_READ_EXITED	(1 << 4)	/* see INVPKG_IOC_READ */
#define INVPKG_READ_SINCE	(1 << 5)	/* likewise */

/**
 * struct invpkg_read - a request for rows. Running threads are current.
 * @rows: where to put them.
 * @size: in: the room there. Out: the bytes written, or with ENOSPC, needed.
 * @time_ns: out: CLOCK_MONOTONIC at the reading. In: for INVPKG_READ_SINCE.
 * @flags: INVPKG_READ_*.
 * @pid: one process, or 0 for all that the caller may see. 0 in a session.
 */
struct invpkg_read {
	__u64 rows;
	__u64 size;
	__u64 time_ns;
	__u32 flags;
	__s32 pid;
};

enum invpkg_target {
	/*
	 * Thread @pid and all its descendants, each from its next exec. With
	 * @pid 0 that is the caller, which counts the commands that it spawns.
	 */
	INVPKG_TARGET_EXEC,
	INVPKG_TARGET_PROCESS,	/* every thread of process @pid, and new descendants */
	INVPKG_TARGET_THREAD,	/* thread @pid, and new descendants */
	INVPKG_TARGET_SELF,	/* the calling thread alone; it never rotates */
	INVPKG_TARGET_ALL,	/* everything, idle included; needs CAP_PERFMON */
	/*
	 * Every thread, for as long as it is in cgroup @cgroup_fd or below it. A
	 * process that leaves keeps its row. Needs CAP_PERFMON.
	 */
	INVPKG_TARGET_CGROUP,
};

/*
 * Sessions give their counters up to perf events that lack one, but not to a flexible
 * event with this as its aux_watermark. Such events share what sessions leave.
 */
#define INVPKG_PERF_LEFTOVERS		0x696e7670

#define INVPKG_SESSION_NO_INHERIT	(1 << 0)	/* leave out new descendants */
#define INVPKG_SESSION_NO_ROTATE	(1 << 1)	/* fail with ENOSPC instead */
#define INVPKG_SESSION_GPU		(1 << 2)	/* count the GPU's units too */
#define INVPKG_SESSION_GPU_EXCLUSIVE	(1 << 3)	/* unbounded turns; CAP_PERFMON */
/* With INVPKG_TARGET_PROCESS, also the descendants that it has now, but not the caller or its own. */
#define INVPKG_SESSION_CHILDREN		(1 << 4)
/* Each read also has an INVPKG_ROW_CPU for each CPU. Not with a timeline. */
#define INVPKG_SESSION_PER_CPU		(1 << 5)

/**
 * struct invpkg_session_open - turns a descriptor into a session until it is closed.
 * @events: an array of &struct invpkg_event, updated on success.
 * @nr_events: its length; may be 0.
 * @target: an enum invpkg_target.
 * @pid: as the target says, else 0.
 * @cgroup_fd: a descriptor of a directory in the unified hierarchy.
 * @flags: INVPKG_SESSION_*.
 * @spare_counters: general counters to leave to perf if the events can do
 *	without them by rotating.
 * @bad_event: out: with EINVAL or ENOENT, the index of the event at fault, or -1.
 * @rounds: out: turns in the rotation on each core type; 1 is no rotation.
 * @reserved: zero.
 * @actions: for INVPKG_TARGET_SELF, the address of the reader's table of code;
 *	see &struct invpkg_self_page. The module never follows it.
 * @holder_pid: out: with EBUSY, or EDQUOT for a thread, the process that opened
 *	a session that is in the way. 0 if it is outside the caller's namespace,
 *	and -1 if no session is in the way.
 * @holder_uid: out: that process's user.
 * @cpus: count only on these CPUs, named as in &struct invpkg_core_type; or with
 *	none, on all. A GPU's work belongs to no CPU, so INVPKG_SESSION_GPU is then
 *	refused, and a row has all the jobs of its process.
 *
 * An event that the base set has costs no counter. The others take free
 * counters, then, on the session's own threads, those of the base events other
 * than cycles and instructions; with fewer than four counters, that of
 * instructions last. Groups that do not fit at once take turns, of random
 * length and in random order. Other users of perf come first, now and later.
 * A session opened with CAP_PERFMON takes the counters that it needs, and those
 * that it is to spare, from sessions opened without. Their coverage then falls.
 *
 * Errors: ENOENT, no event has that name. ESRCH, no such target. EPERM, the
 * access rules. EBUSY, another session holds the counters on a target thread
 * (on the portable path, anywhere). ENOSPC, the events do not fit and cannot
 * rotate. E2BIG, too many events or rounds. EDQUOT, too many sessions for the
 * user or the thread. EEXIST, the descriptor is a session already. ENODEV,
 * the GPU cannot be counted; invpkg_gpu.h says how to learn why. EBADF,
 * @cgroup_fd is no directory of the unified hierarchy.
 */
struct invpkg_session_open {
	__u64 events;
	__u32 nr_events;
	__u32 target;
	union {
		__s32 pid;
		__s32 cgroup_fd;
	};
	__u32 flags;
	__u32 spare_counters;
	__s32 bad_event;
	__u8 rounds[INVPKG_MAX_CORE_TYPES];
	__u32 reserved;
	__u64 actions;
	__s32 holder_pid;
	__u32 holder_uid;
	__u64 cpus[INVPKG_MAX_CPUS / 64];
};

/**
 * struct invpkg_self_values - the calling thread's counts, over all core types.
 * @missed_ns: run time during which an event was not counted; 0 means exact.
 * @value: one for each of the session's events.
 */
struct invpkg_self_values {
	__u64 missed_ns;
	__u64 value[INVPKG_MAX_COUNTERS];
};

/*
 * An INVPKG_TARGET_SELF session can be mapped, one page, read-only. mmap()
 * fails with EPERM without CAP_PERFMON, and with EOPNOTSUPP where registers
 * cannot be read safely. A child of fork() does not inherit the mapping.
 * Inside one rseq critical section, the thread:
 *  1. reads @sequence; checks that @cpu is its own, which is true only for the
 *     session's thread, and that PMUSERENR_EL0 is INVPKG_SELF_GRANT;
 *  2. follows @step up to INVPKG_STEP_DONE. Each event's value is
 *     @total + (__s32)register;
 *  3. checks that the last step's @total is still that @sequence.
 * On any failure it calls INVPKG_IOC_SELF_READ.
 */
#define INVPKG_SELF_GRANT	0xe
#define INVPKG_SELF_NO_CPU	0x7fffffff

/* A step's action is the session's @actions, plus one of these times the stride. */
#define INVPKG_STEP_STRIDE	32
#define INVPKG_STEP_DONE	0
#define INVPKG_STEP_COUNTER	1	/* plus n: PMEVCNTR<n>_EL0; plus 31: PMCCNTR_EL0 */

struct invpkg_self_step {
	__u64 total;
	__u64 action;
};

struct invpkg_self_page {
	__u32 sequence;
	__u32 cpu;
	__u64 reserved;
	struct invpkg_self_step step[INVPKG_MAX_COUNTERS + 1];
};

/* Numbers from 0x40 up belong to invpkg_gpu.h. */
#define INVPKG_IOC_TYPE		0xb9

#define INVPKG_IOC_INFO		_IOR(INVPKG_IOC_TYPE, 0x00, struct invpkg_info)

/*
 * The base set's packages, of live processes and threads. With CAP_PERFMON in
 * the first pid namespace, the idle row and the sums come first.
 *
 * INVPKG_READ_EXITED appends the final rows of the last INVPKG_MAX_RECENT
 * processes to end, oldest first, and takes them out of the INVPKG_ROW_EXITED
 * sum. They have no command line, and their GPU block has only the jobs and
 * their latency. A change of the base set forgets them. With INVPKG_READ_SINCE
 * too, it appends only those that ended after the reading of @time_ns.
 */
#define INVPKG_IOC_READ		_IOWR(INVPKG_IOC_TYPE, 0x01, struct invpkg_read)

#define INVPKG_IOC_SESSION_OPEN	_IOWR(INVPKG_IOC_TYPE, 0x02, struct invpkg_session_open)

/*
 * The session's packages, exited ones included. Counts run from its start.
 *
 * INVPKG_READ_CHANGES leaves out rows that have not changed since the last such
 * read that succeeded, and lets the module forget final rows once they have
 * been read. Past INVPKG_MAX_USER_RECORDS, an exited thread loses its row and
 * stays in its process's, and an exited process moves to the INVPKG_ROW_EXITED
 * sum; but a process that such a read has shown always gets its final row.
 *
 * wait() can return before a child's last instructions. INVPKG_READ_SETTLE
 * waits for those, and for its last GPU jobs, for at most four seconds.
 *
 * poll() gives POLLIN when many final rows wait to be read, and POLLHUP when
 * every target has ended, or the cgroup has been removed.
 */
#define INVPKG_IOC_SESSION_READ	_IOWR(INVPKG_IOC_TYPE, 0x03, struct invpkg_read)

/* For the thread that opened an INVPKG_TARGET_SELF session; ESRCH for others. */
#define INVPKG_IOC_SELF_READ	_IOR(INVPKG_IOC_TYPE, 0x04, struct invpkg_self_values)

#endif /* _UAPI_INVPKG_H */
