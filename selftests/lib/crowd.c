// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/crowd.h"
#include "lib/process.h"

#define STACK_SIZE	1024
#define THREADS_MAX	"/proc/sys/kernel/threads-max"

static unsigned int arrived;

/* It shares the leader's thread-local storage, so it makes only bare system calls. */
static int member(void *release_fd)
{
	char byte;

	__atomic_add_fetch(&arrived, 1, __ATOMIC_RELAXED);
	syscall(SYS_read, (long)release_fd, &byte, 1);
	return 0;
}

static void lead(unsigned int count, enum crowd_kind kind, struct gate ready)
{
	int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND;
	char *stacks = malloc((size_t)count * STACK_SIZE + 1);
	int release[2], signal;
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTERM);
	must(stacks && !pipe(release) && !sigprocmask(SIG_BLOCK, &stop, NULL));
	must(!prctl(PR_SET_PDEATHSIG, SIGTERM));
	/* Binds the symbol now: the loader needs more stack than a member has. */
	syscall(SYS_getpid);

	flags |= kind == CROWD_THREADS ? CLONE_THREAD : SIGCHLD;
	for (size_t i = 1; i <= count; i++)
		must(clone(member, stacks + i * STACK_SIZE, flags, (void *)(long)release[0]) > 0);
	must(eventually(__atomic_load_n(&arrived, __ATOMIC_RELAXED) == count));
	gate_open(ready);

	sigwait(&stop, &signal);
	close(release[1]);
	while (wait(NULL) > 0)
		;
	_exit(0);
}

pid_t crowd_start(unsigned int count, enum crowd_kind kind)
{
	struct gate ready = gate_new();
	pid_t leader;

	/* The default limit, which goes by memory, can be too low on a small board. */
	if (file_number(THREADS_MAX, "") < 2LL * count)
		must(!run_shell("echo %u > " THREADS_MAX, 2 * count));
	leader = fork_child();
	if (!leader)
		lead(count, kind, ready);
	gate_wait(ready);
	close(ready.fd);
	return leader;
}

void crowd_stop(pid_t leader)
{
	must(!kill(leader, SIGTERM) && !wait_child(leader));
}
