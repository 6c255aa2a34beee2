// SPDX-License-Identifier: GPL-2.0
/* Submits jobs of known cost to the Mali model. */
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/mali-client.h"

#define MAX_PHASES 16

static const char usage[] =
"usage: gpu-jobs [PHASE] [PASS] [--pass PASS]... [--then [PHASE] [PASS]...]...\n"
"A phase repeats a frame, and a frame submits its passes in order.\n"
"PHASE  --frames N     100 unless --seconds is given; 0 runs until SIGTERM\n"
"       --seconds S\n"
"       --rate HZ      start frames on a display's ticks, not flat out\n"
"       --depth N      passes in flight, 1 (the default) to 3\n"
"       --name NAME    rename the process as the phase begins\n"
"PASS   --slot N       0 (the default) is the fragment queue, 1 the other\n"
"       --us N         each job's run time (1000)\n"
"       --chain N      jobs in the pass (1)\n"
"       --hang         run until the GPU is reset\n"
"       --null         plain NULL jobs, which silicon runs too\n"
"       --core, --arithmetic, --load-store, --varying, --texture, --tiler N\n"
"                      cycles per job and core, or N% of the run time at 500 MHz\n"
"       --read-bytes, --write-bytes, --pixels, --fragments N\n"
"       --starved, --read-stalls, --write-stalls N\n"
"                      cycles of waiting, on each core or slice, or N% as above\n"
"       --latency N    cycles that each read takes\n"
"       --other N      each remaining counter gains N times its number\n"
"       With no cost given, every unit is busy; otherwise the rest are 0.\n"
"Also   --canary BYTES memory to watch at 32 MiB (16384); exit 1 if it changes\n"
"       --ready FILE   create FILE when set up\n"
"       --wait FILE    then start when FILE exists\n"
"       --quiet        print no summary\n";

static const struct option options[] = {
	{ "core",	 required_argument, NULL, MALI_COST_CORE },
	{ "arithmetic",	 required_argument, NULL, MALI_COST_ARITHMETIC },
	{ "load-store",	 required_argument, NULL, MALI_COST_LOAD_STORE },
	{ "varying",	 required_argument, NULL, MALI_COST_VARYING },
	{ "texture",	 required_argument, NULL, MALI_COST_TEXTURE },
	{ "tiler",	 required_argument, NULL, MALI_COST_TILER },
	{ "read-bytes",	 required_argument, NULL, MALI_COST_READ_BYTES },
	{ "write-bytes", required_argument, NULL, MALI_COST_WRITE_BYTES },
	{ "pixels",	 required_argument, NULL, MALI_COST_PIXELS },
	{ "fragments",	 required_argument, NULL, MALI_COST_FRAGMENTS },
	{ "starved",	 required_argument, NULL, MALI_COST_STARVED },
	{ "read-stalls", required_argument, NULL, MALI_COST_READ_STALLS },
	{ "write-stalls", required_argument, NULL, MALI_COST_WRITE_STALLS },
	{ "latency",	 required_argument, NULL, MALI_COST_LATENCY },
	{ "other",	 required_argument, NULL, MALI_COST_OTHER },
	{ "slot",	 required_argument, NULL, 'S' },
	{ "us",		 required_argument, NULL, 'u' },
	{ "chain",	 required_argument, NULL, 'c' },
	{ "hang",	 no_argument,	    NULL, 'H' },
	{ "null",	 no_argument,	    NULL, 'N' },
	{ "frames",	 required_argument, NULL, 'f' },
	{ "seconds",	 required_argument, NULL, 's' },
	{ "rate",	 required_argument, NULL, 'r' },
	{ "depth",	 required_argument, NULL, 'd' },
	{ "name",	 required_argument, NULL, 'n' },
	{ "pass",	 no_argument,	    NULL, 'p' },
	{ "then",	 no_argument,	    NULL, 't' },
	{ "canary",	 required_argument, NULL, 'C' },
	{ "ready",	 required_argument, NULL, 'R' },
	{ "wait",	 required_argument, NULL, 'w' },
	{ "quiet",	 no_argument,	    NULL, 'q' },
	{ "help",	 no_argument,	    NULL, 'h' },
	{}
};

static struct {
	struct gpu_load phases[MAX_PHASES];
	const char *names[MAX_PHASES];
	unsigned int nr_phases;
	size_t canary;
	const char *ready, *wait;
	bool quiet;
	/* The pass being parsed; a percentage has to wait for --us. */
	struct gpu_pass pass;
	const char *costs[MALI_COSTS];
	bool has_costs, has_length;
} plan = { .canary = GPU_CANARY_SIZE, .pass.us = 1000 };

static sig_atomic_t terminated;

static double real(const char *text, const char *suffix, double least, double most)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || strcmp(end, suffix) != 0 || !(value >= least && value <= most))
		errx(2, "'%s' is not a number from %g to %g", text, least, most);
	return value;
}

static uint64_t whole(const char *text, double least, double most)
{
	return (uint64_t)real(text, "", least, most);
}

static uint64_t parse_cost(enum mali_cost cost, const char *text, uint64_t us)
{
	if (!text)
		return 0;
	if (strchr(text, '%') &&
	    (cost <= MALI_COST_TILER || (cost >= MALI_COST_STARVED && cost <= MALI_COST_WRITE_STALLS)))
		return (uint64_t)(real(text, "%", 0, 100) * (double)us * MALI_CYCLES_PER_US / 100);
	return whole(text, 0, 1e15);
}

static void end_pass(struct gpu_load *phase)
{
	struct gpu_pass typical = gpu_pass_typical(plan.pass.slot, plan.pass.us);

	if (phase->nr_passes == GPU_MAX_PASSES)
		errx(2, "a frame has at most %d passes", GPU_MAX_PASSES);
	for (int i = 0; i < MALI_COSTS; i++) {
		plan.pass.cost[i] = plan.has_costs ? parse_cost(i, plan.costs[i], plan.pass.us) :
						     typical.cost[i];
		plan.costs[i] = NULL;
	}
	phase->passes[phase->nr_passes++] = plan.pass;
	plan.pass = (struct gpu_pass){ .us = 1000 };
	plan.has_costs = false;
}

static bool is_terminated(void)
{
	return __atomic_load_n(&terminated, __ATOMIC_RELAXED);
}

static void end_phase(struct gpu_load *phase)
{
	end_pass(phase);
	if (!plan.has_length)
		phase->frames = 100;
	phase->stop = is_terminated;
	plan.has_length = false;
	if (++plan.nr_phases == MAX_PHASES)
		errx(2, "there are at most %d phases", MAX_PHASES - 1);
}

static void parse_option(int option, struct gpu_load *phase)
{
	switch (option) {
	case 0 ... MALI_COSTS - 1:
		plan.costs[option] = optarg;
		plan.has_costs = true;
		break;
	case 'S':
		plan.pass.slot = whole(optarg, 0, 1);
		break;
	case 'u':
		plan.pass.us = whole(optarg, 1, 8e6);
		break;
	case 'c':
		plan.pass.chain = whole(optarg, 1, GPU_MAX_CHAIN);
		break;
	case 'H':
		plan.pass.hangs = true;
		break;
	case 'N':
		plan.pass.null = true;
		break;
	case 'f':
		phase->frames = whole(optarg, 0, 1e9);
		plan.has_length = true;
		break;
	case 's':
		phase->seconds = real(optarg, "", 1e-6, 1e6);
		plan.has_length = true;
		break;
	case 'r':
		phase->rate = real(optarg, "", 0.01, 1e6);
		break;
	case 'd':
		phase->depth = whole(optarg, 1, GPU_MAX_DEPTH);
		break;
	case 'n':
		plan.names[plan.nr_phases] = optarg;
		break;
	case 'p':
		end_pass(phase);
		break;
	case 't':
		end_phase(phase);
		break;
	case 'C':
		plan.canary = whole(optarg, 4096, 1e9);
		break;
	case 'R':
		plan.ready = optarg;
		break;
	case 'w':
		plan.wait = optarg;
		break;
	case 'q':
		plan.quiet = true;
		break;
	default:
		fputs(usage, option == 'h' ? stdout : stderr);
		exit(option == 'h' ? 0 : 2);
	}
}

static void on_terminate(int signal)
{
	(void)signal;
	terminated = true;
}

int main(int argc, char **argv)
{
	struct gpu_client client;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1)
		parse_option(option, &plan.phases[plan.nr_phases]);
	if (optind < argc)
		errx(2, "unexpected argument '%s'", argv[optind]);
	end_phase(&plan.phases[plan.nr_phases]);
	signal(SIGTERM, on_terminate);
	gpu_client_open(&client, plan.canary);
	gpu_rendezvous(plan.ready, plan.wait);
	for (unsigned int i = 0; i < plan.nr_phases; i++) {
		struct gpu_result result;

		if (plan.names[i])
			prctl(PR_SET_NAME, plan.names[i]);
		result = gpu_load_run(&client, &plan.phases[i]);
		if (!plan.quiet)
			printf("pid=%d frames=%lu missed=%lu seconds=%.6f fps=%.2f\n", getpid(),
			       result.frames, result.missed, result.seconds,
			       (double)result.frames / result.seconds);
	}
	if (!gpu_canary_intact(&client.canary))
		errx(1, "something wrote to this process's GPU memory");
	return 0;
}
