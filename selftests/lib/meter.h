/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the benchmark measures with. BENCH_METER in the environment chooses:
 *
 *	clock	   elapsed time, as instructions under --icount and else as cycles.
 *		   It takes no counter, so it is the default, but counts idle time too.
 *	work	   the CPUs' own instructions under --icount, and else their cycles
 *
 * These read the meter register of the board's --cache-model, on bench_cpu() alone:
 *
 *	sysregs	   system-register accesses
 *	barriers   ISB, DSB and DMB
 *	lines	   misses in the L1 data cache
 */
#ifndef SELFTESTS_METER_H
#define SELFTESTS_METER_H

#define ALL_CPUS	(-1)

/* The CPU that measurements run on: BENCH_CPU, or 0. */
int bench_cpu(void);

/* @cpu is bench_cpu() or ALL_CPUS. Call it before anything else takes counters. */
void bench_meter_open(int cpu);
double bench_meter_read(void);
/* With the "lines" meter, empties the L1 data cache. Every line that is then touched is a miss. */
void bench_cool_cache(void);

/*
 * The cost of one operation. A round is a call of @run, which does @count of
 * them. The least round leaves out interrupts; the median keeps deferred work.
 */
double bench_least(void (*run)(unsigned int count), unsigned int count, unsigned int rounds);
double bench_median(void (*run)(unsigned int count), unsigned int count, unsigned int rounds);

#endif /* SELFTESTS_METER_H */
