/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's own counters. Include <invpkg.h> rather than this file. */
#ifndef INVPKG_SELF_H
#define INVPKG_SELF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct invpkg_self;

/*
 * Starts counting @events for the calling thread: up to eight of perf's generic
 * names, Arm's names or rNNN, each with an optional :u or :k, with commas between them.
 * An event that means different things on two kinds of core is counted only on the
 * kind that the thread is on now.
 *
 * -ENODEV: the module is not loaded. -ENOENT: no event has such a name.
 * -EOPNOTSUPP: no core here has one of the events. -ENOSPC: they do not fit on
 * the counters. -EBUSY: not beside another session on this thread.
 */
int invpkg_self_open(const char *events, struct invpkg_self **self);

/*
 * Stores the counts since invpkg_self_open(), in the order asked for. It is
 * async-signal-safe.
 *
 * -ESRCH: the caller is not the thread that opened @self; a child of fork()
 * opens its own. -ENODATA: an event was not counted for some of the time, so
 * the values, which are still stored, are too low.
 */
int invpkg_self_read(struct invpkg_self *self, uint64_t *values);

/* Stores the run time during which an event was not counted. It is a system call. */
int invpkg_self_missed_ns(struct invpkg_self *self, uint64_t *ns);

/* 1 if reads take the registers directly, 0 if each is a system call. */
int invpkg_self_is_direct(const struct invpkg_self *self);

/* Any thread may close @self, and so may a child of fork(). NULL is allowed. */
void invpkg_self_close(struct invpkg_self *self);

#ifdef __cplusplus
}
#endif

#endif /* INVPKG_SELF_H */
