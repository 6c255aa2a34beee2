// SPDX-License-Identifier: GPL-2.0
/* Keeps the counts of a session's ended threads until they are read, and then frees them. */
#include <linux/poll.h>
#include <linux/slab.h>

#include "account.h"
#include "gpu/gpu.h"
#include "quota.h"
#include "replay.h"

/* The stand-in process of each session's sum for other pid namespaces. It is never freed. */
static struct invpkg_process outside = {
	.identity.comm = "outside",
	.refs = REFCOUNT_INIT(1),
	.kind = INVPKG_ROW_OUTSIDE,
};

void invpkg_account_link(struct invpkg_account *account, struct invpkg_session *session,
			 struct invpkg_process *process)
{
	INIT_LIST_HEAD(&account->members);
	account->session = session;
	account->process = invpkg_process_get(process);
	account->identity = process->identity;
	invpkg_replay_link(account);
	list_add_tail_rcu(&account->node, &session->accounts);
	if (session->cgroup)
		hash_add(session->cgroup->accounts, &account->hashed, (unsigned long)process);
}

struct invpkg_account *invpkg_account_find(const struct invpkg_session *session,
					   const struct invpkg_process *process)
{
	struct invpkg_account *account = NULL;

	if (session->cgroup)
		hash_for_each_possible(session->cgroup->accounts, account, hashed, (unsigned long)process)
			if (account->process == process)
				break;
	return account;
}

int invpkg_account_mark_gpu(struct invpkg_account *account)
{
	struct invpkg_gpu_mark *mark = invpkg_gpu_mark(READ_ONCE(account->process->gpu));

	if (IS_ERR(mark))
		return PTR_ERR(mark);
	account->gpu_mark = mark;
	return 0;
}

/* A session with many rounds has large members, and the limit is there to bound memory. */
static unsigned int record_weight(const struct invpkg_session *session)
{
	return DIV_ROUND_UP(session->member_pool.size, 512);
}

static void add_counts(struct invpkg_account *sum, const struct invpkg_soft *soft, const u64 *words)
{
	invpkg_add_words(&sum->soft, soft, sizeof(*soft));
	invpkg_add_words(sum->words, words, sum->session->plan.nr_words * sizeof(u64));
}

/* Probes reached the member only through its dead thread, so it needs no grace period. */
void invpkg_member_drop(struct invpkg_member *member)
{
	struct invpkg_account *account = member->account;

	invpkg_replay_drop_member(member);
	add_counts(account, &member->soft, member->words);
	raw_spin_lock_irq(&invpkg_store_lock);
	list_del(&member->node);
	raw_spin_unlock_irq(&invpkg_store_lock);
	account->session->quota->records -= record_weight(account->session);
	invpkg_pool_put(&account->session->member_pool, member);
}

static void account_free(struct invpkg_account *account)
{
	invpkg_replay_free_account(account);
	invpkg_process_put(account->process);
	kfree(account->gpu_mark);
	invpkg_pool_put(&account->session->account_pool, account);
}

void invpkg_account_drop(struct invpkg_account *account)
{
	raw_spin_lock_irq(&invpkg_store_lock);
	list_del(&account->node);
	hash_del(&account->hashed);
	raw_spin_unlock_irq(&invpkg_store_lock);
	account_free(account);
}

static void overflow(struct invpkg_account *account)
{
	struct invpkg_account *sum = account->session->overflow;

	add_counts(sum, &account->soft, account->words);
	invpkg_replay_inherit(sum, account);
	/* The row that sums these processes has no GPU block. */
	sum->flags |= account->flags | (account->process->gpu ? INVPKG_ROW_INCOMPLETE : 0);
	sum->started = true;
	sum->changed = true;
}

void invpkg_accounts_mark_incomplete(struct invpkg_session *session)
{
	struct invpkg_account *sum = session->overflow;

	sum->flags |= INVPKG_ROW_INCOMPLETE;
	sum->started = true;
	sum->changed = true;
	if (session->replay)
		invpkg_account_replay(sum)->inherited = true;
}

__poll_t invpkg_session_poll(struct invpkg_session *session)
{
	unsigned int bystanders = session->spawns && READ_ONCE(session->started);
	__poll_t events = 0;

	if (READ_ONCE(session->nr_unread) >= INVPKG_MANY_UNREAD ||
	    (session->replay && READ_ONCE(session->replay->timeline.wants_read)))
		events |= EPOLLIN | EPOLLRDNORM;
	if (session->cgroup ? invpkg_cgroup_is_removed(session->cgroup->root) :
			      READ_ONCE(session->nr_attached) <= bystanders)
		events |= EPOLLHUP;
	return events;
}

static void reap_member(struct invpkg_member *member)
{
	struct invpkg_account *account = member->account;
	struct invpkg_session *session = account->session;
	bool open;

	raw_spin_lock_irq(&invpkg_store_lock);
	account->nr_attached--;
	open = invpkg_account_is_open(account);
	WRITE_ONCE(session->nr_attached, session->nr_attached - 1);
	raw_spin_unlock_irq(&invpkg_store_lock);
	member->thread = NULL;
	account->changed = true;
	if (account->flags & INVPKG_ROW_DENIED || READ_ONCE(account->gpu_mixed))
		account->ended_ns = ktime_get_ns();
	WRITE_ONCE(session->nr_unread, session->nr_unread + 1);

	session->quota->records += record_weight(session);
	if ((session->quota->records > INVPKG_MAX_USER_RECORDS ||
	     member->state == INVPKG_MEMBER_WAITING ||
	     (account == session->outside && !session->replay)) && !invpkg_replay_holds_member(member))
		invpkg_member_drop(member);
	if (!open && list_empty(&account->members) && !account->shown &&
	    !invpkg_account_is_sum(account) && !invpkg_replay_holds_account(account)) {
		if (account->started)
			overflow(account);
		invpkg_account_drop(account);
	}
	if (invpkg_session_poll(session))
		wake_up_interruptible(&session->wait);
}

void invpkg_accounts_reap(struct invpkg_thread *thread)
{
	struct invpkg_member *member, *next;

	lockdep_assert_held(&invpkg_lock);
	member = rcu_dereference_raw(thread->members);
	RCU_INIT_POINTER(thread->members, NULL);
	for (; member; member = next) {
		next = rcu_dereference_raw(member->next);
		reap_member(member);
	}
}

int invpkg_accounts_init(struct invpkg_session *session)
{
	session->overflow = invpkg_pool_alloc(&session->account_pool);
	if (!session->overflow)
		return -ENOMEM;
	invpkg_account_link(session->overflow, session, invpkg_store.exited);

	/* Any other target is in the namespace, and so are its descendants. */
	if ((session->target != INVPKG_TARGET_ALL && !session->cgroup) ||
	    session->owner.pid_ns == &init_pid_ns)
		return 0;
	session->outside = invpkg_pool_alloc(&session->account_pool);
	if (!session->outside)
		return -ENOMEM;
	invpkg_account_link(session->outside, session, &outside);
	return 0;
}

static void detach_member(struct invpkg_member *member)
{
	struct invpkg_member __rcu **link = &member->thread->members;

	raw_spin_lock_irq(&invpkg_store_lock);
	while (rcu_access_pointer(*link) != member)
		link = &rcu_dereference_raw(*link)->next;
	rcu_assign_pointer(*link, rcu_dereference_raw(member->next));
	raw_spin_unlock_irq(&invpkg_store_lock);
}

void invpkg_accounts_detach(struct invpkg_session *session)
{
	struct invpkg_account *account;
	struct invpkg_member *member;

	lockdep_assert_held(&invpkg_lock);
	raw_spin_lock_irq(&invpkg_store_lock);
	session->closing = true;
	raw_spin_unlock_irq(&invpkg_store_lock);

	list_for_each_entry(account, &session->accounts, node) {
		list_for_each_entry(member, &account->members, node) {
			if (member->thread)
				detach_member(member);
			else
				session->quota->records -= record_weight(session);
			cond_resched();
		}
	}
}

void invpkg_accounts_free(struct invpkg_session *session)
{
	struct invpkg_account *account, *next_account;
	struct invpkg_member *member, *next_member;

	list_for_each_entry_safe(account, next_account, &session->accounts, node) {
		list_for_each_entry_safe(member, next_member, &account->members, node) {
			invpkg_pool_put(&session->member_pool, member);
			cond_resched();
		}
		account_free(account);
		cond_resched();
	}
}
