/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reader of a timeline replays its points in the order of time, and keeps the
 * totals that each member and account had at the point that it has reached. This
 * is the life of that state; abi/timeline_read.c does the replaying. All of it is
 * under invpkg_lock.
 */
#ifndef INVPKG_SESSION_REPLAY_H
#define INVPKG_SESSION_REPLAY_H

#include "count/track.h"
#include "gpu/track.h"
#include "session.h"

/* Where a task's last row stands among the records. It holds only during that read. */
struct invpkg_last_row {
	u64 read;
	size_t offset;
};

/* This is at the plan's track_offset in a member. All zeros is its first state. */
struct invpkg_member_replay {
	struct invpkg_track track;
	/* While @due, it is on its account's list of those that need a row. */
	struct list_head node;
	bool due;
	/* @point is on the list to be replayed; and it has the member's last totals. */
	bool taken, final;
	/* One of its points has been replayed. */
	bool begun;
	struct invpkg_last_row last_row;
	/* The totals that the reader found in place follow this, and the replayed ones those. */
	struct invpkg_point point;
};

/* This follows an account's words. */
struct invpkg_account_replay {
	struct invpkg_account *account;
	/* On the session's list of those that need a row, and with its members that do. */
	struct list_head node, members;
	/* It has taken over counts that no point had, from a member or an account that was dropped. */
	bool inherited;
	/* Its totals have a member's counts; and they have those of more than that one member. */
	bool has_member, has_several;
	/* @point is for the account's last row; and that point has been replayed. */
	bool final, ended;
	struct invpkg_last_row last_row;
	struct invpkg_point point;
	struct invpkg_gpu_follower gpu;
	/* The replayed totals follow. */
};

struct invpkg_replay {
	struct invpkg_timeline timeline;
	/* The whole GPU, in a GPU session. */
	struct invpkg_gpu_follower shared;

	/* The batch under way: its points in order, its merges, and its last boundary. */
	bool in_batch;
	struct list_head points;
	struct invpkg_merges merges;
	u64 last_ns, lost_jobs;
	/* If this is not 0, the batch's last interval ends at this time instead. */
	u64 partial_ns;

	/* The interval under way: its start and end, its flags, and who needs a row in it. */
	u64 start_ns, end_ns;
	u16 flags;
	struct list_head accounts;
	bool shared_due;

	/* Records that have not reached the reader. The first @ready bytes are whole intervals. */
	void *records;
	size_t size, room, ready;
	/* The number of the read under way, from 1. */
	u64 read;
};

static inline struct invpkg_member_replay *invpkg_member_replay(const struct invpkg_member *member)
{
	return container_of(invpkg_member_track(member), struct invpkg_member_replay, track);
}

static inline struct invpkg_totals *invpkg_member_replayed(const struct invpkg_member *member)
{
	return (void *)(invpkg_member_replay(member) + 1) + invpkg_totals_size(member->plan);
}

static inline struct invpkg_account_replay *
invpkg_account_replay(const struct invpkg_account *account)
{
	return (void *)&account->words[account->session->plan.nr_words];
}

static inline struct invpkg_totals *invpkg_account_replayed(const struct invpkg_account *account)
{
	return (void *)(invpkg_account_replay(account) + 1);
}

/* The bytes that a member and an account need for a timeline; 0 in a session with none. */
size_t invpkg_member_replay_size(const struct invpkg_session *session);
size_t invpkg_account_replay_size(const struct invpkg_session *session);

/* Each of these does nothing, or says no, in a session with no timeline. */
void invpkg_replay_link(struct invpkg_account *account);
/* Whether the reader still has a use for @member, which has been reaped. */
bool invpkg_replay_holds_member(struct invpkg_member *member);
/* The same for an account whose threads have all ended. It stops following its GPU package. */
bool invpkg_replay_holds_account(struct invpkg_account *account);
void invpkg_replay_drop_member(struct invpkg_member *member);
/* @account's counts have moved to @sum. */
void invpkg_replay_inherit(struct invpkg_account *sum, struct invpkg_account *account);
/* This needs no lock, if the session has been closed. */
void invpkg_replay_free_account(struct invpkg_account *account);

/* Gives the session a timeline that has not started. Call it once its GPU part is open. */
int invpkg_replay_create(struct invpkg_session *session);
/* This takes invpkg_lock itself. */
int invpkg_replay_start(struct invpkg_session *session, struct invpkg_timeline_start *start);
void invpkg_replay_close(struct invpkg_session *session);
/* Call this after the session's accounts have been freed. */
void invpkg_replay_free(struct invpkg_session *session);

#endif /* INVPKG_SESSION_REPLAY_H */
