// SPDX-License-Identifier: GPL-2.0
/* Reads a session as rows: all of them, or those that changed since the last read. */
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "count/cpu.h"
#include "count/cpu_sums.h"
#include "count/track.h"
#include "gpu/gpu.h"
#include "session/account.h"
#include "session_read.h"
#include "store/reaper.h"
#include "util/ioctl.h"
#include "walk.h"

/* Longer than invpkg_gpu_pending() can last. */
#define SETTLE_LIMIT	(4 * HZ)

/* It is inline so that the usual single round is compiled with no inner loop. */
static __always_inline void fill_values(struct invpkg_counts *counts, unsigned int nr_events,
					const struct invpkg_round *rounds, unsigned int nr_rounds,
					const struct invpkg_type_sums *sums)
{
	u64 run = sums->run, run_ns = invpkg_ticks_to_ns(run);

	counts->run_ns = run_ns;
	for (unsigned int i = 0; i < nr_events; i++) {
		u64 value = 0, counted = 0;

		for (unsigned int r = 0; r < nr_rounds; r++) {
			unsigned int counter = rounds[r].counter_of[i];

			if (counter == INVPKG_NO_COUNTER)
				continue;
			value += sums->round[r].count[counter];
			counted += sums->round[r].time;
		}
		counts->event[i].value = value;
		counts->event[i].counted_ns = likely(counted == run) ? run_ns : invpkg_ticks_to_ns(counted);
	}
}

static void fill_variances(u64 *variances, unsigned int nr_events,
			   const struct invpkg_layout *layout, const struct invpkg_type_sums *sums)
{
	for (unsigned int r = 0; r < layout->nr_rounds; r++) {
		const u64 *of_counter = invpkg_round_variances(sums, layout, r);
		const u8 *counter_of = layout->rounds[r].counter_of;

		for (unsigned int i = 0; i < nr_events; i++)
			if (counter_of[i] != INVPKG_NO_COUNTER)
				variances[i] += of_counter[counter_of[i]];
	}
}

static void fill_counts(struct invpkg_walk *walk, struct invpkg_row *row,
			const struct invpkg_sums *all)
{
	const struct invpkg_session_walk *read = container_of(walk, struct invpkg_session_walk, walk);
	const struct invpkg_plan *plan = &read->session->plan;

	row->flags |= plan->rotates ? INVPKG_ROW_VARIANCES : 0;
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		const struct invpkg_layout *layout = &plan->layout[t];
		const struct invpkg_type_sums *sums = invpkg_type_sums(all->words, layout);

		if (!sums->run)
			continue;
		if (layout->nr_rounds == 1) {
			fill_values(invpkg_row_counts(row, t), plan->nr_events, layout->rounds, 1, sums);
			continue;
		}
		fill_values(invpkg_row_counts(row, t), plan->nr_events, layout->rounds, layout->nr_rounds, sums);
		if (layout->nr_rounds)
			fill_variances(invpkg_row_variances(row, t), plan->nr_events, layout, sums);
	}
}

/* What a process lost before the session began is not missing from the session's counts. */
static u16 flags_of(const struct invpkg_account *account)
{
	return (READ_ONCE(account->process->flags) & INVPKG_ROW_KERNEL) | READ_ONCE(account->flags);
}

/* Under RCU. Returns the thread's sequence number, or 0 if it has been reaped. */
static unsigned int read_member(const struct invpkg_member *member, struct invpkg_sums *sums)
{
	struct invpkg_thread *thread = member->thread;
	unsigned int seq = 0;

	do {
		if (thread)
			seq = raw_read_seqcount_begin(&thread->seq);
		invpkg_member_totals(member, &sums->soft, sums->words);
	} while (thread && read_seqcount_retry(&thread->seq, seq));
	return seq;
}

bool invpkg_member_changed(const struct invpkg_member *member)
{
	/* Pairs with the pause, which sets @paused_seq. */
	u8 state = smp_load_acquire(&member->state);
	unsigned int paused_seq = READ_ONCE(member->paused_seq), seq;

	if (state == INVPKG_MEMBER_WAITING)
		return false;
	if (!member->thread)
		return !member->final_sent;
	seq = raw_read_seqcount(&member->thread->seq);
	if (state != INVPKG_MEMBER_PAUSED)
		return seq != member->seq_sent;
	/* The thread runs on, but the member has news only from before its pause. */
	if (member->seq_sent == INVPKG_NEVER_SENT)
		return READ_ONCE(member->counts);
	return seq - member->seq_sent > seq - paused_seq;
}

struct task_struct *invpkg_member_describe(const struct invpkg_member *member, bool wants_row,
					   struct invpkg_walk_thread *thread)
{
	const struct invpkg_account *account = member->account;
	struct task_struct *task = NULL;

	/* The session may no longer look at the task of a member that has ended or left. */
	if (member->thread && READ_ONCE(member->state) != INVPKG_MEMBER_ENDED &&
	    !READ_ONCE(member->away))
		task = invpkg_thread_task(member->thread);
	if (!wants_row || account->process == invpkg_store.untracked ||
	    account == account->session->outside)
		return task;
	thread->has_row = true;
	thread->alive = member->thread;
	thread->flags = flags_of(member->account) | (member->thread ? 0 : INVPKG_ROW_FINAL);
	if (!member->denied)
		thread->flags &= ~INVPKG_ROW_DENIED;
	thread->id = member->id;
	thread->start_ns = member->start_ns;
	thread->tid = task && !task->pid ? task_cpu(task) : member->tid;
	invpkg_copy_comm(thread->comm, task ? task->comm : member->comm);
	return task;
}

static struct task_struct *read_thread(struct invpkg_walk *walk, struct list_head *node,
				       struct invpkg_walk_thread *thread, struct invpkg_sums *sums)
{
	struct invpkg_member *member = list_entry(node, struct invpkg_member, node);
	struct invpkg_session_walk *read = container_of(walk, struct invpkg_session_walk, walk);
	struct task_struct *task;
	unsigned int seq;

	if (READ_ONCE(member->state) == INVPKG_MEMBER_WAITING) {
		memset(sums, 0, walk->sums_size);
		return NULL;
	}
	seq = read_member(member, sums);
	task = invpkg_member_describe(member, walk->threads &&
				      (!read->skips || invpkg_member_changed(member)), thread);
	if (read->only_changes) {
		member->seq_sent = seq;
		member->final_sent = !member->thread;
	}
	return task;
}

bool invpkg_account_hides_gpu(const struct invpkg_account *account)
{
	return READ_ONCE(account->flags) & INVPKG_ROW_DENIED ||
	       (READ_ONCE(account->gpu_mixed) && READ_ONCE(account->process->gpu));
}

static const struct invpkg_gpu_package *gpu_of(const struct invpkg_account *account)
{
	return invpkg_account_hides_gpu(account) ? invpkg_gpu_hidden() :
						   READ_ONCE(account->process->gpu);
}

static void fill_gpu(struct invpkg_row *row, const struct invpkg_account *account,
		     const struct invpkg_gpu_package *gpu)
{
	bool hidden = gpu && gpu == invpkg_gpu_hidden();
	u64 end_ns = READ_ONCE(account->nr_attached) ? 0 : account->ended_ns;
	u64 start_ns = max(row->start_ns, account->session->opened_ns);

	invpkg_row_fill_gpu(row, &account->session->owner, gpu, hidden ? NULL : account->gpu_mark);
	if (hidden)
		invpkg_gpu_block_deny(invpkg_row_gpu(row), (end_ns ?: ktime_get_ns()) - start_ns,
				      account->session->cgroup ? INVPKG_GPU_LOST_MOVED :
								 INVPKG_GPU_LOST_DENIED);
}

/* A process that outlives its members may use the GPU for ever, so its row does not wait. */
static bool awaits_gpu(struct invpkg_account *account)
{
	return !invpkg_account_hides_gpu(account) && !READ_ONCE(account->process->nr_alive) &&
	       invpkg_gpu_pending(account->process);
}

bool invpkg_account_is_final(struct invpkg_account *account)
{
	bool open;

	if (invpkg_account_is_sum(account) || READ_ONCE(account->nr_attached))
		return false;
	/* A new account is on the list a moment before its first member is counted. */
	raw_spin_lock_irq(&invpkg_store_lock);
	open = invpkg_account_is_open(account);
	raw_spin_unlock_irq(&invpkg_store_lock);
	return !open && !awaits_gpu(account);
}

int invpkg_account_add_rows(struct invpkg_session_walk *read, const struct invpkg_account *account,
			    const struct list_head *members, const struct invpkg_gpu_package *gpu,
			    bool final)
{
	const struct invpkg_identity *identity = &account->identity;
	struct invpkg_row *row;

	/* Members that ended have left their own names in this sum, which must not show them. */
	if (account == read->session->outside)
		identity = &account->process->identity;
	if (invpkg_account_hides_gpu(account))
		gpu = invpkg_gpu_hidden();
	row = invpkg_walk_process(&read->walk, account->process, identity, members, gpu);
	if (!row)
		return -ENOMEM;
	row->flags |= flags_of(account) | (final ? INVPKG_ROW_FINAL : 0);
	row->nr_threads = row->kind == INVPKG_ROW_PROCESS ? READ_ONCE(account->nr_attached) : 0;
	fill_gpu(row, account, gpu);
	return 0;
}

static int add_account(struct invpkg_session_walk *read, struct invpkg_account *account, bool final)
{
	const struct invpkg_gpu_package *gpu = gpu_of(account);
	struct invpkg_sums *total = invpkg_walk_total();
	u64 gpu_version = invpkg_gpu_version(gpu);

	total->soft = account->soft;
	memcpy(total->words, account->words, read->session->plan.nr_words * sizeof(u64));
	if (invpkg_account_add_rows(read, account, &account->members, gpu, final))
		return -ENOMEM;
	if (read->only_changes) {
		account->shown = true;
		account->changed = false;
		account->final_sent = final;
		account->gpu_sent = gpu_version;
	}
	return 0;
}

/* Drops the members whose final rows were sent. Returns whether any other has changed. */
static bool sift_members(struct invpkg_account *account)
{
	struct invpkg_member *member, *next;
	bool changed = false;

	list_for_each_entry_safe(member, next, &account->members, node) {
		if (member->final_sent)
			invpkg_member_drop(member);
		else
			changed |= invpkg_member_changed(member);
		cond_resched();
	}
	return changed;
}

static int visit_account(struct invpkg_session_walk *read, struct invpkg_account *account)
{
	bool final, changed;

	if (!READ_ONCE(account->started))
		return 0;
	final = invpkg_account_is_final(account);
	if (!read->skips)
		return add_account(read, account, final);

	changed = sift_members(account);
	if (account->final_sent) {
		invpkg_account_drop(account);
		return 0;
	}
	if (changed || final || account->changed ||
	    (gpu_of(account) && invpkg_gpu_version(gpu_of(account)) != account->gpu_sent))
		return add_account(read, account, final);
	return 0;
}

void invpkg_session_walk_init(struct invpkg_session_walk *read, struct invpkg_session *session,
			      struct invpkg_rows *rows, u32 flags)
{
	*read = (struct invpkg_session_walk){
		.walk = {
			.read_thread = read_thread,
			.fill_counts = fill_counts,
			.rows = rows,
			.viewer = &session->owner,
			.nr_events = session->plan.nr_events,
			.sums_size = offsetof(struct invpkg_sums, words[session->plan.nr_words]),
			.threads = flags & INVPKG_READ_THREADS,
		},
		.session = session,
		.only_changes = flags & INVPKG_READ_CHANGES,
		.skips = flags & INVPKG_READ_CHANGES && !session->resend,
	};
}

static int add_cpus(struct invpkg_session_walk *read)
{
	static const struct invpkg_identity identity = { .comm = "cpu" };
	const struct invpkg_plan *plan = &read->session->plan;
	struct invpkg_sums *sums = invpkg_walk_total();
	struct invpkg_row *row;
	unsigned int cpu;

	for_each_cpu(cpu, plan->cpus ?: cpu_possible_mask) {
		invpkg_cpu_sums_read(plan, cpu, &sums->soft, sums->words);
		if (!cpu_online(cpu) && !memchr_inv(sums, 0, read->walk.sums_size))
			continue;
		row = invpkg_rows_add(read->walk.rows, plan->nr_events, NULL);
		if (!row)
			return -ENOMEM;
		row->kind = INVPKG_ROW_CPU;
		row->tid = cpu;
		invpkg_walk_fill_row(&read->walk, row, &identity, sums);
	}
	return 0;
}

static int gather(struct invpkg_session *session, struct invpkg_rows *rows, u32 flags)
{
	struct invpkg_account *account, *next;
	struct invpkg_session_walk read;

	lockdep_assert_held(&invpkg_lock);
	invpkg_session_walk_init(&read, session, rows, flags);
	if (read.only_changes && invpkg_timeline_started(session->plan.timeline))
		return -EBUSY;
	session->reads_changes |= read.only_changes;
	if (read.only_changes)
		WRITE_ONCE(session->nr_unread, 0);

	invpkg_cpus_refresh_watched();
	rows->time_ns = ktime_get_ns();
	list_for_each_entry_safe(account, next, &session->accounts, node) {
		if (visit_account(&read, account))
			return -ENOMEM;
		cond_resched();
	}
	if (session->plan.cpu_sums && add_cpus(&read))
		return -ENOMEM;
	if (!session->gpu)
		return 0;
	return invpkg_rows_add_shared(rows, &session->owner, session->plan.nr_events,
				      invpkg_gpu_shared(), session->shared_mark);
}

/* Whether the thread has exited, perhaps visibly to its parent, but is not yet reaped. */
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

/* This polls, as the wait is most often some microseconds. */
void invpkg_session_settle(struct invpkg_session *session)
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
	struct invpkg_rows rows = { .variances = session->plan.rotates };
	int err;

	if (read->flags & INVPKG_READ_SETTLE)
		invpkg_session_settle(session);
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
