/* SPDX-License-Identifier: GPL-2.0 */
/* These functions compose the sentence that error_message() returns. */
#ifndef METRICS_FAILURE_H
#define METRICS_FAILURE_H

#include <errno.h>

#include "metrics.h"

/* error_message() may be among the arguments, to add to what it says. */
void failure_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define failure(...)	(failure_set(__VA_ARGS__), -EINVAL)

/* The search for the name that the user meant. Zero all but @typed. */
struct nearest {
	const char *typed;
	char best[80];
	unsigned int distance;
};

void nearest_offer(struct nearest *nearest, const char *prefix, const char *name);
/* Fail with "unknown @what 'NAME'", and a suggestion if there is a near one. */
int failure_unknown(const char *what, const struct nearest *nearest);

#endif
