// SPDX-License-Identifier: GPL-2.0
/* Gathers each task's gains into intervals, and keeps the list of tasks to show. */
#include <stdlib.h>
#include <sys/param.h>

#include "metrics/whole_gpu.h"
#include "monitor.h"

static void task_changed(struct task *changed, const struct counts *gain, void *data)
{
	const struct invpkg_row *row = &changed->row;
	struct monitor *monitor = data;
	struct monitor_task *task = changed->data;

	/* The idle row, and its row for each CPU, are not shown as tasks. */
	if (row->kind == INVPKG_ROW_IDLE || (row->kind == INVPKG_ROW_THREAD && !row->pid))
		return;
	if (!task) {
		task = xcalloc(1, sizeof(*task));
		task->next = monitor->newcomers;
		monitor->newcomers = task;
		changed->data = task;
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

static void refresh_task(struct monitor *monitor, struct monitor_task *task)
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

/* Only a GPU's verdict needs this, and few processes use the GPU, so a search for each is cheap. */
static void find_busiest_thread(const struct monitor *monitor, struct monitor_task *process)
{
	const struct event *clock = plan_find_event(monitor->plan, "task-clock");
	uint64_t *busiest = &process->gained->summary.busiest_thread_ns;

	for (size_t i = 0; i < monitor->nr_tasks; i++) {
		const struct monitor_task *task = monitor->tasks[i];

		if (task->row.kind == INVPKG_ROW_THREAD && task->row.pid == process->row.pid)
			*busiest = MAX(*busiest, counts_read(task->counts, clock, CORE_ALL).count);
	}
}

/* A task that has exited is shown for one interval. Nothing else points to it by then. */
static void refresh_tasks(struct monitor *monitor)
{
	size_t count = 0;

	for (size_t i = 0; i < monitor->nr_tasks; i++) {
		if (monitor->tasks[i]->exited)
			free_task(monitor->tasks[i]);
		else
			monitor->tasks[count++] = monitor->tasks[i];
	}
	for (; monitor->newcomers; monitor->newcomers = monitor->newcomers->next)
		*ARRAY_APPEND(monitor->tasks, count) = monitor->newcomers;
	monitor->nr_tasks = count;
	for (size_t i = 0; i < count; i++)
		refresh_task(monitor, monitor->tasks[i]);
	for (size_t i = 0; i < count; i++) {
		struct monitor_task *task = monitor->tasks[i];

		if (task->gained && task->row.kind == INVPKG_ROW_PROCESS && counts_gpu_hz(task->gained))
			find_busiest_thread(monitor, task);
	}
}

static void refresh_whole_gpu(struct monitor *monitor)
{
	const struct plan *plan = monitor->plan;
	struct counts *gained = counts_dup(monitor->source->total);

	if (monitor->last_total)
		counts_subtract(gained, monitor->last_total);
	free(monitor->last_total);
	monitor->last_total = counts_dup(monitor->source->total);
	free(monitor->whole_gpu);
	monitor->whole_gpu = NULL;
	if (!monitor->interval_ns || !counts_need_whole_gpu(gained)) {
		free(gained);
		return;
	}
	counts_to_whole_gpu(gained);
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		const struct event *event = plan->slots[slot].event;

		if (event_needs_gpu_session(event) || event_is(event, "duration_time"))
			continue;
		for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
			*counts_cell(gained, slot, core) = (struct cell){ .reason = "this row is the GPU's alone" };
	}
	monitor->whole_gpu = gained;
}

static void restart(struct monitor *monitor)
{
	monitor->time_ns = source_read(monitor->source);
	monitor->interval_ns = 0;
	refresh_whole_gpu(monitor);
	refresh_tasks(monitor);
	/* Nothing of what came before is shown. */
	refresh_tasks(monitor);
}

static void begin(struct monitor *monitor)
{
	monitor->source = source_open(monitor->host, &monitor->target, &monitor->config);
	monitor->plan = monitor->source->plan;
	monitor->nothing = counts_new(monitor->plan);
	target_start(&monitor->target);
	restart(monitor);
}

static void end(struct monitor *monitor)
{
	refresh_tasks(monitor);
	while (monitor->nr_tasks)
		free_task(monitor->tasks[--monitor->nr_tasks]);
	free(monitor->nothing);
	free(monitor->last_total);
	free(monitor->whole_gpu);
	monitor->last_total = NULL;
	monitor->whole_gpu = NULL;
	source_close(monitor->source);
}

void monitor_open(struct monitor *monitor, struct host *host, const struct source_config *config,
		  const struct target *target)
{
	*monitor = (struct monitor){ .host = host, .config = *config, .target = *target };
	/* The threads of a plan are always followed, so that the view can switch to them at once. */
	monitor->config.threads = config->threads || config->plan;
	monitor->config.changed = task_changed;
	monitor->config.data = monitor;
	target_prepare(&monitor->target);
	begin(monitor);
}

void monitor_close(struct monitor *monitor)
{
	end(monitor);
	free(monitor->tasks);
	target_free(&monitor->target);
}

enum target_event monitor_wait(struct monitor *monitor, struct pollfd *fds, unsigned int nr_fds,
			       uint64_t deadline_ns)
{
	/* With no plan, the only sign that the process of -p has ended is that its task is gone. */
	if (!monitor->config.plan && !monitor->target.all && !monitor->nr_tasks)
		return TARGET_ENDED;
	return source_wait(monitor->source, fds, nr_fds, deadline_ns);
}

static void update_ended(struct monitor *monitor)
{
	bool any_exit = false;

	for (size_t i = 0; i < monitor->nr_tasks; i++)
		any_exit |= monitor->tasks[i]->exited;
	if (monitor->target.all && !target_is_confined(&monitor->target))
		ended_update(&monitor->ended, monitor->host, any_exit);
}

bool monitor_refresh(struct monitor *monitor)
{
	uint64_t time_ns;

	if (!monitor->config.plan && host_refresh(monitor->host)) {
		end(monitor);
		begin(monitor);
		return true;
	}
	time_ns = source_read(monitor->source);
	monitor->interval_ns = time_ns - monitor->time_ns;
	monitor->time_ns = time_ns;
	refresh_whole_gpu(monitor);
	refresh_tasks(monitor);
	update_ended(monitor);
	return false;
}

/* A thread gains nothing until its second reading, so following threads begins a new interval. */
bool monitor_follow_threads(struct monitor *monitor, bool threads)
{
	bool begins = threads && !monitor->config.threads;

	monitor->config.threads = threads || monitor->config.plan;
	monitor->source->config.threads = monitor->config.threads;
	if (begins)
		restart(monitor);
	return begins;
}

const char *monitor_caveat(const struct monitor *monitor)
{
	if (monitor->config.plan)
		return NULL;
	if (!(monitor->host->info.flags & INVPKG_INFO_PRIVILEGED))
		return "no CAP_PERFMON: only your processes";
	return monitor->source->lost_exits ? "some exits came too fast to be seen" : NULL;
}
