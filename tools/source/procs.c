// SPDX-License-Identifier: GPL-2.0
/*
 * The back end that stands in for a session where there is no module. It counts
 * nothing, and only gives other back ends the target's processes to credit.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend.h"
#include "lib/proc.h"

#define NO_MODULE	"the invpkg module is not loaded"
/* /proc rounds a process's birth down by less than this. */
#define TICK_NS		(10 * NSEC_PER_MSEC)

struct proc {
	struct invpkg_row row;
	int pidfd;
	/* -p named it, or it is the command. */
	bool named;
	struct proc *next;
};

struct procs {
	struct backend backend;
	struct invpkg_table rows;
	/* Those that have not ended. Their pidfds are in the epoll set of @backend.fds[0]. */
	struct proc *living;
	unsigned int nr_named;
	uint64_t last_id, opened_ns;
	pid_t command;
};

static struct invpkg_entry *report(struct procs *procs, const struct proc *proc)
{
	return allocated(invpkg_table_store(&procs->rows, NULL, &proc->row, backend_report,
					    &procs->backend));
}

static struct proc *add_proc(struct procs *procs, const struct invpkg_row *row)
{
	struct proc *proc = xcalloc(1, sizeof(*proc));

	proc->row = *row;
	proc->row.id = ++procs->last_id;
	proc->pidfd = (int)syscall(SYS_pidfd_open, row->pid, 0);
	epoll_ctl(procs->backend.fds[0].fd, EPOLL_CTL_ADD, proc->pidfd,
		  &(struct epoll_event){ .events = EPOLLIN, .data.ptr = proc });
	proc->next = procs->living;
	procs->living = proc;
	return proc;
}

static struct proc *find_proc(const struct procs *procs, pid_t pid)
{
	struct proc *proc = procs->living;

	while (proc && proc->row.pid != pid)
		proc = proc->next;
	return proc;
}

static void drop_proc(struct procs *procs, struct proc *proc)
{
	struct proc **link = &procs->living;

	while (*link != proc)
		link = &(*link)->next;
	*link = proc->next;
	if (proc->pidfd >= 0)
		close(proc->pidfd);
	free(proc);
}

/* A command's orphans become our children, so they still count as its descendants. */
static bool is_in_target(const struct procs *procs, const struct invpkg_row *row)
{
	const struct target *target = procs->backend.source->target;
	struct invpkg_row ancestor = *row;

	if (target->all)
		return true;
	while (!target->no_inherit && ancestor.start_ns + TICK_NS >= procs->opened_ns) {
		if (find_proc(procs, ancestor.ppid) || (procs->command && ancestor.ppid == getpid()))
			return true;
		if (invpkg_proc_read(ancestor.ppid, &ancestor))
			break;
	}
	return false;
}

static bool procs_meet(struct backend *backend, pid_t pid)
{
	struct procs *procs = (struct procs *)backend;
	struct proc *proc = find_proc(procs, pid);
	struct invpkg_row row;

	if (invpkg_proc_read(pid, &row))
		return proc || pid == procs->command;
	if (!proc && is_in_target(procs, &row))
		proc = add_proc(procs, &row);
	if (proc) {
		memcpy(proc->row.comm, row.comm, sizeof(row.comm));
		report(procs, proc);
	}
	return true;
}

static void reap_orphans(const struct procs *procs)
{
	siginfo_t info = {};

	while (!waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) && info.si_pid &&
	       info.si_pid != procs->backend.source->target->child)
		waitpid(info.si_pid, NULL, 0);
}

static void take_exits(struct backend *backend, unsigned int flags)
{
	struct procs *procs = (struct procs *)backend;
	struct epoll_event event;

	while (epoll_wait(backend->fds[0].fd, &event, 1, 0) == 1) {
		struct proc *proc = event.data.ptr;
		struct invpkg_entry *entry;

		proc->row.flags |= INVPKG_ROW_FINAL;
		entry = report(procs, proc);
		if (!backend->source->config.keep_ended)
			invpkg_table_remove(&procs->rows, entry);
		if (proc->named && !--procs->nr_named)
			backend->ended = true;
		drop_proc(procs, proc);
		if (procs->command)
			reap_orphans(procs);
	}
}

static uint64_t procs_read(struct backend *backend, unsigned int flags)
{
	/* A total of no tasks has no CPU counts either. */
	counts_add(backend->source->total, backend->source->blank);
	if (flags & INVPKG_READ_SETTLE)
		take_exits(backend, flags);
	return now_ns();
}

static void procs_gain(const struct backend *backend, const struct invpkg_row *before,
		       const struct invpkg_row *row, struct counts *gain)
{
	memcpy(gain, backend->source->blank, counts_size(gain->plan));
}

static void procs_close(struct backend *backend)
{
	struct procs *procs = (struct procs *)backend;

	while (procs->living)
		drop_proc(procs, procs->living);
	invpkg_table_clear(&procs->rows);
	close(backend->fds[0].fd);
	free(procs);
}

static void add_named(struct procs *procs, pid_t pid)
{
	const struct target *target = procs->backend.source->target;
	struct invpkg_row row;
	struct proc *proc;

	if (invpkg_proc_read(pid, &row))
		fatal("there is no process %d", pid);
	/* The command still has our name, as it is held before its exec. */
	if (pid == procs->command)
		snprintf(row.comm, sizeof(row.comm), "%s", basename(target->argv[0]));
	proc = add_proc(procs, &row);
	proc->named = true;
	procs->nr_named++;
	report(procs, proc);
}

static void procs_start(struct backend *backend)
{
	struct procs *procs = (struct procs *)backend;
	const struct target *target = backend->source->target;
	struct counts *blank = backend->source->blank;

	for (unsigned int slot = 0; slot < blank->plan->nr_slots; slot++) {
		const struct event *event = blank->plan->slots[slot].event;

		if (!event_needs_gpu_session(event) && event->kind != EVENT_DURATION)
			counts_cell(blank, slot, 0)->reason = NO_MODULE;
	}
	if (target_is_command(target)) {
		procs->command = target->child;
		prctl(PR_SET_CHILD_SUBREAPER, 1);
		add_named(procs, procs->command);
	}
	for (unsigned int i = 0; i < target->nr_ids; i++)
		add_named(procs, target->ids[i]);
	for (unsigned int i = 0; i < target->nr_descendants; i++) {
		struct invpkg_row row;

		if (!invpkg_proc_read(target->descendants[i], &row))
			report(procs, add_proc(procs, &row));
	}
}

static const struct backend_ops procs_ops = {
	.start = procs_start,
	.read = procs_read,
	.wake = take_exits,
	.meet = procs_meet,
	.gain = procs_gain,
	.close = procs_close,
};

struct backend *procs_open(struct source *source)
{
	struct procs *procs = xcalloc(1, sizeof(*procs));
	int fd = epoll_create1(EPOLL_CLOEXEC);

	if (source->target->threads)
		fatal("-t cannot be used, as " NO_MODULE "; the GPU is counted per process, so use -p");
	if (fd < 0)
		fatal("cannot follow processes: %m");
	procs->opened_ns = now_ns();
	invpkg_table_init(&procs->rows);
	procs->backend = (struct backend){
		.ops = &procs_ops,
		.rows = &procs->rows,
		.fds = { { fd, POLLIN, 0 }, { -1, 0, 0 } },
	};
	return &procs->backend;
}
