// SPDX-License-Identifier: GPL-2.0
/* The life of packages: creating them at birth, ending them, and folding them into sums. */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "package.h"
#include "pmu/core_type.h"
#include "recent.h"
#include "util/pool.h"

/* On PREEMPT_RT every fork draws on the reserve; elsewhere only a failed allocation does. */
#define RESERVE (IS_ENABLED(CONFIG_PREEMPT_RT) ? 512 : 64)
/* One RCU callback frees this many at most. */
#define RETIRE_BATCH 32

DEFINE_RAW_SPINLOCK(invpkg_store_lock);
struct invpkg_store invpkg_store;

static struct invpkg_pool thread_pool, process_pool;
/* Under invpkg_lock: threads that share the wait for a grace period. */
static LLIST_HEAD(retired);
static unsigned int nr_retired;

static void soft_add_task(struct invpkg_soft *sum, const struct task_struct *task, int sign)
{
	sum->switches += sign * ((u64)READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw));
	sum->migrations += sign * READ_ONCE(task->se.nr_migrations);
	sum->faults += sign * ((u64)READ_ONCE(task->min_flt) + READ_ONCE(task->maj_flt));
}

void invpkg_soft_add(struct invpkg_soft *sum, const struct invpkg_thread *thread, int sign)
{
	const struct task_struct *task = invpkg_thread_task(thread);

	sum->switches += sign * thread->soft.switches;
	sum->migrations += sign * thread->soft.migrations;
	sum->faults += sign * thread->soft.faults;
	if (task)
		soft_add_task(sum, task, sign);
}

void invpkg_thread_read(struct invpkg_thread *thread, struct invpkg_soft *soft,
			struct invpkg_tally *tally)
{
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&thread->seq);
		*soft = (struct invpkg_soft){};
		invpkg_soft_add(soft, thread, 1);
		memcpy(tally, thread->tally, invpkg_nr_types * sizeof(*tally));
	} while (read_seqcount_retry(&thread->seq, seq));
}

struct invpkg_thread *invpkg_sum_alloc(bool may_sleep)
{
	return may_sleep ? invpkg_pool_alloc(&thread_pool) : invpkg_pool_get(&thread_pool);
}

static void thread_free(struct invpkg_thread *thread)
{
	if (thread && thread->baseline)
		invpkg_pool_put(&thread_pool, thread->baseline);
	invpkg_pool_put(&thread_pool, thread);
}

static void sum_free(struct rcu_head *rcu)
{
	thread_free(container_of(rcu, struct invpkg_thread, rcu));
}

void invpkg_sum_free(struct invpkg_thread *sum)
{
	if (sum)
		call_rcu(&sum->rcu, sum_free);
}

void invpkg_sum_add(struct invpkg_thread *sum, const struct invpkg_thread *thread)
{
	invpkg_soft_add(&sum->soft, thread, 1);
	for (unsigned int t = 0; t < invpkg_store.nr_tallies; t++)
		invpkg_add_words(&sum->tally[t], &thread->tally[t], sizeof(sum->tally[t]));
}

void invpkg_sum_put(struct invpkg_thread *sum)
{
	thread_free(sum);
}

void invpkg_process_exec(struct invpkg_process *process)
{
	struct invpkg_command *command = invpkg_command_of_current();
	unsigned long flags;

	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	swap(process->command, command);
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
	invpkg_command_put(command);
}

void invpkg_identity_update(struct invpkg_identity *identity, struct task_struct *task,
			    bool with_cgroup)
{
	if (!task->pid)
		return;
	/*
	 * Only the leader updates the name, since task->group_leader may be gone by
	 * another's last switch.
	 */
	if (thread_group_leader(task))
		invpkg_copy_comm(identity->comm, task->comm);
	rcu_read_lock();
	identity->uid = __task_cred(task)->uid;
#ifdef CONFIG_CGROUPS
	if (with_cgroup)
		identity->cgroup = cgroup_id(task_dfl_cgroup(task));
#endif
	rcu_read_unlock();
	if (task->signal->flags & SIGNAL_GROUP_EXIT)
		identity->exit_status = task->signal->group_exit_code;
}

struct invpkg_process *invpkg_process_of(struct task_struct *task)
{
	struct invpkg_entry *entry = invpkg_index_find(&invpkg_index, task->signal);

	return entry ? container_of(entry, struct invpkg_process, entry) : NULL;
}

static void process_link(struct invpkg_process *process)
{
	INIT_LIST_HEAD(&process->threads);
	refcount_set(&process->refs, 1);
	list_add_tail_rcu(&process->node, &invpkg_store.processes);
}

static u16 process_flags(struct task_struct *task)
{
	u16 flags = task->flags & PF_KTHREAD ? INVPKG_ROW_KERNEL : 0;

	if (task->group_leader->start_time < READ_ONCE(invpkg_store.loaded_ns))
		return flags | INVPKG_ROW_BEFORE_LOAD;
	if (!thread_group_leader(task) || invpkg_task_state(task) != TASK_NEW)
		return flags | INVPKG_ROW_INCOMPLETE;
	return flags;
}

static void process_start(struct invpkg_process *process, struct task_struct *task, bool newborn)
{
	const struct invpkg_process *parent = newborn ? invpkg_process_of(current) : NULL;

	if (parent)
		process->command = invpkg_command_get(parent->command);
	process->id = ++invpkg_store.last_id;
	process->start_ns = task->group_leader->start_time;
	process->flags = process_flags(task);
	/* Only a newborn is sure to keep its mm. invpkg_past_adopt() checks the others'. */
	process->clearance = invpkg_clearance_of(task, newborn ? task->mm : NULL);
	process->pid = get_pid(task_tgid(task));
	process->parent = get_pid(task_tgid(rcu_dereference(task->real_parent)));
	invpkg_copy_comm(process->identity.comm, task->group_leader->comm);
	invpkg_identity_update(&process->identity, task, true);
	invpkg_index_add(&process->entry, task->signal);
	process_link(process);
	invpkg_store.nr_processes++;
}

static void thread_link(struct invpkg_thread *thread, struct invpkg_process *process)
{
	seqcount_init(&thread->seq);
	thread->process = process;
	thread->stage = process->stage;
	process->nr_alive++;
	list_add_tail_rcu(&thread->sibling, &process->threads);
}

static void thread_bind(struct invpkg_thread *thread, struct task_struct *task)
{
	soft_add_task(&thread->soft, task, -1);
	invpkg_index_add(&thread->entry, task);
}

/* Takes *@spare if the task's process has no package yet. */
static int thread_start(struct invpkg_thread *thread, struct invpkg_process **spare,
			struct task_struct *task, bool newborn)
{
	struct invpkg_process *process;

	/* A task that is not exiting yet takes this lock at its last switch, and finds us. */
	if (task->flags & PF_EXITING || invpkg_thread_find(task))
		return -EEXIST;
	process = invpkg_process_of(task);
	if (!process) {
		if (!*spare)
			return -ENOMEM;
		swap(process, *spare);
		process_start(process, task, newborn);
	}
	thread_link(thread, process);
	thread_bind(thread, task);
	invpkg_store.nr_threads++;
	return 0;
}

int invpkg_thread_create(struct task_struct *task, bool may_sleep)
{
	void *(*allocate)(struct invpkg_pool *) = may_sleep ? invpkg_pool_alloc : invpkg_pool_get;
	struct invpkg_thread *thread = allocate(&thread_pool);
	struct invpkg_process *spare = NULL;
	unsigned long flags;
	bool known;
	int err;

	if (!thread)
		return -ENOMEM;
	rcu_read_lock();
	known = invpkg_process_of(task);
	rcu_read_unlock();
	if (!known)
		spare = allocate(&process_pool);

	rcu_read_lock();
	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	err = thread_start(thread, &spare, task, !may_sleep);
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
	rcu_read_unlock();

	invpkg_pool_put(&process_pool, spare);
	if (err)
		invpkg_pool_put(&thread_pool, thread);
	return err;
}

void invpkg_thread_missed(struct task_struct *task)
{
	struct invpkg_process *process;
	unsigned long flags;

	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	invpkg_store.nr_untracked++;
	process = invpkg_process_of(task);
	if (process)
		process->flags |= INVPKG_ROW_INCOMPLETE;
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
}

/* The kernel does not export its idle tasks, so each is met at its first switch. */
void invpkg_thread_bind_idle(struct invpkg_thread *thread, struct task_struct *task)
{
	raw_spin_lock(&invpkg_store_lock);
	raw_write_seqcount_begin(&thread->seq);
	thread_bind(thread, task);
	raw_write_seqcount_end(&thread->seq);
	raw_spin_unlock(&invpkg_store_lock);
}

static void thread_stop(struct invpkg_thread *thread, struct task_struct *task)
{
	struct invpkg_process *process = thread->process;

	invpkg_identity_update(&process->identity, task, false);
	raw_write_seqcount_begin(&thread->seq);
	if (rcu_access_pointer(thread->members))
		invpkg_store.ops.members_end(thread);
	soft_add_task(&thread->soft, task, 1);
	invpkg_index_remove(&thread->entry);
	WRITE_ONCE(thread->dead, true);
	raw_write_seqcount_end(&thread->seq);

	invpkg_store.nr_threads--;
	if (!--process->nr_alive)
		invpkg_index_remove(&process->entry);
}

struct invpkg_thread *invpkg_thread_end(struct task_struct *task)
{
	struct invpkg_thread *thread;

	raw_spin_lock(&invpkg_store_lock);
	thread = invpkg_thread_find(task);
	if (thread)
		thread_stop(thread, task);
	raw_spin_unlock(&invpkg_store_lock);
	return thread;
}

static void process_free(struct rcu_head *rcu)
{
	struct invpkg_process *process = container_of(rcu, struct invpkg_process, rcu);

	if (process->gpu) {
		invpkg_store.ops.gpu_free(process->gpu);
		kfree(process->gpu_baseline);
	}
	invpkg_command_put(process->command);
	put_pid(process->pid);
	put_pid(process->parent);
	invpkg_pool_put(&process_pool, process);
}

void invpkg_process_put(struct invpkg_process *process)
{
	if (refcount_dec_and_test(&process->refs))
		call_rcu(&process->rcu, process_free);
}

static void free_retired(struct rcu_head *rcu)
{
	struct invpkg_thread *first = container_of(rcu, struct invpkg_thread, rcu), *thread, *next;

	llist_for_each_entry_safe(thread, next, &first->to_reap, to_reap) {
		if (thread->process && refcount_dec_and_test(&thread->process->refs))
			process_free(&thread->process->rcu);
		thread_free(thread);
	}
}

void invpkg_retired_flush(void)
{
	struct llist_node *first = __llist_del_all(&retired);

	nr_retired = 0;
	if (first)
		call_rcu(&llist_entry(first, struct invpkg_thread, to_reap)->rcu, free_retired);
}

/* Frees @thread after a grace period, and then drops the store's reference to @process, if any. */
static void retire(struct invpkg_thread *thread, struct invpkg_process *process)
{
	thread->process = process;
	__llist_add(&thread->to_reap, &retired);
	if (++nr_retired == RETIRE_BATCH)
		invpkg_retired_flush();
}

static void add_baseline(struct invpkg_thread *sum, struct invpkg_thread *thread)
{
	if (!sum->baseline)
		swap(sum->baseline, thread->baseline);
	else if (thread->baseline)
		invpkg_sum_add(sum->baseline, thread->baseline);
}

bool invpkg_thread_retire(struct invpkg_thread *thread)
{
	struct invpkg_process *process = thread->process;
	bool last;

	raw_spin_lock_irq(&invpkg_store_lock);
	list_del(&thread->sibling);
	last = list_empty(&process->threads);
	process->lost_threads = true;
	raw_spin_unlock_irq(&invpkg_store_lock);

	/* Keeping the first thread as the sum saves each process the room for one. */
	if (process->exited) {
		invpkg_sum_add(process->exited, thread);
		add_baseline(process->exited, thread);
		retire(thread, NULL);
	} else {
		process->exited = thread;
	}
	return last;
}

void invpkg_process_retire(struct invpkg_process *process)
{
	raw_spin_lock_irq(&invpkg_store_lock);
	list_del(&process->node);
	invpkg_store.nr_processes--;
	raw_spin_unlock_irq(&invpkg_store_lock);
	invpkg_sum_add(invpkg_store.exited->exited, process->exited);
	retire(process->exited, process);
}

struct invpkg_process *invpkg_process_find(pid_t pid)
{
	struct invpkg_process *process = NULL;
	struct task_struct *task;

	lockdep_assert_held(&invpkg_lock);
	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_TGID);
	if (task)
		process = invpkg_process_of(task);
	rcu_read_unlock();
	return process;
}

bool invpkg_process_visible(const struct invpkg_process *process,
			    const struct invpkg_viewer *viewer)
{
	struct invpkg_thread *thread;
	bool allowed = false;

	if (viewer->privileged)
		return true;
	if (process->kind != INVPKG_ROW_PROCESS)
		return false;
	list_for_each_entry_lockless(thread, &process->threads, sibling) {
		enum invpkg_verdict verdict = INVPKG_UNDECIDED;
		struct task_struct *task;

		rcu_read_lock();
		task = invpkg_thread_task(thread);
		if (task)
			verdict = invpkg_may_see(viewer, task);
		rcu_read_unlock();
		if (verdict == INVPKG_DENIED)
			return false;
		allowed |= verdict == INVPKG_ALLOWED;
		cond_resched();
	}
	return allowed;
}

static struct invpkg_process *pseudo_process_create(u16 kind, const char *name)
{
	struct invpkg_process *process = invpkg_pool_alloc(&process_pool);

	if (!process)
		return NULL;
	process->kind = kind;
	strscpy(process->identity.comm, name, sizeof(process->identity.comm));
	process_link(process);
	return process;
}

struct invpkg_thread *invpkg_pseudo_thread_create(struct invpkg_process *process)
{
	struct invpkg_thread *thread = invpkg_pool_alloc(&thread_pool);

	if (thread)
		thread_link(thread, process);
	return thread;
}

static int pseudo_processes_create(void)
{
	struct invpkg_store *store = &invpkg_store;

	store->idle = pseudo_process_create(INVPKG_ROW_IDLE, "idle");
	store->untracked = pseudo_process_create(INVPKG_ROW_UNTRACKED, "untracked");
	store->exited = pseudo_process_create(INVPKG_ROW_EXITED, "exited");
	if (!store->idle || !store->untracked || !store->exited)
		return -ENOMEM;
	store->exited->exited = invpkg_pool_alloc(&thread_pool);
	return store->exited->exited ? 0 : -ENOMEM;
}

int invpkg_store_init(const struct invpkg_store_ops *ops)
{
	struct invpkg_thread *thread;
	int err;

	invpkg_store.ops = *ops;
	INIT_LIST_HEAD(&invpkg_store.processes);
	invpkg_store.loaded_ns = U64_MAX;
	invpkg_store.nr_tallies = invpkg_max_types;

	err = invpkg_pool_init(&thread_pool, "invpkg_thread",
			       struct_size(thread, tally, invpkg_store.nr_tallies), RESERVE) ?:
	      invpkg_pool_init(&process_pool, "invpkg_process", sizeof(struct invpkg_process),
			       RESERVE) ?:
	      invpkg_commands_init() ?: invpkg_recent_init() ?: pseudo_processes_create();
	if (err)
		invpkg_store_exit();
	return err;
}

/* The probes are gone, and so is every other holder of a reference. */
void invpkg_store_exit(void)
{
	struct invpkg_process *process, *next_process;
	struct invpkg_thread *thread, *next_thread;

	list_for_each_entry_safe(process, next_process, &invpkg_store.processes, node) {
		list_for_each_entry_safe(thread, next_thread, &process->threads, sibling) {
			thread_free(thread);
			cond_resched();
		}
		thread_free(process->exited);
		/*
		 * No reader is left to wait for, and RCU would run thousands of
		 * callbacks in one go.
		 */
		if (refcount_dec_and_test(&process->refs))
			process_free(&process->rcu);
		cond_resched();
	}
	rcu_barrier();
	invpkg_recent_exit();
	invpkg_commands_exit();
	invpkg_pool_destroy(&process_pool);
	invpkg_pool_destroy(&thread_pool);
}
