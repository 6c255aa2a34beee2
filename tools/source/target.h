/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is measured, and for how long. As in perf, a command beside -p, -t, -a,
 * -G or -C only sets the duration.
 *
 *	target_prepare()	the command exists, held before its exec
 *	source_open() ...
 *	target_start()
 *	target_wait() ...	or source_wait(), until TARGET_ENDED
 *
 * The sequence may be repeated.
 */
#ifndef SOURCE_TARGET_H
#define SOURCE_TARGET_H

#include <poll.h>
#include <sys/types.h>

#include "cpus.h"
#include "util/thread.h"
#include "util/util.h"

#define TARGET_MAX_IDS	64
#define NO_DEADLINE	UINT64_MAX

struct target {
	char **argv;			/* the command, or NULL */
	pid_t ids[TARGET_MAX_IDS];	/* of -p or -t */
	unsigned int nr_ids;
	bool threads;			/* @ids are of -t */
	bool children;			/* and their descendants that exist already */
	bool all;			/* every process, or every one in @cgroup */
	const char *cgroup;		/* as -G names it, or NULL */
	int cgroup_fd;
	const char *cpu_list;		/* as -C gives it, or NULL for all CPUs */
	struct cpus cpus;
	bool no_inherit;
	const char *user;
	/* Send the command's standard output to standard error: ours is data. */
	bool divert_stdout;

	pid_t child;			/* from target_prepare() until it has ended */
	int exit_status;		/* as a shell gives it; 0 with no command */
	uint64_t start_ns, end_ns;
	pid_t *descendants;		/* with @children, as of target_prepare() */
	unsigned int nr_descendants;

	/* private: */
	int channel;
	/* With target_time_exit(), the thread that waits for the command, and when it saw it end. */
	bool exit_timed;
	pthread_t exit_timer;
	uint64_t exit_ns;
};

enum target_event {
	TARGET_DEADLINE,
	TARGET_READY,		/* see revents */
	TARGET_ENDED,		/* the command has; with none, the user says stop */
};

static inline bool target_is_command(const struct target *target)
{
	return !target->all && !target->nr_ids;
}

/* Whether it has only a part of what its processes do. */
static inline bool target_is_confined(const struct target *target)
{
	return target->cgroup || target->cpu_list;
}

static inline bool target_has_cpu(const struct target *target, unsigned int cpu)
{
	return !target->cpu_list || cpus_have(&target->cpus, cpu);
}

/* Returns each of @ids and then each of @descendants, by @index; and after them 0. */
static inline pid_t target_running(const struct target *target, unsigned int index)
{
	if (index < target->nr_ids)
		return target->ids[index];
	index -= target->nr_ids;
	return index < target->nr_descendants ? target->descendants[index] : 0;
}

void target_prepare(struct target *target);
/* Frees what the options and target_prepare() have given it. */
void target_free(struct target *target);

/* Exits with 126 or 127, as a shell does, if the command cannot be run. */
void target_start(struct target *target);
/* Makes @end_ns the time of the command's end even if the caller is busy then. It takes a thread. */
void target_time_exit(struct target *target);

/*
 * SIGINT, SIGTERM, SIGHUP and SIGQUIT go to the command, whose end is still
 * awaited. A second one ends the wait, and so does the first with no command.
 */
enum target_event target_wait(struct target *target, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns);

/* The signal that asked us to stop, or 0. */
int target_interrupted(void);

/*
 * Call it last, and exit with what it returns. A shell leaves a loop or a script
 * only if its child died of SIGINT, whatever the child's status. So this dies of
 * SIGINT if the command did, or if Ctrl-C came while there was no command.
 */
int target_exit(int status);

/* Such as "./loop 1000" or "process 12". It is untrusted text; free() it. */
char *target_describe(const struct target *target);

#endif
