/* SPDX-License-Identifier: GPL-2.0 */
/* Processes that do a known amount of work when told to, and ones that get in their way. */
#ifndef SELFTESTS_RUNNER_H
#define SELFTESTS_RUNNER_H

#include <stdint.h>
#include <sys/types.h>

/* What one pass of the mixed loop executes, on arm64. */
#define MIX_LOADS		2
#define MIX_STORES		3
#define MIX_SIMD		11
#define MIX_FLOATS		7
#define MIX_DMBS		4
#define MIX_DSBS		6
#define MIX_BRANCHES		1
#define MIX_INSTRUCTIONS	35

/*
 * Between jobs a runner is stopped. A job is its loop and fewer than 20 other
 * user-mode instructions, three of them loads.
 */
struct runner {
	pid_t pid;
	struct runner_job *job;
};

struct runner runner_start(int cpu);
void runner_stop(struct runner runner);
void runner_move(struct runner runner, int cpu);

/* These start a job, and runner_wait() waits for it. runner_run() does both. */
void runner_spin(struct runner runner, uint64_t instructions);
void runner_mix(struct runner runner, uint64_t passes);
void runner_wait(struct runner runner);
void runner_run(struct runner runner, uint64_t instructions);

/* Whether the job is over. Once this has said so, do not wait for it. */
int runner_done(struct runner runner);

/* Each runs until it is killed. One never sleeps; the other wakes every @period_us. */
pid_t start_hog(int cpu);
pid_t start_waker(int cpu, unsigned int period_us);

/* Moves @pid to the next CPU every @period_us. */
pid_t start_mover(pid_t pid, unsigned int period_us);

/* Replaces the process with the workload "loop". */
void exec_loop(uint64_t instructions) __attribute__((noreturn));

/* Runs "loop" on @cpu, or anywhere for -1, without waiting. */
pid_t start_loop(uint64_t instructions, int cpu);

/* The same for any CPU, and much cheaper. It returns after the exec. */
pid_t spawn_loop(uint64_t instructions);

#endif /* SELFTESTS_RUNNER_H */
