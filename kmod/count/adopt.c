// SPDX-License-Identifier: GPL-2.0
/* Searches the machine's tasks for those without a package, and creates theirs. */
#include <linux/sched/task.h>

#include "adopt.h"
#include "cpu.h"
#include "past.h"
#include "util/compat.h"

#define RETRY_DELAY (HZ / 10)

static void adopt_work_fn(struct work_struct *work);
static DECLARE_DELAYED_WORK(adopt_work, adopt_work_fn);

/* Searches by pid, since a walk of the task list cannot sleep and then resume. */
static struct task_struct *next_orphan(int *nr)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	pid = invpkg_find_ge_pid(*nr, &init_pid_ns);
	*nr = pid ? pid_nr(pid) + 1 : 0;
	if (pid)
		task = pid_task(pid, PIDTYPE_PID);
	task = task && !invpkg_thread_find(task) ? get_task_struct(task) : NULL;
	rcu_read_unlock();
	return task;
}

static int adopt_task(struct task_struct *task)
{
	struct invpkg_thread *thread;
	int err = invpkg_thread_create(task, true);

	if (err)
		return err == -EEXIST ? 0 : err;
	/* A session on all threads has a member on the untracked thread, so inherit from that. */
	rcu_read_lock();
	thread = invpkg_thread_find(task);
	if (thread) {
		struct invpkg_thread *untracked = this_cpu_read(invpkg_cpus.untracked);

		invpkg_past_adopt(thread->process, task);
		if (rcu_access_pointer(untracked->members))
			invpkg_store.ops.members_inherit(untracked, thread);
	}
	rcu_read_unlock();
	if (READ_ONCE(invpkg_store.nr_cgroup_sessions))
		invpkg_store.ops.cgroups_meet(task);
	return 0;
}

int invpkg_adopt(void)
{
	int nr = 1, err = 0;

	while (nr && !err) {
		struct task_struct *task = next_orphan(&nr);

		if (task) {
			err = adopt_task(task);
			put_task_struct(task);
		}
		cond_resched();
	}
	invpkg_cpus_refresh();
	return err;
}

void invpkg_adopt_later(void)
{
	queue_delayed_work(system_freezable_power_efficient_wq, &adopt_work, RETRY_DELAY);
}

static void adopt_work_fn(struct work_struct *work)
{
	if (invpkg_adopt())
		invpkg_adopt_later();
}

void invpkg_adopt_exit(void)
{
	cancel_delayed_work_sync(&adopt_work);
}
