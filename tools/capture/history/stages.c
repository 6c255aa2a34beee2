// SPDX-License-Identifier: GPL-2.0
/* Sorts a source's gains into stages, and writes them as tasks and points. */
#include "capture/format/common.h"
#include "source/cgroups.h"
#include "source/command.h"
#include "stages.h"

struct stage {
	/* The stage before this one. */
	struct stage *earlier;
	/* Its id in the recording, or 0, and whether that has an old command line. */
	unsigned int id;
	bool stale;
	char comm[INVPKG_COMM_LEN];
	uint64_t cgroup;
	char *cgroup_path, *command;
	struct counts *gain;
};

struct staged_process {
	LIST_ENTRY(staged_process) link;
	struct staged_process *next_changed;
	bool changed;
	struct invpkg_row row;
	/* The latest comes first. */
	struct stage *stages;
	/* The latest stage has ended, so even a row with the same name begins another. */
	bool between_stages;
};

static void free_stages(struct stage *stage)
{
	for (struct stage *earlier; stage; stage = earlier) {
		earlier = stage->earlier;
		free(stage->cgroup_path);
		free(stage->command);
		free(stage->gain);
		free(stage);
	}
}

static void free_process(struct staged_process *process)
{
	LIST_REMOVE(process, link);
	free_stages(process->stages);
	free(process);
}

static void keep_latest_stage(struct staged_process *process)
{
	if (!process->stages)
		return;
	free_stages(process->stages->earlier);
	process->stages->earlier = NULL;
	process->stages->id = 0;
}

static struct stage *current_stage(struct staged_process *process, const struct task *task)
{
	const struct invpkg_row *row = &task->row;
	struct stage *stage = process->stages;

	if (stage && !process->between_stages && stage->cgroup == row->cgroup &&
	    !strncmp(stage->comm, row->comm, sizeof(stage->comm)))
		return stage;
	stage = xcalloc(1, sizeof(*stage));
	memcpy(stage->comm, row->comm, sizeof(stage->comm) - 1);
	stage->cgroup = row->cgroup;
	if (row->kind == INVPKG_ROW_PROCESS) {
		stage->cgroup_path = xstrdup(cgroup_path(row->cgroup));
		stage->command = task_command(task);
	}
	stage->earlier = process->stages;
	process->stages = stage;
	process->between_stages = false;
	return stage;
}

static void add_gain(struct staged_process *process, const struct task *task,
		     const struct counts *gain)
{
	struct stage *stage = current_stage(process, task);

	/* During an exec, the new name comes a moment before the new command line. */
	if (task->command && (!stage->command || strcmp(task->command, stage->command) != 0)) {
		free(stage->command);
		stage->command = xstrdup(task->command);
		stage->stale = true;
	}
	if (stage->gain)
		counts_add(stage->gain, gain);
	else
		stage->gain = counts_dup(gain);
}

void stages_gain(struct stages *stages, struct task *task, const struct counts *gain)
{
	struct staged_process *process = task->data;
	bool gained = !counts_are_zero(gain);

	if (!process && !gained)
		return;
	if (!process) {
		process = xcalloc(1, sizeof(*process));
		LIST_INSERT_HEAD(&stages->all, process, link);
	}
	process->row = task->row;
	if (gained)
		add_gain(process, task, gain);
	process->between_stages |= task->row.end_ns != 0;
	task->data = task->row.flags & INVPKG_ROW_FINAL ? NULL : process;
	if (process->changed)
		return;
	process->changed = true;
	process->next_changed = stages->changed;
	stages->changed = process;
}

static void write_task(struct writer *writer, const struct invpkg_row *row, struct stage *stage,
		       uint64_t origin_ns, uint64_t end_ns)
{
	struct capture_task task = {
		.id = stage->id,
		.kind = row->kind == INVPKG_ROW_PROCESS ? TASK_PROCESS : TASK_UNTRACKED,
		.pid = row->pid,
		.ppid = row->ppid,
		.uid = row->uid,
		.cgroup = stage->cgroup,
		.cgroup_path = stage->cgroup_path,
		.comm = stage->comm,
		.command = stage->command,
		.flags = row->flags & ~INVPKG_ROW_BEFORE_LOAD,
		.exit_status = row->exit_status,
		.exited = row->flags & INVPKG_ROW_FINAL,
		.start_ns = MAX(row->start_ns, origin_ns) - origin_ns,
		.end_ns = MAX(row->end_ns ?: end_ns, origin_ns) - origin_ns,
	};

	writer_task(writer, &task);
	stage->id = task.id;
	stage->stale = false;
}

void stages_write(struct stages *stages, struct writer *writer, uint64_t origin_ns, uint64_t end_ns)
{
	for (struct staged_process *process; (process = stages->changed);) {
		bool exited = process->row.flags & INVPKG_ROW_FINAL;

		stages->changed = process->next_changed;
		process->changed = false;
		/* Only the latest stages have gains, but the end of a process is news for all. */
		for (struct stage *stage = process->stages; stage && (stage->gain || exited);
		     stage = stage->earlier) {
			if (writer && (stage->id ? exited || stage->stale : !!stage->gain)) {
				stages->nr_written += !stage->id;
				write_task(writer, &process->row, stage, origin_ns, end_ns);
			}
			if (writer && stage->gain)
				writer_point(writer, stage->id, stage->gain);
			free(stage->gain);
			stage->gain = NULL;
		}
		if (exited)
			free_process(process);
		else if (!writer)
			keep_latest_stage(process);
	}
}

void stages_forget(struct stages *stages)
{
	struct staged_process *process;

	LIST_FOREACH(process, &stages->all, link)
		keep_latest_stage(process);
	stages->nr_written = 0;
}

void stages_free(struct stages *stages)
{
	for (struct staged_process *process = LIST_FIRST(&stages->all), *next; process; process = next) {
		next = LIST_NEXT(process, link);
		free_process(process);
	}
	*stages = (struct stages){};
}
