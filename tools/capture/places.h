/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From an address in a process or in the kernel to a location in the recording.
 * Functions are looked up as they are met, so that each commit has their names.
 * Source lines cost more, and can wait for the end.
 *
 * Give mappings, loads and samples in order of time, which is CLOCK_MONOTONIC.
 */
#ifndef CAPTURE_PLACES_H
#define CAPTURE_PLACES_H

#include "kernel_code.h"
#include "mapped.h"
#include "write.h"

/* In place of a pid. */
#define PLACES_KERNEL	(-2)
#define PLACES_NOWHERE	(-1)

struct places;

/* @kernel is NULL if no event counts there. It must outlast the places. */
struct places *places_new(struct writer *writer, struct kernel_code *kernel);
/* Look up what is still missing, and free. */
void places_finish(struct places *places);

/* As mapping_hold(), ahead of places_map(). It alone may be called from another thread. */
void places_hold(struct places *places, const struct mapping *mapping);
void places_map(struct places *places, pid_t pid, const struct mapping *mapping);
/* For a process that was there before us. */
void places_read_maps(struct places *places, pid_t pid);
void places_fork(struct places *places, pid_t parent, pid_t child);
/* At an exec or an exit. */
void places_forget(struct places *places, pid_t pid);
/* Some of the three above were missed. Each process's maps are read anew when next needed. */
void places_lose_track(struct places *places);

/* As symfile_is_frameless(). */
bool places_is_frameless(struct places *places, pid_t pid, uint64_t address);

/* The moment of the samples that follow. */
void places_set_time(struct places *places, uint64_t time_ns);
/* The stack that is @address called from @caller. */
unsigned int places_stack(struct places *places, unsigned int caller, pid_t pid, uint64_t address);

#endif
