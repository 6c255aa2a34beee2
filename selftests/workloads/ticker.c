// SPDX-License-Identifier: GPL-2.0
/*
 * ticker NAME [THREAD...]
 *
 * Takes this name and starts a thread for each other one. Until it is killed,
 * thread n (from 1, the first included) runs n million instructions and then
 * sleeps for 50 ms.
 */
#include <err.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/spin.h"

static char **names;

static void *tick(void *name)
{
	uint64_t number = (char **)name - names;

	prctl(PR_SET_NAME, *(char **)name);
	for (;;) {
		spin(number * 1000000);
		usleep(50000);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2)
		errx(2, "usage: ticker NAME [THREAD...]");
	names = argv;
	for (int i = 2; i < argc; i++)
		if (pthread_create(&thread, NULL, tick, &argv[i]))
			errx(1, "cannot start a thread");
	tick(&argv[1]);
}
