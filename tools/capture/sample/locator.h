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

/* These stand for a pid where an address is the kernel's, or in no address space that we know. */
#define LOCATOR_KERNEL	(-2)
#define LOCATOR_NOWHERE	(-1)

struct locator;

/* @kernel is NULL if no event counts there. It must outlast the locator. */
struct locator *locator_new(struct writer *writer, struct kernel_code *kernel, bool stacks);
/* Look up what is still missing, and free. */
void locator_finish(struct locator *locator);

/* Keep a file within reach until locator_map(). Only this call may come from another thread. */
void locator_hold(struct locator *locator, const struct mapping *mapping);
void locator_map(struct locator *locator, pid_t pid, const struct mapping *mapping);
/* Read a running process's mappings from /proc. Returns false if it has ended. */
bool locator_read_maps(struct locator *locator, pid_t pid);
void locator_fork(struct locator *locator, pid_t parent, pid_t child);
/* Forget a process's mappings, at an exec or an exit. */
void locator_forget(struct locator *locator, pid_t pid);
/*
 * Some mappings, forks or execs between now and @until_ns, which has passed, were lost.
 * Samples go to the module "[lost]" until their process has been read from /proc or has
 * run exec.
 */
void locator_lose_track(struct locator *locator, uint64_t until_ns);

/* Whether a process may have code at @address, and how to find the caller of that code. */
bool locator_is_code(struct locator *locator, pid_t pid, uint64_t address);
struct frame_rule locator_frame_rule(struct locator *locator, pid_t pid, uint64_t address);

/* Set the time of the samples, mappings, forks and execs that follow. */
void locator_set_time(struct locator *locator, uint64_t time_ns);
/* Returns the id of the stack in which the stack @caller, or 0 for none, has called @address. */
unsigned int locator_stack(struct locator *locator, unsigned int caller, pid_t pid, uint64_t address);
/* Returns the id of a stack that stands for callers which could not be found. */
unsigned int locator_truncated(struct locator *locator);

#endif
