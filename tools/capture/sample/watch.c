// SPDX-License-Identifier: GPL-2.0
/*
 * Following code that others than the target load. perf tells an event only
 * what its own thread or CPU does, but any process may load a BPF program, and
 * any thread may map a library for the others. So watchers, which are events
 * that count nothing, put these records into the rings too.
 */
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "private.h"

/* Returns false, with errno set, unless they watch every CPU that is sampled. */
static bool open_watchers(const struct sampler *sampler, struct watchers *watchers,
			  struct perf_event_attr *attr, pid_t tid)
{
	for (unsigned int i = 0; i < sampler->nr_rings; i++) {
		const struct ring *ring = &sampler->rings[i];
		int fd;

		if (!ring->page)
			continue;
		fd = ring_open_event(ring, attr, tid);
		if (fd < 0)
			return false;
		*ARRAY_APPEND(watchers->fds, watchers->count) = fd;
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return false;
	}
	return true;
}

static void close_watchers(struct watchers *watchers)
{
	for (unsigned int i = 0; i < watchers->count; i++)
		close(watchers->fds[i]);
	free(watchers->fds);
	*watchers = (struct watchers){};
}

/* The kernel's symbols are read now, so that the target is not disturbed for them. */
void sampler_watch_kernel(struct sampler *sampler)
{
	struct perf_event_attr attr = sampler_dummy_attr(sampler, false);
	struct watchers *watchers = &sampler->kernel_watchers;

	attr.disabled = 0;
	attr.enable_on_exec = 0;
	attr.inherit = 0;
	attr.ksymbol = 1;
	if (!open_watchers(sampler, watchers, &attr, -1))
		close_watchers(watchers);
	if (!sampler->kernel)
		sampler->kernel = kernel_code_open("", watchers->count);
}

static int watch_thread(struct sampler *sampler, pid_t tid)
{
	struct perf_event_attr attr = sampler_dummy_attr(sampler, true);

	attr.disabled = attr.enable_on_exec;
	attr.inherit = 1;
	attr.inherit_thread = 1;
	if (open_watchers(sampler, &sampler->thread_watchers, &attr, tid) || errno == ESRCH)
		return 0;
	return -errno;
}

static pid_t process_of(pid_t tid)
{
	char *path = xasprintf("/proc/%d/status", tid), line[256];
	FILE *status = fopen(path, "re");
	pid_t pid = tid;

	while (status && fgets(line, sizeof(line), status))
		if (!strncmp(line, "Tgid:", 5))
			pid = (pid_t)strtol(line + 5, NULL, 10);
	if (status)
		fclose(status);
	free(path);
	return pid;
}

int sampler_watch_threads(struct sampler *sampler)
{
	const struct target *target = sampler->target;
	struct index watched = {};
	int error = 0;

	/* Otherwise every thread has a tracker. */
	if (target->all || !(target->threads || target->no_inherit))
		return 0;
	if (!target->nr_ids)
		return watch_thread(sampler, target->child);
	for (unsigned int i = 0; target_running(target, i) && !error; i++) {
		pid_t pid = process_of(target_running(target, i));

		if (!index_get(&watched, 0, pid))
			error = sampler_visit_tasks(sampler, pid, watch_thread);
		index_set(&watched, 0, pid, 1);
	}
	index_free(&watched);
	return error;
}

int sampler_read_maps(struct sampler *sampler, pid_t id)
{
	locator_read_maps(sampler->locator, sampler->target->threads ? process_of(id) : id);
	return 0;
}

void sampler_unwatch(struct sampler *sampler)
{
	close_watchers(&sampler->kernel_watchers);
	close_watchers(&sampler->thread_watchers);
}

/*
 * Whether @watchers, together with other events that have lost @lost records, have lost
 * any since the last call.
 */
static bool have_lost(struct watchers *watchers, uint64_t lost)
{
	uint64_t before = watchers->lost;
	struct perf_totals now;

	for (unsigned int i = 0; i < watchers->count; i++)
		if (perf_read_totals(watchers->fds[i], &now))
			lost += now.lost;
	watchers->lost = lost;
	return lost > before;
}

void sampler_check_losses(struct sampler *sampler)
{
	struct perf_totals totals;
	uint64_t lost = 0;

	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		if (sampler->fds[i].slot == TRACKER &&
		    perf_read_totals(sampler->fds[i].fd, &totals))
			lost += totals.lost;
	/* An old kernel cannot say whose records a full ring has lost, so they may be anybody's. */
	if (have_lost(&sampler->thread_watchers, lost) || perf_is_old())
		sampler->mappings_lost_ns = now_ns();
	if (have_lost(&sampler->kernel_watchers, 0) || perf_is_old())
		sampler->bpf_lost_ns = now_ns();
}
