/* SPDX-License-Identifier: GPL-2.0 */
/* Stock perf events: the independent answer, the competitor and the benchmark's peer. */
#ifndef SELFTESTS_PEER_H
#define SELFTESTS_PEER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Arm's event codes. */
#define ARM_L1D_REFILL		0x03
#define ARM_INSTRUCTIONS	0x08
#define ARM_BRANCH_MISSES	0x10
#define ARM_CYCLES		0x11

#define PEER_MAX_COUNTERS	32

/* An event of the PMU that serves @cpu, by its own code. */
struct perf_event_attr peer_event(int cpu, uint64_t code);

/* As perf_event_open(), but a failure ends the process. */
int peer_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group);
uint64_t peer_read(int fd);

/* Counts the user-mode instructions of @pid, which stays on @cpu's kind of core. */
int peer_user_instructions(pid_t pid, int cpu);

/* Interrupts everything on @cpu once in @period instructions, as "perf record" does. */
int peer_sample(int cpu, uint64_t period);

/* The general counters that were free on one CPU, and the cycle counter if it was. */
struct peer_hoard {
	int count;
	int fd[PEER_MAX_COUNTERS];
};

struct peer_hoard peer_take_counters(int cpu);
void peer_release_counters(struct peer_hoard *hoard);
int peer_free_counters(int cpu);

/* Whether perf has a PMU. Without one, the calls above find no counter, and so does the next. */
bool peer_has_pmu(void);

/* The counters that nobody holds. Unlike a hoard, this displaces no flexible event. */
int peer_unused_counters(int cpu);

#endif /* SELFTESTS_PEER_H */
