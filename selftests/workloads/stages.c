// SPDX-License-Identifier: GPL-2.0
/*
 * stages STEP...: a process that changes its identity between loops of known length.
 * The steps are "spin N", "thread N", which spins in a new thread, "partner N", which spins
 * in a thread that stays busy between such steps, "name NAME", "join CGROUP-DIRECTORY",
 * "moved CGROUP-DIRECTORY", where a child moves us while we run, "undumpable", "children N",
 * which start and end one after another, "sleepers N" and "wakers N", which live as long
 * as we do, "sleep SECONDS", and lastly "exec PROGRAM...".
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/spin.h"

static void join(const char *path, pid_t pid)
{
	int directory = open(path, O_PATH | O_CLOEXEC);
	int fd = openat(directory, "cgroup.procs", O_WRONLY | O_CLOEXEC);

	if (fd < 0 || dprintf(fd, "%d", pid) < 0)
		err(1, "%s", path);
	close(fd);
	close(directory);
}

/* Lets a little time pass in the kernel, without sleeping and with few user instructions. */
static void stay_busy(void)
{
	char bytes[8192];

	/* The C library's getrandom() can do its work in user space. */
	if (syscall(SYS_getrandom, bytes, sizeof(bytes), GRND_INSECURE) < 0)
		err(1, "getrandom");
	sched_yield();
}

static void be_moved(const char *path)
{
	if (!fork()) {
		join(path, getppid());
		_exit(0);
	}
	while (!waitpid(-1, NULL, WNOHANG))
		stay_busy();
}

/* How many instructions the partner thread has still to run. */
static atomic_ulong partner_count;

static void *be_partner(void *unused)
{
	for (;; stay_busy()) {
		if (partner_count) {
			spin(partner_count);
			partner_count = 0;
		}
	}
	return NULL;
}

static void spin_in_partner(unsigned long count)
{
	static pthread_t partner;

	if (!partner && pthread_create(&partner, NULL, be_partner, NULL))
		errx(1, "cannot run a thread");
	for (partner_count = count; partner_count;)
		stay_busy();
}

static void children(unsigned long count)
{
	while (count--) {
		if (!fork())
			_exit(0);
		wait(NULL);
	}
}

/* A waker runs for a moment ten times a second. */
static void companions(unsigned long count, bool wake)
{
	while (count--) {
		if (fork())
			continue;
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		while (wake ? !usleep(100000) : pause())
			spin(20000);
		_exit(0);
	}
}

static void *spin_thread(void *count)
{
	spin(strtoull(count, NULL, 10));
	return NULL;
}

static void spin_in_thread(char *count)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, spin_thread, count) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const char *step = argv[i];

		if (!strcmp(step, "undumpable"))
			prctl(PR_SET_DUMPABLE, 0);
		else if (++i == argc)
			errx(2, "%s needs an argument", step);
		else if (!strcmp(step, "spin"))
			spin(strtoull(argv[i], NULL, 10));
		else if (!strcmp(step, "thread"))
			spin_in_thread(argv[i]);
		else if (!strcmp(step, "partner"))
			spin_in_partner(strtoul(argv[i], NULL, 10));
		else if (!strcmp(step, "name"))
			prctl(PR_SET_NAME, argv[i]);
		else if (!strcmp(step, "join"))
			join(argv[i], 0);
		else if (!strcmp(step, "moved"))
			be_moved(argv[i]);
		else if (!strcmp(step, "sleepers") || !strcmp(step, "wakers"))
			companions(strtoul(argv[i], NULL, 10), !strcmp(step, "wakers"));
		else if (!strcmp(step, "sleep"))
			sleep(strtoul(argv[i], NULL, 10));
		else if (!strcmp(step, "children"))
			children(strtoul(argv[i], NULL, 10));
		else if (strcmp(step, "exec") != 0 || execvp(argv[i], argv + i))
			errx(2, "cannot %s %s", step, argv[i]);
	}
	return 0;
}
