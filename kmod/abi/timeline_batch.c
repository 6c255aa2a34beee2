// SPDX-License-Identifier: GPL-2.0
/* Collects a batch of a timeline's points, from the members and the buffer, in the order of time. */
#include <linux/list_sort.h>

#include "count/cpu.h"
#include "session/account.h"
#include "session/replay.h"
#include "session_read.h"
#include "timeline_batch.h"

/* Takes a member's totals if they last changed by @limit_ns. Returns the interval of that change. */
static u64 take_member(struct invpkg_replay *replay, struct invpkg_member *member, u64 limit_ns)
{
	struct invpkg_member_replay *state = invpkg_member_replay(member);
	struct invpkg_thread *thread = member->thread;
	struct invpkg_totals *totals = (void *)(state + 1);
	unsigned int seq = 0;
	u64 end_ns;

	/* A batch that ran out of memory has left this member's point on the list. */
	if (state->taken)
		return member->final_sent || state->final ? state->point.end_ns : U64_MAX;
	if (!invpkg_member_changed(member))
		return 0;
	rcu_read_lock();
	do {
		if (thread)
			seq = raw_read_seqcount_begin(&thread->seq);
		end_ns = invpkg_track_interval(&replay->timeline, &state->track);
		invpkg_member_totals(member, &totals->soft, totals->words);
	} while (thread && read_seqcount_retry(&thread->seq, seq));
	rcu_read_unlock();
	/* A thread that has yet to run gets its first row in the interval of its birth. */
	end_ns = max(end_ns, invpkg_timeline_boundary(&replay->timeline, member->start_ns));
	if (end_ns > limit_ns || state->final)
		return end_ns;

	member->seq_sent = seq;
	state->taken = true;
	state->final = !thread;
	state->point.end_ns = end_ns;
	state->point.track = &state->track;
	state->point.kind = INVPKG_POINT_MEMBER;
	list_add_tail(&state->point.node, &replay->points);
	return end_ns;
}

static int take_account(struct invpkg_replay *replay, struct invpkg_account *account, u64 limit_ns)
{
	struct invpkg_account_replay *state = invpkg_account_replay(account);
	bool final = invpkg_account_is_final(account);
	struct invpkg_member *member, *next;
	u64 last_ns = 0;

	list_for_each_entry_safe(member, next, &account->members, node) {
		if (!member->final_sent)
			last_ns = max(last_ns, take_member(replay, member, limit_ns));
		else if (!invpkg_replay_holds_member(member))
			invpkg_member_drop(member);
		cond_resched();
	}
	if (account->final_sent && list_empty(&account->members) &&
	    !invpkg_replay_holds_account(account))
		invpkg_account_drop(account);
	else if (!state->final) {
		if (final)
			invpkg_gpu_leave(&state->gpu);
		if (invpkg_gpu_take(&state->gpu, account->gpu_mark, limit_ns, &replay->points, &last_ns))
			return -ENOMEM;
		state->final = final && last_ns <= limit_ns;
		if (state->final || state->inherited) {
			state->inherited = false;
			state->point.end_ns = state->final ? last_ns : 0;
			state->point.kind = INVPKG_POINT_ACCOUNT;
			list_move_tail(&state->point.node, &replay->points);
		}
	}
	return 0;
}

static int by_interval(void *data, const struct list_head *left, const struct list_head *right)
{
	if (unlikely(left == right))
		cond_resched();
	return list_entry(left, struct invpkg_point, node)->end_ns >
	       list_entry(right, struct invpkg_point, node)->end_ns;
}

/* Threads that keep running leave their points in order, and then a look is cheaper than a sort. */
static bool is_sorted(const struct list_head *points)
{
	const struct invpkg_point *point;
	u64 end_ns = 0;

	list_for_each_entry(point, points, node) {
		if (point->end_ns < end_ns)
			return false;
		end_ns = point->end_ns;
		invpkg_timeline_breathe();
	}
	return true;
}

/*
 * Takes the totals that are still in place, and then the buffer. A thread that moves
 * on between the two has its totals taken twice, but never not at all. The sort is
 * stable, so of two points for one interval the later comes last.
 */
int invpkg_batch_begin(struct invpkg_session *session, u64 taken_ns, bool partial)
{
	struct invpkg_replay *replay = session->replay;
	struct invpkg_timeline *timeline = &replay->timeline;
	u64 limit_ns = partial ? U64_MAX : taken_ns, unused = 0;
	struct invpkg_account *account, *next;

	invpkg_cpus_refresh_watched();
	list_for_each_entry_safe(account, next, &session->accounts, node) {
		if (READ_ONCE(account->started)) {
			if (take_account(replay, account, limit_ns))
				return -ENOMEM;
		} else if (invpkg_account_is_final(account) && list_empty(&account->members) &&
			   !invpkg_account_is_sum(account) && !invpkg_replay_holds_account(account)) {
			/* It never reached its exec, and only its GPU jobs' points have kept it. */
			invpkg_account_drop(account);
		}
		cond_resched();
	}
	if (session->gpu && invpkg_gpu_take(&replay->shared, session->shared_mark, limit_ns,
					    &replay->points, &unused))
		return -ENOMEM;
	invpkg_timeline_take(timeline, taken_ns, limit_ns, &replay->points, &replay->merges);
	replay->partial_ns = partial ? ktime_get_ns() : 0;
	replay->last_ns = partial ? invpkg_timeline_boundary(timeline, replay->partial_ns) : taken_ns;
	replay->lost_jobs = READ_ONCE(timeline->lost_jobs);
	if (!is_sorted(&replay->points))
		list_sort(NULL, &replay->points, by_interval);
	replay->in_batch = true;
	return 0;
}
