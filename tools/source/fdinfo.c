// SPDX-License-Identifier: GPL-2.0
/*
 * The back end for a GPU whose units cannot be counted. It credits each process with
 * the busy time and cycles that the driver reports for its clients (drm_clients.h).
 * The module's count of jobs tells which of a client's holders did the work, and
 * gives away a process whose client we missed.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "backend.h"
#include "drm_clients.h"
#include "drm_timing.h"
#include "poller.h"
#include "util/arena.h"

/* The busiest engine is chosen afresh after this long, so that it follows a program's phases. */
#define PHASE_NS	(500 * NSEC_PER_MSEC)

#define REASON_ENGINES	"the driver times its engines apart, and they may overlap; this is the busiest one's"
#define REASON_SHARED	"it shares its open file of the GPU with another process"
#define REASON_UNREAD	"it closed the GPU before the driver's figures could be read"
#define REASON_UNSEEN	"the GPU was opened while it ran, and it may have closed it before we could look"
#define REASON_MISSED	"it had jobs, but its open file of the GPU could not be read in time"

/* A process whose jobs have changed since the last reading. */
struct submitter {
	struct task *task;
	bool submitted;
	uint64_t latency_ns;
};

struct fdinfo {
	struct backend backend;
	/* Its lock covers @clients. */
	struct poller poller;
	struct drm_clients clients;
	struct submitter *submitters;
	size_t nr_submitters;
	struct drm_timing timing;
	/* The last opening of a GPU that the source has been told of. */
	uint64_t doubted_ns;
	/* For each GPU and measure, why the driver may not report it. The plan owns the text. */
	const char *unreported[DRM_MAX_GPUS][DRM_MEASURES];
};

static void saw_row(struct backend *backend, struct task *task, const struct invpkg_row *before,
		    const struct invpkg_row *row)
{
	static const struct invpkg_gpu_block none;
	const struct invpkg_gpu_block *old = (before ? invpkg_row_gpu(before) : NULL) ?: &none;
	const struct invpkg_gpu_block *new = invpkg_row_gpu(row) ?: &none;
	struct fdinfo *fdinfo = (struct fdinfo *)backend;

	drm_timing_see_row(&fdinfo->timing, before, row);
	if (new->submitted == old->submitted && new->jobs == old->jobs)
		return;
	*ARRAY_APPEND(fdinfo->submitters, fdinfo->nr_submitters) = (struct submitter){
		.task = task,
		.submitted = new->submitted != old->submitted,
		.latency_ns = new->latency_ns - MIN(old->latency_ns, new->latency_ns),
	};
}

static void credit(struct fdinfo *fdinfo, struct task *task, const struct cell cells[DRM_MEASURES])
{
	struct source *source = fdinfo->backend.source;
	struct counts *gain = backend_blank(source);

	for (unsigned int slot = 0; slot < gain->plan->nr_slots; slot++) {
		enum event_kind kind = gain->plan->slots[slot].event->kind;

		if (kind == EVENT_GPU_BUSY || kind == EVENT_GPU_CLOCK)
			*counts_cell(gain, slot, 0) = cells[kind == EVENT_GPU_BUSY ? DRM_TIME : DRM_CYCLES];
	}
	backend_credit(source, task, gain);
	backend_mark_overlap(source, task, gain);
}

/* Marks @pid in each client that it holds, and returns whether there is any. */
static bool mark_holder(struct drm_clients *clients, pid_t pid)
{
	bool any = false;

	for_each_drm_client(clients, client) {
		struct drm_holder *holder = drm_client_holder(client, pid);

		if (holder) {
			holder->has_jobs = true;
			any = true;
		}
	}
	return any;
}

static void find_clients_of(struct fdinfo *fdinfo, const struct submitter *submitter)
{
	const struct invpkg_row *row = &submitter->task->row;
	struct drm_clients *clients = &fdinfo->clients;
	/* Its jobs cannot have run for longer than they took to come back. */
	struct cell lost = { .run = submitter->latency_ns ?: 1, .reason = REASON_MISSED };

	if (mark_holder(clients, row->pid) || !submitter->submitted)
		return;
	drm_clients_search(clients, row->pid);
	if (mark_holder(clients, row->pid))
		return;
	/* It may have used its parent's client, and that work must not go to the parent. */
	for_each_drm_client(clients, client)
		if (drm_client_holder(client, row->ppid))
			drm_client_add_holder(client, row->pid, -1);
	if (!mark_holder(clients, row->pid))
		credit(fdinfo, submitter->task, (struct cell[]){ lost, lost });
}

static struct drm_bounds bounds_of(const struct drm_usage *usage, enum drm_measure measure)
{
	struct drm_bounds bounds = {};

	for (unsigned int i = 0; i < usage->nr_engines; i++) {
		const struct drm_engine *engine = &usage->engines[i];

		bounds.busiest = MAX(bounds.busiest, engine->busy[measure] / engine->capacity);
		bounds.sum += engine->busy[measure];
	}
	return bounds;
}

/* Returns the gain in @measure that has not been credited yet. */
static struct cell pending(const struct fdinfo *fdinfo, const struct drm_client *client,
			   enum drm_measure measure)
{
	struct drm_bounds now = bounds_of(&client->gain, measure), given = client->credit.given[measure];
	struct cell cell = { .value = now.busiest - given.busiest, .run = now.sum - given.sum };

	cell.counted = cell.value;
	if (client->unreported_ns[measure])
		cell.reason = fdinfo->unreported[client->gpu - fdinfo->clients.gpus][measure];
	else if (client->unread_ns)
		cell.reason = REASON_UNREAD;
	else if (cell.counted < cell.run)
		cell.reason = REASON_ENGINES;
	/* For cycles this takes the clock to be 1 GHz, which affects only the coverage. */
	cell.run += client->unreported_ns[measure] + client->unread_ns;
	return cell;
}

static void mark_given(struct drm_client *client, uint64_t now)
{
	struct drm_credit *credit = &client->credit;

	if (now - credit->reset_ns >= PHASE_NS) {
		client->gain.nr_engines = 0;
		credit->reset_ns = now;
	}
	for (int m = 0; m < DRM_MEASURES; m++) {
		credit->given[m] = bounds_of(&client->gain, m);
		client->unreported_ns[m] = 0;
	}
	client->unread_ns = 0;
	credit->doubted = false;
}

/* These say which of a client's holders may have done its work, from the likeliest down. */
enum suspects { WITH_JOBS, JOBS_UNKNOWN, WITHOUT_JOBS };

static size_t find_holders(struct source *source, const struct drm_client *client,
			   enum suspects suspects, struct task **tasks)
{
	size_t count = 0;

	for (size_t i = 0; i < client->nr_holders; i++) {
		const struct drm_holder *holder = &client->holders[i];
		struct task *task = backend_find_process(source, holder->pid, holder->seen_ns);

		if (task && suspects == (holder->has_jobs ? WITH_JOBS :
					 task->row.flags & INVPKG_ROW_GPU_JOBS ? WITHOUT_JOBS :
										 JOBS_UNKNOWN))
			tasks[count++] = task;
	}
	return count;
}

/* Returns the time that it has credited to a single process. */
static uint64_t credit_client(struct fdinfo *fdinfo, struct drm_client *client, bool last)
{
	struct cell cells[] = { pending(fdinfo, client, DRM_TIME), pending(fdinfo, client, DRM_CYCLES) };
	bool worked = cells[DRM_TIME].value || cells[DRM_CYCLES].value;
	struct task *tasks[client->nr_holders];
	enum suspects suspects = WITH_JOBS;
	size_t count;

	if (!cells[DRM_TIME].run && !cells[DRM_CYCLES].run)
		return 0;
	while (!(count = find_holders(fdinfo->backend.source, client, suspects, tasks)))
		if (suspects++ == WITHOUT_JOBS)
			return 0;
	/* A first job can come between the module's reading and ours. */
	if (suspects == WITHOUT_JOBS && worked && !last && !client->credit.doubted) {
		client->credit.doubted = true;
		return 0;
	}
	mark_given(client, fdinfo->timing.asked_ns);
	if (suspects == WITHOUT_JOBS && !worked)
		return 0;
	if (count > 1 || suspects == WITHOUT_JOBS || client->inherited)
		for (int m = 0; m < DRM_MEASURES; m++)
			cells[m] = (struct cell){ .run = howmany(cells[m].run, count),
						  .reason = cells[m].run ? REASON_SHARED : NULL };
	for (size_t i = 0; i < count; i++)
		credit(fdinfo, tasks[i], cells);
	return cells[DRM_TIME].value;
}

static void read_clients(struct fdinfo *fdinfo, bool last)
{
	uint64_t now = now_ns(), busiest_ns = 0;

	for (size_t i = 0; i < fdinfo->nr_submitters; i++)
		find_clients_of(fdinfo, &fdinfo->submitters[i]);
	free(fdinfo->submitters);
	fdinfo->submitters = NULL;
	fdinfo->nr_submitters = 0;
	if (!drm_timing_ask(&fdinfo->timing, now, last))
		return;
	if (fdinfo->doubted_ns != fdinfo->clients.opened_ns)
		backend_doubt(fdinfo->backend.source, (struct cell){ .run = 1, .reason = REASON_UNSEEN });
	fdinfo->doubted_ns = fdinfo->clients.opened_ns;
	drm_clients_read(&fdinfo->clients);
	for_each_drm_client(&fdinfo->clients, client) {
		bool closed = client->closed_ns && client->closed_ns < now;
		uint64_t ns = credit_client(fdinfo, client, last || closed);

		busiest_ns = MAX(busiest_ns, ns);
	}
	drm_clients_forget(&fdinfo->clients, now);
	fdinfo->timing.busy_ns += busiest_ns;
}

static uint64_t fdinfo_read(struct backend *backend, unsigned int flags)
{
	struct fdinfo *fdinfo = (struct fdinfo *)backend;

	pthread_mutex_lock(&fdinfo->poller.lock);
	read_clients(fdinfo, flags & INVPKG_READ_SETTLE);
	pthread_mutex_unlock(&fdinfo->poller.lock);
	return now_ns();
}

static bool fdinfo_cut(struct backend *backend, uint64_t length_ns, bool must)
{
	struct drm_timing *timing = &((struct fdinfo *)backend)->timing;

	if (!must && (drm_timing_is_owed(timing) ||
		      !backend_time_fits(timing->busy_ns - timing->cut_busy_ns, length_ns)))
		return false;
	drm_timing_cut(timing);
	return true;
}

static bool follow_clients(bool noticed, void *clients)
{
	drm_clients_wake(clients);
	return true;
}

static void fdinfo_notes(struct backend *backend, source_note_fn *fn, void *data)
{
	const struct fdinfo *fdinfo = (struct fdinfo *)backend;

	fn("The GPU's busy time and cycles are its driver's. Most drivers add a job's when it ends, and jobs that overlap each count in full.",
	   data);
	for (unsigned int i = 0; i < fdinfo->clients.nr_gpus; i++) {
		const struct drm_gpu *gpu = &fdinfo->clients.gpus[i];
		char *note;

		if (gpu->switch_now == gpu->switch_on)
			continue;
		note = xasprintf("For each process's GPU time and cycles: %s.",
				 fdinfo->unreported[i][DRM_TIME]);
		fn(note, data);
		free(note);
	}
}

static void fdinfo_close(struct backend *backend)
{
	struct fdinfo *fdinfo = (struct fdinfo *)backend;

	poller_stop(&fdinfo->poller);
	drm_clients_close(&fdinfo->clients);
	free(fdinfo->submitters);
	free(fdinfo);
}

static const struct backend_ops fdinfo_ops = {
	.read = fdinfo_read,
	.cut = fdinfo_cut,
	.saw_row = saw_row,
	.notes = fdinfo_notes,
	.close = fdinfo_close,
};

static void explain_gaps(struct fdinfo *fdinfo, struct plan *plan, unsigned int index)
{
	const struct drm_gpu *gpu = &fdinfo->clients.gpus[index];
	const char **reasons = fdinfo->unreported[index];

	if (gpu->switch_path[0]) {
		reasons[DRM_TIME] = arena_printf(&plan->arena,
						 "%s's profiling is off; as root, run \"echo %u > %s\"",
						 gpu->driver, gpu->switch_on, gpu->switch_path);
		reasons[DRM_CYCLES] = reasons[DRM_TIME];
		return;
	}
	reasons[DRM_TIME] = arena_printf(&plan->arena, "%s reports no busy time on this kernel",
					 gpu->driver);
	reasons[DRM_CYCLES] = arena_printf(&plan->arena, "%s reports no cycles", gpu->driver);
}

struct backend *fdinfo_open(struct source *source)
{
	struct fdinfo *fdinfo = xcalloc(1, sizeof(*fdinfo));
	struct drm_clients *clients = &fdinfo->clients;

	drm_clients_open(clients, source->target);
	for (unsigned int i = 0; i < clients->nr_gpus; i++)
		explain_gaps(fdinfo, source->config.plan, i);
	fdinfo->backend = (struct backend){
		.ops = &fdinfo_ops,
		.by_pid = true,
		.fds = { { -1, 0, 0 }, { -1, 0, 0 } },
	};
	fdinfo->poller = (struct poller){
		.timer_fd = clients->timer_fd,
		.notice_fd = clients->opens_fd,
		.answer = follow_clients,
		.data = clients,
	};
	poller_start(&fdinfo->poller);
	return &fdinfo->backend;
}
