// SPDX-License-Identifier: GPL-2.0
/* What stat prints once it has measured. */
#include <stdlib.h>
#include <string.h>

#include "metrics/whole_gpu.h"
#include "output/writer.h"
#include "source/notes.h"
#include "stat.h"

static uint64_t mean_elapsed_ns(const struct stat_job *job)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < job->nr_runs; i++)
		sum += job->elapsed_ns[i];
	return stat_divide(sum, job->nr_runs);
}

/* The rate that each core type really ran the target at, whatever cpufreq did meanwhile. */
static struct json_object *json_clocks(const struct stat_job *job, const struct counts *total)
{
	const struct event *cycles = plan_find_event(job->plan, "cycles");
	const struct event *clock = plan_find_event(job->plan, "task-clock");
	struct json_object *clocks = json_dict(), *cpus = json_dict();
	const struct machine *machine = &job->plan->machine;
	uint64_t gpu_hz = counts_gpu_hz(total);

	for (unsigned int core = 0; core < machine->nr_core_types; core++) {
		struct figure ticks = counts_read(total, cycles, (int)core);
		struct figure time = counts_read(total, clock, (int)core);

		if (!ticks.absent && !time.absent && time.count)
			json_set_u64(cpus, machine->core_types[core].name,
				     (uint64_t)(ticks.value * NSEC_PER_SEC / time.value));
	}
	json_set(clocks, "cpu_hz", cpus);
	json_set(clocks, "gpu_hz", gpu_hz ? json_object_new_uint64(gpu_hz) : NULL);
	return clocks;
}

static struct json_object *json_reports(const struct plan *plan)
{
	struct json_object *names = json_list();

	for (unsigned int i = 0; i < plan->nr_reports; i++)
		json_object_array_add(names, json_text(plan->reports[i]->name));
	return names;
}

static struct json_object *json_runs(const struct stat_job *job)
{
	struct json_object *runs = json_list();

	for (unsigned int i = 0; i < job->nr_runs; i++) {
		struct json_object *run = json_dict();

		json_set_u64(run, "elapsed_ns", job->elapsed_ns[i]);
		if (job->failures[i])
			json_set_text(run, "failure", job->failures[i]);
		json_set(run, "cells", json_cells(job->runs[i]));
		json_object_array_add(runs, run);
	}
	return runs;
}

static struct json_object *json_gate(const struct invpkg_gpu_block *gpu)
{
	struct json_object *object = json_dict();

	json_set_u64(object, "busy_ns", gpu->busy_ns);
	json_set_u64(object, "counted_ns", gpu->counted_ns);
	json_set_u64(object, "shared_ns", gpu->shared_ns);
	json_set_u64(object, "held_jobs", gpu->held_jobs);
	json_set_u64(object, "held_ns", gpu->held_ns);
	return object;
}

/* All that compare needs to rebuild each run. */
static void print_context(struct stat_job *job, const char *target, const struct counts *mean)
{
	struct result *result = job->result;

	result_json(result, "target", json_text(target));
	result_json(result, "exit_status", json_object_new_int(job->exit_status));
	result_json(result, "elapsed_ns", json_object_new_uint64(mean_elapsed_ns(job)));
	result_json(result, "repeats", json_object_new_uint64(job->nr_runs));
	result_json(result, "clocks", json_clocks(job, mean));
	result_json(result, "reports", json_reports(job->plan));
	result_json(result, "slots", json_slots(job->plan));
	result_json(result, "runs", json_runs(job));
	if (plan_counts_gpu(job->plan))
		result_json(result, "gpu", json_gate(&job->source->gpu));
}

static void add_note(const char *sentence, void *result)
{
	result_note(result, "%s", sentence);
}

static void note_gpu(struct stat_job *job, const struct counts *mean)
{
	const struct invpkg_gpu_block *gpu = &job->source->gpu;
	unsigned int cores = job->host.gpu.cores;
	uint64_t hz = counts_gpu_hz(mean);
	char *clock = hz ? xasprintf(", at a mean of %.0f MHz while busy", (double)hz / 1e6) : NULL;
	char *text = xasprintf("%s with %u core%s%s.", gpu_type_title(&job->plan->machine.gpu) ?: "A Mali",
			       cores, cores == 1 ? "" : "s", clock ?: "");

	if (!job->source->gpu_by_pid)
		append(&text, " ", "To keep processes apart, the gate held back %llu job%s for %.3f ms in all.",
		       gpu->held_jobs, gpu->held_jobs == 1 ? "" : "s", (double)gpu->held_ns / NSEC_PER_MSEC);
	if (!job->plan->machine.gpu.has_busy_time)
		result_note(job->result, "%s", text);
	free(text);
	free(clock);
	if (gpu->counted_ns < gpu->busy_ns && !counts_need_whole_gpu(mean))
		result_note(job->result,
			    "The GPU was counted for %.3f of the %.3f ms that it worked for the target. Its figures are not scaled, and each has the coverage of its own queues.",
			    (double)gpu->counted_ns / NSEC_PER_MSEC,
			    (double)gpu->busy_ns / NSEC_PER_MSEC);
}

static void note_gaps(struct stat_job *job, const struct counts *mean)
{
	if (job->row_flags & INVPKG_ROW_INCOMPLETE)
		result_note(job->result, "The counts are too low: the module ran out of memory and missed a thread or a child.");
	if (job->row_flags & INVPKG_ROW_DENIED)
		result_note(job->result, "The counts are too low: a process gained privileges and was not counted after that. Run under sudo, with --user.");
	if (job->plan->nr_groups && job->options.rerun)
		result_note(job->result, "The command ran once for each of %u groups of events.%s",
			    job->plan->nr_groups, job->plan->machine.nr_core_types == 1 ? "" :
			    " Unless it is pinned with taskset, the runs may have used different core types.");
	else if (job->plan->nr_groups)
		result_note(job->result, "The events took turns in %u groups; \"~\" marks what was scaled to the whole run, and \"+-\" gives its standard error. --rerun counts each group exactly.",
			    job->plan->nr_groups);
	if (plan_counts_gpu(job->plan))
		note_gpu(job, mean);
	source_notes(job->source, add_note, job->result);
}

void stat_print(struct stat_job *job)
{
	char *target = target_describe(&job->options.target), *title;
	char *failure = outcome_describe(job->failures, job->nr_runs);
	struct counts *mean = stat_mean(job->runs, job->nr_runs);
	struct stat_survey survey = stat_survey(job);

	/* Only the last run's threads are kept, so its share of the time stands for all runs. */
	mean->summary.busiest_thread_ns = (uint64_t)((double)survey.busiest_thread_ns *
		(double)mean->elapsed_ns / (double)(source_elapsed_ns(job->source) ?: 1));
	title = xasprintf("%s: %.6f s elapsed", target, (double)mean_elapsed_ns(job) / NSEC_PER_SEC);
	if (job->nr_runs > 1)
		append(&title, ", ", "mean of %u runs", job->nr_runs);
	/* People must learn this before they read the figures. */
	if (failure && job->options.output.format == OUTPUT_TABLE)
		append(&title, ". ", "%s", failure);
	else if (failure)
		result_note(job->result, "%s", failure);

	result_mean(job->result, title, mean, job->runs, job->nr_runs);
	if (job->options.output.format == OUTPUT_JSON)
		print_context(job, target, mean);
	stat_cpus_print(job);
	stat_print_processes(job, &survey);
	free(survey.thread_ns);
	note_gaps(job, mean);
	free(mean);
	free(failure);
	free(title);
	free(target);
}
