/* SPDX-License-Identifier: GPL-2.0 */
/* The hardware that "list" and "explain" are about. */
#ifndef CMD_SUBJECT_H
#define CMD_SUBJECT_H

#include "options.h"

struct subject {
	/* This machine, unless --cpu or --gpu names other hardware. */
	struct machine machine;
	bool cpu_named, gpu_named;
};

extern const struct argp subject_argp;	/* struct subject: --cpu, --gpu */

/* Exits with error_message() if @result is negative, and returns it if not. */
int subject_check(int result);

#endif
