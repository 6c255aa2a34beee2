// SPDX-License-Identifier: GPL-2.0
/*
 * gpu-cost submit
 *	Prints the CPU's cost of one job, from its submission to its end.
 *
 * gpu-cost SCENE none|session|exclusive
 *	Runs a scene on the Mali model, and prints the seconds that it took, the
 *	frames a second of its first process, and the coverage of its last.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lib/gpu-session.h"
#include "lib/meter.h"

#define JOBS 1000

struct scene {
	struct gpu_load loads[2];
	unsigned int nr_loads;
	bool first_unmeasured;
};

static struct gpu_client client;

static void submit(unsigned int count)
{
	while (count--)
		gpu_pass_submit(&client, &(struct gpu_pass){ .slot = 1, .null = true }, 1);
}

static struct gpu_load queued(struct gpu_load load)
{
	load.depth = GPU_MAX_DEPTH;
	return load;
}

static struct gpu_load at_60_hz(struct gpu_load load)
{
	load.rate = 60;
	return load;
}

static struct scene find_scene(const char *name)
{
	struct gpu_load both = queued(load_typical(JOBS / 2, 1000));
	struct gpu_load fragment = load_of(JOBS, gpu_pass_typical(0, 1000));
	struct gpu_load vertex = load_of(JOBS, gpu_pass_typical(1, 1000));
	struct gpu_load desktop = at_60_hz(load_of(180, gpu_pass_typical(0, 1000)));
	const struct {
		const char *name;
		struct scene scene;
	} scenes[] = {
		{ "one-queued",	 { { both }, 1, false } },
		{ "one-waiting", { { fragment }, 1, false } },
		{ "two-queued",	 { { both, both }, 2, false } },
		{ "two-waiting", { { fragment, fragment }, 2, false } },
		{ "two-slots",	 { { fragment, vertex }, 2, false } },
		{ "long-jobs",	 { { desktop, load_of(60, gpu_pass_typical(1, 50000)) }, 2, true } },
		{ "game",	 { { desktop, load_of(230, gpu_pass_typical(1, 12000)) }, 2, true } },
	};

	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(name, scenes[i].name))
			return scenes[i].scene;
	errx(2, "no scene is called '%s'", name);
}

static void run_scene(struct scene scene, const char *how)
{
	struct player *players[2] = {};
	struct invpkg_session *session = NULL;
	struct invpkg_gpu_block last = {};
	double seconds = 0;

	if (scene.first_unmeasured)
		players[0] = player_new(scene.loads[0]);
	if (strcmp(how, "none") != 0)
		session = gpu_session(strcmp(how, "exclusive") ? 0 : INVPKG_SESSION_GPU_EXCLUSIVE);
	for (unsigned int i = scene.first_unmeasured; i < scene.nr_loads; i++)
		players[i] = player_new(scene.loads[i]);
	for (unsigned int i = 0; i < scene.nr_loads; i++)
		player_go(players[i]);
	for (unsigned int i = 0; i < scene.nr_loads; i++) {
		must(player_end(players[i]));
		seconds = MAX(seconds, players[i]->result.seconds);
		if (session)
			last = tally_of(session, players[i]->pid).block;
	}
	must(players[0]);
	printf("%.6f %.2f %.4f\n", seconds,
	       (double)players[0]->result.frames / players[0]->result.seconds,
	       last.busy_ns ? (double)last.counted_ns / (double)last.busy_ns : 0);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "submit")) {
		bench_meter_open(ALL_CPUS);
		gpu_client_open(&client, GPU_CANARY_SIZE);
		printf("%.1f\n", bench_median(submit, JOBS, 5));
	} else if (argc == 3) {
		run_scene(find_scene(argv[1]), argv[2]);
	} else {
		errx(2, "usage: gpu-cost submit | gpu-cost SCENE none|session|exclusive");
	}
	return 0;
}
