/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is measured, and for how long. As in perf, a command beside -p, -t or
 * -a only sets the duration.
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

#include "util/util.h"

#define TARGET_MAX_IDS	64
#define NO_DEADLINE	UINT64_MAX

struct target {
	char **argv;			/* the command, or NULL */
	pid_t ids[TARGET_MAX_IDS];	/* of -p or -t */
	unsigned int nr_ids;
	bool threads;			/* @ids are of -t */
	bool all;
	bool no_inherit;
	const char *user;
	/* Send the command's standard output to standard error: ours is data. */
	bool divert_stdout;

	pid_t child;			/* from target_prepare() until it has ended */
	int exit_status;		/* as a shell gives it; 0 with no command */
	uint64_t start_ns, end_ns;

	/* private: */
	int channel;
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

void target_prepare(struct target *target);

/* Exits with 126 or 127, as a shell does, if the command cannot be run. */
void target_start(struct target *target);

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
