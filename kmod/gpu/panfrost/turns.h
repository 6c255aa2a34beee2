/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who waits, who runs, and whose turn it is. All under the gate's lock.
 *
 * A job is being held while it waits and no job that came before it is on its
 * queue. Time behind such a job does not count: it could not have run anyway,
 * and letting it queue in the hardware would only spoil the other's window.
 *
 * A job's patience is the time for which it may still be held. When that runs
 * out it barges: it is let in beside another party's job, and the window is shared.
 */
#ifndef INVPKG_GPU_PANFROST_TURNS_H
#define INVPKG_GPU_PANFROST_TURNS_H

#include "party.h"

#define INVPKG_MAX_WAITERS	128
#define INVPKG_MAX_CONTEXTS	15

struct invpkg_turns {
	/* The waiting jobs in order of arrival, except that an expected one goes first. */
	struct list_head waiting;
	unsigned int nr_waiting;
	u64 last_ticket;
	struct mali_queue {
		struct list_head admitted;
		/* The lowest ticket of the admitted jobs, or U64_MAX. */
		u64 oldest;
		/* When a job in this queue last ended. */
		u64 freed_ns;
	} queue[MALI_QUEUES];
	bool exclusive;
	/* When the turn began, and the last ticket that had been issued by then. */
	u64 turn_ns, turn_ticket;
	/* When a job last started or ended. */
	u64 progress_ns;
	/* Whose short job is expected, and when. The party may be gone, so it is only compared. */
	const struct gate_party *expected;
	u64 expected_ns;
	/*
	 * The fence contexts, and so at most the clients, that have run since the
	 * sampler's address space was last used. While they fit beside it, the
	 * driver has no cause to evict it.
	 */
	u64 contexts[INVPKG_MAX_CONTEXTS];
	unsigned int nr_contexts, max_contexts;
};

void invpkg_turns_init(struct invpkg_turns *turns, unsigned int address_spaces);
void invpkg_turns_tick(struct invpkg_turns *turns, u64 elapsed_ns);
void invpkg_turns_arrive(struct invpkg_turns *turns, struct gate_job *job, u64 now);
void invpkg_turns_admit(struct invpkg_turns *turns, struct gate_job *job, u64 now);
void invpkg_turns_remove(struct invpkg_turns *turns, struct gate_job *job, u64 now);

bool invpkg_turns_drained(const struct invpkg_turns *turns);
/* When @job's patience runs out if nothing changes; U64_MAX if it is not being held. */
u64 invpkg_turns_deadline(const struct invpkg_turns *turns, const struct gate_job *job, u64 now);
/* Whether the party that has the GPU may add @job to its turn. */
bool invpkg_turns_fair(const struct invpkg_turns *turns, const struct gate_job *job, u64 now);

/*
 * Programs that follow one display keep their phase. A short job that comes
 * just after a rival's long one has begun would overlap it in every frame, and
 * its queue would never be counted. So a measured job that has had to barge is
 * expected again a period later, and a long job gives way to it if it has the
 * patience to.
 */
void invpkg_turns_barged(struct invpkg_turns *turns, struct gate_job *job, u64 now);
/* Until when @job gives way, or 0 if it does not. */
u64 invpkg_turns_gives_way(const struct invpkg_turns *turns, const struct gate_job *job, u64 now);

/* Whether @job's context fits, with room for @spare more if it is a new one. */
bool invpkg_turns_has_room(const struct invpkg_turns *turns, const struct gate_job *job,
			   unsigned int spare);
/* The sampler has just used its address space. */
void invpkg_turns_refreshed(struct invpkg_turns *turns);

#endif /* INVPKG_GPU_PANFROST_TURNS_H */
