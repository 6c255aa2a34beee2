/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From an address in a process or in the kernel to a location in the recording.
 * Functions are looked up as they are met, so that each commit has their names.
 * Source lines cost more, and can wait for the end.
 *
 * Give mappings, loads and samples in order of time, which is CLOCK_MONOTONIC.
 */
#ifndef CAPTURE_LOCATOR_H
#define CAPTURE_LOCATOR_H

#include "capture/symbols/kernel_code.h"
#include "capture/symbols/mapped.h"
#include "capture/write/write.h"

/* In place of a pid. */
#define LOCATOR_KERNEL	(-2)
#define LOCATOR_NOWHERE	(-1)

struct locator;

/* @kernel is NULL if no event counts there. It must outlast the locator. */
struct locator *locator_new(struct writer *writer, struct kernel_code *kernel);
/* Look up what is still missing, and free. */
void locator_finish(struct locator *locator);

/* As mapping_hold(), ahead of locator_map(). It alone may be called from another thread. */
void locator_hold(struct locator *locator, const struct mapping *mapping);
void locator_map(struct locator *locator, pid_t pid, const struct mapping *mapping);
/* For a process that was there before us. */
void locator_read_maps(struct locator *locator, pid_t pid);
void locator_fork(struct locator *locator, pid_t parent, pid_t child);
/* At an exec or an exit. */
void locator_forget(struct locator *locator, pid_t pid);
/* Some of the three above were missed. Each process's maps are read anew when next needed. */
void locator_lose_track(struct locator *locator);

/* As symfile_is_frameless(). */
bool locator_is_frameless(struct locator *locator, pid_t pid, uint64_t address);

/* The moment of the samples that follow. */
void locator_set_time(struct locator *locator, uint64_t time_ns);
/* The stack that is @address called from @caller. */
unsigned int locator_stack(struct locator *locator, unsigned int caller, pid_t pid, uint64_t address);

#endif
