/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that differs between kernels. probes.mk finds out what this one has. */
#ifndef INVPKG_UTIL_COMPAT_H
#define INVPKG_UTIL_COMPAT_H

#include <linux/cgroup.h>
#include <linux/hrtimer.h>
#include <linux/llist.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/sched/coredump.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#ifndef CONFIG_PERF_EVENTS
#error "invpkg needs a kernel with CONFIG_PERF_EVENTS"
#endif
#ifndef CONFIG_TRACEPOINTS
#error "invpkg needs a kernel with CONFIG_TRACEPOINTS: enable CONFIG_FTRACE and any tracer"
#endif
#ifndef CONFIG_NET
#error "invpkg needs a kernel with CONFIG_NET, for netlink"
#endif
#ifndef CONFIG_MULTIUSER
#error "invpkg needs a kernel with CONFIG_MULTIUSER"
#endif

#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#ifdef INVPKG_HAVE_CLONE_FLAGS_U64
#define invpkg_clone_flags u64
#else
#define invpkg_clone_flags unsigned long
#endif

/* What to subtract from arm_pmu's hw.idx, modulo 32, to get the counter's number. */
#ifdef INVPKG_HAVE_CYCLE_IDX_31
#define INVPKG_ARM_IDX_BIAS 0
#else
#define INVPKG_ARM_IDX_BIAS 1
#endif

/* @mm is, or until its exit was, @task's. Call under RCU. */
#ifdef INVPKG_HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>

static inline bool invpkg_dumpable(struct task_struct *task, struct mm_struct *mm)
{
	return READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
}
#else
static inline bool invpkg_dumpable(struct task_struct *task, struct mm_struct *mm)
{
	return get_dumpable(mm) == SUID_DUMP_USER;
}
#endif

#ifndef INVPKG_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* What the hrtimer_start tracepoint passes after the timer. */
#ifdef INVPKG_HAVE_HRTIMER_WAS_ARMED
#define INVPKG_HRTIMER_START_ARGS	enum hrtimer_mode mode, bool was_armed
#else
#define INVPKG_HRTIMER_START_ARGS	enum hrtimer_mode mode
#endif

/* Where perf schedules one PMU on one CPU, and a task's events. The latter needs RCU. */
#ifdef INVPKG_HAVE_PERF_PMU_CONTEXT
#define invpkg_perf_cpu			struct perf_cpu_pmu_context
#define invpkg_perf_cpu_of(event)	container_of((event)->pmu_ctx, invpkg_perf_cpu, epc)
#define invpkg_perf_task_context(task)	READ_ONCE((task)->perf_event_ctxp)
#else
#define invpkg_perf_cpu			struct perf_cpu_context
#define invpkg_perf_cpu_of(event)	container_of((event)->ctx, invpkg_perf_cpu, ctx)
#define invpkg_perf_task_context(task)	READ_ONCE((task)->perf_event_ctxp[perf_hw_context])
#endif

/* The cgroup to which a perf event is confined, or NULL; and whether a task is in it. Under RCU. */
#ifdef CONFIG_CGROUP_PERF
#define invpkg_perf_cgroup_of(event) ({				\
	struct perf_cgroup *its = READ_ONCE((event)->cgrp);	\
								\
	its ? its->css.cgroup : NULL;				\
})
#define invpkg_in_perf_cgroup(task, ancestor) \
	cgroup_is_descendant(task_cgroup(task, perf_event_cgrp_id), ancestor)
#else
#define invpkg_perf_cgroup_of(event)		((void)(event), NULL)
#define invpkg_in_perf_cgroup(task, ancestor)	((void)(task), (void)(ancestor), false)
#endif

#if defined(CONFIG_ARM64) && defined(INVPKG_HAVE_KVM_HYP_SERVICES)
#include <linux/arm-smccc.h>
#include <asm/hypervisor.h>

#define invpkg_under_kvm()	kvm_arm_hyp_service_available(ARM_SMCCC_KVM_FUNC_FEATURES)
#else
#define invpkg_under_kvm()	false
#endif

#ifndef INVPKG_HAVE_VM_FLAGS_CLEAR
static inline void vm_flags_clear(struct vm_area_struct *vma, unsigned long flags)
{
	vma->vm_flags &= ~flags;
}

static inline void vm_flags_set(struct vm_area_struct *vma, unsigned long flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifdef INVPKG_HAVE_GENL_INFO_DUMP
#define invpkg_dump_attrs(cb) (genl_info_dump(cb)->attrs)
#else
#define invpkg_dump_attrs(cb) (genl_dumpit_info(cb)->attrs)
#endif

#ifdef INVPKG_HAVE_TASK_STATE_RENAMED
#define invpkg_task_state(task)	READ_ONCE((task)->__state)
#else
#define invpkg_task_state(task)	READ_ONCE((task)->state)
#endif

/* Before 5.17, the end of a task's last name stays behind a shorter one. */
static inline void invpkg_pad_comm(char *comm)
{
#ifndef INVPKG_HAVE_COMM_PADDED
	size_t length = strlen(comm);

	memset(comm + length, 0, TASK_COMM_LEN - length);
#endif
}

/* After "static", defines a probe on sched_switch, for a function that takes prev_state last. */
#ifdef INVPKG_HAVE_SWITCH_PREV_STATE
#define INVPKG_SWITCH_PROBE(variable, function) INVPKG_PROBE(variable, sched_switch, function)
#else
/* A waker may change the state meanwhile, but never to or from TASK_DEAD. */
#define INVPKG_SWITCH_PROBE(variable, function)							\
	notrace void variable##_call(void *data, bool preempt, struct task_struct *prev,	\
				     struct task_struct *next)					\
	{											\
		function(data, preempt, prev, next, invpkg_task_state(prev));			\
	}											\
	static INVPKG_PROBE(variable, sched_switch, variable##_call)
#endif

/*
 * Whether a thread can read its counters from the registers. That rests on arm_pmu clearing
 * PMUSERENR whenever it restarts the PMU, which it has done since it let perf's users read.
 */
#if defined(CONFIG_ARM64) && defined(CONFIG_RSEQ) && defined(INVPKG_HAVE_PERF_USER_READ)
#define INVPKG_CAN_SELF_READ true
#else
#define INVPKG_CAN_SELF_READ false
#endif

#if defined(CONFIG_ARM64) && !defined(ID_AA64DFR0_EL1_PMUVer_SHIFT)
#define ID_AA64DFR0_EL1_PMUVer_SHIFT ID_AA64DFR0_PMUVER_SHIFT
#endif

#ifdef CONFIG_CGROUPS
#define invpkg_cgroup_from_fd(fd)		cgroup_get_from_fd(fd)
#define invpkg_cgroup_put(cgroup)		cgroup_put(cgroup)
#define invpkg_cgroup_is_below(cgroup, root)	cgroup_is_descendant(cgroup, root)
#define invpkg_cgroup_is_removed(cgroup)	(!(READ_ONCE((cgroup)->self.flags) & CSS_ONLINE))
#else
#define invpkg_cgroup_from_fd(fd)		((void)(fd), ERR_PTR(-EBADF))
#define invpkg_cgroup_put(cgroup)		((void)(cgroup))
#define invpkg_cgroup_is_below(cgroup, root)	((cgroup) == (root))
#define invpkg_cgroup_is_removed(cgroup)	(!(cgroup))
#endif

/* Call under RCU. */
static inline struct pid *invpkg_find_ge_pid(int nr, struct pid_namespace *ns)
{
#ifdef INVPKG_HAVE_FIND_GE_PID
	return find_ge_pid(nr, ns);
#else
	return idr_get_next(&ns->idr, &nr);
#endif
}

#ifndef INVPKG_HAVE_LLIST_UNLOCKED
#define __llist_add	llist_add
#define __llist_del_all	llist_del_all
#endif

#ifndef INVPKG_HAVE_IRQ_WORK_INIT
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

/* Writes a backslash, and each byte that is not printable ASCII, as \xNN. */
static inline void invpkg_seq_escape(struct seq_file *seq, const char *text)
{
#ifdef INVPKG_HAVE_SEQ_ESCAPE_STR
	seq_escape_str(seq, text, ESCAPE_HEX | ESCAPE_NAP | ESCAPE_APPEND, "\\");
#else
	for (const u8 *c = (const u8 *)text; *c; c++) {
		if (*c < ' ' || *c > '~' || *c == '\\')
			seq_printf(seq, "\\x%02x", *c);
		else
			seq_putc(seq, *c);
	}
#endif
}

#ifdef INVPKG_HAVE_DRM
#include <linux/kthread.h>
#include <linux/pm_runtime.h>
#include <drm/gpu_scheduler.h>

#ifdef INVPKG_HAVE_PREPARE_JOB
#define invpkg_prepare_job prepare_job

static inline bool invpkg_sched_will_run(const struct drm_sched_job *job)
{
	return true;
}
#else
#define invpkg_prepare_job dependency

/* This hook is also called for the jobs of a stopped entity, by the task that kills them. */
static inline bool invpkg_sched_will_run(const struct drm_sched_job *job)
{
	return current == job->sched->thread;
}
#endif

/* Work on this queue that parks the scheduler excludes it from picking jobs. */
#ifdef INVPKG_HAVE_SCHED_WORKQUEUE
#define invpkg_sched_queue(sched)	((sched)->submit_wq)
#define invpkg_sched_park(sched)	((void)(sched))
#define invpkg_sched_unpark(sched)	((void)(sched))
#else
/* A reset parks the thread too, from this queue. */
#define invpkg_sched_queue(sched)	((sched)->timeout_wq)
#define invpkg_sched_park(sched)	kthread_park((sched)->thread)
#define invpkg_sched_unpark(sched)	kthread_unpark((sched)->thread)
#endif

/* Fails the build if @probe does not fit the tracepoint of a queued job. Needs its header. */
#if !defined(INVPKG_SCHED_TRACE_H)
#define invpkg_check_job_probe(probe)	((void)(probe))
#elif defined(INVPKG_HAVE_SCHED_JOB_QUEUE)
#define invpkg_check_job_probe(probe)	check_trace_callback_type_drm_sched_job_queue(probe)
#else
#define invpkg_check_job_probe(probe)	check_trace_callback_type_drm_sched_job(probe)
#endif

#ifdef INVPKG_HAVE_SCHED_CREDITS
#define invpkg_sched_in_flight(sched)	atomic_read(&(sched)->credit_count)
#else
#define invpkg_sched_in_flight(sched)	atomic_read(&(sched)->hw_rq_count)
#endif

#ifdef CONFIG_PM
#define invpkg_suspended_ns(dev)	pm_runtime_suspended_time(dev)
#else
#define invpkg_suspended_ns(dev)	((void)(dev), 0)
#endif
#endif /* INVPKG_HAVE_DRM */

/*
 * Like kvfree(), for @size bytes that may be megabytes. Before Linux 5.14, which also renamed
 * a task's state, vfree() lets no other task run. There we keep the pages past it, and free them
 * one by one.
 */
static inline void invpkg_kvfree_large(void *data, size_t size)
{
#ifdef INVPKG_HAVE_TASK_STATE_RENAMED
	kvfree(data);
#else
	size_t nr = is_vmalloc_addr(data) ? size / PAGE_SIZE : 0;
	struct page **pages = kmalloc_array(nr, sizeof(*pages), GFP_KERNEL | __GFP_NOWARN);

	for (size_t i = 0; pages && i < nr; i++) {
		pages[i] = vmalloc_to_page(data + i * PAGE_SIZE);
		get_page(pages[i]);
		cond_resched();
	}
	kvfree(data);
	for (size_t i = 0; pages && i < nr; i++) {
		__free_page(pages[i]);
		cond_resched();
	}
	kfree(pages);
#endif
}

#endif /* INVPKG_UTIL_COMPAT_H */
