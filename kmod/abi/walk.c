// SPDX-License-Identifier: GPL-2.0
/* Adds up the threads of a process, and writes their rows and the process's. */
#include <linux/sched/signal.h>

#include "walk.h"

/* These are too big for the stack, and invpkg_lock allows only one walk at a time. */
static struct invpkg_sums process_sums, thread_sums;

struct invpkg_sums *invpkg_walk_total(void)
{
	lockdep_assert_held(&invpkg_lock);
	return &process_sums;
}

void invpkg_walk_fill_row(struct invpkg_walk *walk, struct invpkg_row *row,
			  const struct invpkg_identity *identity, const struct invpkg_sums *sums)
{
	row->uid = from_kuid_munged(walk->viewer->caller->user_ns, identity->uid);
	row->cgroup = identity->cgroup;
	row->exit_status = identity->exit_status;
	invpkg_copy_comm(row->comm, identity->comm);
	invpkg_walk_fill_sums(walk, row, sums);
}

static void fill_row(struct invpkg_walk *walk, struct invpkg_row *row,
		     const struct invpkg_process *process, const struct invpkg_identity *identity,
		     const struct invpkg_sums *sums)
{
	row->kind = process->kind;
	row->id = process->id;
	row->start_ns = process->start_ns;
	row->pid = pid_nr_ns(process->pid, walk->viewer->pid_ns);
	row->ppid = pid_nr_ns(process->parent, walk->viewer->pid_ns);
	invpkg_walk_fill_row(walk, row, identity, sums);
}

static int add_thread(struct invpkg_walk *walk, const struct invpkg_process *process,
		      struct invpkg_identity *identity, struct list_head *node)
{
	struct invpkg_walk_thread thread = {};
	struct task_struct *task;
	struct invpkg_row *row;

	rcu_read_lock();
	task = walk->read_thread(walk, node, &thread, &thread_sums);
	/* The sum of other pid namespaces must not take the name of a process in them. */
	if (task && thread_group_leader(task) && process->kind != INVPKG_ROW_OUTSIDE)
		invpkg_identity_update(identity, task, !walk->base_set);
	rcu_read_unlock();
	invpkg_add_words(&process_sums, &thread_sums, walk->sums_size);
	if (!thread.has_row)
		return 0;

	row = invpkg_rows_add(walk->rows, walk->nr_events, NULL);
	if (!row)
		return -ENOMEM;
	fill_row(walk, row, process, identity, &thread_sums);
	row->kind = INVPKG_ROW_THREAD;
	row->flags |= thread.flags;
	row->id = thread.id;
	row->start_ns = thread.start_ns;
	row->tid = thread.tid;
	row->nr_threads = thread.alive;
	invpkg_copy_comm(row->comm, thread.comm);
	return 0;
}

/* Returns a copy, as an exec may free the command line while we sleep. */
static const char *command_of(const struct invpkg_walk *walk, const struct invpkg_process *process)
{
	static char text[INVPKG_COMMAND_LEN];
	const struct invpkg_command *command;

	if (!walk->stage && !READ_ONCE(process->command))
		return "";
	text[0] = 0;
	raw_spin_lock_irq(&invpkg_store_lock);
	command = walk->stage ? walk->stage->command : process->command;
	if (command &&
	    (walk->viewer->privileged || invpkg_viewer_has(walk->viewer, &process->clearance)))
		strscpy(text, command->text, sizeof(text));
	raw_spin_unlock_irq(&invpkg_store_lock);
	return text;
}

struct invpkg_row *invpkg_walk_process(struct invpkg_walk *walk,
				       const struct invpkg_process *process,
				       const struct invpkg_identity *identity,
				       const struct list_head *threads,
				       const struct invpkg_gpu_package *gpu)
{
	struct invpkg_identity latest = *identity;
	size_t start = walk->rows->size;
	struct invpkg_row *row;
	struct list_head *node;

	if (!invpkg_rows_add_process(walk->rows, walk->nr_events, gpu, command_of(walk, process)))
		return NULL;
	/* A probe may add a thread at the tail meanwhile. */
	for (node = READ_ONCE(threads->next); node != threads; node = READ_ONCE(node->next)) {
		if (add_thread(walk, process, &latest, node))
			return NULL;
		cond_resched();
	}
	/* Adding the threads' rows may have moved the process's. */
	row = walk->rows->data + start;
	fill_row(walk, row, process, &latest, &process_sums);
	return row;
}
