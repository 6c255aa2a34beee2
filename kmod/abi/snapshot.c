// SPDX-License-Identifier: GPL-2.0
#include "count/base.h"
#include "count/cpu.h"
#include "gpu/gpu.h"
#include "snapshot.h"
#include "store/past.h"
#include "store/reaper.h"

struct sums {
	struct invpkg_soft soft;
	/* The ticks of run time that were taken out. */
	u64 withheld;
	struct invpkg_tally tally[INVPKG_MAX_CORE_TYPES];
};

struct walk {
	struct invpkg_rows *rows;
	const struct invpkg_viewer *viewer;
	bool threads;
	/* Of the process in hand, and of the thread in hand. */
	struct invpkg_identity identity;
	struct sums total, one;
};

/* Too big for the stack, and the lock allows only one walk at a time. */
static struct walk *walk_begin(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			       bool threads)
{
	static struct walk walk;

	lockdep_assert_held(&invpkg_lock);
	walk.rows = rows;
	walk.viewer = viewer;
	walk.threads = threads;
	return &walk;
}

static void fill_counts(struct invpkg_row *row, const struct sums *sums)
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

/* Under RCU. Reads the thread in hand, less what the viewer may not see. */
static void read_thread(struct walk *walk, struct invpkg_thread *thread)
{
	const struct invpkg_thread *baseline = READ_ONCE(thread->baseline);
	struct sums *sums = &walk->one;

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

static size_t sums_size(void)
{
	return offsetof(struct sums, tally) + invpkg_nr_types * sizeof(struct invpkg_tally);
}

static void add_to_total(struct walk *walk)
{
	invpkg_add_words(&walk->total, &walk->one, sums_size());
}

/* Under RCU. The row is of a thread that is alive, or of a CPU's idle task. */
static void describe_thread(struct walk *walk, struct invpkg_row *row,
			    const struct invpkg_thread *thread, struct task_struct *task)
{
	invpkg_row_describe(row, walk->viewer, thread->process, &walk->identity, &walk->one.soft);
	row->kind = INVPKG_ROW_THREAD;
	row->id = 0;
	row->nr_threads = 1;
	row->tid = invpkg_task_tid(task, walk->viewer->pid_ns);
	row->start_ns = task->start_time;
	invpkg_copy_comm(row->comm, task->comm);
	fill_counts(row, &walk->one);
}

static int add_thread(struct walk *walk, struct invpkg_thread *thread)
{
	struct invpkg_row *row = NULL;
	struct task_struct *task;

	if (walk->threads) {
		row = invpkg_rows_add(walk->rows, invpkg_base.nr_events, NULL);
		if (!row)
			return -ENOMEM;
	}
	rcu_read_lock();
	read_thread(walk, thread);
	task = invpkg_thread_task(thread);
	if (task && thread_group_leader(task))
		invpkg_identity_update(&walk->identity, task);
	if (row && task)
		describe_thread(walk, row, thread, task);
	else if (row)
		walk->rows->size -= row->size;
	rcu_read_unlock();
	add_to_total(walk);
	return 0;
}

static int add_process(struct walk *walk, const struct invpkg_process *process)
{
	const struct invpkg_gpu_package *gpu = READ_ONCE(process->gpu);
	size_t start = walk->rows->size;
	struct invpkg_thread *thread;
	struct invpkg_row *row;

	if (!invpkg_rows_add(walk->rows, invpkg_base.nr_events, gpu))
		return -ENOMEM;
	walk->identity = process->identity;
	memset(&walk->total, 0, sums_size());
	list_for_each_entry_lockless(thread, &process->threads, sibling) {
		if (add_thread(walk, thread))
			return -ENOMEM;
		cond_resched();
	}
	if (process->exited) {
		read_thread(walk, process->exited);
		add_to_total(walk);
	}

	row = walk->rows->data + start;
	invpkg_row_describe(row, walk->viewer, process, &walk->identity, &walk->total.soft);
	row->nr_threads = process->kind == INVPKG_ROW_PROCESS ? READ_ONCE(process->nr_alive) : 0;
	fill_counts(row, &walk->total);
	invpkg_row_fill_gpu(row, walk->viewer, gpu,
			    walk->viewer->privileged ? NULL : process->gpu_baseline);
	/* A process's GPU package goes with it, and is not added to this sum. */
	if (row->kind == INVPKG_ROW_EXITED)
		row->flags &= ~INVPKG_ROW_GPU_JOBS;
	return 0;
}

/* Checks before, to spare the work, and after, in case it gained privileges while we read. */
static int add_if_visible(struct walk *walk, struct invpkg_process *process)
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

static int add_all(struct walk *walk)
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
	return invpkg_rows_add_shared(walk->rows, walk->viewer, invpkg_base.nr_events, NULL);
}

static int add_one(struct walk *walk, pid_t pid)
{
	struct invpkg_process *process = invpkg_process_find(pid);

	return process ? add_if_visible(walk, process) : -ESRCH;
}

static void describe(struct invpkg_info *info, const struct invpkg_viewer *viewer)
{
	memset(info, 0, sizeof(*info));
	invpkg_base_describe(info);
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

int invpkg_snapshot(struct invpkg_rows *rows, const struct invpkg_viewer *viewer, pid_t pid,
		    bool threads, struct invpkg_info *info)
{
	struct walk *walk;
	int err;

	invpkg_gpu_sync();
	mutex_lock(&invpkg_lock);
	invpkg_reap();
	invpkg_cpus_refresh();
	rows->time_ns = ktime_get_ns();
	walk = walk_begin(rows, viewer, threads);
	err = pid ? add_one(walk, pid) : add_all(walk);
	if (info)
		describe(info, viewer);
	mutex_unlock(&invpkg_lock);
	return err;
}

int invpkg_snapshot_final(struct invpkg_rows *rows, const struct invpkg_viewer *viewer,
			  const struct invpkg_process *process)
{
	int err;

	rows->size = 0;
	if (!invpkg_process_in_namespace(process, viewer))
		return -ESRCH;
	err = add_process(walk_begin(rows, viewer, false), process);
	if (!err)
		((struct invpkg_row *)rows->data)->flags |= INVPKG_ROW_FINAL;
	return err;
}
