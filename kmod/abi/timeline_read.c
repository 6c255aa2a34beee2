// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a timeline's points into intervals of rows. A batch takes every point up to
 * the last boundary that has passed, and may last for several reads. Nothing here
 * depends on when it runs, so a reader that is held up gets the same rows.
 */
#include <linux/sizes.h>

#include "session/account.h"
#include "session/quota.h"
#include "session/replay.h"
#include "session_read.h"
#include "store/reaper.h"
#include "timeline_batch.h"
#include "timeline_read.h"
#include "util/ioctl.h"
#include "walk.h"

static_assert(sizeof(struct invpkg_timeline_start) == 32);
static_assert(sizeof(struct invpkg_interval) == 32);
static_assert(sizeof(struct invpkg_gpu_job) == 56);
static_assert(offsetof(struct invpkg_sums, words) == offsetof(struct invpkg_totals, words));

/* A read ends with the interval in which its records pass this size. */
#define READ_SIZE SZ_1M
/* This is the offset of the last row of a member that gets none. */
#define NO_ROW SIZE_MAX

struct reader {
	struct invpkg_session_walk base;
	struct invpkg_replay *replay;
	struct invpkg_rows rows;
	/* The caller gave INVPKG_READ_OMIT_SOLE. */
	bool omits_sole;
};

static struct invpkg_member *member_of(const struct invpkg_plan *plan, struct invpkg_track *track)
{
	return (void *)track - plan->track_offset;
}

static void make_due(struct invpkg_replay *replay, struct invpkg_account_replay *state)
{
	if (list_empty(&state->node))
		list_add_tail(&state->node, &replay->accounts);
}

static void replay_member(struct reader *reader, const struct invpkg_point *point)
{
	struct invpkg_member *member = member_of(&reader->base.session->plan, point->track);
	struct invpkg_account_replay *account = invpkg_account_replay(member->account);
	struct invpkg_member_replay *state = invpkg_member_replay(member);
	u64 *sum = (u64 *)(account + 1), *replayed = (u64 *)invpkg_member_replayed(member);
	size_t nr_words = reader->base.walk.sums_size / sizeof(u64);
	const u64 *totals = (const u64 *)(point + 1);

#pragma GCC unroll 4
	for (size_t i = 0; i < nr_words; i++) {
		u64 total = totals[i];

		sum[i] += total - replayed[i];
		replayed[i] = total;
	}
	if (unlikely(!state->begun)) {
		account->has_several |= account->has_member;
		account->has_member = true;
		state->begun = true;
	}
	if (!state->due) {
		list_add_tail(&state->node, &account->members);
		state->due = true;
	}
	if (point == &state->point)
		state->taken = false;
	make_due(reader->replay, account);
}

/* Returns room for @size more bytes of records, or NULL. It may move the earlier ones. */
static void *append(struct invpkg_rows *rows, size_t size)
{
	if (rows->size + size > rows->room && invpkg_rows_reserve(rows, rows->size + size))
		return NULL;
	rows->size += size;
	return rows->data + rows->size - size;
}

static __always_inline int add_record(struct reader *reader, const void *record, size_t size)
{
	void *room = append(&reader->rows, size);

	if (!room)
		return -ENOMEM;
	memcpy(room, record, size);
	return 0;
}

static int add_job(struct reader *reader, const struct invpkg_account *account,
		   struct invpkg_gpu_job *job)
{
	job->pid = pid_nr_ns(account->process->pid, account->session->owner.pid_ns);
	job->process = account->process->id;
	if (invpkg_account_hides_gpu(account) || !READ_ONCE(account->started))
		return 0;
	return add_record(reader, job, sizeof(*job));
}

static int replay_gpu(struct reader *reader, struct invpkg_point *point)
{
	struct invpkg_gpu_follower *follower = invpkg_gpu_follower_of(point);
	struct invpkg_replay *replay = reader->replay;
	struct invpkg_account_replay *state;

	if (follower == &replay->shared) {
		replay->shared_due = true;
		return invpkg_gpu_replay(point, reader->base.session->shared_mark);
	}
	state = container_of(follower, struct invpkg_account_replay, gpu);
	if (point->kind == INVPKG_POINT_JOB)
		return add_job(reader, state->account, (void *)(point + 1));
	if (READ_ONCE(state->account->started) && !state->account->final_sent)
		make_due(replay, state);
	return invpkg_gpu_replay(point, state->account->gpu_mark);
}

static void replay_account(struct reader *reader, struct invpkg_point *point)
{
	struct invpkg_account_replay *state = container_of(point, struct invpkg_account_replay, point);

	state->ended = state->final;
	make_due(reader->replay, state);
}

/* Replays the points of the interval under way. */
static int replay_points(struct reader *reader)
{
	struct invpkg_replay *replay = reader->replay;
	struct invpkg_point *point, *next;

	list_for_each_entry_safe(point, next, &replay->points, node) {
		if (point->end_ns > replay->end_ns)
			break;
		if (point->kind == INVPKG_POINT_MEMBER)
			replay_member(reader, point);
		else if (point->kind == INVPKG_POINT_ACCOUNT)
			replay_account(reader, point);
		else if (replay_gpu(reader, point))
			return -ENOMEM;
		list_del_init(&point->node);
		point->kind = INVPKG_POINT_USED;
		invpkg_timeline_breathe();
	}
	return 0;
}

static const void *replayed_sums(const struct reader *reader, struct invpkg_member_replay *state)
{
	return invpkg_member_replayed(member_of(&reader->base.session->plan, &state->track));
}

static bool has_ended(const struct invpkg_member_replay *state)
{
	return state->final && !state->taken;
}

static struct task_struct *read_thread(struct invpkg_walk *walk, struct list_head *node,
				       struct invpkg_walk_thread *thread, struct invpkg_sums *sums)
{
	struct invpkg_member_replay *state = list_entry(node, struct invpkg_member_replay, node);
	struct reader *reader = container_of(walk, struct reader, base.walk);
	struct invpkg_member *member = member_of(&reader->base.session->plan, &state->track);
	struct task_struct *task = invpkg_member_describe(member, walk->threads, thread);

	memcpy(sums, invpkg_member_replayed(member), walk->sums_size);
	thread->alive = !has_ended(state);
	if (thread->alive)
		thread->flags &= ~INVPKG_ROW_FINAL;
	state->last_row = (struct invpkg_last_row){
		reader->replay->read, thread->has_row ? reader->rows.size : NO_ROW,
	};
	return task;
}

/* A process's name is its first thread's, which may sleep through every interval. */
static void update_identity(struct invpkg_account *account)
{
	struct invpkg_member *member;
	bool found;

	if (invpkg_account_is_sum(account))
		return;
	list_for_each_entry_lockless(member, &account->members, node) {
		struct task_struct *task;

		rcu_read_lock();
		task = invpkg_member_describe(member, false, NULL);
		found = task && thread_group_leader(task);
		if (found) {
			raw_spin_lock_irq(&invpkg_account_lock);
			/* A member that has ended meanwhile has left the last that we may see. */
			if (READ_ONCE(member->state) != INVPKG_MEMBER_ENDED)
				invpkg_identity_update(&account->identity, task, true);
			raw_spin_unlock_irq(&invpkg_account_lock);
		}
		rcu_read_unlock();
		if (found)
			break;
		invpkg_timeline_breathe();
	}
}

static int add_new_rows(struct reader *reader, struct invpkg_account_replay *state)
{
	struct invpkg_account *account = state->account;
	struct invpkg_sums *total = invpkg_walk_total();
	size_t size = reader->base.walk.sums_size;
	struct invpkg_member_replay *member;

	if (state->last_row.read != reader->replay->read)
		update_identity(account);
	state->last_row = (struct invpkg_last_row){ reader->replay->read, reader->rows.size };
	/* The walk adds these members again. */
	memcpy(total, state + 1, size);
	list_for_each_entry(member, &state->members, node)
		invpkg_subtract_words(total, replayed_sums(reader, member), size);
	return invpkg_account_add_rows(&reader->base, account, &state->members,
				       invpkg_gpu_replayed(&state->gpu), state->ended);
}

/* All of a row but its counts is as at the time of the read, and so holds for the whole read. */
static bool only_counts_differ(const struct reader *reader, struct invpkg_account_replay *state)
{
	u64 read = reader->replay->read;
	struct invpkg_member_replay *member;

	if (state->last_row.read != read || state->ended || invpkg_gpu_replayed(&state->gpu))
		return false;
	list_for_each_entry(member, &state->members, node)
		if (member->last_row.read != read || has_ended(member))
			return false;
	return true;
}

static int copy_row(struct reader *reader, const struct invpkg_last_row *last, const void *sums)
{
	struct invpkg_rows *rows = &reader->rows;
	struct invpkg_row *row;
	size_t size;

	if (last->offset == NO_ROW)
		return 0;
	size = ((struct invpkg_row *)(rows->data + last->offset))->size;
	row = append(rows, size);
	if (!row)
		return -ENOMEM;
	memcpy(row, rows->data + last->offset, size);
	if (rows->variances)
		memset(invpkg_row_variances(row, 0), 0, row->nr_core_types * row->nr_events * sizeof(u64));
	invpkg_walk_fill_sums(&reader->base.walk, row, sums);
	return 0;
}

static int copy_rows(struct reader *reader, struct invpkg_account_replay *state)
{
	struct invpkg_member_replay *member;
	size_t start = reader->rows.size;

	if (copy_row(reader, &state->last_row, state + 1))
		return -ENOMEM;
	list_for_each_entry(member, &state->members, node) {
		if (reader->omits_sole && !state->has_several && member->last_row.offset != NO_ROW) {
			((struct invpkg_row *)(reader->rows.data + start))->flags |= INVPKG_ROW_SOLE_THREAD;
			break;
		}
		if (copy_row(reader, &member->last_row, replayed_sums(reader, member)))
			return -ENOMEM;
		invpkg_timeline_breathe();
	}
	return 0;
}

static int add_account(struct reader *reader, struct invpkg_account_replay *state)
{
	struct invpkg_account *account = state->account;
	struct invpkg_member_replay *member;
	size_t start = reader->rows.size;

	if (only_counts_differ(reader, state) ? copy_rows(reader, state) : add_new_rows(reader, state)) {
		reader->rows.size = start;
		return -ENOMEM;
	}
	list_for_each_entry(member, &state->members, node) {
		member->due = false;
		member_of(&account->session->plan, &member->track)->final_sent = has_ended(member);
	}
	INIT_LIST_HEAD(&state->members);
	list_del_init(&state->node);
	account->shown = true;
	account->final_sent = state->ended;
	return 0;
}

static int add_rows(struct reader *reader)
{
	struct invpkg_session *session = reader->base.session;
	struct invpkg_replay *replay = reader->replay;
	struct invpkg_account_replay *state, *next;

	list_for_each_entry_safe(state, next, &replay->accounts, node)
		if (add_account(reader, state))
			return -ENOMEM;
	if (replay->shared_due &&
	    invpkg_rows_add_shared(&reader->rows, &session->owner, session->plan.nr_events,
				   invpkg_gpu_replayed(&replay->shared), session->shared_mark))
		return -ENOMEM;
	replay->shared_due = false;
	return 0;
}

/* If the interval under way may not end where it is to, makes it longer and returns true. */
static bool merge(struct invpkg_replay *replay)
{
	if (replay->partial_ns && replay->end_ns >= replay->last_ns)
		return false;
	for (unsigned int i = 0; i < replay->merges.count; i++) {
		const struct invpkg_merge *merge = &replay->merges.merge[i];

		if (merge->from_ns <= replay->end_ns && replay->end_ns < merge->to_ns) {
			replay->flags |= merge->flags;
			replay->end_ns = merge->to_ns;
			return true;
		}
	}
	return false;
}

/* Returns the last boundary before the batch has anything more to say. */
static u64 quiet_until(const struct invpkg_replay *replay)
{
	u64 step_ns = replay->timeline.step_ns;
	u64 busy_ns = replay->last_ns + (replay->partial_ns ? 0 : step_ns);

	if (!list_empty(&replay->points))
		busy_ns = min(busy_ns, list_first_entry(&replay->points, struct invpkg_point, node)->end_ns);
	for (unsigned int i = 0; i < replay->merges.count; i++)
		if (replay->merges.merge[i].from_ns > replay->end_ns)
			busy_ns = min(busy_ns, replay->merges.merge[i].from_ns);
	return max(busy_ns - step_ns, replay->end_ns);
}

static int end_interval(struct reader *reader, bool partial)
{
	struct invpkg_replay *replay = reader->replay;
	u64 step_ns = replay->timeline.step_ns;
	struct invpkg_interval interval = {
		.size = sizeof(interval),
		.kind = INVPKG_RECORD_INTERVAL,
		.flags = replay->flags | (partial ? INVPKG_INTERVAL_PARTIAL : 0),
		.start_ns = replay->start_ns,
		.end_ns = partial ? replay->partial_ns : replay->end_ns,
		.lost_jobs = replay->lost_jobs,
	};

	if (add_rows(reader))
		return -ENOMEM;
	if (reader->rows.size == replay->ready && !interval.flags &&
	    interval.start_ns && interval.start_ns + step_ns == interval.end_ns) {
		interval.flags = INVPKG_INTERVAL_QUIET;
		interval.end_ns = quiet_until(replay);
	}
	if (add_record(reader, &interval, sizeof(interval)))
		return -ENOMEM;
	replay->ready = reader->rows.size;
	replay->start_ns = interval.end_ns;
	replay->end_ns = partial ? replay->last_ns : interval.end_ns + step_ns;
	replay->flags = 0;
	return 0;
}

static int replay_batch(struct reader *reader)
{
	const struct invpkg_quota *quota = reader->base.session->quota;
	struct invpkg_replay *replay = reader->replay;

	while (replay->ready < READ_SIZE) {
		bool partial = replay->partial_ns && replay->end_ns >= replay->last_ns;

		if (replay_points(reader))
			return -ENOMEM;
		if (merge(replay))
			continue;
		if ((partial || replay->end_ns <= replay->last_ns) && end_interval(reader, partial))
			return -ENOMEM;
		if (partial || (!replay->partial_ns && replay->end_ns > replay->last_ns &&
				list_empty(&replay->points))) {
			/* A merge that goes on must not keep ended threads past the quota. */
			if (replay->flags && quota->records > INVPKG_MAX_USER_RECORDS &&
			    add_rows(reader))
				return -ENOMEM;
			replay->in_batch = false;
			invpkg_timeline_release(&replay->timeline);
			break;
		}
	}
	return 0;
}

static int gather(struct reader *reader, u32 flags)
{
	struct invpkg_session *session = reader->base.session;
	struct invpkg_replay *replay = reader->replay;
	struct invpkg_timeline *timeline = &replay->timeline;
	u64 next_ns = invpkg_timeline_boundary(timeline, ktime_get_ns());
	u64 taken_ns = next_ns > timeline->origin_ns ? next_ns - timeline->step_ns : 0;
	bool partial = flags & INVPKG_READ_PARTIAL;
	int err = 0;

	if (flags & INVPKG_READ_SETTLE)
		invpkg_session_settle(session);
	if (session->gpu && !replay->in_batch)
		invpkg_gpu_sync();

	mutex_lock(&invpkg_lock);
	replay->read++;
	WRITE_ONCE(session->nr_unread, 0);
	WRITE_ONCE(timeline->wants_read, false);
	if (replay->in_batch)
		err = replay_batch(reader);
	if (!err && !replay->ready && !replay->in_batch && (partial || taken_ns >= replay->end_ns)) {
		invpkg_reap();
		err = invpkg_batch_begin(session, taken_ns, partial) ?: replay_batch(reader);
	}
	mutex_unlock(&invpkg_lock);
	return err;
}

/* Jobs of an interval that has not ended may follow the whole intervals, and stay. */
static int deliver(struct reader *reader, struct invpkg_read *read, unsigned int cmd,
		   void __user *arg)
{
	struct invpkg_replay *replay = reader->replay;
	struct invpkg_rows *rows = &reader->rows;
	struct invpkg_rows ready = { rows->data, replay->ready, .time_ns = ktime_get_ns() };
	int err = invpkg_rows_to_user(&ready, read);

	err = invpkg_copy_out(cmd, arg, read, sizeof(*read)) ?: err;
	if (err || !replay->ready)
		return err;
	rows->size -= replay->ready;
	memmove(rows->data, rows->data + replay->ready, rows->size);
	replay->ready = 0;
	return 0;
}

int invpkg_timeline_read(struct invpkg_session *session, struct invpkg_read *read,
			 unsigned int cmd, void __user *arg)
{
	struct invpkg_replay *replay = session->replay;
	struct reader reader = { .replay = replay, .omits_sole = read->flags & INVPKG_READ_OMIT_SOLE };
	int err;

	if (!invpkg_timeline_started(session->plan.timeline))
		return -EINVAL;
	if (mutex_lock_killable(&session->read_lock))
		return -EINTR;
	reader.rows = (struct invpkg_rows){
		replay->records, replay->size, replay->room, .variances = session->plan.rotates,
	};
	invpkg_session_walk_init(&reader.base, session, &reader.rows, read->flags);
	reader.base.walk.read_thread = read_thread;
	err = gather(&reader, read->flags) ?: deliver(&reader, read, cmd, arg);
	replay->records = reader.rows.data;
	replay->size = reader.rows.size;
	replay->room = reader.rows.room;
	mutex_unlock(&session->read_lock);
	return err;
}
