/* SPDX-License-Identifier: GPL-2.0 */
/* GPU sessions, clients to measure in them, and checks against the model's log. */
#ifndef SELFTESTS_GPU_SESSION_H
#define SELFTESTS_GPU_SESSION_H

#include <invpkg.h>

#include "lib/mali-client.h"
#include "lib/mali-driver.h"
#include "lib/mali-model.h"
#include "lib/process.h"

/* A child with a GPU file and a canary of its own, in memory shared with it. */
struct player {
	pid_t pid;
	struct gate go;
	bool ready, stop, done;
	struct gpu_result result;
};

/* Returns once the child has opened the GPU. It runs @load when told to. */
struct player *player_new(struct gpu_load load);
void player_go(struct player *player);

/* Waits for the end of its load, which an endless one is told. It lives on. */
void player_finish(struct player *player);

/* Finishes it and lets it exit. False if anything wrote to its memory. */
bool player_end(struct player *player);

/* Frames of a fragment and a vertex pass, each of @us. 0 frames never end. */
struct gpu_load load_typical(unsigned long frames, uint64_t us);

/* Frames of @pass alone. */
struct gpu_load load_of(unsigned long frames, struct gpu_pass pass);

/*
 * Sessions on the caller and the children that it starts from now on.
 * @flags adds to INVPKG_SESSION_GPU. The first returns a negative errno value.
 */
int gpu_session_try(unsigned int flags, struct invpkg_session **session);
struct invpkg_session *gpu_session(unsigned int flags);

struct invpkg_gpu_info gpu_info(void);

/* A row's GPU block, with zeros for whatever it lacks. */
struct gpu_tally {
	struct invpkg_gpu_block block;
	uint64_t lost_ns;
	uint64_t own[MALI_COUNTERS];
	uint64_t shared[MALI_COUNTERS];
};

struct gpu_tally tally_of_row(const struct invpkg_row *row);

/* Takes a fresh reading. @pid 0 asks for the row of the whole GPU. */
struct gpu_tally tally_of(struct invpkg_session *session, pid_t pid);

/* Each check prints what is wrong. This one wants @low <= @counts <= @high. */
bool counts_between(const char *what, const uint64_t *low, const uint64_t *counts,
		    const uint64_t *high);

/* Full coverage, and every counter equal to @pid's account in the log. */
bool tally_is_exact(const struct gpu_tally *tally, pid_t pid);

/*
 * What must hold whatever happens: the times add up; own counts are at most
 * what @pid did alone; and if no loss is flagged, own and shared cover the log.
 */
bool tally_is_honest(const struct gpu_tally *tally, pid_t pid);

/* Runs a new player alone in @session, and checks that it is counted exactly. */
bool session_counts_exactly(struct invpkg_session *session);

#endif
