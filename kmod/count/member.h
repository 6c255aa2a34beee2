/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A member is one thread's part in one session, and an account is one
 * process's. Both outlive what they count, until the session has been read.
 */
#ifndef INVPKG_COUNT_MEMBER_H
#define INVPKG_COUNT_MEMBER_H

#include "session/session.h"

/*
 * A member's counts on one core type are its run time, then one of these for each
 * round. If there are several rounds, the variances of each one's counts follow.
 */
struct invpkg_round_sums {
	u64 time;
	u64 count[INVPKG_MAX_COUNTERS];
};

#define INVPKG_VARIANCE_WORD(nr_rounds, round) \
	(1 + (nr_rounds) * (sizeof(struct invpkg_round_sums) / sizeof(u64)) + \
	 (round) * INVPKG_MAX_COUNTERS)
#define INVPKG_BLOCK_WORDS(nr_rounds) \
	INVPKG_VARIANCE_WORD(nr_rounds, (nr_rounds) > 1 ? (nr_rounds) : 0)

enum invpkg_member_state {
	INVPKG_MEMBER_WAITING,	/* for an exec */
	INVPKG_MEMBER_READY,	/* for the thread's next slice */
	INVPKG_MEMBER_COUNTING,
	INVPKG_MEMBER_ENDED,
};

struct invpkg_member {
	/* In the thread's list, which changes under invpkg_store_lock. */
	struct invpkg_member __rcu *next;
	/* Its round's, while it counts and needs nothing else of a slice; otherwise 0. */
	u64 shape;
	struct invpkg_account *account;

	/* Only the CPU that runs the thread writes these. The pointers are for @type and @turn. */
	const struct invpkg_round *round;
	struct invpkg_round_sums *sums;
	u64 *run;
	u64 turn_ticks;
	/* The index of the round whose turn it is. */
	u32 turn;
	u8 type;
	u8 state;
	bool rotates;
	/* The session is unprivileged, so each slice must pass the access rules. */
	bool guarded;
	bool mapped;
	bool exiting;
	bool denied;

	/* Under invpkg_lock. @thread is NULL once it has been reaped. */
	bool final_sent;
	unsigned int seq_sent;
	struct invpkg_thread *thread;
	struct list_head node;

	/* Under the thread's seqcount. Until it ends, add the thread's own @soft. */
	u64 id;
	u64 start_ns;
	pid_t tid;
	char comm[INVPKG_COMM_LEN];
	struct invpkg_soft soft;
	u64 words[];
};

struct invpkg_account {
	/* Both lists follow the store's rules. */
	struct list_head node;
	struct list_head members;
	struct invpkg_session *session;
	struct invpkg_process *process;
	/* Under invpkg_store_lock. */
	struct invpkg_identity identity;
	unsigned int nr_attached;
	u16 flags;
	bool started;

	/* Under invpkg_lock. */
	bool changed;
	bool shown;
	bool final_sent;
	u64 gpu_sent;
	/* If it has been denied, when the last of its threads was reaped. */
	u64 ended_ns;
	struct invpkg_gpu_mark *gpu_mark;
	/* The sum of the members that have been dropped. */
	struct invpkg_soft soft;
	u64 words[];
};

/* Under RCU, invpkg_lock or invpkg_store_lock, or with interrupts off. */
#define invpkg_for_each_member(member, thread)				\
	for (member = rcu_dereference_raw((thread)->members); member;	\
	     member = rcu_dereference_raw((member)->next))

static inline struct invpkg_member *invpkg_member_of(const struct invpkg_thread *thread,
						     const struct invpkg_session *session)
{
	struct invpkg_member *member;

	invpkg_for_each_member(member, thread)
		if (member->account->session == session)
			break;
	return member;
}

/* Points the member at the round whose turn it is, on core type @type. */
void invpkg_member_aim(struct invpkg_member *member, unsigned int type);
/* For the running thread, inside its seqcount. Ends the member if the access rules say so. */
bool invpkg_member_allowed(struct invpkg_member *member);

/* Under invpkg_lock. *@account is the process's, or NULL if it is not known to have one. */
int invpkg_member_attach(struct invpkg_session *session, struct invpkg_thread *thread,
			 struct invpkg_account **account);
/* From a probe, under RCU. @child is NULL if there was no memory for its package. */
void invpkg_members_inherit(struct invpkg_thread *parent, struct invpkg_thread *child);
/* From the probe of the running thread's exec, under RCU. */
void invpkg_members_exec(struct invpkg_thread *thread);
/* From the thread's last switch, inside its seqcount. */
void invpkg_members_end(struct invpkg_thread *thread);
bool invpkg_members_measure_gpu(const struct invpkg_thread *thread);

#endif /* INVPKG_COUNT_MEMBER_H */
