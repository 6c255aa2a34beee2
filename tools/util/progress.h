/* SPDX-License-Identifier: GPL-2.0 */
/* A line on the terminal that shows how far long work has come. */
#ifndef UTIL_PROGRESS_H
#define UTIL_PROGRESS_H

#include <stdint.h>

/*
 * The line appears only if standard error is a terminal and the work has lasted
 * half a second. @total is 0 if unknown. This is cheap to call often.
 */
void progress(const char *what, uint64_t done, uint64_t total);
void progress_end(void);

#endif
