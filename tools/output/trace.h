/* SPDX-License-Identifier: GPL-2.0 */
/* These write a recording in the formats of other viewers, and exit if it cannot be read. */
#ifndef OUTPUT_TRACE_H
#define OUTPUT_TRACE_H

#include <stdio.h>

#include "capture/read/read.h"

/* Writes the Trace Event Format, for Perfetto. @step_ns is as for capture_timeline(). */
void trace_write(FILE *file, struct capture *capture, const struct capture_window *window,
		 uint64_t step_ns);

/* Writes a line for each stack, for flame graphs. @event belongs to capture.sampled_plan. */
void folded_write(FILE *file, struct capture *capture, const struct capture_window *window,
		  const struct event *event);

#endif
