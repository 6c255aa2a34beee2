// SPDX-License-Identifier: GPL-2.0
/*
 * callers calls | deep | threads | jit [NAME...]
 *
 * Known amounts of work under known callers, in a program without frame pointers.
 *
 *   calls    work() runs 10 million instructions for light(), 30 million for middle(), which
 *            is inlined into heavy(), 20 million under five levels of recurse(), and 40 million
 *            for compare(), which the C library's qsort() calls.
 *   deep     20 million run under 100 levels of recurse(), which take over 25 KiB of stack.
 *   threads  A second thread runs light(), and the first heavy().
 *   jit      20 million run in code that is made at run time, and listed under each NAME.
 */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/spin.h"

#define MILLION		1000000UL

/* Such a function keeps its name and its callers. gcc would otherwise make copies of it. */
#ifdef __clang__
#define separate	__attribute__((noinline))
#else
#define separate	__attribute__((noipa))
#endif

/* Using this after a call keeps the compiler from turning the call into a jump. */
static volatile int returns;

static separate void work(unsigned long instructions)
{
	spin(instructions);	/* the hot line */
}

static separate void *light(void *unused)
{
	work(10 * MILLION);
	returns++;
	return unused;
}

static inline __attribute__((always_inline)) void middle(void)
{
	work(30 * MILLION);
}

static separate void heavy(void)
{
	middle();
	returns++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static separate void recurse(int levels)
{
	volatile char frame[256];

	frame[0] = 1;
	if (levels > 1)
		recurse(levels - 1);
	else
		work(20 * MILLION);
	returns += frame[0];
}

static separate int compare(const void *left, const void *right)
{
	work(40 * MILLION);
	return returns;
}

/* The linker marks both ends of this section. */
extern const char __start_template[], __stop_template[];

static separate __attribute__((used, section("template"))) void pattern(unsigned long instructions)
{
	spin(instructions);
}

static void run_made_code(char **names)
{
	size_t size = (uintptr_t)__stop_template - (uintptr_t)__start_template;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = *names ? fopen(path, "w") : NULL;
	if (code == MAP_FAILED || (*names && !map))
		err(1, "cannot make code");
	memcpy(code, __start_template, size);
	__builtin___clear_cache(code, code + size);
	for (; *names; names++)
		fprintf(map, "%jx %zx %s\n", (uintmax_t)(uintptr_t)code, size, *names);
	if (map)
		fclose(map);
	((void (*)(unsigned long))code)(20 * MILLION);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	int pair[2] = {};
	pthread_t thread;

	if (!strcmp(mode, "calls")) {
		light(NULL);
		heavy();
		recurse(5);
		qsort(pair, 2, sizeof(*pair), compare);
	} else if (!strcmp(mode, "deep")) {
		recurse(100);
	} else if (!strcmp(mode, "threads") && !pthread_create(&thread, NULL, light, NULL)) {
		heavy();
		pthread_join(thread, NULL);
	} else if (!strcmp(mode, "jit")) {
		run_made_code(argv + 2);
	} else {
		errx(2, "usage: callers calls | deep | threads | jit [NAME...]");
	}
	return 0;
}
