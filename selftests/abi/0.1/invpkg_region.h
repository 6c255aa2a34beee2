/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Named, nestable regions of a program. Include <invpkg.h> rather than this file. */
#ifndef INVPKG_REGION_H
#define INVPKG_REGION_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INVPKG_REGION_MAX_NAME		63	/* bytes */
#define INVPKG_REGION_MAX_DEPTH		64
#define INVPKG_REGION_MAX_REGIONS	4096	/* in one thread */

/*
 * Each thread counts what it does between a begin and its end, nested regions
 * included. The totals go to standard error at exit, for each thread and merged
 * over threads. The environment can change that:
 *
 *	INVPKG_REGION_EVENTS	as for invpkg_self_open()
 *	INVPKG_REGION_OUTPUT	a file to append the totals to; empty for none
 *
 * Where events cannot be counted, regions still keep calls and time, and the
 * totals say why. These calls are not async-signal-safe.
 *
 * -EINVAL: @name is empty, or the innermost open region has another name.
 * -ENAMETOOLONG, -E2BIG: past a limit above. A failed call changes nothing.
 */
int invpkg_region_begin(const char *name);
int invpkg_region_end(const char *name);

/* Prints the totals so far. Other threads' latest calls may be missing. */
int invpkg_region_print(FILE *file);

#ifdef __cplusplus
}
#endif

#endif /* INVPKG_REGION_H */
