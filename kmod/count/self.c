// SPDX-License-Identifier: GPL-2.0
/*
 * Lets a thread read its own session, from a mapped page and the registers or by
 * ioctl. arm_pmu clears user access (PMUSERENR) whenever it restarts the PMU, which is
 * also the only time that it rewrites or moves a counter. So we grant access with a
 * bit pattern that it never writes: a reader that finds the pattern knows that its
 * page is good. A restart in a context switch aborts the reader's rseq section. One in
 * an interrupt does not, so the pattern is put back before the interrupt returns.
 */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <trace/events/irq.h>

#include "member.h"
#include "pmu/arch.h"
#include "self.h"
#include "util/compat.h"
#include "util/ioctl.h"
#include "util/probe.h"

static DEFINE_PER_CPU(struct irq_work, sweep_work);
/* The value of the user-access register, as perf had set it before we granted access. */
static DEFINE_PER_CPU(u64, perf_access);

/* Covers @nr_pages, and so whether the interrupt probe is registered. */
static DEFINE_MUTEX(probe_lock);
static unsigned int nr_pages;

/* The session never rotates, so each core type has one round. Returns the ticks missed. */
static __always_inline u64 add_values(const struct invpkg_plan *plan,
				      const struct invpkg_member *member, u64 *value)
{
	const struct invpkg_layout *layout = plan->layout, *end = layout + invpkg_max_types;
	unsigned int nr_events = plan->nr_events;
	u64 missed = 0;

	for (; layout < end; layout++) {
		const struct invpkg_type_sums *counts = invpkg_type_sums(member->words, layout);
		const struct invpkg_round_sums *sums = &counts->round[0];
		const u8 *counter_of = layout->rounds->counter_of;
		u64 counted = sums->time;

#pragma GCC unroll 8
		for (unsigned int i = 0; i < INVPKG_MAX_COUNTERS; i++) {
			if (i == nr_events)
				break;
			if (likely(counter_of[i] != INVPKG_NO_COUNTER))
				value[i] += sums->count[counter_of[i]];
			else
				counted = 0;
		}
		missed += counts->run - counted;
	}
	return missed;
}

/*
 * Writes the member's totals to its page. Returns false if they are not exact, which
 * only the ioctl can report.
 */
static bool publish(struct invpkg_cpu *cpu, const struct invpkg_member *member)
{
	const struct invpkg_plan *plan = member->plan;
	u64 value[INVPKG_MAX_COUNTERS] = {};

	if (add_values(plan, member, value) || member->round->counters & ~cpu->counters.active)
		return false;
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		struct invpkg_self_step *step = &plan->page->step[i];
		unsigned int counter = member->round->counter_of[i];

		if (counter == INVPKG_NO_COUNTER ||
		    !invpkg_arch_self_step(cpu->counters.event[counter],
					   cpu->counters.counting[counter].last, step))
			return false;
		step->total += value[i];
		step->action += plan->actions;
	}
	return true;
}

/* The reader is not running, on this CPU or any other, so these stores need no order. */
static void set_pages(struct invpkg_cpu *cpu, bool readable)
{
	struct invpkg_member *member;

	invpkg_for_each_member(member, cpu->thread) {
		struct invpkg_self_page *page;

		if (!member->mapped)
			continue;
		page = member->plan->page;
		page->step[member->plan->nr_events].total = ++page->sequence;
		WRITE_ONCE(page->cpu, readable && publish(cpu, member) ? smp_processor_id() :
									 INVPKG_SELF_NO_CPU);
	}
}

void invpkg_self_grant(struct invpkg_cpu *cpu)
{
	/* KVM keeps the register for its guest, and later restores what it found there. */
	bool allowed = cpu->counters.direct && !invpkg_runs_guest(invpkg_thread_task(cpu->thread));
	u64 access;

	/* A reader that we interrupted still needs access, even if its page is no longer good. */
	set_pages(cpu, allowed && !cpu->counters.careful);
	if (!allowed)
		return;
	access = invpkg_arch_user_access();
	if (access != INVPKG_SELF_GRANT) {
		__this_cpu_write(perf_access, access);
		invpkg_arch_set_user_access(INVPKG_SELF_GRANT);
	}
	cpu->granted = true;
}

static void take_access_back(void)
{
	if (invpkg_arch_user_access() == INVPKG_SELF_GRANT)
		invpkg_arch_set_user_access(__this_cpu_read(perf_access));
}

void __invpkg_self_revoke(struct invpkg_cpu *cpu)
{
	set_pages(cpu, false);
	cpu->granted = false;
	take_access_back();
	/* KVM is about to restore our grant, for whoever runs next. */
	if (invpkg_runs_guest(current))
		irq_work_queue(this_cpu_ptr(&sweep_work));
}

static void sweep(struct irq_work *work)
{
	if (!this_cpu_read(invpkg_cpus.granted))
		take_access_back();
}

static void on_irq_exit(void *data, int irq, struct irqaction *action, int ret)
{
	unsigned long flags;

	local_irq_save(flags);
	if (__this_cpu_read(invpkg_cpus.granted) && invpkg_arch_user_access() != INVPKG_SELF_GRANT)
		invpkg_cpu_refresh();
	local_irq_restore(flags);
}

static INVPKG_PROBE(irq_probe, irq_handler_exit, on_irq_exit);

notrace int invpkg_self_read(struct invpkg_plan *plan, unsigned int cmd, void __user *arg)
{
	struct invpkg_self_values values = {};
	struct invpkg_member *member;
	u64 missed = 0;

	local_irq_disable();
	member = invpkg_member_of(raw_cpu_read(invpkg_cpus.thread), plan);
	if (likely(member)) {
		invpkg_cpu_refresh();
		missed = add_values(plan, member, values.value);
	}
	local_irq_enable();
	if (unlikely(!member))
		return -ESRCH;
	values.missed_ns = unlikely(missed) ? max(invpkg_ticks_to_ns(missed), 1ULL) : 0;
	return invpkg_copy_out(cmd, arg, &values, sizeof(values));
}

static int start_publishing(struct invpkg_plan *plan)
{
	struct invpkg_member *member;
	struct invpkg_cpu *cpu;
	int err = 0;

	local_irq_disable();
	cpu = this_cpu_ptr(&invpkg_cpus);
	member = invpkg_member_of(cpu->thread, plan);
	if (!member)
		err = -ESRCH;
	else if (cpu->counters.careful)
		err = -EOPNOTSUPP;
	if (!err) {
		member->mapped = true;
		member->shape = 0;
		invpkg_cpu_refresh();
	}
	local_irq_enable();
	return err;
}

int invpkg_self_mmap(struct invpkg_plan *plan, struct vm_area_struct *vma)
{
	if (vma->vm_pgoff || vma_pages(vma) != 1 || vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EINVAL;
	if (!plan->page)
		return plan->owner->privileged ? -EOPNOTSUPP : -EPERM;
	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
	/* A child may drop its privileges. VM_IO keeps MADV_DOFORK from undoing this. */
	vm_flags_set(vma, VM_DONTCOPY | VM_IO);
	return start_publishing(plan) ?:
	       vm_insert_page(vma, vma->vm_start, virt_to_page(plan->page));
}

int invpkg_self_create(struct invpkg_plan *plan)
{
	struct invpkg_self_page *page;
	int err = 0;

	/* The registers run freely, so they tell of every task that ran before. */
	if (!plan->owner->privileged || !INVPKG_CAN_SELF_READ)
		return 0;
	page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!page)
		return -ENOMEM;
	page->cpu = INVPKG_SELF_NO_CPU;
	page->step[plan->nr_events].action = plan->actions + INVPKG_STEP_DONE;

	mutex_lock(&probe_lock);
	if (!nr_pages)
		err = invpkg_probe_register(&irq_probe);
	nr_pages += !err;
	mutex_unlock(&probe_lock);

	if (err)
		free_page((unsigned long)page);
	else
		plan->page = page;
	return err;
}

void invpkg_self_stop(struct invpkg_plan *plan)
{
	if (!plan->page)
		return;
	mutex_lock(&probe_lock);
	if (!--nr_pages)
		invpkg_probe_unregister(&irq_probe);
	mutex_unlock(&probe_lock);
}

/* The module loader does not relocate per-CPU data, so a static initialiser would leave NULL. */
void invpkg_self_init(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		per_cpu(sweep_work, nr) = IRQ_WORK_INIT_HARD(sweep);
}

void invpkg_self_exit(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		irq_work_sync(per_cpu_ptr(&sweep_work, nr));
}
