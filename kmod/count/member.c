// SPDX-License-Identifier: GPL-2.0
/*
 * What the running thread does to its members: choosing their round, checking access,
 * and pausing and ending them.
 */
#include <linux/sched/signal.h>

#include "member.h"
#include "rotation.h"

DEFINE_RAW_SPINLOCK(invpkg_account_lock);

void invpkg_member_aim(struct invpkg_member *member, unsigned int type)
{
	const struct invpkg_layout *layout = &member->plan->layout[type];

	member->type = type;
	member->round = &layout->rounds[member->turn];
	member->counts = invpkg_type_sums(member->words, layout);
	member->sums = &member->counts->round[member->turn];
	member->shape = member->rotates || member->guarded || member->mapped ||
			member->plan->timeline ? 0 : member->round->shape;
	if (!member->shape)
		return;
	/* Pairs with invpkg_member_set_away(), so that one of the two clears the shape last. */
	smp_mb();
	if (READ_ONCE(member->selective))
		WRITE_ONCE(member->shape, 0);
}

void invpkg_member_set_away(struct invpkg_member *member, bool away)
{
	WRITE_ONCE(member->away, away);
	WRITE_ONCE(member->selective, away || invpkg_plan_tells_cpus_apart(member->plan));
	/* Pairs with invpkg_member_aim(). */
	smp_mb();
	WRITE_ONCE(member->shape, 0);
}

static void set_paused(struct invpkg_member *member, bool paused)
{
	struct invpkg_thread *thread = member->thread;

	raw_write_seqcount_begin(&thread->seq);
	invpkg_soft_add(&member->soft, thread, paused ? 1 : -1);
	member->paused_seq = raw_read_seqcount(&thread->seq);
	/* Pairs with invpkg_member_changed(), which reads @paused_seq without the seqcount. */
	smp_store_release(&member->state, paused ? INVPKG_MEMBER_PAUSED : INVPKG_MEMBER_COUNTING);
	raw_write_seqcount_end(&thread->seq);

	WRITE_ONCE(member->shape, 0);
	/* invpkg_member_aim() will restore the member's shape, which allows the quick switch. */
	if (!member->rotates)
		member->type = U8_MAX;
}

bool invpkg_member_admit(struct invpkg_member *member)
{
	const struct cpumask *cpus = member->plan->cpus;
	bool wanted = !READ_ONCE(member->away) &&
		      (!cpus || cpumask_test_cpu(smp_processor_id(), cpus));

	if (member->state == INVPKG_MEMBER_WAITING || member->state == INVPKG_MEMBER_ENDED)
		return false;
	if (wanted == (member->state == INVPKG_MEMBER_PAUSED))
		set_paused(member, !wanted);
	else if (wanted)
		WRITE_ONCE(member->state, INVPKG_MEMBER_COUNTING);
	return wanted;
}

/* On the thread's own CPU, inside its seqcount and with interrupts off. */
static void member_end(struct invpkg_member *member)
{
	if (member->state == INVPKG_MEMBER_WAITING || member->state == INVPKG_MEMBER_ENDED)
		return;
	invpkg_rotation_end_turn(member);
	if (member->state != INVPKG_MEMBER_PAUSED)
		invpkg_soft_add(&member->soft, member->thread, 1);
	/* What becomes of a thread outside the cgroup is no part of the session. */
	if (!READ_ONCE(member->away)) {
		invpkg_copy_comm(member->comm, current->comm);
		raw_spin_lock(&invpkg_account_lock);
		invpkg_identity_update(&member->account->identity, current, true);
		raw_spin_unlock(&invpkg_account_lock);
	}
	WRITE_ONCE(member->state, INVPKG_MEMBER_ENDED);
}

void invpkg_members_end(struct invpkg_thread *thread)
{
	struct invpkg_member *member;

	invpkg_for_each_member(member, thread)
		member_end(member);
}

/*
 * No tracepoint tells of a change in credentials or dumpability, so the slice
 * in which one happened is the first that the session does not get.
 */
bool invpkg_member_allowed(struct invpkg_member *member)
{
	struct mm_struct *mm = current->mm;

	/*
	 * An exiting task keeps its old address space as the active one until it is
	 * switched out.
	 */
	if (!mm && !member->exiting)
		mm = current->active_mm;
	member->exiting = !current->mm;
	if (invpkg_may_see_current(member->plan->owner, mm))
		return true;

	member_end(member);
	member->denied = true;
	/* Time that was not counted is what tells a reader that the counts are absent, not 0. */
	member->counts->run = max(member->counts->run, 1ULL);
	raw_spin_lock(&invpkg_account_lock);
	member->account->flags |= INVPKG_ROW_DENIED;
	raw_spin_unlock(&invpkg_account_lock);
	return false;
}

static bool measures_gpu(const struct invpkg_thread *thread)
{
	struct invpkg_member *member;

	invpkg_for_each_member(member, thread) {
		u8 state = READ_ONCE(member->state);

		if (member->plan->measures_gpu &&
		    (state == INVPKG_MEMBER_READY || state == INVPKG_MEMBER_COUNTING))
			return true;
	}
	return false;
}

struct invpkg_process *invpkg_process_get_current(bool *measured)
{
	struct invpkg_process *process;
	struct invpkg_thread *thread;

	rcu_read_lock();
	thread = invpkg_thread_find(current);
	process = thread ? invpkg_process_get(thread->process) : NULL;
	*measured = thread && measures_gpu(thread);
	rcu_read_unlock();
	return process;
}
