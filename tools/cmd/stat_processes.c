// SPDX-License-Identifier: GPL-2.0
/* The processes of stat's result: all of them, the busiest, or their sums by name or cgroup. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "source/cgroups.h"
#include "source/command.h"
#include "stat.h"
#include "util/index.h"
#include "util/number.h"
#include "util/rank.h"

/* A table for people has this many rows, unless an option asks for all. */
#define MAX_ROWS	15

struct process {
	struct invpkg_row row;
	char *command;
	struct counts *counts;
	double rank;
	size_t index;
};

struct group {
	const char *name;
	/* Its busiest process, which has no counts here. */
	struct process busiest;
	struct counts *counts;
	size_t nr_processes;
};

struct listing {
	struct stat_job *job;
	const struct stat_survey *survey;
	size_t seen, nr_busy;
	/* The busiest processes, in falling order, and room for one that is being ranked. */
	struct process busiest[MAX_ROWS + 1];
	size_t nr_busiest;
	struct names names;
	struct group *groups;
	size_t nr_groups;
};

static void survey_task(struct task *task, const struct counts *counts, void *data)
{
	const struct invpkg_row *row = &task->row;
	struct stat_survey *survey = data;
	uint64_t ns;

	if (row->kind != INVPKG_ROW_THREAD) {
		*ARRAY_APPEND(survey->thread_ns, survey->processes) = 0;
		survey->running += row->kind == INVPKG_ROW_PROCESS && !(row->flags & INVPKG_ROW_FINAL);
		return;
	}
	ns = counts_read(counts, plan_find_event(counts->plan, "task-clock"), CORE_ALL).count;
	survey->thread_ns[survey->processes - 1] = MAX(survey->thread_ns[survey->processes - 1], ns);
	survey->busiest_thread_ns = MAX(survey->busiest_thread_ns, ns);
}

struct stat_survey stat_survey(struct stat_job *job)
{
	struct stat_survey survey = {};

	source_for_each(job->source, survey_task, &survey);
	return survey;
}

static bool lists_all(const struct stat_options *options)
{
	return !options->group && (options->per_thread || options->output.format != OUTPUT_TABLE);
}

static void free_process(struct process *process)
{
	free(process->command);
	free(process->counts);
}

/* The listing takes over @process. */
static void rank_process(struct listing *listing, struct process process)
{
	RANK_INSERT(listing->busiest, listing->nr_busiest, process, rank);
	if (listing->nr_busiest > MAX_ROWS)
		free_process(&listing->busiest[--listing->nr_busiest]);
}

static void add_to_group(struct listing *listing, const struct process *process)
{
	const struct invpkg_row *row = &process->row;
	char *name = row->kind != INVPKG_ROW_PROCESS ? xasprintf("(%s)", row_name(row)) :
		     xstrdup(listing->job->options.group == GROUP_BY_CGROUP ? cgroup_path(row->cgroup) :
									      row->comm);
	unsigned int number = names_add(&listing->names, name);
	struct group *group;

	free(name);
	if (number > listing->nr_groups)
		*ARRAY_APPEND(listing->groups, listing->nr_groups) = (struct group){
			.name = listing->names.texts[number - 1],
			.counts = counts_new(process->counts->plan),
		};
	group = &listing->groups[number - 1];
	group->nr_processes += row->kind == INVPKG_ROW_PROCESS;
	counts_add(group->counts, process->counts);
	counts_set_duration(group->counts, process->counts->elapsed_ns);
	if (process->rank <= group->busiest.rank)
		return;
	free_process(&group->busiest);
	group->busiest = (struct process){
		.row = *row, .rank = process->rank,
		.command = process->command ? xstrdup(process->command) : NULL,
	};
}

static void list_task(struct task *task, const struct counts *counts, void *data)
{
	struct listing *listing = data;
	struct stat_job *job = listing->job;
	const struct stat_options *options = &job->options;
	struct process process = { .row = task->row, .index = listing->seen };
	struct row_with_command whole;

	if (task->row.kind == INVPKG_ROW_THREAD) {
		if (lists_all(options) && (options->per_thread || options->output.format == OUTPUT_JSON))
			result_task(job->result, &task->row, counts);
		return;
	}
	process.counts = counts_dup(!listing->seen && job->first_process ? job->first_process : counts);
	process.counts->summary.busiest_thread_ns = listing->survey->thread_ns[listing->seen++];
	if (lists_all(options))
		result_task(job->result, row_with_command(&whole, &task->row, task->command),
			    process.counts);
	process.rank = lists_all(options) ? 0 : counts_rank(process.counts);
	if (process.rank <= 0) {
		free_process(&process);
		return;
	}
	listing->nr_busy++;
	process.command = task->command ? xstrdup(task->command) : NULL;
	add_to_group(listing, &process);
	rank_process(listing, process);
}

/* The module has no command line of a process that is older than itself. free() the result. */
static char *command_of(const struct process *process)
{
	return task_command(&(struct task){ .row = process->row, .command = process->command });
}

static void note_left_out(struct stat_job *job, size_t shown, size_t all, const char *noun,
			  const char *option)
{
	char number[NUMBER_LEN];

	if (shown && shown < all)
		result_note(job->result, "These are the %zu busiest of %s %s; %s lists all.", shown,
			    text_count(number, all), noun, option);
}

static int by_birth(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return (a->index > b->index) - (a->index < b->index);
}

static void print_busiest(struct stat_job *job, struct listing *listing)
{
	/* If all fit, they come in the order of the run; but the GPU's users always come first. */
	if (listing->nr_busiest == listing->nr_busy && !plan_counts_gpu(job->plan))
		qsort(listing->busiest, listing->nr_busiest, sizeof(*listing->busiest), by_birth);
	result_section(job->result, "processes", "process");
	for (size_t i = 0; i < listing->nr_busiest; i++) {
		const struct process *process = &listing->busiest[i];
		char *command = command_of(process);
		struct row_with_command whole;

		result_task(job->result, row_with_command(&whole, &process->row, command), process->counts);
		free(command);
	}
	note_left_out(job, listing->nr_busiest, listing->survey->processes, "processes", "--per-thread");
}

static int by_falling_rank(const void *left, const void *right)
{
	const struct group *a = left, *b = right;
	double first = counts_rank(a->counts), second = counts_rank(b->counts);

	return (first < second) - (first > second) ?: strcmp(a->name, b->name);
}

static void print_groups(struct stat_job *job, struct listing *listing)
{
	size_t shown = job->options.group ? listing->nr_groups : MIN(listing->nr_groups, MAX_ROWS);

	if (shown)
		qsort(listing->groups, listing->nr_groups, sizeof(*listing->groups), by_falling_rank);
	result_section(job->result, "processes", job->options.group == GROUP_BY_CGROUP ? "cgroup" : "comm");
	for (size_t i = 0; i < shown; i++) {
		const struct group *group = &listing->groups[i];
		char *command = command_of(&group->busiest);

		result_group(job->result, group->name, group->nr_processes, command, group->counts);
		free(command);
	}
	if (!job->options.group)
		result_note(job->result, "Processes are summed by name; --by process lists them.");
	note_left_out(job, shown, listing->nr_groups, "names", "--by comm");
}

static void free_listing(struct listing *listing)
{
	while (listing->nr_busiest)
		free_process(&listing->busiest[--listing->nr_busiest]);
	for (size_t i = 0; i < listing->nr_groups; i++) {
		free_process(&listing->groups[i].busiest);
		free(listing->groups[i].counts);
	}
	free(listing->groups);
	names_free(&listing->names);
}

void stat_print_processes(struct stat_job *job, const struct stat_survey *survey)
{
	const struct stat_options *options = &job->options;
	struct listing listing = { .job = job, .survey = survey };

	if (survey->running && target_is_command(&options->target))
		result_note(job->result, "Processes still running, and counted until now: %zu.",
			    survey->running);
	if (lists_all(options))
		result_section(job->result, "processes", "process");
	else if (!options->by_given && (survey->processes < 2 || job->nr_runs > 1 || options->per_cpu))
		return;

	source_for_each(job->source, list_task, &listing);
	if (options->group ||
	    (!options->by_given && result_prefers_groups(job->source->total, listing.nr_busy,
							 listing.nr_groups, MAX_ROWS)))
		print_groups(job, &listing);
	else if (!lists_all(options))
		print_busiest(job, &listing);
	if (job->nr_runs > 1)
		result_note(job->result, "The processes are those of the last run.");
	free_listing(&listing);
}
