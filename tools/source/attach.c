// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "attach.h"

static void choose_target(struct invpkg_session_open *request, const struct target *target,
			  unsigned int index)
{
	if (target->all) {
		request->target = INVPKG_TARGET_ALL;
		return;
	}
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

/* Whose session is in the way, such as "process 812 (invpkg) of user ann". */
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

static _Noreturn void refuse(const struct host *host, const struct invpkg_session_open *request,
			     const struct row_map *map, int err)
{
	const char *noun = request->target == INVPKG_TARGET_THREAD ? "thread" : "process";
	bool privileged = host->info.flags & INVPKG_INFO_PRIVILEGED;

	if ((err == -EINVAL || err == -ENOENT) && request->bad_event >= 0)
		fatal("the module refuses the event '%s'", map->events[request->bad_event].name);
	if (err == -EPERM && !privileged && request->target == INVPKG_TARGET_ALL)
		fatal("-a needs CAP_PERFMON: run it under sudo");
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
		fatal("no permission to count %s %d: it is another user's, or has privileges that you lack",
		      noun, request->pid);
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

/* Then a ratio's terms may have been parted, or a group may have no turn at all. */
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

void attach(struct attachment *attachment, const struct host *host, const struct target *target,
	    unsigned int index, const struct meter_config *config, struct row_map *map)
{
	struct invpkg_session_open request = {
		.events = (uintptr_t)map->events,
		.nr_events = map->nr_events,
		.spare_counters = config->spare_counters,
		.bad_event = -1,
	};
	int err;

	choose_target(&request, target, index);
	if (plan_counts_gpu(map->plan))
		request.flags |= INVPKG_SESSION_GPU |
				 (config->gpu_exclusive ? INVPKG_SESSION_GPU_EXCLUSIVE : 0);
	/* An earlier session has written its findings here. */
	for (unsigned int i = 0; i < map->nr_events; i++) {
		for (unsigned int core = 0; core < INVPKG_MAX_CORE_TYPES; core++) {
			if (map->events[i].absent[core] != INVPKG_ABSENT_BY_CALLER)
				map->events[i].absent[core] = INVPKG_PRESENT;
		}
	}

	*attachment = (struct attachment){ .pidfd = -1 };
	err = invpkg_session_open(&request, sizeof(request), &attachment->session);
	if (err)
		refuse(host, &request, map, err);
	for (unsigned int core = 0; core < INVPKG_MAX_CORE_TYPES; core++)
		map->rounds[core] = MAX(map->rounds[core], request.rounds[core]);
	attachment->cramped = is_cramped(&request, map);

	/* The session lasts while any descendant lives, which a daemon may for ever. */
	if (request.target == INVPKG_TARGET_PROCESS)
		attachment->pidfd = (int)syscall(SYS_pidfd_open, request.pid, 0);
}

void detach(struct attachment *attachment)
{
	invpkg_session_close(attachment->session);
	if (attachment->pidfd >= 0)
		close(attachment->pidfd);
}
