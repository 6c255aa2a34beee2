// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/binfmts.h>

#include "cpu.h"
#include "hooks.h"
#include "member.h"
#include "store/adopt.h"
#include "store/past.h"
#include "util/compat.h"

/* Not sched_process_fork, which misses io_uring's threads. */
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
		invpkg_members_inherit(parent, invpkg_thread_find(task));
	rcu_read_unlock();
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	struct invpkg_thread *thread;

	rcu_read_lock();
	thread = invpkg_thread_find(task);
	if (thread) {
		invpkg_past_exec(thread);
		invpkg_members_exec(thread);
	} else {
		invpkg_adopt_later();	/* its new pid may lie behind the search */
	}
	rcu_read_unlock();
}

/* The clock may run on, stop or start again while the system sleeps. */
static void on_suspend_resume(void *data, const char *action, int val, bool start)
{
	if (!strcmp(action, start ? "syscore_resume" : "syscore_suspend"))
		invpkg_cpu_skip_time();
}

/* Deaths must be seen for as long as births are, so the switch comes first and goes last. */
static struct invpkg_probe probes[] = {
	{ "sched_switch", invpkg_cpu_switch },
	{ "sched_process_exec", on_exec },
	{ "task_newtask", on_new_task },
	{ "suspend_resume", on_suspend_resume },
};

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct invpkg_probe *probe = data;

	if (!probe->tracepoint && !strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int invpkg_probe_register(struct invpkg_probe *probe)
{
	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match_name, probe);
	if (!probe->tracepoint) {
		pr_err("this kernel has no %s tracepoint\n", probe->name);
		return -EOPNOTSUPP;
	}
	return tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
}

void invpkg_probe_unregister(struct invpkg_probe *probe)
{
	tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}

static void unregister_first(unsigned int nr)
{
	while (nr--)
		invpkg_probe_unregister(&probes[nr]);
	tracepoint_synchronize_unregister();
}

int invpkg_hooks_init(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		int err = invpkg_probe_register(&probes[i]);

		if (err) {
			unregister_first(i);
			return err;
		}
	}
	return 0;
}

void invpkg_hooks_exit(void)
{
	unregister_first(ARRAY_SIZE(probes));
}
