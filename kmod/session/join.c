// SPDX-License-Identifier: GPL-2.0
/* Makes threads members of a session: when it opens, and as they are born, move or exec. */
#include <linux/sched/signal.h>

#include "account.h"
#include "count/self.h"
#include "gpu/gpu.h"
#include "join.h"

static void member_name(struct invpkg_member *member, struct task_struct *task)
{
	member->tid = invpkg_task_tid(task, member->account->session->owner.pid_ns);
	invpkg_copy_comm(member->comm, task->comm);
}

/* Under invpkg_store_lock. */
static void member_start(struct invpkg_member *member)
{
	struct invpkg_account *account = member->account;

	/* Only the thread's next slice tells whether it is on one of the session's CPUs. */
	if (member->plan->cpus) {
		WRITE_ONCE(member->state, INVPKG_MEMBER_PAUSED);
	} else {
		invpkg_soft_add(&member->soft, member->thread, -1);
		WRITE_ONCE(member->state, INVPKG_MEMBER_READY);
	}
	WRITE_ONCE(account->started, true);
	WRITE_ONCE(account->session->started, true);
}

/* Privileged sessions come first, and so have the first choice of counters. */
static void add_to_thread(struct invpkg_member *member, struct invpkg_thread *thread)
{
	struct invpkg_member __rcu **link = &thread->members;
	struct invpkg_member *next;

	while ((next = rcu_dereference_raw(*link)) &&
	       invpkg_session_outranks(next->account->session, member->account->session))
		link = &next->next;
	RCU_INIT_POINTER(member->next, next);
	rcu_assign_pointer(*link, member);
}

static void member_link(struct invpkg_member *member, struct invpkg_thread *thread,
			struct invpkg_account *account, bool waits)
{
	struct invpkg_session *session = account->session;
	struct task_struct *task = invpkg_thread_task(thread);

	member->thread = thread;
	member->account = account;
	member->plan = &session->plan;
	member->id = ++session->last_id;
	member->type = U8_MAX;
	member->rotates = session->plan.rotates;
	member->selective = invpkg_plan_tells_cpus_apart(&session->plan);
	member->guarded = !session->owner.privileged && session->target != INVPKG_TARGET_SELF;
	member->seq_sent = INVPKG_NEVER_SENT;
	if (task) {
		member->start_ns = task->start_time;
		member_name(member, task);
	}
	if (!waits)
		member_start(member);

	account->nr_attached++;
	WRITE_ONCE(session->nr_attached, session->nr_attached + 1);
	list_add_tail_rcu(&member->node, &account->members);
	add_to_thread(member, thread);
}

/* Finds the account of a thread that joins late, as there was no memory at its birth. */
static struct invpkg_account *sibling_account(const struct invpkg_thread *thread,
					      const struct invpkg_session *session)
{
	struct invpkg_thread *first = list_first_entry(&thread->process->threads,
						       struct invpkg_thread, sibling);
	struct invpkg_member *member = invpkg_member_of(first, &session->plan);

	return member ? member->account : NULL;
}

/* Memory for join(), allocated before it takes its lock. It sets what it uses to NULL. */
struct spares {
	struct invpkg_member *member;
	struct invpkg_account *account;
};

/* Returns the thread's account; NULL if it had none and there was no point in joining. */
static struct invpkg_account *join(struct invpkg_session *session, struct invpkg_thread *thread,
				   struct invpkg_account *account, struct spares *spares, bool waits)
{
	struct invpkg_member *member;
	unsigned long flags;

	rcu_read_lock();
	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	member = invpkg_member_of(thread, &session->plan);
	if (member) {
		account = member->account;
	} else if (!thread->dead && !session->closing) {
		account = account ?: invpkg_account_outside(session, thread->process) ?:
			  invpkg_account_find(session, thread->process) ?:
			  sibling_account(thread, session);
		if (!account) {
			swap(account, spares->account);
			invpkg_account_link(account, session, thread->process);
		}
		swap(member, spares->member);
		member_link(member, thread, account, waits);
	}
	raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
	rcu_read_unlock();
	return account;
}

static bool spares_get(struct spares *spares, struct invpkg_session *session, bool with_account,
		       void *(*allocate)(struct invpkg_pool *))
{
	spares->member = allocate(&session->member_pool);
	spares->account = with_account ? allocate(&session->account_pool) : NULL;
	return spares->member && (spares->account || !with_account);
}

static void spares_put(struct spares *spares, struct invpkg_session *session)
{
	invpkg_pool_put(&session->member_pool, spares->member);
	invpkg_pool_put(&session->account_pool, spares->account);
}

/* Without this, a process that keeps the GPU's queues full would seem idle for a while. */
static void adopt_gpu_jobs(const struct invpkg_session *session, struct invpkg_thread *thread)
{
	struct task_struct *task;
	pid_t tid = 0;

	if (!session->gpu || session->target == INVPKG_TARGET_EXEC)
		return;
	if (session->target == INVPKG_TARGET_THREAD || session->target == INVPKG_TARGET_SELF) {
		rcu_read_lock();
		task = invpkg_thread_task(thread);
		tid = task ? task->pid : -1;
		rcu_read_unlock();
	}
	invpkg_gpu_adopt(READ_ONCE(thread->process->gpu), tid);
}

int invpkg_member_attach(struct invpkg_session *session, struct invpkg_thread *thread,
			 struct invpkg_account **account)
{
	bool first = !*account;
	struct spares spares;
	int err = -ENOMEM;

	lockdep_assert_held(&invpkg_lock);
	if (spares_get(&spares, session, first, invpkg_pool_alloc)) {
		*account = join(session, thread, *account, &spares,
				session->target == INVPKG_TARGET_EXEC);
		/* If join() used our new account, leave out the process's earlier GPU work. */
		err = first && !spares.account ? invpkg_account_mark_gpu(*account) : 0;
		if (!err && first && *account)
			adopt_gpu_jobs(session, thread);
	}
	spares_put(&spares, session);
	return err;
}

bool invpkg_member_enter(struct invpkg_session *session, struct invpkg_thread *thread)
{
	struct spares spares;
	bool ok = spares_get(&spares, session, true, invpkg_pool_get);

	if (ok) {
		/* A probe cannot take the mark that leaves out a process's earlier GPU work. */
		spares.account->gpu_mixed = READ_ONCE(thread->process->gpu);
		join(session, thread, NULL, &spares, false);
	}
	spares_put(&spares, session);
	return ok;
}

static bool inherit(struct invpkg_member *parent, struct invpkg_thread *child)
{
	struct invpkg_session *session = parent->account->session;
	struct invpkg_account *account = parent->account;
	struct spares spares;
	bool ok;

	if (account->process != child->process)
		account = NULL;
	ok = spares_get(&spares, session, !account, invpkg_pool_get);
	if (ok)
		join(session, child, account, &spares,
		     READ_ONCE(parent->state) == INVPKG_MEMBER_WAITING);
	spares_put(&spares, session);
	return ok;
}

void invpkg_members_inherit(struct invpkg_thread *parent, struct invpkg_thread *child)
{
	struct invpkg_member *member;
	unsigned long flags;

	invpkg_for_each_member(member, parent) {
		struct invpkg_account *account = member->account;

		if (!account->session->inherits || READ_ONCE(member->state) == INVPKG_MEMBER_ENDED)
			continue;
		if (child && inherit(member, child))
			continue;
		raw_spin_lock_irqsave(&invpkg_store_lock, flags);
		raw_spin_lock(&invpkg_account_lock);
		account->flags |= INVPKG_ROW_INCOMPLETE;
		raw_spin_unlock(&invpkg_account_lock);
		/*
		 * The missed thread is reported in the account's row, so the account must
		 * now get one.
		 */
		WRITE_ONCE(account->started, true);
		raw_spin_unlock_irqrestore(&invpkg_store_lock, flags);
	}
}

/* Returns whether the session may not see the program that the running thread has just loaded. */
static bool guard_new_program(struct invpkg_member *member)
{
	const struct invpkg_viewer *owner = &member->account->session->owner;

	if (owner->privileged)
		return false;
	/*
	 * A thread may count itself, but the new program did not ask to, and others
	 * hold the session.
	 */
	member->guarded = true;
	member->shape = 0;
	return !invpkg_may_see_current(owner, current->mm);
}

void invpkg_members_exec(struct invpkg_thread *thread)
{
	struct invpkg_member *member;
	bool forbidden = false;
	unsigned long flags;

	raw_spin_lock_irqsave(&invpkg_store_lock, flags);
	invpkg_self_revoke(this_cpu_ptr(&invpkg_cpus));
	raw_write_seqcount_begin(&thread->seq);
	invpkg_for_each_member(member, thread) {
		/* The page went with the old program, and the new one may have less privilege. */
		member->mapped = false;
		forbidden |= guard_new_program(member);
		/* A thread that was not the leader now has the leader's number. */
		if (member->state != INVPKG_MEMBER_ENDED)
			member_name(member, current);
		if (member->state == INVPKG_MEMBER_WAITING)
			member_start(member);
	}
	raw_write_seqcount_end(&thread->seq);
	raw_spin_unlock(&invpkg_store_lock);
	invpkg_cpu_refresh();
	/*
	 * The slice that has just begun is checked now, as the privileges may be gone
	 * by its end.
	 */
	if (forbidden)
		invpkg_cpu_refresh();
	local_irq_restore(flags);
}
