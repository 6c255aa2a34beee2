/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A member is one thread's part in one session, and an account is one
 * process's. Both outlive what they count, until the session has been read.
 */
#ifndef INVPKG_COUNT_MEMBER_H
#define INVPKG_COUNT_MEMBER_H

#include "plan.h"
#include "store/package.h"

/* What a round has counted, and for how many ticks. */
struct invpkg_round_sums {
	u64 time;
	u64 count[INVPKG_MAX_COUNTERS];
};

/* A member's counts on one core type. With several rounds, each one's variances follow them. */
struct invpkg_type_sums {
	u64 run;
	struct invpkg_round_sums round[];
};

#define INVPKG_TYPE_WORDS(nr_rounds)							\
	((sizeof(struct invpkg_type_sums) +						\
	  (nr_rounds) * sizeof(struct invpkg_round_sums)) / sizeof(u64) +		\
	 ((nr_rounds) > 1 ? (nr_rounds) * INVPKG_MAX_COUNTERS : 0))

/* Finds a core type's counts among the @words of a member, or of a sum of members. */
static inline struct invpkg_type_sums *invpkg_type_sums(const u64 *words,
							const struct invpkg_layout *layout)
{
	return (struct invpkg_type_sums *)&words[layout->offset];
}

/* Returns the variance of each counter in @round. The layout must have several rounds. */
static inline u64 *invpkg_round_variances(const struct invpkg_type_sums *sums,
					  const struct invpkg_layout *layout, unsigned int round)
{
	return (u64 *)&sums->round[layout->nr_rounds] + round * INVPKG_MAX_COUNTERS;
}

enum invpkg_member_state {
	INVPKG_MEMBER_WAITING,	/* for an exec */
	INVPKG_MEMBER_READY,	/* for the thread's next slice */
	INVPKG_MEMBER_COUNTING,
	INVPKG_MEMBER_PAUSED,	/* outside the session's cgroup, or its CPUs */
	INVPKG_MEMBER_ENDED,
};

/* No reader sees an odd sequence number. */
#define INVPKG_NEVER_SENT 1

struct invpkg_member {
	/* In the thread's list, which changes under invpkg_store_lock. */
	struct invpkg_member __rcu *next;
	/*
	 * A copy of round->shape, or 0 if each slice needs the general path. When it
	 * equals the CPU's shape, the counters are already set up for this member, and
	 * a switch to its thread programs nothing.
	 */
	u64 shape;
	const struct invpkg_plan *plan;
	struct invpkg_account *account;

	/* Only the CPU that runs the thread writes these. The pointers are for @type and @turn. */
	const struct invpkg_round *round;
	struct invpkg_round_sums *sums;
	struct invpkg_type_sums *counts;
	u64 turn_ticks;
	/* The index of the round whose turn it is. */
	u32 turn;
	u8 state;
	/*
	 * These two are written from any CPU, under invpkg_store_lock. Each slice of a
	 * selective member begins with invpkg_member_admit(), and so it has no shape.
	 * The thread of one that is away is outside the session's cgroup.
	 */
	bool selective;
	bool away;
	u8 type;
	bool rotates;
	/* The session is unprivileged, so each slice must pass the access rules. */
	bool guarded;
	/* The thread has mapped the plan's page, and reads the registers itself. */
	bool mapped;
	/* The thread had no mm at the last check; and the access rules ended the member. */
	bool exiting;
	bool denied;

	/* Under invpkg_lock. @thread is NULL once it has been reaped. */
	bool final_sent;
	unsigned int seq_sent;
	struct invpkg_thread *thread;
	struct list_head node;

	/*
	 * Under the thread's seqcount. Unless the member is paused or has ended, its
	 * software counts are @soft plus the thread's. @words has a struct
	 * invpkg_type_sums for each core type.
	 */
	u64 id;
	u64 start_ns;
	pid_t tid;
	char comm[INVPKG_COMM_LEN];
	/* The thread's sequence number at the last pause, after which nothing changes here. */
	unsigned int paused_seq;
	struct invpkg_soft soft;
	u64 words[];
};

/*
 * Covers changes to any account's @identity and @flags, and nests in every other lock. A slice's
 * end cannot use invpkg_store_lock, whose holders end slices and wait for a thread's seqcount.
 */
extern raw_spinlock_t invpkg_account_lock;

struct invpkg_account {
	/* Probes add to both lists, and only a holder of invpkg_lock removes: see package.h. */
	struct list_head node;
	struct list_head members;
	struct invpkg_session *session;
	struct invpkg_process *process;
	/* Under invpkg_account_lock. */
	struct invpkg_identity identity;
	u16 flags;
	/* Under invpkg_store_lock. */
	bool started;
	unsigned int nr_attached;
	/* In a session on a cgroup, which finds accounts by their process. */
	struct hlist_node hashed;
	/* The process's GPU package, if it has one, may hold work from outside that cgroup. */
	bool gpu_mixed;

	/* Under invpkg_lock. */
	bool changed;
	bool shown;
	bool final_sent;
	u64 gpu_sent;
	/* For an account that hides its GPU work, when the last of its threads was reaped. */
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
						     const struct invpkg_plan *plan)
{
	struct invpkg_member *member;

	invpkg_for_each_member(member, thread)
		if (member->plan == plan)
			break;
	return member;
}

/* Under RCU and the thread's seqcount, or on the thread's own CPU. */
static inline void invpkg_member_soft(const struct invpkg_member *member, struct invpkg_soft *soft)
{
	*soft = member->soft;
	if (member->thread && READ_ONCE(member->state) < INVPKG_MEMBER_PAUSED)
		invpkg_soft_add(soft, member->thread, 1);
}

static inline bool invpkg_plan_tells_cpus_apart(const struct invpkg_plan *plan)
{
	return plan->cpus || plan->cpu_sums;
}

/*
 * As a slice of the member's thread begins on this CPU: starts, pauses or resumes the
 * member, and returns whether it counts the slice.
 */
bool invpkg_member_admit(struct invpkg_member *member);
/* Under invpkg_store_lock. It takes effect when the thread next begins a slice. */
void invpkg_member_set_away(struct invpkg_member *member, bool away);
/* Points the member at the round whose turn it is, on core type @type. */
void invpkg_member_aim(struct invpkg_member *member, unsigned int type);
/* For the running thread, inside its seqcount. Ends the member if the access rules say so. */
bool invpkg_member_allowed(struct invpkg_member *member);

/* From the thread's last switch, inside its seqcount. */
void invpkg_members_end(struct invpkg_thread *thread);

/*
 * Returns a reference to the calling thread's process, or NULL if it has no
 * package. *@measured tells whether a session counts the thread's GPU work.
 */
struct invpkg_process *invpkg_process_get_current(bool *measured);

#endif /* INVPKG_COUNT_MEMBER_H */
