// SPDX-License-Identifier: GPL-2.0
/* sim-jobs STEP...: does the steps, in order, on the board's test driver drm-sim. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/drm-sim.h"
#include "lib/process.h"

#define USAGE "the steps are: open, close, dup, QUEUE:JOBS:US, wait, sleep=MS, touch=FILE, await=FILE, fork, join"

static int move(int fd)
{
	int new = fcntl(fd, F_DUPFD_CLOEXEC, fd + 1);

	must(new >= 0 && !close(fd));
	return new;
}

/* The child does the steps up to "join", and the parent waits for it and goes on from there. */
static char **fork_and_join(char **step)
{
	pid_t child = fork_child();

	if (!child)
		return step;
	must(!wait_child(child));
	while (step[1] && strcmp(*step, "join") != 0)
		step++;
	return step;
}

static void submit(int fd, char *step)
{
	unsigned long numbers[3];

	for (int i = 0; i < 3; i++) {
		if (!step)
			errx(2, USAGE);
		numbers[i] = strtoul(strsep(&step, ":"), NULL, 10);
	}
	sim_submit(fd, numbers[0], numbers[1], numbers[2]);
}

int main(int argc, char **argv)
{
	int fd = -1;

	for (char **step = argv + 1; *step && strcmp(*step, "join") != 0; step++) {
		char *value = *step, *name = strsep(&value, "=");

		if (!strcmp(name, "open"))
			fd = sim_open();
		else if (!strcmp(name, "close"))
			close(fd);
		else if (!strcmp(name, "dup"))
			fd = move(fd);
		else if (!strcmp(name, "wait"))
			sim_wait(fd);
		else if (!strcmp(name, "fork"))
			step = fork_and_join(step);
		else if (value && !strcmp(name, "sleep"))
			sleep_ms(strtoul(value, NULL, 10));
		else if (value && !strcmp(name, "touch"))
			must(!close(creat(value, 0644)));
		else if (value && !strcmp(name, "await"))
			must(eventually(!access(value, F_OK)));
		else
			submit(fd, name);
	}
	return 0;
}
