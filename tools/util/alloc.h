/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that cannot fail: running out of memory ends the program. */
#ifndef UTIL_ALLOC_H
#define UTIL_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

#include "compiler.h"

/* Returns @memory, the result of any allocator, unless that is NULL. */
void *allocated(void *memory);

void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *format, ...);
__printf(1, 0) char *xvasprintf(const char *format, va_list args);

/* Adds to *@text, which is NULL or was allocated, with @separator in between. */
__printf(3, 4) void append(char **text, const char *separator, const char *format, ...);

#endif
