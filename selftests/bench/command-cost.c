// SPDX-License-Identifier: GPL-2.0
/*
 * command-cost ROUNDS COMMAND [ARGUMENT]...
 *
 * Prints the median cost of a command to the whole machine, from fork to wait.
 * Its standard output is thrown away, and so is its standard error if it succeeds.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/meter.h"
#include "lib/process.h"

static char **command;

static void run(unsigned int count)
{
	int errors = memfd_create("errors", MFD_CLOEXEC);
	char text[2048] = "";
	pid_t pid = fork_child();

	if (!pid) {
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
		dup2(errors, STDERR_FILENO);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (wait_child(pid)) {
		must(pread(errors, text, sizeof(text) - 1, 0) >= 0);
		errx(1, "%s failed: %s", command[0], text);
	}
	close(errors);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: command-cost ROUNDS COMMAND [ARGUMENT]...");
	command = argv + 2;
	bench_meter_open(ALL_CPUS);
	unpin();
	printf("%.0f\n", bench_median(run, 1, strtoul(argv[1], NULL, 10)));
	return 0;
}
