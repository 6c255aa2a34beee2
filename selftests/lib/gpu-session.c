// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/gpu-session.h"

#define MAX_COMPLAINTS 6

#define seen(flag) __atomic_load_n(&(flag), __ATOMIC_ACQUIRE)
#define raise_flag(flag) __atomic_store_n(&(flag), true, __ATOMIC_RELEASE)

static struct player *this_player;

static bool told_to_stop(void)
{
	return seen(this_player->stop);
}

static int play(struct player *player, struct gpu_load *load)
{
	struct gpu_client client;

	/* An inherited session would outlive its owner's close(). */
	must(dup2(player->go.fd, 3) == 3);
	closefrom(4);
	this_player = player;
	if (!load->frames && !load->seconds)
		load->stop = told_to_stop;
	gpu_client_open(&client, GPU_CANARY_SIZE);
	raise_flag(player->ready);
	gate_wait((struct gate){ 3 });
	player->result = gpu_load_run(&client, load);
	raise_flag(player->done);
	gate_wait((struct gate){ 3 });
	return !gpu_canary_intact(&client.canary);
}

struct player *player_new(struct gpu_load load)
{
	struct player *player = shared_memory(sizeof(*player));
	pid_t pid;

	player->go = gate_new();
	pid = fork_child();
	if (!pid)
		_exit(play(player, &load));
	player->pid = pid;
	must(eventually(seen(player->ready)));
	return player;
}

void player_go(struct player *player)
{
	gate_open(player->go);
}

void player_finish(struct player *player)
{
	raise_flag(player->stop);
	must(eventually(seen(player->done)));
}

bool player_end(struct player *player)
{
	player_finish(player);
	gate_open(player->go);
	close(player->go.fd);
	return !wait_child(player->pid);
}

struct gpu_load load_of(unsigned long frames, struct gpu_pass pass)
{
	return (struct gpu_load){ .passes = { pass }, .nr_passes = 1, .frames = frames };
}

struct gpu_load load_typical(unsigned long frames, uint64_t us)
{
	return (struct gpu_load){
		.passes = { gpu_pass_typical(1, us), gpu_pass_typical(0, us) },
		.nr_passes = 2,
		.frames = frames,
		.depth = 2,
	};
}

int gpu_session_try(unsigned int flags, struct invpkg_session **session)
{
	struct invpkg_session_open request = {
		.target = INVPKG_TARGET_PROCESS,
		.pid = getpid(),
		.flags = INVPKG_SESSION_GPU | flags,
	};

	return invpkg_session_open(&request, sizeof(request), session);
}

struct invpkg_session *gpu_session(unsigned int flags)
{
	struct invpkg_session *session;
	int error = gpu_session_try(flags, &session);

	if (error)
		printf("# no GPU session: %s; %s\n", strerror(-error), gpu_info().reason);
	must(!error);
	return session;
}

struct invpkg_gpu_info gpu_info(void)
{
	struct invpkg_gpu_info info;
	struct invpkg *device;

	must(!invpkg_open(&device));
	must(!invpkg_get_gpu_info(device, &info, sizeof(info)));
	invpkg_close(device);
	return info;
}

static void copy_counters(const struct invpkg_gpu_block *block, uint32_t offset, uint64_t *counts)
{
	if (!offset)
		return;
	must(block->nr_counters == MALI_BLOCK_WORDS);
	memcpy(counts, invpkg_gpu_counters(block, offset, 0), MALI_COUNTERS * sizeof(*counts));
}

struct gpu_tally tally_of_row(const struct invpkg_row *row)
{
	const struct invpkg_gpu_block *block = row ? invpkg_row_gpu(row) : NULL;
	struct gpu_tally tally = {};

	if (!block)
		return tally;
	tally.block = *block;
	for (int i = 0; i < INVPKG_GPU_MAX_LOSSES; i++)
		tally.lost_ns += block->lost_ns[i];
	copy_counters(block, block->own_offset, tally.own);
	copy_counters(block, block->shared_offset, tally.shared);
	return tally;
}

struct gpu_tally tally_of(struct invpkg_session *session, pid_t pid)
{
	unsigned int kind = pid ? INVPKG_ROW_PROCESS : INVPKG_ROW_GPU_SHARED;
	const struct invpkg_row *row = NULL;

	must(!invpkg_session_update(session, INVPKG_READ_SETTLE, NULL, NULL));
	do
		row = invpkg_session_next(session, row);
	while (row && (row->kind != kind || row->pid != pid));
	return tally_of_row(row);
}

bool counts_between(const char *what, const uint64_t *low, const uint64_t *counts,
		    const uint64_t *high)
{
	int wrong = 0;

	for (int i = 0; i < MALI_COUNTERS; i++) {
		uint64_t least = low ? low[i] : 0, most = high ? high[i] : UINT64_MAX;

		if ((counts[i] < least || counts[i] > most) && wrong++ < MAX_COMPLAINTS)
			printf("# %s: block %d word %d is %" PRIu64 ", not %" PRIu64 " to %" PRIu64 "\n",
			       what, i / MALI_BLOCK_WORDS, i % MALI_BLOCK_WORDS, counts[i], least,
			       most);
	}
	return !wrong;
}

static bool explain(bool good, const struct gpu_tally *tally, pid_t pid)
{
	const struct invpkg_gpu_block *block = &tally->block;

	if (good)
		return true;
	printf("# pid %d: %llu jobs; ns busy %llu, counted %llu, shared %llu\n", pid, block->jobs,
	       block->busy_ns, block->counted_ns, block->shared_ns);
	for (int i = 0; i < INVPKG_GPU_LOSSES; i++)
		if (block->lost_ns[i])
			printf("# %llu ns lost: %s\n", block->lost_ns[i], invpkg_gpu_loss_text(i));
	fflush(stdout);
	return false;
}

bool tally_is_exact(const struct gpu_tally *tally, pid_t pid)
{
	const struct mali_account *log = model_account(pid);
	const struct invpkg_gpu_block *block = &tally->block;

	return explain(counts_between("own", log->counts, tally->own, log->counts) && log->chains &&
		       block->busy_ns && block->counted_ns == block->busy_ns && !block->shared_ns &&
		       !tally->lost_ns, tally, pid);
}

bool tally_is_honest(const struct gpu_tally *tally, pid_t pid)
{
	const struct mali_account *log = model_account(pid);
	const struct invpkg_gpu_block *block = &tally->block;
	bool flagged = tally->lost_ns || block->untracked;
	uint64_t most[MALI_COUNTERS];

	for (int i = 0; i < MALI_COUNTERS; i++)
		most[i] = tally->own[i] + tally->shared[i];
	return explain(counts_between("own", NULL, tally->own, log->alone) &&
		       (flagged || counts_between("own + shared", log->counts, most, NULL)) &&
		       block->busy_ns == block->counted_ns + block->shared_ns + tally->lost_ns,
		       tally, pid);
}

bool session_counts_exactly(struct invpkg_session *session)
{
	struct player *player = player_new(load_typical(5, 500));
	struct gpu_tally tally;

	player_go(player);
	must(player_end(player));
	tally = tally_of(session, player->pid);
	return tally_is_exact(&tally, player->pid);
}
