// SPDX-License-Identifier: GPL-2.0
/* What the sampling events, the trackers and the watchers have in common when they are opened. */
#include <errno.h>
#include <glob.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "private.h"

int sampler_visit_tasks(struct sampler *sampler, pid_t pid,
			int (*visit)(struct sampler *sampler, pid_t id))
{
	char *pattern = pid ? xasprintf("/proc/%d/task/[0-9]*", pid) : xstrdup("/proc/[0-9]*");
	glob_t found = {};
	int error = 0;

	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !error; i++)
		error = visit(sampler, (pid_t)strtol(basename(found.gl_pathv[i]), NULL, 10));
	globfree(&found);
	free(pattern);
	return error;
}

struct perf_event_attr sampler_attr(const struct sampler *sampler)
{
	const struct target *target = sampler->target;

	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.sample_type = SAMPLE_TYPE,
		.read_format = READ_FORMAT,
		.disabled = 1,
		.enable_on_exec = target_is_command(target),
		.inherit = !target->all && !target->no_inherit,
		.exclude_kernel = sampler->user_only,
		.exclude_hv = sampler->user_only,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		/* We drain by the clock; being woken would only cost the target. */
		.watermark = 1,
		.wakeup_watermark = sampler->ring_size,
	};
}

struct perf_event_attr sampler_dummy_attr(const struct sampler *sampler, bool mappings)
{
	struct perf_event_attr attr = sampler_attr(sampler);

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.mmap = mappings;
	attr.mmap2 = mappings;
	attr.build_id = mappings;
	return attr;
}

bool perf_is_old(void)
{
	static enum { UNKNOWN, OLD, NEW } age;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = READ_FORMAT,
		.exclude_kernel = 1,
		.build_id = 1,
	};

	if (age == UNKNOWN) {
		int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

		age = fd < 0 && errno == EINVAL ? OLD : NEW;
		if (fd >= 0)
			close(fd);
	}
	return age == OLD;
}

int ring_open_event(const struct ring *ring, struct perf_event_attr *attr, pid_t tid)
{
	if (perf_is_old()) {
		attr->read_format &= ~PERF_FORMAT_LOST;
		attr->build_id = 0;
		attr->inherit_thread = 0;
	}
	return (int)syscall(SYS_perf_event_open, attr, tid, ring->cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool perf_read_totals(int fd, struct perf_totals *totals)
{
	totals->lost = 0;
	return read(fd, totals, sizeof(*totals)) >= (ssize_t)offsetof(struct perf_totals, lost);
}
