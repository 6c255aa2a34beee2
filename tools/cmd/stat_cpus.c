// SPDX-License-Identifier: GPL-2.0
/* The rows of stat's -A and --per-core. */
#include <stdlib.h>

#include "stat.h"

/* A CPU may come online at any time, so it gets its row when it first has counts. */
static struct stat_cpus *row_of(struct stat_job *job, unsigned int cpu)
{
	unsigned int *number = &job->row_of_cpu[cpu];
	bool cores = job->options.per_core;
	struct cpu_topology where = { .first_sibling = cpu };

	if (*number)
		return &job->cpu_rows[*number - 1];
	if (cores)
		where = sysfs_cpu_topology(cpu);
	for (unsigned int i = 0; i < job->nr_cpu_rows; i++)
		if (job->cpu_rows[i].cpus.cpu == where.first_sibling)
			*number = i + 1;
	if (!*number) {
		*ARRAY_APPEND(job->cpu_rows, job->nr_cpu_rows) = (struct stat_cpus){
			.cpus.name = cores ? xasprintf("S%u-D%u-C%u", where.socket, where.die, where.core) :
					     xasprintf("CPU%u", cpu),
			.cpus.cpu = where.first_sibling,
			.now = counts_new(job->plan),
			.before = counts_new(job->plan),
		};
		*number = job->nr_cpu_rows;
	}
	job->cpu_rows[*number - 1].cpus.nr_cpus += cores;
	return &job->cpu_rows[*number - 1];
}

#define for_each_cpu_row(job, row) \
	for (struct stat_cpus *row = (job)->cpu_rows; row < (job)->cpu_rows + (job)->nr_cpu_rows; row++)

static void take_reading(struct stat_job *job, const struct source *source)
{
	for_each_cpu_row(job, row)
		counts_init(row->now, job->plan);
	for (unsigned int cpu = 0; cpu < INVPKG_MAX_CPUS; cpu++)
		if (source->cpus[cpu])
			counts_add(row_of(job, cpu)->now, source->cpus[cpu]);
	for_each_cpu_row(job, row)
		counts_set_duration(row->now, source_elapsed_ns(source));
}

void stat_cpus_print_interval(struct stat_job *job, const struct source *source, uint64_t start_ns)
{
	take_reading(job, source);
	for_each_cpu_row(job, row) {
		struct counts *interval = counts_dup(row->now);
		struct result_cpus cpus = row->cpus;

		cpus.start_ns = start_ns;
		cpus.end_ns = source_elapsed_ns(source);
		counts_subtract(interval, row->before);
		result_cpus(job->result, &cpus, interval);
		free(interval);
		free(row->before);
		row->before = counts_dup(row->now);
	}
}

void stat_cpus_end_pass(struct stat_job *job, const struct source *source, unsigned int pass)
{
	take_reading(job, source);
	for_each_cpu_row(job, row)
		stat_merge_pass(&row->repeat, row->now, pass);
}

void stat_cpus_end_repeat(struct stat_job *job)
{
	for_each_cpu_row(job, row) {
		/* A CPU that was offline in the earlier repeats ran nothing in them. */
		while (row->cpus.nr_runs + 1 < job->nr_runs)
			*ARRAY_APPEND(row->runs, row->cpus.nr_runs) = counts_new(job->plan);
		*ARRAY_APPEND(row->runs, row->cpus.nr_runs) = row->repeat;
		row->cpus.runs = row->runs;
		row->repeat = NULL;
	}
}

void stat_cpus_print(struct stat_job *job)
{
	bool cores = job->options.per_core;

	/* In perf's formats, intervals stand in place of the whole run. */
	if (!job->nr_cpu_rows || (job->options.interval_ns && job->options.output.format >= OUTPUT_PERF_CSV))
		return;
	result_section(job->result, cores ? "cores" : "cpus", cores ? "core" : "cpu");
	for_each_cpu_row(job, row) {
		struct counts *mean = row->runs ? stat_mean(row->runs, row->cpus.nr_runs) : NULL;

		if (mean)
			result_cpus(job->result, &row->cpus, mean);
		free(mean);
	}
}

void stat_cpus_free(struct stat_job *job)
{
	for_each_cpu_row(job, row) {
		while (row->cpus.nr_runs)
			free(row->runs[--row->cpus.nr_runs]);
		free(row->runs);
		free(row->now);
		free(row->before);
		free(row->repeat);
		free((char *)row->cpus.name);
	}
	free(job->cpu_rows);
}
