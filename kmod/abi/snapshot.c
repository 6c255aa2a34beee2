// SPDX-License-Identifier: GPL-2.0
/* Reads the base set's counts as rows, as far as the viewer may see them. */
#include "count/base.h"
#include "count/cpu.h"
#include "count/past.h"
#include "count/supply.h"
#include "gpu/gpu.h"
#include "pmu/arch.h"
#include "snapshot.h"
#include "store/reaper.h"
#include "store/recent.h"
#include "walk.h"

static void fill_counts(struct invpkg_walk *walk, struct invpkg_row *row,
			const struct invpkg_sums *sums)
{
	row->generation = invpkg_base.generation;
	if (sums->withheld) {
		row->flags |= INVPKG_ROW_WITHHELD;
		row->withheld_ns = invpkg_ticks_to_ns(sums->withheld);
	}
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		const struct invpkg_tally *tally = &sums->tally[t];
		struct invpkg_counts *counts = invpkg_row_counts(row, t);

		counts->run_ns = invpkg_ticks_to_ns(tally->run);
		for (unsigned int i = 0; i < invpkg_base.nr_events; i++) {
			u64 counted = tally->partial[i];

			if (invpkg_types[t].base & BIT(i))
				counted += tally->full;
			counts->event[i].value = tally->count[i];
			counts->event[i].counted_ns = counted == tally->run ? counts->run_ns :
						      invpkg_ticks_to_ns(counted);
		}
	}
}

/* Under RCU. Reads a thread's counts, less what the viewer may not see. */
static void read_package(struct invpkg_walk *walk, struct invpkg_thread *thread,
			 struct invpkg_sums *sums)
{
	const struct invpkg_thread *baseline = READ_ONCE(thread->baseline);

	invpkg_thread_read(thread, &sums->soft, sums->tally);
	sums->withheld = 0;
	if (!baseline || walk->viewer->privileged)
		return;
	invpkg_soft_add(&sums->soft, baseline, -1);
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		invpkg_subtract_words(&sums->tally[t], &baseline->tally[t], sizeof(sums->tally[t]));
		sums->withheld += baseline->tally[t].run;
	}
}

static struct task_struct *read_thread(struct invpkg_walk *walk, struct list_head *node,
				       struct invpkg_walk_thread *thread, struct invpkg_sums *sums)
{
	struct invpkg_thread *package = list_entry(node, struct invpkg_thread, sibling);
	struct task_struct *task;

	read_package(walk, package, sums);
	task = invpkg_thread_task(package);
	if (walk->threads && task) {
		thread->has_row = true;
		thread->alive = true;
		thread->flags = READ_ONCE(package->process->flags);
		thread->tid = invpkg_task_tid(task, walk->viewer->pid_ns);
		thread->start_ns = task->start_time;
		invpkg_copy_comm(thread->comm, task->comm);
	}
	return task;
}

static struct invpkg_walk walk_packages(struct invpkg_rows *rows,
					const struct invpkg_viewer *viewer, bool threads)
{
	return (struct invpkg_walk){
		.read_thread = read_thread,
		.fill_counts = fill_counts,
		.rows = rows,
		.viewer = viewer,
		.nr_events = invpkg_base.nr_events,
		.sums_size = offsetof(struct invpkg_sums, tally[invpkg_nr_types]),
		.threads = threads,
		.base_set = true,
	};
}

/* Replaces what the row's GPU block says of jobs. */
static void set_jobs(struct invpkg_row *row, const struct invpkg_gpu_job_sums *jobs)
{
	struct invpkg_gpu_block *block = invpkg_row_gpu(row);

	if (!block)
		return;
	row->flags = (row->flags & ~INVPKG_ROW_GPU_JOBS) | (jobs->counted ? INVPKG_ROW_GPU_JOBS : 0);
	block->submitted = jobs->submitted;
	block->jobs = jobs->jobs;
	block->failed = jobs->failed;
	block->untracked = jobs->untracked;
	block->latency_ns = jobs->latency_ns;
}

static int add_process(struct invpkg_walk *walk, const struct invpkg_process *process)
{
	const struct invpkg_gpu_package *gpu = READ_ONCE(process->gpu);
	const struct invpkg_identity *identity = &process->identity;
	const struct list_head *threads = &process->threads;
	const struct invpkg_stage *stage = walk->stage;
	struct invpkg_sums *total = invpkg_walk_total();
	struct invpkg_row *row;
	LIST_HEAD(none);

	if (process->exited)
		read_package(walk, process->exited, total);
	else
		memset(total, 0, walk->sums_size);
	if (stage) {
		gpu = stage->gpu;
		identity = &stage->identity;
		threads = &none;
		invpkg_soft_add(&total->soft, stage->counts, 1);
		invpkg_add_words(total->tally, stage->counts->tally, invpkg_nr_types * sizeof(*total->tally));
	}
	row = invpkg_walk_process(walk, process, identity, threads, gpu);
	if (!row)
		return -ENOMEM;
	row->flags |= READ_ONCE(process->flags);
	row->nr_threads = process->kind == INVPKG_ROW_PROCESS ? READ_ONCE(process->nr_alive) : 0;
	invpkg_row_fill_gpu(row, walk->viewer, gpu,
			    walk->viewer->privileged ? NULL : process->gpu_baseline);
	if (stage)
		set_jobs(row, &stage->jobs);
	/* A process's GPU package goes with it, and is not added to this sum. */
	if (row->kind == INVPKG_ROW_EXITED)
		row->flags &= ~INVPKG_ROW_GPU_JOBS;
	return 0;
}

/*
 * Checks access before reading, to spare the work, and again after, in case the
 * process gained privileges meanwhile.
 */
static int add_if_visible(struct invpkg_walk *walk, struct invpkg_process *process)
{
	const struct invpkg_viewer *viewer = walk->viewer;
	size_t start = walk->rows->size;
	unsigned int epoch;
	int err;

	if (!invpkg_process_in_namespace(process, viewer))
		return -EPERM;
	if (viewer->privileged)
		return add_process(walk, process);
	if (!invpkg_process_visible(process, viewer))
		return -EPERM;
	epoch = invpkg_past_epoch(process);
	err = invpkg_past_withhold(process, viewer) ?: add_process(walk, process);
	if (err || (invpkg_process_visible(process, viewer) && invpkg_past_epoch(process) == epoch))
		return err;
	walk->rows->size = start;
	return -EPERM;
}

static int add_all(struct invpkg_walk *walk)
{
	size_t nr = READ_ONCE(invpkg_store.nr_processes) + nr_cpu_ids + 16;
	struct invpkg_process *process;

	if (walk->threads)
		nr += READ_ONCE(invpkg_store.nr_threads);
	if (walk->viewer->privileged &&
	    invpkg_rows_reserve(walk->rows, nr * (sizeof(struct invpkg_row) + invpkg_nr_types *
						  INVPKG_COUNTS_SIZE(invpkg_base.nr_events))))
		return -ENOMEM;

	list_for_each_entry_lockless(process, &invpkg_store.processes, node) {
		if (add_if_visible(walk, process) == -ENOMEM)
			return -ENOMEM;
		cond_resched();
	}
	if (walk->viewer->pid_ns != &init_pid_ns)
		return 0;
	return invpkg_rows_add_shared(walk->rows, walk->viewer, invpkg_base.nr_events,
				      invpkg_gpu_shared(), NULL);
}

static int add_one(struct invpkg_walk *walk, pid_t pid)
{
	struct invpkg_process *process = invpkg_process_find(pid);

	return process ? add_if_visible(walk, process) : -ESRCH;
}

static struct invpkg_row *add_recent(struct invpkg_walk *walk, const struct invpkg_recent *recent,
				     int view)
{
	const struct invpkg_gpu_package *gpu = recent->has_gpu ? invpkg_gpu_hidden() : NULL;
	struct invpkg_row *row = invpkg_rows_add(walk->rows, walk->nr_events, gpu);
	struct invpkg_sums *sums = invpkg_walk_total();

	if (!row)
		return NULL;
	sums->soft = recent->soft;
	sums->withheld = recent->withheld;
	memcpy(sums->tally, recent->tally, invpkg_nr_types * sizeof(*sums->tally));
	invpkg_walk_fill_row(walk, row, &recent->identity, sums);
	row->flags |= recent->flags | INVPKG_ROW_FINAL;
	row->id = recent->id;
	row->start_ns = recent->start_ns;
	row->end_ns = recent->end_ns;
	row->pid = recent->pid[view];
	row->ppid = recent->ppid[view];
	invpkg_row_fill_gpu(row, walk->viewer, gpu, NULL);
	set_jobs(row, &recent->gpu);
	return row;
}

/* Takes @row's counts out of the row that sums the exited, if any, so that none stands twice. */
static void take_from_sum(struct invpkg_rows *rows, const struct invpkg_row *row)
{
	struct invpkg_row *sum;

	invpkg_for_each_row(sum, rows) {
		if (sum->kind == INVPKG_ROW_PROCESS)
			return;
		if (sum->kind == INVPKG_ROW_EXITED)
			break;
	}
	sum->switches -= row->switches;
	sum->migrations -= row->migrations;
	sum->faults -= row->faults;
	invpkg_subtract_words(invpkg_row_counts(sum, 0), invpkg_row_counts(row, 0),
			      row->nr_core_types * INVPKG_COUNTS_SIZE(row->nr_events));
}

/* Appends the processes that ended after @since_ns and had @pid, or with 0 any. Returns how many. */
static int add_exited(struct invpkg_walk *walk, pid_t pid, u64 since_ns)
{
	const struct invpkg_recent *recent;
	int nr = 0;

	for (unsigned int i = invpkg_recent_first_after(since_ns); (recent = invpkg_recent_at(i)); i++) {
		int view = invpkg_recent_view(recent, walk->viewer);
		const struct invpkg_row *row;

		if (view < 0 || (pid && recent->pid[view] != pid))
			continue;
		row = add_recent(walk, recent, view);
		if (!row)
			return -ENOMEM;
		take_from_sum(walk->rows, row);
		nr++;
		cond_resched();
	}
	return nr;
}

static int add_rows(struct invpkg_walk *walk, const struct invpkg_read *request)
{
	int err = request->pid ? add_one(walk, request->pid) : add_all(walk), nr;

	if (!(request->flags & INVPKG_READ_EXITED) || err == -ENOMEM)
		return err;
	nr = add_exited(walk, request->pid, request->flags & INVPKG_READ_SINCE ? request->time_ns : 0);
	return nr ? min(nr, 0) : err;
}

static void describe(struct invpkg_info *info, const struct invpkg_viewer *viewer)
{
	memset(info, 0, sizeof(*info));
	info->interface = INVPKG_INTERFACE;
	info->loaded_ns = invpkg_store.loaded_ns;
	info->untracked = READ_ONCE(invpkg_store.nr_untracked);
	info->generation = invpkg_base.generation;
	info->nr_core_types = invpkg_nr_types;
	info->nr_events = invpkg_base.nr_events;
	memcpy(info->events, invpkg_base.events, sizeof(info->events));
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		const struct invpkg_type *type = &invpkg_types[t];

		info->core_types[t] = type->info;
		info->core_types[t].held = hweight8(invpkg_supply_held(type).everywhere);
		info->core_types[t].wanted = hweight8(type->wanted);
		info->core_types[t].yielded = hweight8(invpkg_supply_held(type).yielded);
		info->core_types[t].taken = invpkg_supply_taken(type, 0);
		for (unsigned int i = 0; i < invpkg_base.nr_events; i++)
			if (type->base & BIT(i))
				info->programmed[i][t] = invpkg_arch_code(type->code[i].key);
		if (!type->direct && !type->info.absent)
			info->flags |= INVPKG_INFO_PORTABLE;
	}
	if (!viewer->privileged)
		return;
	info->flags |= INVPKG_INFO_PRIVILEGED;
	info->nr_processes = READ_ONCE(invpkg_store.nr_processes);
	info->nr_threads = READ_ONCE(invpkg_store.nr_threads);
}

void invpkg_snapshot_info(struct invpkg_info *info, const struct invpkg_viewer *viewer)
{
	mutex_lock(&invpkg_lock);
	describe(info, viewer);
	mutex_unlock(&invpkg_lock);
}

int invpkg_snapshot(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
		    const struct invpkg_read *request, struct invpkg_info *info)
{
	struct invpkg_walk walk;
	int err;

	invpkg_gpu_sync();
	mutex_lock(&invpkg_lock);
	invpkg_reap();
	invpkg_cpus_refresh();
	rows->time_ns = ktime_get_ns();
	walk = walk_packages(rows, viewer, request->flags & INVPKG_READ_THREADS);
	err = add_rows(&walk, request);
	/* A reader must have the end of a stage before it has a row of the next. */
	invpkg_store.ops.before_reaping();
	if (info)
		describe(info, viewer);
	mutex_unlock(&invpkg_lock);
	return err;
}

/* Writes the one row of a notification. */
static int add_closed(struct invpkg_walk *walk, const struct invpkg_process *process, u16 flags)
{
	struct invpkg_row *row;
	int err;

	walk->rows->size = 0;
	if (!invpkg_process_in_namespace(process, walk->viewer))
		return -ESRCH;
	err = add_process(walk, process);
	if (err)
		return err;
	row = walk->rows->data;
	row->flags |= flags;
	row->end_ns = ktime_get_ns();
	return 0;
}

int invpkg_snapshot_stage(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			  const struct invpkg_stage *stage)
{
	struct invpkg_walk walk = walk_packages(rows, viewer, false);

	walk.stage = stage;
	return add_closed(&walk, stage->process, 0);
}

int invpkg_snapshot_final(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			  const struct invpkg_process *process)
{
	struct invpkg_walk walk = walk_packages(rows, viewer, false);

	return add_closed(&walk, process, INVPKG_ROW_FINAL);
}
