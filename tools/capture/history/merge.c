// SPDX-License-Identifier: GPL-2.0
/* Copies the tasks, the timeline and the sensors of several parts into one recording. */
#include <unistd.h>

#include "capture/format/common.h"
#include "merge.h"
#include "uapi/invpkg.h"
#include "util/index.h"

/* A query reads only the sums of the batches that lie wholly inside it. */
#define BATCH_NS	HOUR_NS
#define NO_CELL		(-1)

struct merged_task {
	struct capture_task task;
	/* The index of the last input that had it, plus one. */
	unsigned int input;
	bool changed;
};

struct merger {
	struct merge *merge;
	struct writer *writer;
	struct plan *plan;
	struct counts *counts;
	/* Tasks and sensors are matched across parts by a text that describes them. */
	struct names task_keys, sensor_keys;
	struct index task_of_key;
	struct merged_task *tasks;
	unsigned int nr_tasks;

	/* The input that is being copied, and what its cells and tasks are in the result. */
	const struct merge_input *input;
	int *cell_from, *clock_from;
	unsigned int *task_ids;
	/* The dates of the first and of the latest interval that were taken from it. */
	int64_t first_ns, latest_ns;
	bool started;
};

static int find_core(const struct machine *machine, const char *name)
{
	for (unsigned int core = 0; core < machine->nr_core_types; core++)
		if (!strcmp(machine->core_types[core].name, name))
			return (int)core;
	return -1;
}

static int find_slot(const struct plan *plan, const char *key)
{
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (!strcmp(plan->slots[slot].event->key, key))
			return (int)slot;
	return -1;
}

/* The plan has every core type and event of every input, the newest input's first. */
static int make_plan(struct merger *merger)
{
	const struct merge_input *first = merger->merge->inputs;
	const struct merge_input *end = first + merger->merge->nr_inputs, *input;
	struct machine machine = end[-1].capture->plan->machine;

	for (input = first; input < end; input++) {
		const struct machine *other = &input->capture->plan->machine;

		for (unsigned int core = 0; core < other->nr_core_types; core++) {
			if (find_core(&machine, other->core_types[core].name) >= 0)
				continue;
			if (machine.nr_core_types == MACHINE_MAX_CORE_TYPES)
				return error_set(-E2BIG, "the history has too many kinds of core");
			machine.core_types[machine.nr_core_types++] = other->core_types[core];
		}
	}
	merger->plan = plan_new(&machine);
	for (input = end; merger->plan && input != first;) {
		const struct plan *plan = (--input)->capture->plan;

		for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
			const char *key = plan->slots[slot].event->key;

			if (find_slot(merger->plan, key) < 0 &&
			    plan_add_slot(merger->plan, key, GROUP_ALWAYS) < 0)
				return -EINVAL;
		}
	}
	return merger->plan && !plan_bind(merger->plan) ? 0 : -EINVAL;
}

static int cell_in(const struct plan *plan, int slot, int core)
{
	return slot < 0 || core < 0 ? NO_CELL : slot * (int)plan->machine.nr_core_types + core;
}

/* An event that the input lacks takes its run time from @clock_from, and so loses coverage. */
static void map_cells(struct merger *merger)
{
	const struct plan *from = merger->input->capture->plan, *to = merger->plan;
	int clock = find_slot(from, "task-clock");

	for (unsigned int slot = 0; slot < to->nr_slots; slot++) {
		const struct event *event = to->slots[slot].event;
		int old_slot = find_slot(from, event->key);

		for (unsigned int core = 0; core < to->machine.nr_core_types; core++) {
			int old_core = find_core(&from->machine, to->machine.core_types[core].name);
			int cell = cell_in(to, (int)slot, (int)core);

			/* A count that belongs to no core type stands in the first one's cell. */
			if (!event_is_per_core(event))
				old_core = core ? -1 : 0;
			merger->cell_from[cell] = cell_in(from, old_slot, old_core);
			merger->clock_from[cell] = old_slot < 0 ? cell_in(from, clock, old_core) : NO_CELL;
		}
	}
}

static const struct counts *convert(struct merger *merger, const struct counts *counts)
{
	struct cell *cells = merger->counts->cells;

	for (unsigned int i = 0; i < plan_nr_cells(merger->plan); i++) {
		int clock = merger->clock_from[i];

		cells[i] = merger->cell_from[i] == NO_CELL ? (struct cell){} :
							     counts->cells[merger->cell_from[i]];
		if (clock != NO_CELL && counts->cells[clock].run) {
			cells[i].run = counts->cells[clock].run;
			cells[i].reason = "it was not in the base set for all of this time";
		}
	}
	return merger->counts;
}

/* Turns a time in the input into one in the result. */
static uint64_t merged_time(const struct merger *merger, uint64_t time_ns)
{
	int64_t date_ns = merger->input->part->start_ns + (int64_t)MIN(time_ns, INT64_MAX / 4);

	return MAX(date_ns - merger->merge->start_ns, 0);
}

static bool is_brief(const struct merger *merger, const struct capture_task *task)
{
	return task->nr_summed ||
	       (task->kind == TASK_PROCESS && task->exited && task->start_ns &&
		(int64_t)(task->end_ns - task->start_ns) < merger->merge->brief_ns);
}

static unsigned int task_key(struct merger *merger, const struct capture_task *task, bool brief)
{
	const char *cgroup = task->cgroup_path ?: "";
	char *text = brief ? xasprintf("%zu %s%s", strlen(task->comm), task->comm, cgroup) :
			     xasprintf(":%d %d %u %zu %zu %s%s%s", task->kind, task->pid, task->uid,
				       strlen(task->comm), strlen(cgroup), task->comm, cgroup,
				       task->command ?: "");
	unsigned int key = names_add(&merger->task_keys, text);

	free(text);
	return key;
}

static unsigned int add_task(struct merger *merger, const struct capture_task *task, bool brief)
{
	struct capture_task *new = &ARRAY_APPEND(merger->tasks, merger->nr_tasks)->task;

	*new = *task;
	if (brief)
		*new = (struct capture_task){
			.kind = TASK_EXITED, .comm = task->comm, .command = task->command,
			.cgroup = task->cgroup, .cgroup_path = task->cgroup_path,
		};
	new->id = 0;
	new->start_ns = new->start_ns ? merged_time(merger, new->start_ns) : 0;
	return merger->nr_tasks;
}

/* A process that is older than its part goes on from the part before. Returns its new id. */
static unsigned int merge_task(struct merger *merger, const struct capture_task *task)
{
	unsigned int input = merger->input - merger->merge->inputs + 1;
	bool brief = is_brief(merger, task);
	unsigned int key = task_key(merger, task, brief), id = index_get(&merger->task_of_key, 0, key);
	struct merged_task *merged = id ? &merger->tasks[id - 1] : NULL;

	if (!merged || (!brief && merged->input != input && (task->start_ns || merged->task.exited)) ||
	    (!brief && merged->input == input && task->start_ns &&
	     merged->task.start_ns != merged_time(merger, task->start_ns))) {
		id = add_task(merger, task, brief);
		index_set(&merger->task_of_key, 0, key, id);
	}
	merged = &merger->tasks[id - 1];
	merged->input = input;
	if (brief) {
		merged->task.nr_summed += task->nr_summed ?: 1;
		merged->task.flags |= task->flags & INVPKG_ROW_INCOMPLETE;
	} else if (task->exited) {
		merged->task.exited = true;
		merged->task.flags |= task->flags;
		merged->task.exit_status = task->exit_status;
		merged->task.end_ns = merged_time(merger, task->end_ns);
	}
	/* The rest is written at the end, when it is final. */
	if (!merged->task.id)
		writer_task(merger->writer, &merged->task);
	else
		merged->changed = true;
	return id;
}

static void add_gap(struct merger *merger, int64_t from_ns, int64_t to_ns)
{
	struct merge *merge = merger->merge;

	if (to_ns <= from_ns)
		return;
	writer_gap(merger->writer, &(struct capture_gap){
		GAP_NOT_RECORDED, from_ns - merge->start_ns, to_ns - merge->start_ns, 1
	});
	merge->unrecorded_ns += to_ns - from_ns;
}

/* In a part, no interval may be much longer than a step, as a query takes it whole. */
static void skip_to(struct merger *merger, int64_t date_ns)
{
	struct merge *merge = merger->merge;

	while (merge->end_ns < date_ns) {
		merge->end_ns = merge->is_part ? MIN(merge->end_ns + merge->step_ns, date_ns) : date_ns;
		writer_interval(merger->writer, merge->end_ns - merge->start_ns);
	}
}

static void begin_input(struct merger *merger, int64_t date_ns)
{
	struct merge *merge = merger->merge;

	if (!merge->coarsest_ns) {
		merge->start_ns = date_ns;
		merge->end_ns = date_ns;
	}
	/* One part follows another without a break, but their clocks are not read at once. */
	if (date_ns - merge->end_ns > SECOND_NS / 2)
		add_gap(merger, merge->end_ns, date_ns);
	merge->coarsest_ns = MAX(merge->coarsest_ns, merger->input->part->step_ns);
	merger->first_ns = date_ns;
	merger->started = true;
}

static int copy_point(const struct capture_point *point, void *data)
{
	struct merger *merger = data;
	struct merge *merge = merger->merge;
	int64_t origin_ns = merger->input->part->start_ns;
	int64_t date_ns = origin_ns + (int64_t)point->start_ns;
	unsigned int *id = &merger->task_ids[point->task->id];

	if (!merger->started || date_ns != merger->latest_ns) {
		if (!merger->started)
			begin_input(merger, date_ns);
		skip_to(merger, date_ns);
		merger->latest_ns = date_ns;
		merge->end_ns = MAX(merge->end_ns, origin_ns + (int64_t)point->end_ns);
		writer_interval(merger->writer, merge->end_ns - merge->start_ns);
	}
	*id = *id ?: merge_task(merger, point->task);
	writer_point(merger->writer, *id, convert(merger, point->counts));
	return 0;
}

static void copy_gaps(struct merger *merger)
{
	const struct capture *capture = merger->input->capture;
	int64_t origin_ns = merger->input->part->start_ns;

	for (const struct capture_gap *gap = capture->gaps; gap < capture->gaps + capture->nr_gaps; gap++) {
		int64_t from_ns = origin_ns + (int64_t)MIN(gap->start_ns, capture->duration_ns);
		int64_t to_ns = origin_ns + (int64_t)MIN(gap->end_ns, capture->duration_ns);

		if (gap->kind == GAP_NOT_RECORDED)
			add_gap(merger, MAX(from_ns, merger->first_ns), MIN(to_ns, merger->merge->end_ns));
		if (gap->kind == GAP_LOST_EXITS && to_ns > merger->first_ns &&
		    from_ns < merger->merge->end_ns)
			writer_gap(merger->writer, &(struct capture_gap){
				gap->kind, merged_time(merger, gap->start_ns),
				merged_time(merger, gap->end_ns), gap->count
			});
	}
}

/* One sensor's readings in the current step. */
struct mean {
	unsigned int id, count;
	uint64_t time_ns;
	double sum;
};

struct averaging {
	struct merger *merger;
	struct mean *means;
};

static void flush_mean(struct merger *merger, struct mean *mean)
{
	if (mean->count)
		writer_reading(merger->writer, mean->id, merged_time(merger, mean->time_ns),
			       mean->sum / mean->count);
	mean->count = 0;
	mean->sum = 0;
}

static int add_reading(unsigned int sensor, uint64_t time_ns, double value, void *data)
{
	struct averaging *averaging = data;
	uint64_t step_ns = averaging->merger->merge->sensor_step_ns ?: 1;
	struct mean *mean = &averaging->means[sensor];

	if (time_ns / step_ns != mean->time_ns / step_ns)
		flush_mean(averaging->merger, mean);
	if (!mean->count++)
		mean->time_ns = time_ns;
	mean->sum += value;
	return 0;
}

static int copy_sensors(struct merger *merger, const struct capture_window *window)
{
	struct capture *capture = merger->input->capture;
	struct averaging averaging = { merger, xcalloc(capture->nr_sensors + 1, sizeof(struct mean)) };
	int error;

	for (unsigned int i = 0; i < capture->nr_sensors; i++) {
		const struct capture_sensor *sensor = &capture->sensors[i];
		unsigned int known = merger->sensor_keys.count, namesakes = 0;
		char *key;

		for (unsigned int j = 0; j < i; j++)
			namesakes += !strcmp(capture->sensors[j].name, sensor->name);
		key = xasprintf("%d %u %s", sensor->kind, namesakes, sensor->name);
		averaging.means[i].id = names_add(&merger->sensor_keys, key) - 1;
		if (averaging.means[i].id == known)
			writer_sensor(merger->writer, sensor);
		free(key);
	}
	error = capture_readings(capture, window, add_reading, &averaging);
	for (unsigned int i = 0; i < capture->nr_sensors; i++)
		flush_mean(merger, &averaging.means[i]);
	free(averaging.means);
	return error;
}

static int copy_input(struct merger *merger, const struct merge_input *input)
{
	const struct merge *merge = merger->merge;
	const struct part *part = input->part;
	/* An interval is taken if its middle is inside, and a short window has at least one. */
	int64_t slack_ns = MAX(part->step_ns - (merge->to_ns - merge->from_ns), 0) / 2;
	int64_t from_ns = merge->from_ns - slack_ns - part->step_ns / 2 - part->start_ns;
	int64_t to_ns = merge->to_ns + slack_ns - part->step_ns / 2 - part->start_ns;
	struct capture_window window = { .from_ns = MAX(from_ns, 0), .to_ns = MAX(to_ns, 0) };
	int error;

	if (!window.to_ns)
		return 0;
	merger->input = input;
	merger->started = false;
	merger->task_ids = xcalloc(input->capture->nr_tasks, sizeof(*merger->task_ids));
	map_cells(merger);
	error = capture_timeline(input->capture, &window, BY_PROCESS,
				 merge->step_ns > part->step_ns ? merge->step_ns : 0, copy_point, merger);
	if (!error && merger->started) {
		copy_gaps(merger);
		error = copy_sensors(merger, &window);
	}
	free(merger->task_ids);
	return error;
}

/*
 * The result takes the clocks of its last input, as the latest date is the likeliest to be
 * right.
 */
static void describe(struct merger *merger)
{
	const struct merge *merge = merger->merge;
	const struct part *last = merge->inputs[merge->nr_inputs - 1].part;
	struct history_clock clock = last->clock;

	clock.boot_ns -= last->start_ns - merge->start_ns;
	clock.date_ns = merge->is_part ? clock.date_ns - (last->start_ns - merge->start_ns) :
					 merge->start_ns;
	part_describe(merger->writer, &clock, merge->inputs[0].part->first);
}

static int write_all(struct merger *merger, const char *path)
{
	struct merge *merge = merger->merge;
	struct capture_header header = merge->inputs[merge->nr_inputs - 1].capture->header;
	int error = 0;

	if (merge->step_ns > (int64_t)header.interval_ns && merge->step_ns <= DAY_NS)
		header.interval_ns = merge->step_ns;
	merger->writer = writer_create(path, false, &header, &(struct writer_plans){ .counted = merger->plan });
	if (!merger->writer)
		return -EIO;
	writer_batch_length(merger->writer, BATCH_NS);
	writer_omit_totals(merger->writer);
	merge->start_ns = merge->inputs[0].part->start_ns;
	merge->end_ns = merge->start_ns;
	for (unsigned int i = 0; i < merge->nr_inputs && !error; i++)
		error = copy_input(merger, &merge->inputs[i]);
	if (error) {
		writer_abandon(merger->writer);
		return error;
	}
	for (unsigned int i = 0; i < merger->nr_tasks; i++)
		if (merger->tasks[i].changed)
			writer_task(merger->writer, &merger->tasks[i].task);
	describe(merger);
	error = writer_close(merger->writer, NULL);
	if (error)
		unlink(path);
	return error;
}

int merge_write(struct merge *merge, const char *path)
{
	struct merger merger = { .merge = merge };
	int error = make_plan(&merger);

	merge->coarsest_ns = 0;
	merge->unrecorded_ns = 0;
	if (!error && merger.plan) {
		size_t nr_cells = plan_nr_cells(merger.plan);

		merger.counts = counts_new(merger.plan);
		merger.cell_from = xcalloc(nr_cells + 1, sizeof(int));
		merger.clock_from = xcalloc(nr_cells + 1, sizeof(int));
		error = write_all(&merger, path);
	}
	free(merger.counts);
	free(merger.cell_from);
	free(merger.clock_from);
	free(merger.tasks);
	names_free(&merger.task_keys);
	names_free(&merger.sensor_keys);
	index_free(&merger.task_of_key);
	plan_free(merger.plan);
	return error;
}
