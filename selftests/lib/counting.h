/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmark's ways of counting the calling thread, by perf and by invpkg alike. */
#ifndef SELFTESTS_COUNTING_H
#define SELFTESTS_COUNTING_H

#define BENCH_MAX_EVENTS	8

/* A perf group of "cycles", "instructions" and "rNNN", each with :u or not. Returns its size. */
#define BENCH_INHERIT		(1 << 0)
#define BENCH_USER_READ		(1 << 1)
int bench_perf_group(const char *events, unsigned int flags, int *fds);

/* @how is "none", "perf" or "session". Children are counted too if @flags says so. */
void bench_count_self(const char *how, const char *events, unsigned int flags);

#endif /* SELFTESTS_COUNTING_H */
