// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "census.h"

static void task_changed(const struct invpkg_row *row, const struct counts *gain, void **cookie,
			 void *data)
{
	struct census *census = data;
	struct census_task *task = *cookie;

	/* Idle, and each CPU's part of it, is no task of anyone's. */
	if (row->kind == INVPKG_ROW_IDLE || (row->kind == INVPKG_ROW_THREAD && !row->pid))
		return;
	if (!task) {
		task = xcalloc(1, sizeof(*task));
		task->next = census->newcomers;
		census->newcomers = task;
		*cookie = task;
	}
	task->row = *row;
	task->gaining = task->gaining ?: counts_new(census->plan);
	counts_add(task->gaining, gain);
}

static void free_task(struct census_task *task)
{
	free(task->gaining);
	free(task->gained);
	free(task);
}

static void turn_task(struct census *census, struct census_task *task)
{
	free(task->gained);
	task->gained = task->gaining;
	task->gaining = NULL;
	if (task->gained)
		task->gained->elapsed_ns = census->interval_ns;
	task->counts = task->gained ?: census->nothing;
	task->active = task->gained;
	task->exited = task->row.flags & INVPKG_ROW_FINAL;
}

/* A task that has exited is shown for one interval. Nothing else points to it by then. */
static void turn_tasks(struct census *census)
{
	size_t count = 0;

	for (size_t i = 0; i < census->nr_tasks; i++) {
		if (census->tasks[i]->exited)
			free_task(census->tasks[i]);
		else
			census->tasks[count++] = census->tasks[i];
	}
	for (; census->newcomers; census->newcomers = census->newcomers->next) {
		*ARRAY_APPEND(census->tasks, count) = census->newcomers;
	}
	census->nr_tasks = count;
	for (size_t i = 0; i < count; i++)
		turn_task(census, census->tasks[i]);
}

static uint64_t take_reading(struct census *census)
{
	if (census->meter)
		return meter_update(census->meter);
	return tracker_update(census->tracker, census->threads ? INVPKG_READ_THREADS : 0);
}

static void restart(struct census *census)
{
	census->time_ns = take_reading(census);
	census->interval_ns = 0;
	turn_tasks(census);
	/* Nothing of what came before is shown. */
	turn_tasks(census);
}

static void open_tracker(struct census *census)
{
	struct tracker_config config = {
		.pid = census->target.ids[0], .changed = task_changed, .data = census,
	};

	census->map = row_map_base(&census->host, NULL);
	census->plan = census->map->plan;
	census->tracker = tracker_open(&census->host, census->map, &config);
}

static void open_meter(struct census *census)
{
	struct meter_config config = {
		.plan = selection_plan(census->selection, &census->host.machine, "default"),
		.gpu_exclusive = census->selection->gpu_exclusive,
		.threads = true, .forget = true, .changed = task_changed, .data = census,
	};

	census->plan = config.plan;
	census->meter = meter_open(&census->host, &census->target, &config);
}

static void begin(struct census *census)
{
	if (census->selection->events || census->selection->reports)
		open_meter(census);
	else
		open_tracker(census);
	census->nothing = counts_new(census->plan);
	target_start(&census->target);
	restart(census);
}

static void end(struct census *census)
{
	turn_tasks(census);
	while (census->nr_tasks)
		free_task(census->tasks[--census->nr_tasks]);
	free(census->nothing);
	if (census->meter) {
		meter_close(census->meter);
		plan_free((struct plan *)census->plan);
	} else {
		tracker_close(census->tracker);
		row_map_free(census->map);
	}
}

void census_open(struct census *census, const struct selection *selection, pid_t pid, bool threads)
{
	*census = (struct census){
		.selection = selection, .threads = threads,
		.target = { .ids = { pid }, .nr_ids = !!pid, .all = !pid },
	};
	host_open(&census->host);
	target_prepare(&census->target);
	begin(census);
}

void census_close(struct census *census)
{
	end(census);
	free(census->tasks);
	host_close(&census->host);
}

enum target_event census_wait(struct census *census, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns)
{
	if (!census->meter && !census->target.all && !census->nr_tasks)
		return TARGET_ENDED;
	if (!census->meter)
		return tracker_wait(census->tracker, &census->target, fds, nr_fds, deadline_ns);
	if (!meter_wait(census->meter, fds, nr_fds, deadline_ns))
		return TARGET_ENDED;
	return now_ns() < deadline_ns ? TARGET_READY : TARGET_DEADLINE;
}

bool census_turn(struct census *census)
{
	uint64_t time_ns;

	if (!census->meter && host_refresh(&census->host)) {
		end(census);
		begin(census);
		return true;
	}
	time_ns = take_reading(census);
	census->interval_ns = time_ns - census->time_ns;
	census->time_ns = time_ns;
	turn_tasks(census);
	return false;
}

/* A thread's first row is only a base for its second. */
bool census_follow_threads(struct census *census, bool threads)
{
	bool begins = threads && !census->threads && !census->meter;

	census->threads = threads;
	if (begins)
		restart(census);
	return begins;
}

const char *census_caveat(const struct census *census)
{
	if (census->meter)
		return NULL;
	if (!(census->host.info.flags & INVPKG_INFO_PRIVILEGED))
		return "no CAP_PERFMON: only your processes, and not their last moments";
	if (tracker_blindness(census->tracker))
		return "netlink is out of reach here, so processes' last moments are missed";
	return tracker_lost(census->tracker) ? "some exits came too fast to be seen" : NULL;
}
