// SPDX-License-Identifier: GPL-2.0
/*
 * region-cases CASE: uses regions around loops of known length, and fails if a call
 * does not return what it should.
 */
#include <err.h>
#include <errno.h>
#include <invpkg.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/process.h"
#include "lib/spin.h"

#define MILLION	1000000ULL

static void spin_in(const char *name, uint64_t instructions)
{
	must(!invpkg_region_begin(name));
	spin(instructions);
	must(!invpkg_region_end(name));
}

static void nested(void)
{
	must(!invpkg_region_begin("outer"));
	spin(5 * MILLION);
	for (int i = 0; i < 3; i++)
		spin_in("inner", MILLION);
	must(!invpkg_region_end("outer"));
	spin(50 * MILLION);
}

static void recursive(void)
{
	for (int i = 0; i < 4; i++) {
		must(!invpkg_region_begin("self"));
		spin(MILLION);
	}
	for (int i = 0; i < 4; i++)
		must(!invpkg_region_end("self"));
}

/* The workers are still alive at exit. */
static void openmp(void)
{
	must(!invpkg_region_begin("main"));
#pragma omp parallel num_threads(4)
	{
		must(!invpkg_region_begin("loop"));
#pragma omp for schedule(static) nowait
		for (int i = 0; i < 40; i++)
			spin(MILLION);
		must(!invpkg_region_end("loop"));
	}
	must(!invpkg_region_end("main"));
}

static void *one_request(void *unused)
{
	spin_in("request", 100000);
	return NULL;
}

static void threads(void)
{
	spin_in("start", 1000);
	for (int i = 0; i < 300; i++) {
		pthread_t thread;

		must(!pthread_create(&thread, NULL, one_request, NULL));
		must(!pthread_join(thread, NULL));
	}
}

static void forked(void)
{
	pid_t pid;

	spin_in("before", MILLION);
	must(!invpkg_region_begin("across"));
	pid = fork_child();
	if (!pid)
		spin_in("child", 2 * MILLION);
	must(!invpkg_region_end("across"));
	must(!pid || !wait_child(pid));
}

static void misused(void)
{
	char name[INVPKG_REGION_MAX_NAME + 2] = "";

	must(invpkg_region_end("none") == -EINVAL);
	must(invpkg_region_begin("") == -EINVAL && invpkg_region_begin(NULL) == -EINVAL);
	must(invpkg_region_begin(memset(name, 'x', sizeof(name) - 1)) == -ENAMETOOLONG);
	spin_in(name + 1, 1000);
	spin_in("a\033[2J\nb", 1000);

	for (int i = 0; i < INVPKG_REGION_MAX_DEPTH; i++)
		must(!invpkg_region_begin("unended"));
	must(invpkg_region_begin("deeper") == -E2BIG);
	must(invpkg_region_end("other") == -EINVAL);
}

static void many(void)
{
	char name[16];

	for (int i = 0; i < INVPKG_REGION_MAX_REGIONS; i++) {
		snprintf(name, sizeof(name), "r%d", i);
		spin_in(name, 1000);
	}
	must(invpkg_region_begin("extra") == -E2BIG);
	spin_in("r0", 1000);
}

/* The first CPU is a core without the event, on the board's --big-little. */
static void gap(void)
{
	pin_to_cpu(cpu_count() - 1);
	must(!invpkg_region_begin("moved"));
	pin_to_cpu(0);
	spin(MILLION);
	pin_to_cpu(cpu_count() - 1);
	must(!invpkg_region_end("moved"));
	spin_in("stayed", MILLION);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "nested", nested }, { "recursive", recursive }, { "openmp", openmp },
		{ "threads", threads }, { "forked", forked }, { "misused", misused },
		{ "many", many }, { "gap", gap },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	errx(2, "usage: region-cases nested|recursive|openmp|threads|forked|misused|many|gap");
}
