// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "count/cpu.h"
#include "gpu/gpu.h"
#include "rows.h"
#include "session/account.h"
#include "session_read.h"
#include "store/reaper.h"
#include "util/ioctl.h"

/* Longer than invpkg_gpu_pending() can last. */
#define SETTLE_LIMIT	(4 * HZ)
#define MAX_WORDS	(INVPKG_MAX_CORE_TYPES * INVPKG_BLOCK_WORDS(INVPKG_MAX_ROUNDS))

struct sums {
	struct invpkg_soft soft;
	u64 words[MAX_WORDS];
};

struct walk {
	struct invpkg_session *session;
	struct invpkg_rows *rows;
	bool threads;
	/* Note what is sent, to leave it out next time. */
	bool tracks;
	/* What the last such read sent has arrived. */
	bool skips;
	/* Of the account in hand, and of the member in hand. */
	struct invpkg_identity identity;
	struct sums total, one;
};

static void fill_block(struct invpkg_counts *counts, const struct invpkg_session *session,
		       const struct invpkg_layout *layout, const u64 *run)
{
	const struct invpkg_round_sums *sums = (const void *)(run + 1);

	if (!*run)
		return;
	counts->run_ns = invpkg_ticks_to_ns(*run);
	for (unsigned int i = 0; i < session->nr_events; i++) {
		u64 value = 0, counted = 0;

		for (unsigned int r = 0; r < layout->nr_rounds; r++) {
			unsigned int slot = layout->rounds[r].slot_of[i];

			if (slot == INVPKG_NO_SLOT)
				continue;
			value += sums[r].count[slot];
			counted += sums[r].time;
		}
		counts->event[i].value = value;
		counts->event[i].counted_ns = counted == *run ? counts->run_ns :
					      invpkg_ticks_to_ns(counted);
	}
}

static void fill_variances(u64 *variances, const struct invpkg_session *session,
			   const struct invpkg_layout *layout, const u64 *run)
{
	if (!*run || layout->nr_rounds == 1)
		return;
	for (unsigned int r = 0; r < layout->nr_rounds; r++) {
		const u64 *of_slot = run + INVPKG_VARIANCE_WORD(layout->nr_rounds, r);
		const u8 *slot_of = layout->rounds[r].slot_of;

		for (unsigned int i = 0; i < session->nr_events; i++)
			if (slot_of[i] != INVPKG_NO_SLOT)
				variances[i] += of_slot[slot_of[i]];
	}
}

static void fill_row(struct walk *walk, struct invpkg_row *row,
		     const struct invpkg_account *account, const struct sums *sums)
{
	const struct invpkg_session *session = walk->session;

	invpkg_row_describe(row, &session->owner, account->process, &walk->identity, &sums->soft);
	/* A session that began later has missed nothing by the process's early losses. */
	row->flags = (row->flags & INVPKG_ROW_KERNEL) | READ_ONCE(account->flags);
	for (unsigned int t = 0; t < invpkg_nr_types; t++)
		fill_block(invpkg_row_counts(row, t), session, &session->layout[t],
			   &sums->words[session->layout[t].offset]);
	if (!session->rotates)
		return;
	row->flags |= INVPKG_ROW_VARIANCES;
	for (unsigned int t = 0; t < invpkg_nr_types; t++)
		fill_variances(invpkg_row_variances(row, t), session, &session->layout[t],
			       &sums->words[session->layout[t].offset]);
}

/* Under RCU. Returns the thread's sequence number, or 0 if it has been reaped. */
static unsigned int read_member(struct walk *walk, const struct invpkg_member *member)
{
	struct invpkg_thread *thread = member->thread;
	unsigned int seq = 0;

	do {
		if (thread)
			seq = raw_read_seqcount_begin(&thread->seq);
		walk->one.soft = member->soft;
		if (thread && READ_ONCE(member->state) != INVPKG_MEMBER_ENDED)
			invpkg_soft_add(&walk->one.soft, thread, 1);
		memcpy(walk->one.words, member->words, walk->session->nr_words * sizeof(u64));
	} while (thread && read_seqcount_retry(&thread->seq, seq));
	return seq;
}

/* Under RCU. NULL once the session has lost sight of the thread. */
static struct task_struct *task_of(const struct invpkg_member *member)
{
	if (!member->thread || READ_ONCE(member->state) == INVPKG_MEMBER_ENDED)
		return NULL;
	return invpkg_thread_task(member->thread);
}

static bool member_changed(const struct invpkg_member *member)
{
	if (READ_ONCE(member->state) == INVPKG_MEMBER_WAITING)
		return false;
	if (!member->thread)
		return !member->final_sent;
	return raw_read_seqcount(&member->thread->seq) != member->seq_sent;
}

static void describe_member(struct walk *walk, struct invpkg_row *row,
			    const struct invpkg_member *member, struct task_struct *task)
{
	fill_row(walk, row, member->account, &walk->one);
	row->kind = INVPKG_ROW_THREAD;
	row->flags &= member->denied ? U16_MAX : ~INVPKG_ROW_DENIED;
	row->flags |= member->thread ? 0 : INVPKG_ROW_FINAL;
	row->id = member->id;
	row->start_ns = member->start_ns;
	row->tid = task && !task->pid ? task_cpu(task) : member->tid;
	row->nr_threads = !!member->thread;
	invpkg_copy_comm(row->comm, task ? task->comm : member->comm);
}

static int add_member(struct walk *walk, struct invpkg_member *member)
{
	struct invpkg_session *session = walk->session;
	struct invpkg_row *row = NULL;
	struct task_struct *task;
	unsigned int seq;

	if (READ_ONCE(member->state) == INVPKG_MEMBER_WAITING)
		return 0;
	if (walk->threads && (!walk->skips || member_changed(member)) &&
	    member->account->process != invpkg_store.untracked && member->account != session->outside) {
		row = invpkg_rows_add(walk->rows, session->nr_events, NULL);
		if (!row)
			return -ENOMEM;
	}
	rcu_read_lock();
	seq = read_member(walk, member);
	task = task_of(member);
	if (task && thread_group_leader(task))
		invpkg_identity_update(&walk->identity, task);
	if (row)
		describe_member(walk, row, member, task);
	rcu_read_unlock();

	invpkg_add_words(&walk->total, &walk->one,
			 sizeof(struct invpkg_soft) + session->nr_words * sizeof(u64));
	if (walk->tracks) {
		member->seq_sent = seq;
		member->final_sent = !member->thread;
	}
	return 0;
}

static const struct invpkg_gpu_package *gpu_of(const struct invpkg_account *account)
{
	if (READ_ONCE(account->flags) & INVPKG_ROW_DENIED)
		return invpkg_gpu_hidden();
	return READ_ONCE(account->process->gpu);
}

static void fill_gpu(struct walk *walk, struct invpkg_row *row,
		     const struct invpkg_account *account, const struct invpkg_gpu_package *gpu)
{
	bool hidden = gpu && gpu == invpkg_gpu_hidden();
	u64 end_ns = READ_ONCE(account->nr_attached) ? 0 : account->ended_ns;

	invpkg_row_fill_gpu(row, &walk->session->owner, gpu, hidden ? NULL : account->gpu_mark);
	if (hidden)
		invpkg_gpu_block_deny(invpkg_row_gpu(row), (end_ns ?: ktime_get_ns()) - row->start_ns);
}

/* The GPU work of a process that lives on, without our threads, need never end. */
static bool awaits_gpu(struct invpkg_account *account)
{
	return !(READ_ONCE(account->flags) & INVPKG_ROW_DENIED) &&
	       !READ_ONCE(account->process->nr_alive) && invpkg_gpu_pending(account->process);
}

static bool is_final(struct invpkg_account *account)
{
	bool attached;

	if (invpkg_account_is_sum(account) || READ_ONCE(account->nr_attached))
		return false;
	/* A new account is on the list a moment before its first member is counted. */
	raw_spin_lock_irq(&invpkg_store_lock);
	attached = account->nr_attached;
	raw_spin_unlock_irq(&invpkg_store_lock);
	return !attached && !awaits_gpu(account);
}

static int add_account(struct walk *walk, struct invpkg_account *account, bool final)
{
	const struct invpkg_gpu_package *gpu = gpu_of(account);
	struct invpkg_session *session = walk->session;
	size_t start = walk->rows->size;
	u64 gpu_version = invpkg_gpu_version(gpu);
	struct invpkg_member *member;
	struct invpkg_row *row;

	if (!invpkg_rows_add(walk->rows, session->nr_events, gpu))
		return -ENOMEM;
	walk->identity = account->identity;
	walk->total.soft = account->soft;
	memcpy(walk->total.words, account->words, session->nr_words * sizeof(u64));
	list_for_each_entry_lockless(member, &account->members, node) {
		if (add_member(walk, member))
			return -ENOMEM;
		cond_resched();
	}

	/* Its members have left their own names there. */
	if (account == session->outside)
		walk->identity = account->process->identity;
	row = walk->rows->data + start;
	fill_row(walk, row, account, &walk->total);
	row->flags |= final ? INVPKG_ROW_FINAL : 0;
	row->nr_threads = row->kind == INVPKG_ROW_PROCESS ? READ_ONCE(account->nr_attached) : 0;
	fill_gpu(walk, row, account, gpu);
	if (walk->tracks) {
		account->shown = true;
		account->changed = false;
		account->final_sent = final;
		account->gpu_sent = gpu_version;
	}
	return 0;
}

/* Drops what the reader has had for good, and says whether there is news. */
static bool sift_members(struct invpkg_account *account)
{
	struct invpkg_member *member, *next;
	bool changed = false;

	list_for_each_entry_safe(member, next, &account->members, node) {
		if (member->final_sent)
			invpkg_member_drop(member);
		else
			changed |= member_changed(member);
		cond_resched();
	}
	return changed;
}

static int visit_account(struct walk *walk, struct invpkg_account *account)
{
	bool final, changed;

	if (!READ_ONCE(account->started))
		return 0;
	final = is_final(account);
	if (!walk->skips)
		return add_account(walk, account, final);

	changed = sift_members(account);
	if (account->final_sent) {
		invpkg_account_drop(account);
		return 0;
	}
	if (changed || final || account->changed ||
	    (gpu_of(account) && invpkg_gpu_version(gpu_of(account)) != account->gpu_sent))
		return add_account(walk, account, final);
	return 0;
}

static int gather(struct invpkg_session *session, struct invpkg_rows *rows, u32 flags)
{
	/* Too big for the stack, and the lock allows only one walk at a time. */
	static struct walk walk;
	struct invpkg_account *account, *next;

	lockdep_assert_held(&invpkg_lock);
	walk.session = session;
	walk.rows = rows;
	walk.threads = flags & INVPKG_READ_THREADS;
	walk.tracks = flags & INVPKG_READ_CHANGES;
	walk.skips = walk.tracks && !session->resend;
	if (walk.tracks)
		WRITE_ONCE(session->nr_unread, 0);

	invpkg_cpus_refresh_watched();
	rows->time_ns = ktime_get_ns();
	list_for_each_entry_safe(account, next, &session->accounts, node) {
		if (visit_account(&walk, account))
			return -ENOMEM;
		cond_resched();
	}
	if (!session->gpu)
		return 0;
	return invpkg_rows_add_shared(rows, &session->owner, session->nr_events,
				      session->shared_mark);
}

/* A thread that its parent may have waited for, but that the reaper has not had yet. */
static bool is_dying(const struct invpkg_member *member)
{
	struct task_struct *task;
	bool dying;

	if (!member->thread)
		return false;
	rcu_read_lock();
	task = invpkg_thread_task(member->thread);
	dying = task ? READ_ONCE(task->exit_state) : READ_ONCE(member->thread->dead);
	rcu_read_unlock();
	return dying;
}

static bool any_dying(struct invpkg_session *session)
{
	struct invpkg_account *account;
	struct invpkg_member *member;

	list_for_each_entry_lockless(account, &session->accounts, node) {
		list_for_each_entry_lockless(member, &account->members, node) {
			if (is_dying(member))
				return true;
			cond_resched();
		}
		if (awaits_gpu(account))
			return true;
	}
	return false;
}

/* The wait is most often some microseconds, too short to be worth a wake-up. */
static void settle(struct invpkg_session *session)
{
	unsigned long deadline = jiffies + SETTLE_LIMIT;
	unsigned int pause_us = 20;
	bool waiting;

	for (;;) {
		mutex_lock(&invpkg_lock);
		invpkg_reap();
		waiting = any_dying(session);
		mutex_unlock(&invpkg_lock);
		if (!waiting || time_after(jiffies, deadline) || fatal_signal_pending(current))
			return;
		usleep_range(pause_us, 2 * pause_us);
		pause_us = min(2 * pause_us, 10000U);
	}
}

int invpkg_session_read(struct invpkg_session *session, struct invpkg_read *read,
			unsigned int cmd, void __user *arg)
{
	struct invpkg_rows rows = { .variances = session->rotates };
	int err;

	if (read->flags & INVPKG_READ_SETTLE)
		settle(session);
	if (session->gpu)
		invpkg_gpu_sync();
	if (mutex_lock_killable(&session->read_lock))
		return -EINTR;

	mutex_lock(&invpkg_lock);
	invpkg_reap();
	err = gather(session, &rows, read->flags);
	mutex_unlock(&invpkg_lock);
	if (!err) {
		err = invpkg_rows_to_user(&rows, read);
		err = invpkg_copy_out(cmd, arg, read, sizeof(*read)) ?: err;
	}
	if (read->flags & INVPKG_READ_CHANGES)
		session->resend = err;
	mutex_unlock(&session->read_lock);
	invpkg_rows_free(&rows);
	return err;
}
