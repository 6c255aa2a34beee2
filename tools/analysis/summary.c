// SPDX-License-Identifier: GPL-2.0
/* Finds a recording's busiest threads, and the intervals in which the GPU's core stalled. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "capture/input.h"
#include "summary.h"

#define MAX_LISTED	6

struct walk {
	const struct metric *core, *cause;
	/* One for each task. The total is task 0. */
	struct summary *summaries;
	/* The total's stalls, and the sum of its stalled intervals. */
	struct stalls *stalls;
	struct counts *stalled;
};

static void extend(struct stalls *stalls, const struct capture_point *point)
{
	size_t count = stalls->nr_stretches;

	if (count && stalls->stretches[count - 1].to_ns == point->start_ns)
		stalls->stretches[count - 1].to_ns = point->end_ns;
	else
		*ARRAY_APPEND(stalls->stretches, stalls->nr_stretches) =
			(struct stretch){ point->start_ns, point->end_ns };
}

static int judge_point(const struct capture_point *point, void *data)
{
	struct walk *walk = data;
	struct summary *summary = &walk->summaries[point->task ? point->task->id : 0];
	struct figure core = metric_evaluate(walk->core, point->counts, CORE_ALL), cause;

	if (core.absent || core.value <= 0)
		return 0;
	cause = metric_evaluate(walk->cause, point->counts, CORE_ALL);
	if (!cause.text)
		return 0;
	summary->judged_cycles += core.value;
	if (!strcmp(cause.text, "nothing"))
		return 0;
	summary->stalled_cycles += core.value;
	if (!point->task) {
		extend(walk->stalls, point);
		counts_add(walk->stalled, point->counts);
	}
	return 0;
}

static void walk_timeline(struct walk *walk, struct capture *capture,
			  const struct capture_window *window, enum capture_by by)
{
	walk->core = plan_find_metric(capture->plan, "execution_core_cycles");
	walk->cause = plan_find_metric(capture->plan, "stall_cause");
	if (walk->core && walk->cause && capture_timeline(capture, window, by, 0, judge_point, walk))
		fatal("%s", error_message());
}

struct figure stall_cause(const struct counts *counts)
{
	const struct metric *metric = plan_find_metric(counts->plan, "stall_cause");
	struct counts *stalled = counts_dup(counts);
	struct figure cause = {};

	stalled->summary = (struct summary){ .judged_cycles = 1, .stalled_cycles = 1 };
	if (metric)
		cause = metric_evaluate(metric, stalled, CORE_ALL);
	free(stalled);
	return cause.text && strcmp(cause.text, "nothing") ? cause : (struct figure){ .text = "unknown" };
}

void stalls_find(struct stalls *stalls, struct capture *capture, const struct capture_window *window)
{
	struct summary total = {};
	struct walk walk = { .summaries = &total, .stalls = stalls, .stalled = counts_new(capture->plan) };

	*stalls = (struct stalls){};
	walk_timeline(&walk, capture, window, BY_TOTAL);
	stalls->cycles = total.stalled_cycles;
	stalls->all_cycles = total.judged_cycles;
	if (stalls->nr_stretches)
		stalls->cause = stall_cause(walk.stalled);
	free(walk.stalled);
}

static void find_busiest_threads(struct summary *summaries, struct capture *capture,
				 const struct capture_window *window)
{
	const struct event *clock = plan_find_event(capture->plan, "task-clock");
	struct capture_table *threads = input_query(capture, window, BY_THREAD);

	for (size_t i = 0; clock && i < threads->nr_rows; i++) {
		const struct capture_row *row = &threads->rows[i];
		uint64_t ns = counts_read(capture_row_counts(threads, row), clock, CORE_ALL).count;
		struct summary *process = &summaries[row->task->process];

		process->busiest_thread_ns = MAX(process->busiest_thread_ns, ns);
		summaries[0].busiest_thread_ns = MAX(summaries[0].busiest_thread_ns, ns);
	}
	capture_table_free(threads);
}

static bool has_shaded(const struct counts *counts)
{
	const struct metric *core = plan_find_metric(counts->plan, "execution_core_cycles");

	return core && metric_evaluate(core, counts, CORE_ALL).value > 0;
}

/* Where only one process ran shaders, the total's stalls are its own, which saves a walk. */
static void judge_processes(struct summary *summaries, struct capture_table *table,
			    struct capture *capture, const struct capture_window *window)
{
	unsigned int nr_users = 0, user = 0;

	for (size_t i = 0; i < table->nr_rows; i++) {
		if (has_shaded(capture_row_counts(table, &table->rows[i]))) {
			user = table->rows[i].task->id;
			nr_users++;
		}
	}
	if (nr_users > 1) {
		walk_timeline(&(struct walk){ .summaries = summaries }, capture, window, BY_PROCESS);
		return;
	}
	summaries[user].judged_cycles = summaries[0].judged_cycles;
	summaries[user].stalled_cycles = summaries[0].stalled_cycles;
}

void summarise(struct capture_table *table, struct capture *capture,
	       const struct capture_window *window, struct stalls *stalls)
{
	struct summary *summaries = xcalloc(capture->nr_tasks + 1, sizeof(*summaries));
	struct stalls found = {};

	if (plan_find_metric(capture->plan, "busiest_thread"))
		find_busiest_threads(summaries, capture, window);
	if (has_shaded(table->total)) {
		stalls_find(&found, capture, window);
		summaries[0].judged_cycles = found.all_cycles;
		summaries[0].stalled_cycles = found.cycles;
		judge_processes(summaries, table, capture, window);
	}
	table->total->summary = summaries[0];
	for (size_t i = 0; i < table->nr_rows; i++)
		table->rows[i].summary = summaries[table->rows[i].task->id];
	free(summaries);
	if (stalls)
		*stalls = found;
	else
		free(found.stretches);
}

bool gpu_was_unused(const struct counts *total)
{
	bool measured = false;

	for (unsigned int i = 0; i < total->plan->nr_events; i++) {
		const struct event *event = total->plan->events[i];
		struct figure figure = counts_read(total, event, CORE_ALL);

		if (event->scope != SCOPE_GPU)
			continue;
		if (figure.count || figure.state == FIGURE_PARTIAL)
			return false;
		measured |= !figure.absent;
	}
	return measured;
}

static double in_ms(uint64_t ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

void stalls_put_times(FILE *file, const struct stalls *stalls, const char *whose)
{
	const struct stretch *stretches = stalls->stretches;
	size_t count = stalls->nr_stretches;

	fprintf(file, "The stalls are from %.0f to %.0f ms%s", in_ms(stretches[0].from_ns),
		in_ms(stretches[count - 1].to_ns), whose);
	if (count == 1)
		return;
	fprintf(file, ", in %zu stretches (", count);
	for (size_t i = 0; i < count && i < MAX_LISTED; i++)
		fprintf(file, "%s%.0f-%.0f", i ? ", " : "", in_ms(stretches[i].from_ns),
			in_ms(stretches[i].to_ns));
	fputs(count > MAX_LISTED ? " ms, ...)" : " ms)", file);
}

void stalls_put_cause(FILE *file, const struct figure *cause)
{
	fprintf(file, "The cause is %s%s%s.", cause->text, cause->note ? ": " : "", cause->note ?: "");
}
