// SPDX-License-Identifier: GPL-2.0
/*
 * The probes for the events of a thread's life and for system sleep, and the switch
 * hook's registration.
 */
#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <trace/events/power.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "adopt.h"
#include "cpu.h"
#include "hooks.h"
#include "past.h"
#include "stage.h"
#include "util/compat.h"
#include "store/removed_cgroups.h"
#include "util/probe.h"

/* This uses task_newtask, because sched_process_fork misses io_uring's threads. */
static void on_new_task(void *data, struct task_struct *task, invpkg_clone_flags flags)
{
	struct invpkg_thread *parent;

	if (invpkg_thread_create(task, false) == -ENOMEM) {
		invpkg_thread_missed(task);
		invpkg_adopt_later();
	}
	rcu_read_lock();
	parent = this_cpu_read(invpkg_cpus.thread);
	if (rcu_access_pointer(parent->members))
		invpkg_store.ops.members_inherit(parent, invpkg_thread_find(task));
	rcu_read_unlock();
	if (unlikely(READ_ONCE(invpkg_store.nr_cgroup_sessions)))
		invpkg_store.ops.cgroups_meet(task);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	struct invpkg_thread *thread;

	rcu_read_lock();
	thread = invpkg_thread_find(task);
	if (thread) {
		invpkg_past_exec(thread);
		invpkg_process_exec(thread->process);
		if (rcu_access_pointer(thread->members))
			invpkg_store.ops.members_exec(thread);
	} else {
		invpkg_adopt_later();	/* its new pid may lie behind the search */
	}
	rcu_read_unlock();
}

static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	invpkg_stage_rename(task, comm);
}

#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>

/* The tracepoint serves every hierarchy, and rows name the unified one. */
static void on_cgroup_attach(void *data, struct cgroup *cgroup, const char *path,
			     struct task_struct *task, bool threadgroup)
{
	if (!cgroup->root->hierarchy_id)
		invpkg_stage_move(task, cgroup_id(cgroup));
}

static void on_cgroup_rmdir(void *data, struct cgroup *cgroup, const char *path)
{
	if (!cgroup->root->hierarchy_id)
		invpkg_removed_cgroup_add(cgroup_id(cgroup), path);
}

static INVPKG_PROBE(cgroup_probe, cgroup_attach_task, on_cgroup_attach);
static INVPKG_PROBE(rmdir_probe, cgroup_rmdir, on_cgroup_rmdir);
#endif

#ifdef INVPKG_HAVE_EXIT_MMAP
#include <trace/events/mmap.h>

static void on_exit_mmap(void *data, struct mm_struct *mm)
{
	rcu_read_lock();
	invpkg_past_exit(this_cpu_read(invpkg_cpus.thread)->process, mm);
	rcu_read_unlock();
}

static INVPKG_PROBE(memory_probe, exit_mmap, on_exit_mmap);
#endif

/* The clock may run on, stop or start again while the system sleeps. */
static void on_suspend_resume(void *data, const char *action, int val, bool start)
{
	if (!strcmp(action, start ? "syscore_resume" : "syscore_suspend"))
		invpkg_cpu_skip_time();
}

static INVPKG_SWITCH_PROBE(switch_probe, invpkg_cpu_switch);
static INVPKG_PROBE(exec_probe, sched_process_exec, on_exec);
static INVPKG_PROBE(birth_probe, task_newtask, on_new_task);
static INVPKG_PROBE(rename_probe, task_rename, on_rename);
static INVPKG_PROBE(sleep_probe, suspend_resume, on_suspend_resume);

/* Deaths must be seen for as long as births are, so the switch comes first and goes last. */
static struct invpkg_probe *const probes[] = {
	&switch_probe, &exec_probe, &birth_probe, &sleep_probe, &rename_probe,
#ifdef CONFIG_CGROUPS
	&cgroup_probe, &rmdir_probe,
#endif
#ifdef INVPKG_HAVE_EXIT_MMAP
	&memory_probe,
#endif
};

int invpkg_hooks_init(void)
{
	return invpkg_probes_register(probes, ARRAY_SIZE(probes));
}

void invpkg_hooks_exit(void)
{
	invpkg_probes_unregister(probes, ARRAY_SIZE(probes));
}
