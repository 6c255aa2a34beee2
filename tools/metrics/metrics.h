/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This layer gives names and formulas to counts. Nothing here prints or talks to the kernel.
 *
 *	machine.h	the hardware that counted
 *	plan.h		what to count, and in which groups
 *	counts.h	the counts of one task, function or interval
 *	report.h	metrics, evaluated on counts
 *	quantity.h	an event or a metric
 *	figure.h	the value of either, with its state
 *
 * A function that can fail returns a negative errno value or NULL, and leaves
 * a sentence for the user in error_message(). Running out of memory ends the
 * program. Every string and object that is handed out lives as long as the
 * plan that it came from. None of this is thread-safe.
 */
#ifndef METRICS_METRICS_H
#define METRICS_METRICS_H

#include "quantity.h"
#include "util/util.h"

#endif
