// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "monitor.h"

static void task_changed(const struct invpkg_row *row, const struct counts *gain, void **cookie,
			 void *data)
{
	struct monitor *monitor = data;
	struct monitor_task *task = *cookie;

	/* Idle, and each CPU's part of it, is no task of anyone's. */
	if (row->kind == INVPKG_ROW_IDLE || (row->kind == INVPKG_ROW_THREAD && !row->pid))
		return;
	if (!task) {
		task = xcalloc(1, sizeof(*task));
		task->next = monitor->newcomers;
		monitor->newcomers = task;
		*cookie = task;
	}
	task->row = *row;
	task->gaining = task->gaining ?: counts_new(monitor->plan);
	counts_add(task->gaining, gain);
}

static void free_task(struct monitor_task *task)
{
	free(task->gaining);
	free(task->gained);
	free(task);
}

static void turn_task(struct monitor *monitor, struct monitor_task *task)
{
	free(task->gained);
	task->gained = task->gaining;
	task->gaining = NULL;
	if (task->gained)
		task->gained->elapsed_ns = monitor->interval_ns;
	task->counts = task->gained ?: monitor->nothing;
	task->active = task->gained;
	task->exited = task->row.flags & INVPKG_ROW_FINAL;
}

/* A task that has exited is shown for one interval. Nothing else points to it by then. */
static void turn_tasks(struct monitor *monitor)
{
	size_t count = 0;

	for (size_t i = 0; i < monitor->nr_tasks; i++) {
		if (monitor->tasks[i]->exited)
			free_task(monitor->tasks[i]);
		else
			monitor->tasks[count++] = monitor->tasks[i];
	}
	for (; monitor->newcomers; monitor->newcomers = monitor->newcomers->next) {
		*ARRAY_APPEND(monitor->tasks, count) = monitor->newcomers;
	}
	monitor->nr_tasks = count;
	for (size_t i = 0; i < count; i++)
		turn_task(monitor, monitor->tasks[i]);
}

static uint64_t take_reading(struct monitor *monitor)
{
	if (monitor->meter)
		return meter_update(monitor->meter);
	return tracker_update(monitor->tracker, monitor->threads ? INVPKG_READ_THREADS : 0);
}

static void restart(struct monitor *monitor)
{
	monitor->time_ns = take_reading(monitor);
	monitor->interval_ns = 0;
	turn_tasks(monitor);
	/* Nothing of what came before is shown. */
	turn_tasks(monitor);
}

static void open_tracker(struct monitor *monitor)
{
	struct tracker_config config = {
		.pid = monitor->target.ids[0], .changed = task_changed, .data = monitor,
	};

	monitor->map = row_map_base(&monitor->host, NULL);
	monitor->plan = monitor->map->plan;
	monitor->tracker = tracker_open(&monitor->host, monitor->map, &config);
}

static void open_meter(struct monitor *monitor)
{
	struct meter_config config = {
		.plan = selection_plan(monitor->selection, &monitor->host.machine, "default"),
		.gpu_exclusive = monitor->selection->gpu_exclusive,
		.threads = true, .forget = true, .changed = task_changed, .data = monitor,
	};

	monitor->plan = config.plan;
	monitor->meter = meter_open(&monitor->host, &monitor->target, &config);
}

static void begin(struct monitor *monitor)
{
	if (monitor->selection->events || monitor->selection->reports)
		open_meter(monitor);
	else
		open_tracker(monitor);
	monitor->nothing = counts_new(monitor->plan);
	target_start(&monitor->target);
	restart(monitor);
}

static void end(struct monitor *monitor)
{
	turn_tasks(monitor);
	while (monitor->nr_tasks)
		free_task(monitor->tasks[--monitor->nr_tasks]);
	free(monitor->nothing);
	if (monitor->meter) {
		meter_close(monitor->meter);
		plan_free((struct plan *)monitor->plan);
	} else {
		tracker_close(monitor->tracker);
		row_map_free(monitor->map);
	}
}

void monitor_open(struct monitor *monitor, const struct selection *selection, pid_t pid, bool threads)
{
	*monitor = (struct monitor){
		.selection = selection, .threads = threads,
		.target = { .ids = { pid }, .nr_ids = !!pid, .all = !pid },
	};
	host_open(&monitor->host);
	target_prepare(&monitor->target);
	begin(monitor);
}

void monitor_close(struct monitor *monitor)
{
	end(monitor);
	free(monitor->tasks);
	host_close(&monitor->host);
}

enum target_event monitor_wait(struct monitor *monitor, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns)
{
	if (!monitor->meter && !monitor->target.all && !monitor->nr_tasks)
		return TARGET_ENDED;
	if (!monitor->meter)
		return tracker_wait(monitor->tracker, &monitor->target, fds, nr_fds, deadline_ns);
	if (!meter_wait(monitor->meter, fds, nr_fds, deadline_ns))
		return TARGET_ENDED;
	return now_ns() < deadline_ns ? TARGET_READY : TARGET_DEADLINE;
}

bool monitor_turn(struct monitor *monitor)
{
	uint64_t time_ns;

	if (!monitor->meter && host_refresh(&monitor->host)) {
		end(monitor);
		begin(monitor);
		return true;
	}
	time_ns = take_reading(monitor);
	monitor->interval_ns = time_ns - monitor->time_ns;
	monitor->time_ns = time_ns;
	turn_tasks(monitor);
	return false;
}

/* A thread's first row is only a base for its second. */
bool monitor_follow_threads(struct monitor *monitor, bool threads)
{
	bool begins = threads && !monitor->threads && !monitor->meter;

	monitor->threads = threads;
	if (begins)
		restart(monitor);
	return begins;
}

const char *monitor_caveat(const struct monitor *monitor)
{
	if (monitor->meter)
		return NULL;
	if (!(monitor->host.info.flags & INVPKG_INFO_PRIVILEGED))
		return "no CAP_PERFMON: only your processes, and not their last moments";
	if (tracker_blindness(monitor->tracker))
		return "netlink is out of reach here, so processes' last moments are missed";
	return tracker_lost(monitor->tracker) ? "some exits came too fast to be seen" : NULL;
}
