/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every subcommand needs. The command's own helpers do not return errors:
 * they print the cause and exit.
 */
#ifndef UTIL_CLI_H
#define UTIL_CLI_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#endif
#ifndef __printf
#define __printf(a, b)	__attribute__((__format__(printf, a, b)))
#endif

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

#define EXIT_USAGE	2

/* argv[0] is "invpkg NAME". Each returns the exit status. */
int cmd_compare(int argc, char **argv);
int cmd_doctor(int argc, char **argv);
int cmd_explain(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_ps(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_watch(int argc, char **argv);

/*
 * One line on standard error, after "invpkg: ". %m works. The whole line is
 * escaped for the terminal, so arguments may be untrusted.
 */
__printf(1, 2) void notice(const char *format, ...);
__printf(1, 2) _Noreturn void fatal(const char *format, ...);
__printf(1, 2) _Noreturn void usage_error(const char *format, ...);

void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
/* Makes room for one more in an array of @count that only this has allocated. */
void *xgrow(void *array, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *format, ...);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);

/* Adds to *@text, which is NULL or was allocated, with @separator in between. */
__printf(3, 4) void append(char **text, const char *separator, const char *format, ...);

/* CLOCK_MONOTONIC, the clock of every time that the module gives. */
uint64_t now_ns(void);

/*
 * Shows how far long work has come, if standard error is a terminal and the
 * work has lasted half a second. @total is 0 if unknown. Cheap to call often.
 */
void progress(const char *what, uint64_t done, uint64_t total);
void progress_end(void);

#endif
