/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The store: a package for every thread, and the processes that group them.
 *
 * Probes add to the store, under invpkg_store_lock, and only ever at the tail
 * of a list. Only a holder of invpkg_lock takes anything out. So a holder of
 * invpkg_lock can walk any list, and sleep on the way, with interrupts on.
 */
#ifndef INVPKG_STORE_PACKAGE_H
#define INVPKG_STORE_PACKAGE_H

#include <linux/llist.h>
#include <linux/rculist.h>
#include <linux/refcount.h>
#include <linux/sched.h>
#include <linux/seqlock.h>

#include "access.h"
#include "command.h"
#include "uapi/invpkg.h"
#include "util/compat.h"
#include "util/index.h"
#include "util/lock.h"

/* Nests in the scheduler's locks, and is never held over a loop that grows with the store. */
extern raw_spinlock_t invpkg_store_lock;

/*
 * The base set's counts on one core type. Times are in ticks of invpkg_clock().
 * Event n was counted for @full + @partial[n]: the usual slice, in which every
 * event is counted, touches no @partial.
 */
struct invpkg_tally {
	u64 run;
	u64 full;
	u64 count[INVPKG_MAX_BASE_EVENTS];
	u64 partial[INVPKG_MAX_BASE_EVENTS];
};

/* Software counts. The kernel keeps these itself, so they cost nothing at a switch. */
struct invpkg_soft {
	u64 switches;
	u64 migrations;
	u64 faults;
};

/* What is left to say of a process once its tasks are gone. */
struct invpkg_identity {
	char comm[INVPKG_COMM_LEN];
	u64 cgroup;
	kuid_t uid;
	int exit_status;
};

struct invpkg_thread {
	/* The key is the task, until its last switch. */
	struct invpkg_entry entry;
	struct invpkg_member __rcu *members;
	/* Written by the CPU that runs the thread. Covers its members' counts too. */
	seqcount_t seq;
	bool dead;
	/* The first stage of its process that still lacks its counts: see count/stage_sum.h. */
	unsigned int stage;
	struct invpkg_process *process;
	union {
		struct list_head sibling;
		struct rcu_head rcu;
	};
	struct llist_node to_reap;
	/*
	 * The counts that an unprivileged viewer may not see, or NULL: see past.h.
	 * Read under RCU.
	 */
	struct invpkg_thread *baseline;
	/* While the thread has a task, its figures are these plus the task's own. */
	struct invpkg_soft soft;
	/* Aligned, so that a slice of up to six events adds to one cache line. */
	struct invpkg_tally tally[] ____cacheline_aligned;
};

struct invpkg_process {
	/* The key is the signal_struct, while a thread lives. */
	struct invpkg_entry entry;
	union {
		struct list_head node;
		struct rcu_head rcu;
	};
	struct list_head threads;
	/* The sum of the reaped threads. The first one's package is reused to hold it. */
	struct invpkg_thread *exited;
	struct invpkg_gpu_package *gpu;
	/* The GPU counts that an unprivileged viewer may not see. Under invpkg_lock. */
	struct invpkg_gpu_mark *gpu_baseline;
	struct pid *pid;
	struct pid *parent;
	u64 id;
	u64 start_ns;
	struct invpkg_identity identity;
	/* NULL if it is not known. Under invpkg_store_lock. */
	struct invpkg_command *command;
	/* The store holds one; sessions and GPU jobs hold others. */
	refcount_t refs;
	/* Under invpkg_store_lock. */
	unsigned int nr_alive;
	u16 flags;
	u16 kind;
	/*
	 * What a viewer needs, to see the counts above the baselines: see
	 * count/past.h. @epoch counts the execs that have changed it.
	 */
	struct invpkg_clearance clearance;
	unsigned int epoch;
	/* A thread has left @threads, so @exited is set or is about to be. */
	bool lost_threads;
	/* @clearance still sufficed when it gave up its memory, which says if it is dumpable. */
	bool cleared_at_exit;
	/* Under invpkg_store_lock: its stages that wait to be sent, and all that were queued. */
	u8 nr_queued_stages;
	unsigned int stage;
	/* The last that was queued. It may have been freed. */
	struct invpkg_stage *last_stage;
};

/* What a stage and an ended process keep of a GPU package. */
struct invpkg_gpu_job_sums {
	u64 submitted, jobs, failed, untracked, latency_ns;
	/* Every one of the process's jobs was seen. */
	bool counted;
};

/*
 * Higher layers attach members and GPU counts to packages, and must hear of what
 * happens to them. No call here is made for a switch between living threads.
 */
struct invpkg_store_ops {
	/* These are called only for a thread, or a parent, that has members. */
	void (*members_inherit)(struct invpkg_thread *parent, struct invpkg_thread *child);
	void (*members_exec)(struct invpkg_thread *thread);
	void (*members_end)(struct invpkg_thread *thread);
	void (*members_reap)(struct invpkg_thread *thread);
	/* @task has been given a package, or has missed one. Only while a session has a cgroup. */
	void (*cgroups_meet)(struct task_struct *task);
	/* These deal with a process's GPU package. */
	struct invpkg_gpu_mark *(*gpu_mark)(const struct invpkg_gpu_package *package);
	bool (*gpu_pending)(struct invpkg_process *process);
	void (*gpu_free)(struct invpkg_gpu_package *package);
	void (*gpu_jobs)(const struct invpkg_process *process, const struct invpkg_gpu_mark *since,
			 struct invpkg_gpu_job_sums *jobs);
	/* The reaper is about to retire the threads that have ended so far. */
	void (*before_reaping)(void);
	/* The process's counts are final, and it is about to leave the store. */
	void (*process_ended)(const struct invpkg_process *process);
};

struct invpkg_store {
	struct invpkg_store_ops ops;
	struct list_head processes;
	/*
	 * These are not processes, but have rows like them: the idle tasks, the
	 * threads that have no package, and the sum of all that has exited. The first
	 * two have a thread for each CPU.
	 */
	struct invpkg_process *idle, *untracked, *exited;
	/* The length of each thread's @tally array. */
	unsigned int nr_tallies;
	/*
	 * When the probes began to see every birth, or U64_MAX before that. An older
	 * task has only been counted since load.
	 */
	u64 loaded_ns;
	/* Under invpkg_store_lock. */
	u64 last_id;
	u64 nr_untracked;
	unsigned int nr_processes, nr_threads, nr_cgroup_sessions;
};

extern struct invpkg_store invpkg_store;

static __always_inline struct invpkg_thread *invpkg_thread_of(struct invpkg_entry *entry)
{
	return entry ? container_of(entry, struct invpkg_thread, entry) : NULL;
}

static __always_inline struct invpkg_thread *invpkg_thread_find(const struct task_struct *task)
{
	return invpkg_thread_of(invpkg_index_find(&invpkg_index, task));
}

/* NULL after its last switch. Valid under RCU, which the kernel waits for before it frees one. */
static inline struct task_struct *invpkg_thread_task(const struct invpkg_thread *thread)
{
	return READ_ONCE(thread->entry.key);
}

/* The kernel pads a name with zeros, but ends a long one only after it has written it. */
static inline void invpkg_copy_comm(char *to, const char *from)
{
	static_assert(INVPKG_COMM_LEN == TASK_COMM_LEN);
	memcpy(to, from, INVPKG_COMM_LEN);
	to[INVPKG_COMM_LEN - 1] = 0;
	invpkg_pad_comm(to);
}

/* Only the first pid namespace has the rows that are no process's. */
static inline bool invpkg_process_in_namespace(const struct invpkg_process *process,
					       const struct invpkg_viewer *viewer)
{
	return viewer->pid_ns == &init_pid_ns || pid_nr_ns(process->pid, viewer->pid_ns);
}

/* An idle task goes by its CPU's number. */
static inline pid_t invpkg_task_tid(struct task_struct *task, struct pid_namespace *ns)
{
	return task->pid ? task_pid_nr_ns(task, ns) : task_cpu(task);
}

static __always_inline void invpkg_add_words(void *__restrict sum, const void *__restrict term,
					     size_t size)
{
#pragma GCC unroll 16
	for (size_t i = 0; i < size / sizeof(u64); i++)
		((u64 *)sum)[i] += ((const u64 *)term)[i];
}

static inline void invpkg_subtract_words(void *words, const void *term, size_t size)
{
	for (size_t i = 0; i < size / sizeof(u64); i++)
		((u64 *)words)[i] -= ((const u64 *)term)[i];
}

/*
 * Adds the thread's software counts to @sum, or with a @sign of -1 subtracts them.
 * Call under RCU and the thread's seqcount, or under invpkg_store_lock.
 */
void invpkg_soft_add(struct invpkg_soft *sum, const struct invpkg_thread *thread, int sign);
/* Under RCU: one consistent reading, with a tally for each core type. */
void invpkg_thread_read(struct invpkg_thread *thread, struct invpkg_soft *soft,
			struct invpkg_tally *tally);
/* Room for a thread's counts, zeroed. Freeing it waits for RCU readers, and takes NULL. */
struct invpkg_thread *invpkg_sum_alloc(bool may_sleep);
void invpkg_sum_free(struct invpkg_thread *sum);
/* Adds the counts of @thread, which must not be running. Under RCU or with interrupts off. */
void invpkg_sum_add(struct invpkg_thread *sum, const struct invpkg_thread *thread);
/* Frees one that nobody else has seen. */
void invpkg_sum_put(struct invpkg_thread *sum);
/* From the probe of an exec: the process takes the running task's command line. */
void invpkg_process_exec(struct invpkg_process *process);
/*
 * A task shows its new cgroup some time before a probe is told. So a process's own
 * identity leaves the cgroup to that probe, which first ends the stage.
 */
void invpkg_identity_update(struct invpkg_identity *identity, struct task_struct *task,
			    bool with_cgroup);
/* Under RCU: the package of @task's process, or NULL. */
struct invpkg_process *invpkg_process_of(struct task_struct *task);

/* Gives @task a package: at its birth, unless @may_sleep. -EEXIST if it has one or is exiting. */
int invpkg_thread_create(struct task_struct *task, bool may_sleep);
/* Notes that @task was born without a package. */
void invpkg_thread_missed(struct task_struct *task);
void invpkg_thread_bind_idle(struct invpkg_thread *thread, struct task_struct *task);
/* From @task's last switch. Returns its package, which the reaper must now be given. */
struct invpkg_thread *invpkg_thread_end(struct task_struct *task);
/* Under invpkg_lock: moves a dead thread's counts to its process. True if it was the last. */
bool invpkg_thread_retire(struct invpkg_thread *thread);
/* Under invpkg_lock: moves the counts of a process with no threads to the sum of the exited. */
void invpkg_process_retire(struct invpkg_process *process);
/* Under invpkg_lock: frees the packages that were retired, once no probe can see them. */
void invpkg_retired_flush(void);
/* Under invpkg_lock: the process that has @pid in the caller's namespace, or NULL. */
struct invpkg_process *invpkg_process_find(pid_t pid);
/* Under invpkg_lock: whether the access rules let @viewer see every thread that is alive. */
bool invpkg_process_visible(const struct invpkg_process *process,
			    const struct invpkg_viewer *viewer);

void invpkg_process_put(struct invpkg_process *process);

static inline struct invpkg_process *invpkg_process_get(struct invpkg_process *process)
{
	refcount_inc(&process->refs);
	return process;
}

/* Adds a thread with no task to the idle or the untracked process. NULL if there is no memory. */
struct invpkg_thread *invpkg_pseudo_thread_create(struct invpkg_process *process);

int invpkg_store_init(const struct invpkg_store_ops *ops);
void invpkg_store_exit(void);

#endif /* INVPKG_STORE_PACKAGE_H */
