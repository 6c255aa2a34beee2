// SPDX-License-Identifier: GPL-2.0
/* Chooses a source's back ends, waits for them and takes their readings. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend.h"

#define HELD_UP_NS	(5 * NSEC_PER_MSEC)
#define READ_TRIES	3

static void add_backend(struct source *source, struct backend *backend)
{
	struct backend **last = &source->backends;

	while (*last)
		last = &(*last)->next;
	*last = backend;
	backend->source = source;
	if (!backend->by_pid)
		backend->rows->release = backend_release;
}

static bool has_gpu_events(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		if (plan->slots[i].event->scope == SCOPE_GPU)
			return true;
	return false;
}

static void check_target(const struct host *host, const struct target *target,
			 const struct source_config *config)
{
	if (!host->device && (target_is_confined(target) || config->per_cpu))
		fatal("cgroups and CPUs are told apart only by the invpkg module; see \"invpkg doctor\"");
	if (target->cpu_list && has_gpu_events(config->plan))
		usage_error("-C cannot count the GPU, whose work belongs to no CPU");
}

static void add_gpu_backend(struct source *source, const struct host *host)
{
	if (source->target->cgroup)
		source->gpu_unknown = "this GPU's driver does not tell in which cgroup work was done; use -p or -a";
	else if (host->kbase)
		add_backend(source, kbase_open(source));
	else if (source->target->threads)
		source->gpu_unknown = "the GPU's driver times processes, not threads; use -p";
	else
		add_backend(source, fdinfo_open(source));
}

struct source *source_open(const struct host *host, struct target *target,
			   const struct source_config *config)
{
	struct source *source = xcalloc(1, sizeof(*source));

	check_target(host, target, config);
	source->config = *config;
	source->plan = config->plan;
	source->target = target;
	source->gpu_by_pid = (host->kbase || host->machine.gpu.has_busy_time) && config->plan &&
			     plan_counts_gpu(config->plan);
	if (!host->device) {
		if (!source->gpu_by_pid)
			fatal("without the invpkg module only the GPU can be counted: add -M gpu, or see \"invpkg doctor\"");
		add_backend(source, procs_open(source));
	} else if (config->plan) {
		for (unsigned int i = 0; i < (target->nr_ids ?: 1); i++)
			add_backend(source, session_open(source, host, i));
	} else {
		add_backend(source, base_set_open(source, host));
	}
	if (source->gpu_by_pid)
		add_gpu_backend(source, host);
	/* A process counts the GPU's events, and its threads do not. */
	source->config.sole_threads &= !has_gpu_events(source->plan);
	source->total = counts_new(source->plan);
	source->gain = counts_new(source->plan);
	source->earlier = counts_new(source->plan);
	source->blank = counts_new(source->plan);
	for_each_backend(source, backend)
		if (backend->ops->start)
			backend->ops->start(backend);
	source->time_ns = now_ns();
	/* A command is counted from its start, and anything else from now. */
	source->start_ns = target_is_command(target) ? 0 : source->time_ns;
	return source;
}

void source_close(struct source *source)
{
	for (struct backend *backend = source->backends, *next; backend; backend = next) {
		next = backend->next;
		backend->ops->close(backend);
	}
	source_end_processes(source, true);
	for (unsigned int cpu = 0; cpu < INVPKG_MAX_CPUS; cpu++)
		free(source->cpus[cpu]);
	free(source->blank);
	free(source->total);
	free(source->gain);
	free(source->earlier);
	free(source);
}

void source_notes(struct source *source, source_note_fn *fn, void *data)
{
	for_each_backend(source, backend)
		if (backend->ops->notes)
			backend->ops->notes(backend, fn, data);
}

/* Returns how much later than the others the back ends that know processes by pid were read. */
static uint64_t read_backends(struct source *source)
{
	uint64_t lag_ns = 0;

	for_each_backend(source, backend)
		if (!backend->by_pid)
			source->time_ns = backend->ops->read(backend, source_read_flags(source));
	for_each_backend(source, backend)
		if (backend->by_pid)
			lag_ns = backend->ops->read(backend, source_read_flags(source)) - source->time_ns;
	source_end_processes(source, false);
	return lag_ns;
}

uint64_t source_read(struct source *source)
{
	uint64_t last_ns = source->time_ns;
	unsigned int tries = READ_TRIES;

	/* If we were held up halfway, the GPU's counts reach past the time of the reading. */
	while (read_backends(source) > HELD_UP_NS && --tries)
		;
	/* Waiting for a command's last row is no part of its time. */
	if (source_command_end_ns(source) != NO_DEADLINE)
		source->time_ns = MAX(source_command_end_ns(source), last_ns + 1);
	counts_set_duration(source->total, source_elapsed_ns(source));
	return source->time_ns;
}

/* Polls the caller's descriptors and the back ends' together. TARGET_READY may be for either. */
static enum target_event poll_all(struct source *source, struct pollfd *fds, unsigned int nr_fds,
				  uint64_t deadline_ns)
{
	unsigned int nr_all = nr_fds;

	for_each_backend(source, backend)
		nr_all += BACKEND_NR_FDS;

	struct pollfd all[nr_all ?: 1], *at = all;
	enum target_event event;

	for (unsigned int i = 0; i < nr_fds; i++)
		*at++ = fds[i];
	for_each_backend(source, backend)
		at = mempcpy(at, backend->fds, sizeof(backend->fds));
	event = target_wait(source->target, all, nr_all, deadline_ns);
	at = all;
	for (unsigned int i = 0; i < nr_fds; i++)
		fds[i] = *at++;
	for_each_backend(source, backend) {
		memcpy(backend->fds, at, sizeof(backend->fds));
		at += BACKEND_NR_FDS;
	}
	return event;
}

static bool any_ready(const struct pollfd *fds, unsigned int nr_fds)
{
	for (unsigned int i = 0; i < nr_fds; i++)
		if (fds[i].revents)
			return true;
	return false;
}

enum target_event source_wait(struct source *source, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns)
{
	struct target *target = source->target;

	for (;;) {
		enum target_event event = poll_all(source, fds, nr_fds, deadline_ns);
		bool ended = target->nr_ids || target->cgroup;

		if (event == TARGET_ENDED)
			return event;
		for_each_backend(source, backend) {
			if (any_ready(backend->fds, BACKEND_NR_FDS))
				backend->ops->wake(backend, source_read_flags(source));
			ended &= backend->ended || backend->by_pid;
		}
		if (ended && !target->child && !target->end_ns)
			target->end_ns = now_ns();
		if (target->end_ns)
			return TARGET_ENDED;
		if (event == TARGET_DEADLINE || source->urgent || any_ready(fds, nr_fds))
			return event;
		if (now_ns() >= deadline_ns)
			return TARGET_DEADLINE;
	}
}

bool source_read_at(struct source *source, uint64_t deadline_ns)
{
	bool running = source_wait(source, NULL, 0, deadline_ns) != TARGET_ENDED;

	source_read(source);
	return running;
}
