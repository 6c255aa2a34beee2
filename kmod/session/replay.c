// SPDX-License-Identifier: GPL-2.0
/* Starts and ends a session's timeline, and keeps its reader's state as members come and go. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "count/cpu.h"
#include "quota.h"
#include "replay.h"

size_t invpkg_member_replay_size(const struct invpkg_session *session)
{
	return session->replay ?
	       sizeof(struct invpkg_member_replay) + 2 * invpkg_totals_size(&session->plan) : 0;
}

size_t invpkg_account_replay_size(const struct invpkg_session *session)
{
	return session->replay ?
	       sizeof(struct invpkg_account_replay) + invpkg_totals_size(&session->plan) : 0;
}

static void inherit(struct invpkg_account *account)
{
	struct invpkg_account_replay *state = invpkg_account_replay(account);

	state->inherited = true;
	state->has_several = true;
}

void invpkg_replay_link(struct invpkg_account *account)
{
	struct invpkg_account_replay *state;

	if (!account->session->replay)
		return;
	state = invpkg_account_replay(account);
	state->account = account;
	INIT_LIST_HEAD(&state->node);
	INIT_LIST_HEAD(&state->members);
	INIT_LIST_HEAD(&state->point.node);
	invpkg_gpu_follow(&state->gpu, account->session->plan.timeline, account->process);
}

bool invpkg_replay_holds_member(struct invpkg_member *member)
{
	struct invpkg_member_replay *state;

	if (!member->plan->timeline)
		return false;
	state = invpkg_member_replay(member);
	return state->due || state->taken ||
	       invpkg_track_in_buffer(member->plan->timeline, &state->track);
}

bool invpkg_replay_holds_account(struct invpkg_account *account)
{
	struct invpkg_account_replay *state;

	if (!account->session->replay)
		return false;
	state = invpkg_account_replay(account);
	if (!list_empty(&state->node) || !list_empty(&state->point.node) ||
	    invpkg_gpu_has_points(&state->gpu))
		return true;
	/* Only an account that is about to go may stop following its GPU package. */
	invpkg_gpu_leave(&state->gpu);
	return invpkg_gpu_has_points(&state->gpu);
}

/*
 * A member that is past its user's quota goes before its last counts have been
 * replayed. Those then show in the next interval, which must reach to where they arose.
 */
void invpkg_replay_drop_member(struct invpkg_member *member)
{
	struct invpkg_timeline *timeline = member->plan->timeline;
	struct invpkg_totals *sum;

	if (!timeline || member->final_sent || member->state == INVPKG_MEMBER_WAITING)
		return;
	sum = invpkg_account_replayed(member->account);
	invpkg_subtract_words(sum, invpkg_member_replayed(member), invpkg_totals_size(member->plan));
	invpkg_add_words(&sum->soft, &member->soft, sizeof(sum->soft));
	invpkg_add_words(sum->words, member->words, member->plan->nr_words * sizeof(u64));
	inherit(member->account);

	raw_spin_lock_irq(&timeline->lock);
	invpkg_timeline_merge(timeline, member->account->session->replay->end_ns,
			      invpkg_member_track(member)->end_ns, INVPKG_INTERVAL_FULL);
	raw_spin_unlock_irq(&timeline->lock);
}

void invpkg_replay_inherit(struct invpkg_account *sum, struct invpkg_account *account)
{
	if (!sum->session->replay)
		return;
	invpkg_add_words(invpkg_account_replayed(sum), invpkg_account_replayed(account),
			 invpkg_totals_size(&sum->session->plan));
	inherit(sum);
}

void invpkg_replay_free_account(struct invpkg_account *account)
{
	if (!account->session->replay)
		return;
	invpkg_gpu_leave(&invpkg_account_replay(account)->gpu);
	invpkg_gpu_follower_free(&invpkg_account_replay(account)->gpu);
}

int invpkg_replay_create(struct invpkg_session *session)
{
	struct invpkg_replay *replay = kvzalloc(sizeof(*replay), GFP_KERNEL_ACCOUNT);

	if (!replay)
		return -ENOMEM;
	invpkg_timeline_init(&replay->timeline, &session->wait);
	INIT_LIST_HEAD(&replay->points);
	INIT_LIST_HEAD(&replay->accounts);
	if (session->gpu)
		invpkg_gpu_follow(&replay->shared, &replay->timeline, NULL);
	session->replay = replay;
	session->plan.timeline = &replay->timeline;
	return 0;
}

static bool is_valid(const struct invpkg_timeline_start *start)
{
	return start->origin_ns < BIT_ULL(62) && start->delay_ns < (start->origin_ns ? 1 : BIT_ULL(56)) &&
	       start->step_ns >= INVPKG_TIMELINE_MIN_STEP_NS && start->step_ns < BIT_ULL(56) &&
	       start->size >= INVPKG_TIMELINE_MIN_SIZE && start->size <= INVPKG_TIMELINE_MAX_SIZE &&
	       is_power_of_2(start->size);
}

static int start_locked(struct invpkg_session *session, struct invpkg_timeline_start *start)
{
	struct invpkg_replay *replay = session->replay;
	int err;

	if (replay->timeline.started || session->reads_changes)
		return -EBUSY;
	if (session->quota->timeline_size + start->size > INVPKG_MAX_USER_TIMELINE_SIZE)
		return -EDQUOT;
	err = invpkg_timeline_start(&replay->timeline, start,
				    max(invpkg_totals_size(&session->plan), invpkg_gpu_point_size()));
	if (err)
		return err;
	session->quota->timeline_size += start->size;
	replay->end_ns = start->origin_ns;
	/* The threads that are running now need their timers. */
	invpkg_cpus_refresh_watched();
	return 0;
}

int invpkg_replay_start(struct invpkg_session *session, struct invpkg_timeline_start *start)
{
	int err;

	if (!session->replay || !is_valid(start))
		return -EINVAL;
	mutex_lock(&invpkg_lock);
	err = start_locked(session, start);
	mutex_unlock(&invpkg_lock);
	/* So does a GPU job that is running now. */
	if (!err && session->gpu)
		invpkg_gpu_sync();
	return err;
}

void invpkg_replay_close(struct invpkg_session *session)
{
	struct invpkg_replay *replay = session->replay;

	if (!replay)
		return;
	invpkg_gpu_leave(&replay->shared);
	if (replay->timeline.started)
		session->quota->timeline_size -= replay->timeline.size;
}

void invpkg_replay_free(struct invpkg_session *session)
{
	struct invpkg_replay *replay = session->replay;

	if (!replay)
		return;
	invpkg_timeline_destroy(&replay->timeline);
	invpkg_gpu_follower_free(&replay->shared);
	kvfree(replay->records);
	kvfree(replay);
}
