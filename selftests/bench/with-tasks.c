// SPDX-License-Identifier: GPL-2.0
/*
 * with-tasks threads|processes COUNT COMMAND [ARGUMENT]...
 *
 * Runs a command while that many more tasks sleep.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/crowd.h"
#include "lib/process.h"

int main(int argc, char **argv)
{
	pid_t crowd, pid;
	int status;

	if (argc < 4)
		errx(2, "usage: with-tasks threads|processes COUNT COMMAND [ARGUMENT]...");
	crowd = crowd_start(strtoul(argv[2], NULL, 10),
			    strcmp(argv[1], "threads") ? CROWD_PROCESSES : CROWD_THREADS);
	pid = fork_child();
	if (!pid) {
		execvp(argv[3], argv + 3);
		err(127, "%s", argv[3]);
	}
	status = wait_child(pid);
	crowd_stop(crowd);
	return status;
}
