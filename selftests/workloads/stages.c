// SPDX-License-Identifier: GPL-2.0
/*
 * stages STEP...: a process that changes its identity between loops of known length.
 * The steps are "spin N", "thread N", which spins in a new thread, "name NAME",
 * "join CGROUP-DIRECTORY", "undumpable", "children N", which start and end one after
 * another, "sleepers N" and "wakers N", which live as long as we do, "sleep SECONDS",
 * and lastly "exec PROGRAM...".
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/spin.h"

static void join(const char *path)
{
	int directory = open(path, O_PATH | O_CLOEXEC);
	int fd = openat(directory, "cgroup.procs", O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, "0", 1) != 1)
		err(1, "%s", path);
	close(fd);
	close(directory);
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
		else if (!strcmp(step, "name"))
			prctl(PR_SET_NAME, argv[i]);
		else if (!strcmp(step, "join"))
			join(argv[i]);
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
