/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Errors, and other messages for the user.
 *
 * A function that can fail returns a negative errno value or NULL, and leaves a
 * sentence with error_set(). A caller that cannot go on gives that to fatal().
 */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include "compiler.h"

#define EXIT_USAGE	2

/* Sets this thread's error_message(), which may be an argument, and returns @error. */
__printf(2, 3) int error_set(int error, const char *format, ...);
const char *error_message(void);

/*
 * These print one line on standard error, after "invpkg: ". %m works. The whole
 * line is escaped for the terminal, so arguments may be untrusted.
 */
__printf(1, 2) void notice(const char *format, ...);
__printf(1, 2) _Noreturn void fatal(const char *format, ...);
__printf(1, 2) _Noreturn void usage_error(const char *format, ...);

#endif
