// SPDX-License-Identifier: GPL-2.0
/* The back end for one of the module's sessions: opens it or says why it cannot, and reads it. */
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend.h"

/* The second is a pidfd, as a session lasts while any descendant lives, which a daemon may for ever. */
enum { FD_SESSION, FD_PROCESS };

/* A timeline's buffer is to last for this long with no read, and its size lies between these. */
#define BUFFERED_NS		(1500 * NSEC_PER_MSEC)
#define MIN_BUFFER		(2 << 20)
#define MAX_BUFFER		(32 << 20)
/* About what an interval takes there: for each CPU that is busy, and for one process on the GPU. */
#define CPU_POINT_BYTES		1024
#define GPU_POINT_BYTES		(10 * 1024)

struct session {
	struct backend backend;
	struct invpkg_session *handle;
	struct row_map *map;
	uint64_t lost_jobs;
};

static void choose_target(struct invpkg_session_open *request, const struct target *target,
			  unsigned int index)
{
	memcpy(request->cpus, &target->cpus, sizeof(request->cpus));
	if (target->all) {
		request->target = target->cgroup ? INVPKG_TARGET_CGROUP : INVPKG_TARGET_ALL;
		request->cgroup_fd = target->cgroup_fd;
		return;
	}
	if (target->children)
		request->flags |= INVPKG_SESSION_CHILDREN;
	if (target->nr_ids) {
		request->target = target->threads ? INVPKG_TARGET_THREAD : INVPKG_TARGET_PROCESS;
		request->pid = target->ids[index];
	} else {
		request->target = INVPKG_TARGET_EXEC;
		request->pid = target->child;
	}
	if (target->no_inherit)
		request->flags |= INVPKG_SESSION_NO_INHERIT;
}

static _Noreturn void refuse_gpu(const struct host *host)
{
	struct invpkg_gpu_info gpu = {};

	invpkg_get_gpu_info(host->device, &gpu, sizeof(gpu));
	fatal("cannot count the GPU: %s; see \"invpkg doctor --gpu\"",
	      gpu.reason[0] ? gpu.reason : strerror(ENODEV));
}

/* Says whose session is in the way, such as "process 812 (invpkg) of user ann". */
static char *describe_holder(const struct invpkg_session_open *request)
{
	const struct passwd *user = getpwuid(request->holder_uid);
	char *path = xasprintf("/proc/%d/comm", request->holder_pid), *text;
	FILE *file = fopen(path, "re");
	char comm[INVPKG_COMM_LEN + 1];

	if (request->holder_pid)
		text = xasprintf("process %d", request->holder_pid);
	else
		text = xstrdup("a process outside this pid namespace");
	if (file && fgets(comm, sizeof(comm), file))
		append(&text, " ", "(%.*s)", (int)strcspn(comm, "\n"), comm);
	if (user)
		append(&text, " ", "of user %s", user->pw_name);
	else
		append(&text, " ", "of user %u", request->holder_uid);
	if (file)
		fclose(file);
	free(path);
	return text;
}

static _Noreturn void refuse(const struct host *host, const struct target *target,
			     const struct invpkg_session_open *request, const struct row_map *map,
			     int err)
{
	const char *noun = request->target == INVPKG_TARGET_THREAD ? "thread" : "process";
	bool privileged = host->info.flags & INVPKG_INFO_PRIVILEGED;

	if ((err == -EINVAL || err == -ENOENT) && request->bad_event >= 0)
		fatal("the module refuses the event '%s'", map->events[request->bad_event].name);
	if (err == -EPERM && !privileged && target->all)
		fatal("%s needs CAP_PERFMON: run it under sudo",
		      target->cgroup ? "-G" : target->cpu_list ? "-C without -p" : "-a");
	if (err == -ESRCH && target->cgroup)
		fatal("the cgroup %s has been removed", target->cgroup);
	if (err == -EBADF && target->cgroup)
		fatal("%s is no cgroup of the unified hierarchy", target->cgroup);
	if (err == -EPERM && !privileged && request->flags & INVPKG_SESSION_GPU_EXCLUSIVE)
		fatal("--gpu-exclusive needs CAP_PERFMON: run it under sudo");
	if (err == -EBUSY && request->holder_pid >= 0)
		fatal("the counters are busy: %s has a session%s, and its events and these do not fit together",
		      describe_holder(request), host->info.flags & INVPKG_INFO_PORTABLE ?
		      " (on the portable path all share one set of counters)" : " on the target");
	if (err == -EDQUOT && request->holder_pid >= 0)
		fatal("too many sessions: the target has %d already, one of them opened by %s",
		      INVPKG_MAX_THREAD_SESSIONS, describe_holder(request));

	switch (-err) {
	case ESRCH:
		fatal("there is no %s %d", noun, request->pid);
	case EPERM:
		fatal("no permission to count %s %d: it%s is another user's, or has privileges that you lack",
		      noun, request->pid, target->children ? " or a descendant" : "");
	case ENOSPC:
		fatal("the events do not fit the counters and cannot take turns here; ask for fewer, or use stat --rerun");
	case E2BIG:
		fatal("the events need more than %d turns; ask for fewer, or use stat --rerun",
		      INVPKG_MAX_ROUNDS);
	case EDQUOT:
		fatal("too many sessions: a user can have %d", INVPKG_MAX_USER_SESSIONS);
	case ENODEV:
		refuse_gpu(host);
	default:
		fatal("cannot start counting: %s", strerror(-err));
	}
}

/*
 * Whether the module found fewer free counters than the plan assumed. A ratio's
 * terms may then have been parted, or a group may have no turn at all.
 */
static bool is_cramped(const struct invpkg_session_open *request, const struct row_map *map)
{
	for (unsigned int core = 0; core < map->plan->machine.nr_core_types; core++) {
		if (!map->plan->nr_groups && request->rounds[core] > 1)
			return true;
		for (unsigned int i = 0; i < map->nr_events; i++) {
			if (map->events[i].absent[core] == INVPKG_ABSENT_NO_COUNTER)
				return true;
		}
	}
	return false;
}

bool source_would_be_cramped(struct plan *plan)
{
	struct row_map *map = row_map_session(plan, 0);
	struct invpkg_session_open request = {
		.events = (uintptr_t)map->events,
		.nr_events = map->nr_events,
		.target = INVPKG_TARGET_THREAD,
		.pid = gettid(),
		.flags = INVPKG_SESSION_NO_INHERIT,
	};
	struct invpkg_session *handle;
	bool cramped = false;

	/* The real session will report any error. */
	if (!invpkg_session_open(&request, sizeof(request), &handle)) {
		cramped = is_cramped(&request, map);
		invpkg_session_close(handle);
	}
	row_map_free(map);
	return cramped;
}

static uint64_t session_read(struct backend *backend, unsigned int flags)
{
	struct session *session = (struct session *)backend;
	int err;

	if (!backend->source->config.keep_ended)
		flags |= INVPKG_UPDATE_FORGET;
	err = invpkg_session_update(session->handle, flags, backend_report, backend);
	if (err)
		fatal("cannot read the counters: %s", strerror(-err));
	return invpkg_session_time_ns(session->handle);
}

static uint64_t buffer_size(const struct source *source)
{
	uint64_t per_step = sysconf(_SC_NPROCESSORS_ONLN) * CPU_POINT_BYTES +
			    (plan_counts_gpu(source->plan) ? GPU_POINT_BYTES : 0);
	uint64_t size = MIN_BUFFER;

	while (size < MAX_BUFFER && size < per_step * (BUFFERED_NS / source->config.step_ns))
		size *= 2;
	return size;
}

static uint64_t session_start_timeline(struct backend *backend, uint64_t origin_ns, uint64_t delay_ns)
{
	struct invpkg_timeline_start start = {
		.origin_ns = origin_ns,
		.delay_ns = origin_ns ? 0 : delay_ns,
		.step_ns = backend->source->config.step_ns,
		.size = buffer_size(backend->source),
	};
	int err;

	/* A smaller buffer costs only detail, and only if we are held up. */
	do {
		err = invpkg_session_start_timeline(((struct session *)backend)->handle, &start,
						    sizeof(start));
		start.size /= 2;
	} while ((err == -ENOMEM || err == -EDQUOT) && start.size >= INVPKG_TIMELINE_MIN_SIZE);
	if (err == -EDQUOT)
		fatal("too many timelines: a user's can take %d MB", INVPKG_MAX_USER_TIMELINE_SIZE >> 20);
	if (err)
		fatal("cannot start the timeline: %s", strerror(-err));
	return start.origin_ns;
}

static bool session_read_interval(struct backend *backend, unsigned int flags,
				  struct invpkg_interval *interval)
{
	struct session *session = (struct session *)backend;
	const struct source_config *config = &backend->source->config;
	const struct invpkg_gpu_job *job = NULL;
	const struct invpkg_interval *next;
	int err;

	if (!config->keep_ended)
		flags |= INVPKG_UPDATE_FORGET;
	err = invpkg_session_next_interval(session->handle, flags, backend_report, backend, &next);
	if (err == -EAGAIN)
		return false;
	if (err)
		fatal("cannot read the timeline: %s", strerror(-err));
	while (config->job_ended && (job = invpkg_session_next_job(session->handle, job)))
		config->job_ended(job, config->data);
	backend->source->lost_jobs += next->lost_jobs - session->lost_jobs;
	session->lost_jobs = next->lost_jobs;
	if (next->flags & INVPKG_INTERVAL_QUIET)
		invpkg_session_pass_quiet(session->handle);
	*interval = *next;
	return true;
}

static void close_pidfd(struct backend *backend)
{
	if (backend->fds[FD_PROCESS].fd >= 0)
		close(backend->fds[FD_PROCESS].fd);
	backend->fds[FD_PROCESS].fd = -1;
}

static void session_wake(struct backend *backend, unsigned int flags)
{
	struct pollfd *fds = backend->fds;
	bool hung_up = fds[FD_SESSION].revents & (POLLHUP | POLLERR);

	if (hung_up)
		fds[FD_SESSION].fd = -1;
	if (hung_up || fds[FD_PROCESS].revents) {
		backend->ended = true;
		close_pidfd(backend);
	}
	/* The module asks us to take its final rows or intervals before it has too many to keep. */
	if (fds[FD_SESSION].revents & POLLIN && backend->source->has_timeline)
		backend->source->urgent = true;
	else if (fds[FD_SESSION].revents & POLLIN)
		session_read(backend, flags);
}

static void session_gain(const struct backend *backend, const struct invpkg_row *before,
			 const struct invpkg_row *row, struct counts *gain)
{
	row_gain(((const struct session *)backend)->map, before, row, gain);
}

static void session_notes(struct backend *backend, source_note_fn *fn, void *data)
{
	if (backend->source->target->cgroup && backend->ended)
		fn("The cgroup was removed, and its counts end there.", data);
}

static void session_close(struct backend *backend)
{
	struct session *session = (struct session *)backend;

	invpkg_session_close(session->handle);
	close_pidfd(backend);
	row_map_free(session->map);
	free(session);
}

static const struct backend_ops session_ops = {
	.read = session_read,
	.start_timeline = session_start_timeline,
	.read_interval = session_read_interval,
	.wake = session_wake,
	.gain = session_gain,
	.notes = session_notes,
	.close = session_close,
};

struct backend *session_open(struct source *source, const struct host *host, unsigned int index)
{
	const struct source_config *config = &source->config;
	struct row_map *map = row_map_session(config->plan, config->group);
	struct session *session = xcalloc(1, sizeof(*session));
	struct invpkg_session_open request = {
		.events = (uintptr_t)map->events,
		.nr_events = map->nr_events,
		.spare_counters = config->spare_counters,
		.flags = config->per_cpu ? INVPKG_SESSION_PER_CPU :
			 config->step_ns ? INVPKG_SESSION_TIMELINE : 0,
		.bad_event = -1,
	};
	int err, pidfd = -1;

	choose_target(&request, source->target, index);
	if (plan_counts_gpu(map->plan) && !source->gpu_by_pid)
		request.flags |= INVPKG_SESSION_GPU |
				 (config->gpu_exclusive ? INVPKG_SESSION_GPU_EXCLUSIVE : 0);
	err = invpkg_session_open(&request, sizeof(request), &session->handle);
	if (err)
		refuse(host, source->target, &request, map, err);
	memcpy(map->rounds, request.rounds, sizeof(map->rounds));
	if (!index)
		source->cramped = is_cramped(&request, map);
	if (request.target == INVPKG_TARGET_PROCESS)
		pidfd = (int)syscall(SYS_pidfd_open, request.pid, 0);

	session->map = map;
	session->backend = (struct backend){
		.ops = &session_ops,
		.rows = invpkg_session_table(session->handle),
		.fds = { { invpkg_session_fd(session->handle), POLLIN, 0 }, { pidfd, POLLIN, 0 } },
		.sees_whole_gpu = host->info.flags & INVPKG_INFO_PRIVILEGED && source->target->nr_ids < 2,
	};
	return &session->backend;
}
