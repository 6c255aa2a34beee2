// SPDX-License-Identifier: GPL-2.0
/* The back end for a Mali on kbase: credits the library's processes to the target's tasks. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend.h"
#include "lib/kbase.h"
#include "lib/proc.h"
#include "metrics/overlap.h"
#include "poller.h"

#define MAX_OTHERS	6
#define SHARED_JM	"it shared the GPU with another process; try --gpu-exclusive"
#define SHARED_CSF	"it shared the GPU with another process"
#define UNNAMED		"a process ended before it could be identified"

struct kbase {
	/* Its descriptor is an eventfd, by which the poller tells of a new process or an error. */
	struct backend backend;
	/* It takes the samples between readings. Its lock covers the next three. */
	struct poller poller;
	struct invpkg_kbase *handle;
	const struct kbase_state *state;
	int error;
	/* For each of the plan's slots that is a GPU counter, its index among the library's. */
	unsigned int *counter_of;
	/*
	 * The time of the counts in the interval under way, by the jobs' times and by the GPU's
	 * cycles. These differ if we were held up between a sample's timestamp and its dump.
	 */
	uint64_t counted_ns, cycles_ns;
	/* These are for the notes, and cover the target since the source was opened. */
	uint64_t lost_ns[KBASE_LOSSES], unnamed_ns;
	pid_t other_pids[MAX_OTHERS];
	unsigned int nr_others;
	char *others;
};

static _Noreturn void refuse(int err, bool exclusive)
{
	if (err == -EPERM && exclusive)
		fatal("--gpu-exclusive needs CAP_PERFMON: run it under sudo");
	if (err == -EBUSY && exclusive)
		fatal("--gpu-exclusive needs kbase's timeline, and another program is reading that");
	if (err == -EACCES && exclusive)
		fatal("--gpu-exclusive cannot set kbase's serialize_jobs in sysfs; that needs root");
	if (err == -ERANGE)
		fatal("cannot count the GPU: kbase offers fewer counters than its table has");
	if (err == -ENOLINK)
		fatal("cannot count the GPU: kbase's timeline lost packets, and could not be opened again");
	if (err == -ESTALE)
		fatal("cannot count the GPU: kbase's samples are stale, as r50p0's are on a GPU that is not coherent");
	fatal("cannot count the GPU: %s", err == -EPROTO ? "kbase's reply is malformed" : strerror(-err));
}

static const char *why_unknown(int stream_error)
{
	if (stream_error == EPERM || stream_error == EACCES)
		return "without CAP_PERFMON kbase does not say whose work it is";
	if (stream_error == EBUSY)
		return "another program is reading kbase's timeline, which says whose work it is";
	return "kbase's timeline, which says whose work it is, cannot be read";
}

static void meet_processes(const struct kbase *kbase)
{
	if (kbase->error)
		refuse(kbase->error, false);
	for (struct kbase_process *process = kbase->state->processes; process; process = process->next) {
		if (process->pid && !process->met)
			process->missed = !backend_meet(kbase->backend.source, process->pid);
		process->met = process->pid;
	}
}

static void add_other(struct kbase *kbase, pid_t pid, const char *comm)
{
	for (unsigned int i = 0; i < MAX_OTHERS; i++)
		if (kbase->other_pids[i] == pid)
			return;
	if (kbase->nr_others > MAX_OTHERS)
		return;
	if (kbase->nr_others++ == MAX_OTHERS) {
		append(&kbase->others, " ", "and more");
		return;
	}
	kbase->other_pids[kbase->nr_others - 1] = pid;
	append(&kbase->others, ", ", "%s (%d)", comm, pid);
}

static void add_client(pid_t pid, void *data)
{
	struct kbase *kbase = data;
	struct source *source = kbase->backend.source;
	struct invpkg_row row;

	if (pid == getpid() || invpkg_proc_read(pid, &row))
		return;
	backend_meet(source, pid);
	if (source->target->all || !backend_find_process(source, pid, now_ns()))
		add_other(kbase, pid, row.comm);
}

static const char *loss_of(const struct kbase_usage *usage)
{
	unsigned int worst = 0;

	for (unsigned int i = 1; i < KBASE_LOSSES; i++)
		if (usage->lost_ns[i] > usage->lost_ns[worst])
			worst = i;
	return usage->lost_ns[worst] ? invpkg_kbase_loss_text(worst) : NULL;
}

static void fill_counter(const struct kbase *kbase, const struct kbase_process *process,
			 unsigned int slot, struct cell *cell)
{
	const struct event *event = kbase->backend.source->plan->slots[slot].event;
	const struct kbase_usage *usage = &process->usage;
	const struct invpkg_gpu_queue *time = &usage->times[event->has_gpu_queue ? 1 + !!event->gpu_queue : 0];

	cell->value = process->own[kbase->counter_of[slot]];
	cell->shared = process->shared[kbase->counter_of[slot]];
	cell->counted = time->counted_ns;
	cell->run = time->busy_ns;
	if (time->busy_ns - time->counted_ns > 2 * time->shared_ns)
		cell->reason = loss_of(usage);
	else if (time->shared_ns)
		cell->reason = kbase->state->csf || kbase->state->serialized ? SHARED_CSF : SHARED_JM;
}

/* The shared amounts of these two are what counts_whole_gpu() needs. */
static void fill_time(const struct kbase_usage *usage, bool clock, bool csf, struct cell *cell)
{
	cell->value = clock ? usage->clock_cycles : usage->worked_ns;
	cell->counted = clock ? usage->clocked_ns : usage->worked_ns;
	cell->shared = clock ? usage->overlap_ns : usage->times[0].shared_ns;
	cell->run = usage->times[0].busy_ns - usage->lost_ns[KBASE_LOST_POWER];
	if (cell->counted < cell->run)
		cell->reason = csf && usage->times[0].shared_ns ? SHARED_CSF :
			       loss_of(usage) ?: "kbase does not give the GPU's clock";
}

/* Work that may or may not be the target's is all shared. Returns how much more that makes it. */
static uint64_t doubt(struct cell *cell, const struct event *event, const struct kbase_usage *usage,
		      const char *reason)
{
	uint64_t more = event->kind == EVENT_GPU ? cell->value : usage->times[0].counted_ns;

	if (event->kind == EVENT_GPU_CLOCK && !usage->clock_cycles)
		more = 0;
	*cell = (struct cell){
		.run = cell->run, .shared = cell->shared + more, .reason = cell->run ? reason : NULL,
	};
	return more;
}

/* Overlaps stand once in the total, so kbase_read() adds the rest of its shared counts. */
static void credit(struct kbase *kbase, struct kbase_process *process, struct task *task)
{
	struct source *source = kbase->backend.source;
	bool unknown = process == kbase->state->unknown;
	bool doubtful = !task && (unknown || !source->target->all);
	const char *reason = unknown ? source->gpu_unknown ?: loss_of(&process->usage) : UNNAMED;
	struct counts *gain = backend_blank(source);

	process->timed = !doubtful;
	for (unsigned int slot = 0; slot < source->plan->nr_slots; slot++) {
		const struct event *event = source->plan->slots[slot].event;
		struct cell *cell = counts_cell(gain, slot, 0), *sum = counts_cell(source->total, slot, 0);

		if (!event_needs_gpu_session(event))
			continue;
		if (event->kind == EVENT_GPU)
			fill_counter(kbase, process, slot, cell);
		else
			fill_time(&process->usage, event->kind == EVENT_GPU_CLOCK, kbase->state->csf, cell);
		if (event->kind == EVENT_GPU_BUSY)
			sum->shared += cell->shared;
		if (doubtful)
			sum->shared += doubt(cell, event, &process->usage, reason);
	}
	backend_credit(source, task ?: backend_untracked(source), gain);

	source->gpu.busy_ns += process->usage.times[0].busy_ns;
	source->gpu.counted_ns += doubtful ? 0 : process->usage.times[0].counted_ns;
	source->gpu.shared_ns += process->usage.times[0].shared_ns +
				 (doubtful ? process->usage.times[0].counted_ns : 0);
	kbase->counted_ns += doubtful ? 0 : process->usage.times[0].counted_ns;
	if (!task && !unknown) {
		kbase->unnamed_ns += process->usage.times[0].busy_ns;
		backend_doubt(source, (struct cell){ .reason = UNNAMED });
	}
	for (unsigned int i = 0; i < KBASE_LOSSES; i++)
		kbase->lost_ns[i] += process->usage.lost_ns[i];
}

/* Takes out of the total the time that stands in it once for each process. */
static void remove_repeats(struct counts *total, const struct kbase_overlap *overlap)
{
	struct cell *clock = counts_gpu_time(total, EVENT_GPU_CLOCK);
	unsigned int nr_timed = 0;

	for (unsigned int i = 0; i < overlap->nr_processes; i++)
		nr_timed += overlap->processes[i]->measured && overlap->processes[i]->timed;
	if (nr_timed < 2 || !overlap->repeated_ns)
		return;
	/* Some of the repeated time may be an outsider's, which is not in the total. */
	if (nr_timed < overlap->nr_processes) {
		counts_mark_overlap(total);
		return;
	}
	counts_gpu_time(total, EVENT_GPU_BUSY)->value -= overlap->repeated_ns;
	clock->value -= overlap->repeated_cycles;
	clock->counted -= overlap->repeated_clocked_ns;
	clock->run -= overlap->repeated_ns;
}

static void take_overlap(struct kbase *kbase, const struct kbase_overlap *overlap)
{
	struct source *source = kbase->backend.source;
	bool measured = false;

	for (unsigned int i = 0; i < overlap->nr_processes; i++)
		measured |= overlap->processes[i]->measured;
	if (!measured)
		return;
	remove_repeats(source->total, overlap);
	for (unsigned int slot = 0; slot < source->plan->nr_slots; slot++) {
		enum event_kind kind = source->plan->slots[slot].event->kind;

		if (kind == EVENT_GPU || kind == EVENT_GPU_CLOCK)
			counts_cell(source->total, slot, 0)->shared +=
				kind == EVENT_GPU ? overlap->counts[kbase->counter_of[slot]] : overlap->ns;
	}
	for (unsigned int i = 0; i < overlap->nr_processes; i++)
		if (!overlap->processes[i]->measured)
			add_other(kbase, overlap->processes[i]->pid, overlap->processes[i]->comm);
}

static uint64_t kbase_read(struct backend *backend, unsigned int flags)
{
	struct kbase *kbase = (struct kbase *)backend;

	pthread_mutex_lock(&kbase->poller.lock);
	kbase->error = kbase->error ?: invpkg_kbase_update(kbase->handle);
	meet_processes(kbase);
	for (struct kbase_process *process = kbase->state->processes; process; process = process->next) {
		struct task *task = NULL;

		if (!process->usage.times[0].busy_ns || process->pid == getpid())
			continue;
		if (process->pid)
			task = backend_find_process(backend->source, process->pid, process->seen_ns);
		process->measured = task || !process->pid || process->missed || backend->source->target->all;
		if (process->measured)
			credit(kbase, process, task);
	}
	for (const struct kbase_overlap *overlap = kbase->state->overlaps; overlap; overlap = overlap->next)
		take_overlap(kbase, overlap);
	kbase->cycles_ns += kbase->state->cycles_ns;
	invpkg_kbase_forget(kbase->handle);
	pthread_mutex_unlock(&kbase->poller.lock);
	return now_ns();
}

static bool kbase_cut(struct backend *backend, uint64_t length_ns, bool must)
{
	struct kbase *kbase = (struct kbase *)backend;

	if (!must && !backend_time_fits(MAX(kbase->counted_ns, kbase->cycles_ns), length_ns))
		return false;
	kbase->counted_ns = 0;
	kbase->cycles_ns = 0;
	return true;
}

static void kbase_wake(struct backend *backend, unsigned int flags)
{
	struct kbase *kbase = (struct kbase *)backend;
	eventfd_t count;

	eventfd_read(backend->fds[0].fd, &count);
	pthread_mutex_lock(&kbase->poller.lock);
	meet_processes(kbase);
	pthread_mutex_unlock(&kbase->poller.lock);
}

static bool any_unmet(const struct kbase_state *state)
{
	for (const struct kbase_process *process = state->processes; process; process = process->next)
		if (process->pid && !process->met)
			return true;
	return false;
}

static bool take_sample(bool noticed, void *data)
{
	struct kbase *kbase = data;
	int news = invpkg_kbase_wake(kbase->handle, noticed);

	if (news < 0)
		kbase->error = news;
	if (news < 0 || (news && any_unmet(kbase->state)))
		eventfd_write(kbase->backend.fds[0].fd, 1);
	return news >= 0;
}

struct listener {
	source_note_fn *fn;
	void *data;
};

static __printf(2, 3) void note(const struct listener *listener, const char *format, ...)
{
	char *sentence;
	va_list args;

	va_start(args, format);
	sentence = xvasprintf(format, args);
	va_end(args);
	listener->fn(sentence, listener->data);
	free(sentence);
}

static void describe_losses(const struct kbase *kbase, const struct listener *listener)
{
	if (kbase->lost_ns[KBASE_LOST_POWER])
		note(listener, "The GPU's counts may be too low: kbase drops some unless its power policy is always_on, and this run could not hold that.");
	for (unsigned int i = KBASE_LOST_POWER + 1; i < KBASE_LOSSES; i++)
		if (kbase->lost_ns[i])
			note(listener, "Up to %.3f ms of GPU work went uncounted: %s.",
			     (double)kbase->lost_ns[i] / NSEC_PER_MSEC, invpkg_kbase_loss_text(i));
	if (kbase->unnamed_ns)
		note(listener, "%.3f ms of GPU work is untracked, and may be missing from a process: " UNNAMED ". Mounting debugfs and loading the module prevent that.",
		     (double)kbase->unnamed_ns / NSEC_PER_MSEC);
}

static void kbase_notes(struct backend *backend, source_note_fn *fn, void *data)
{
	const struct listener *listener = &(struct listener){ fn, data };
	struct kbase *kbase = (struct kbase *)backend;
	const struct kbase_state *state = kbase->state;

	pthread_mutex_lock(&kbase->poller.lock);
	if (state->stream_error) {
		invpkg_kbase_each_client(add_client, kbase);
		note(listener, "Only the whole GPU was counted: %s.", why_unknown(state->stream_error));
		note(listener, "Other processes that have it open, of those that this user may inspect: %s.",
		     kbase->others ?: "none");
	} else if (kbase->others) {
		note(listener, "Also on the GPU: %s.", kbase->others);
	}
	describe_losses(kbase, listener);
	if (*state->old_policy)
		note(listener, "The GPU's power policy was always_on in place of %s, which raises its power use.",
		     state->old_policy);
	if (state->serialized)
		note(listener, "kbase ran one job at a time.");
	pthread_mutex_unlock(&kbase->poller.lock);
}

static void kbase_start(struct backend *backend)
{
	struct kbase *kbase = (struct kbase *)backend;
	int error = kbase->state->stream_error;
	struct counts *blank = backend->source->blank;

	for (unsigned int slot = 0; slot < blank->plan->nr_slots; slot++) {
		const struct event *event = blank->plan->slots[slot].event;

		if (event->scope == SCOPE_GPU && !event_needs_gpu_session(event))
			counts_cell(blank, slot, 0)->reason = "jobs are not counted on kbase";
	}
	backend->source->gpu_unknown = error ? why_unknown(error) : NULL;
	kbase->poller = (struct poller){
		.timer_fd = invpkg_kbase_timer_fd(kbase->handle),
		.notice_fd = invpkg_kbase_notice_fd(kbase->handle),
		.answer = take_sample,
		.data = kbase,
	};
	poller_start(&kbase->poller);
}

static void kbase_close(struct backend *backend)
{
	struct kbase *kbase = (struct kbase *)backend;

	poller_stop(&kbase->poller);
	close(backend->fds[0].fd);
	invpkg_kbase_close(kbase->handle);
	free(kbase->counter_of);
	free(kbase->others);
	free(kbase);
}

static const struct backend_ops kbase_ops = {
	.start = kbase_start,
	.read = kbase_read,
	.cut = kbase_cut,
	.wake = kbase_wake,
	.notes = kbase_notes,
	.close = kbase_close,
};

struct backend *kbase_open(struct source *source)
{
	const struct plan *plan = source->plan;
	struct kbase_counter *counters = xcalloc(plan->nr_slots, sizeof(*counters));
	struct kbase *kbase = xcalloc(1, sizeof(*kbase));
	unsigned int count = 0;
	int err;

	kbase->counter_of = xcalloc(plan->nr_slots, sizeof(*kbase->counter_of));
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		const struct event *event = plan->slots[slot].event;

		if (event->kind != EVENT_GPU)
			continue;
		kbase->counter_of[slot] = count;
		counters[count++] = (struct kbase_counter){
			(enum invpkg_gpu_unit)event->gpu_block, event->gpu_index
		};
	}
	err = invpkg_kbase_open(counters, count, source->config.gpu_exclusive, &kbase->handle);
	if (err)
		refuse(err, source->config.gpu_exclusive);
	free(counters);
	kbase->state = invpkg_kbase_state(kbase->handle);
	kbase->backend = (struct backend){
		.ops = &kbase_ops,
		.by_pid = true,
		.fds = { { eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), POLLIN, 0 }, { -1, 0, 0 } },
	};
	if (kbase->backend.fds[0].fd < 0)
		fatal("cannot make an eventfd: %m");
	return &kbase->backend;
}
