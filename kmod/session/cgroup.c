// SPDX-License-Identifier: GPL-2.0
/* Follows threads into and out of the cgroups that sessions count. */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "account.h"
#include "cgroup.h"
#include "count/cpu.h"
#include "join.h"
#include "util/probe.h"

static LIST_HEAD(followed);

/* Under RCU. */
static bool is_inside(const struct invpkg_session *session, struct task_struct *task)
{
	return task && task->pid && task_under_cgroup_hierarchy(task, session->cgroup->root);
}

bool invpkg_cgroup_has(const struct invpkg_session *session, const struct invpkg_thread *thread)
{
	bool inside;

	rcu_read_lock();
	inside = is_inside(session, invpkg_thread_task(thread));
	rcu_read_unlock();
	return inside;
}

bool invpkg_cgroups_nest(const struct invpkg_session *a, const struct invpkg_session *b)
{
	return a->cgroup && b->cgroup && (invpkg_cgroup_is_below(a->cgroup->root, b->cgroup->root) ||
					  invpkg_cgroup_is_below(b->cgroup->root, a->cgroup->root));
}

/* A row keeps the name and the cgroup that its thread last had inside. */
static void keep_identity(struct invpkg_member *member, struct task_struct *task, bool inside)
{
	raw_spin_lock(&invpkg_account_lock);
	invpkg_identity_update(&member->account->identity, task, inside);
	raw_spin_unlock(&invpkg_account_lock);
	invpkg_copy_comm(member->comm, task->comm);
}

/*
 * Makes the thread's member, if it has one, agree with where the thread is now. Whoever
 * moves a thread or gives it a member calls this afterwards, so the last of them is right.
 * With @interrupt, or if anything changed, a slice that is open ends at once.
 */
static void update_member(struct invpkg_session *session, struct invpkg_thread *thread,
			  bool interrupt)
{
	struct invpkg_member *member;
	struct task_struct *task;
	unsigned long flags;
	bool inside;

	rcu_read_lock();
	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	task = invpkg_thread_task(thread);
	member = task ? invpkg_member_of(thread, &session->plan) : NULL;
	if (!member)
		goto unlock;
	inside = is_inside(session, task);
	if (inside || !member->away)
		keep_identity(member, task, inside);
	if (inside == member->away) {
		WRITE_ONCE(member->account->gpu_mixed, true);
		invpkg_member_set_away(member, !inside);
		interrupt = true;
	}
	if (interrupt) {
		/* A thread that changes its CPU after we have looked finds our changes there. */
		smp_mb();
		invpkg_cpu_refresh_soon(task_cpu(task));
	}
unlock:
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
	rcu_read_unlock();
}

/* Under RCU. @thread is NULL if there was no memory for the task's package. */
static void follow(struct invpkg_cgroup *cgroup, struct task_struct *task,
		   struct invpkg_thread *thread)
{
	struct invpkg_session *session = cgroup->session;
	bool enters = is_inside(session, task) &&
		      !(thread && invpkg_member_of(thread, &session->plan));

	if (enters && !(thread && invpkg_member_enter(session, thread))) {
		WRITE_ONCE(cgroup->missed, true);
		schedule_work(&cgroup->work);
	} else if (thread) {
		update_member(session, thread, enters && invpkg_task_state(task) != TASK_NEW);
	}
}

void invpkg_cgroups_meet(struct task_struct *task)
{
	struct invpkg_cgroup *cgroup;

	/* Either on_move() finds the task's package, or we find its new cgroup. */
	smp_mb();
	rcu_read_lock();
	list_for_each_entry_rcu(cgroup, &followed, node)
		follow(cgroup, task, invpkg_thread_find(task));
	rcu_read_unlock();
}

static int attach_threads(struct invpkg_session *session)
{
	struct invpkg_process *process;
	struct invpkg_thread *thread;
	int err;

	list_for_each_entry_lockless(process, &invpkg_store.processes, node) {
		struct invpkg_account *account = NULL;

		list_for_each_entry_lockless(thread, &process->threads, sibling) {
			cond_resched();
			if (!invpkg_cgroup_has(session, thread))
				continue;
			err = invpkg_member_attach(session, thread, &account);
			if (err)
				return err;
			update_member(session, thread, false);
		}
	}
	return 0;
}

int invpkg_cgroup_attach(struct invpkg_session *session)
{
	raw_spin_lock_irq(&invpkg_store_lock);
	list_add_rcu(&session->cgroup->node, &followed);
	WRITE_ONCE(invpkg_store.nr_cgroup_sessions, invpkg_store.nr_cgroup_sessions + 1);
	raw_spin_unlock_irq(&invpkg_store_lock);
	/* Either on_move() finds the session, or we find the thread's new cgroup. */
	smp_mb();
	return attach_threads(session);
}

void invpkg_cgroup_detach(struct invpkg_session *session)
{
	if (!session->cgroup || list_empty(&session->cgroup->node))
		return;
	raw_spin_lock_irq(&invpkg_store_lock);
	list_del_rcu(&session->cgroup->node);
	WRITE_ONCE(invpkg_store.nr_cgroup_sessions, invpkg_store.nr_cgroup_sessions - 1);
	raw_spin_unlock_irq(&invpkg_store_lock);
}

static void catch_up(struct work_struct *work)
{
	struct invpkg_cgroup *cgroup = container_of(work, struct invpkg_cgroup, work);
	struct invpkg_session *session = cgroup->session;

	mutex_lock(&invpkg_lock);
	if (!session->closing && READ_ONCE(cgroup->missed)) {
		WRITE_ONCE(cgroup->missed, false);
		invpkg_accounts_mark_incomplete(session);
		attach_threads(session);
		invpkg_cpus_refresh();
	}
	mutex_unlock(&invpkg_lock);
	wake_up_interruptible(&session->wait);
}

int invpkg_cgroup_create(struct invpkg_session *session, int fd)
{
	struct cgroup *root = invpkg_cgroup_from_fd(fd);

	/* The caller would take ENOENT to mean that an event is unknown. */
	if (IS_ERR(root))
		return PTR_ERR(root) == -ENOENT ? -ESRCH : PTR_ERR(root);
	session->cgroup = kzalloc(sizeof(*session->cgroup), GFP_KERNEL_ACCOUNT);
	if (!session->cgroup) {
		invpkg_cgroup_put(root);
		return -ENOMEM;
	}
	session->cgroup->session = session;
	session->cgroup->root = root;
	INIT_LIST_HEAD(&session->cgroup->node);
	INIT_WORK(&session->cgroup->work, catch_up);
	return 0;
}

void invpkg_cgroup_free(struct invpkg_session *session)
{
	if (!session->cgroup)
		return;
	cancel_work_sync(&session->cgroup->work);
	invpkg_cgroup_put(session->cgroup->root);
	kfree(session->cgroup);
}

#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>

/* A task that has no package yet is about to meet the sessions. */
static void follow_move(struct invpkg_cgroup *cgroup, struct task_struct *task)
{
	struct invpkg_thread *thread = invpkg_thread_find(task);

	if (thread)
		follow(cgroup, task, thread);
}

/* The kernel has just walked the same threads, with interrupts off too. */
static void on_move(void *data, struct cgroup *to, const char *path, struct task_struct *task,
		    bool threadgroup)
{
	struct invpkg_cgroup *cgroup;
	struct task_struct *each;

	if (to->root->hierarchy_id)
		return;
	/* Pairs with invpkg_cgroups_meet() and invpkg_cgroup_attach(). */
	smp_mb();
	rcu_read_lock();
	list_for_each_entry_rcu(cgroup, &followed, node) {
		if (threadgroup)
			for_each_thread(task, each)
				follow_move(cgroup, each);
		else
			follow_move(cgroup, task);
	}
	rcu_read_unlock();
}

static void on_removal(void *data, struct cgroup *removed, const char *path)
{
	struct invpkg_cgroup *cgroup;

	rcu_read_lock();
	list_for_each_entry_rcu(cgroup, &followed, node)
		if (cgroup->root == removed)
			schedule_work(&cgroup->work);
	rcu_read_unlock();
}

static INVPKG_PROBE(move_probe, cgroup_attach_task, on_move);
static INVPKG_PROBE(removal_probe, cgroup_rmdir, on_removal);
#endif

static struct invpkg_probe *const probes[] = {
#ifdef CONFIG_CGROUPS
	&move_probe, &removal_probe,
#endif
};

int invpkg_cgroups_init(void)
{
	return invpkg_probes_register(probes, ARRAY_SIZE(probes));
}

void invpkg_cgroups_exit(void)
{
	invpkg_probes_unregister(probes, ARRAY_SIZE(probes));
}
