/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How a program's regions reach "invpkg record".
 *
 * The recorder binds an abstract AF_UNIX datagram socket, and puts its name,
 * without the leading NUL, in the environment. Each thread sends a datagram of
 * finished calls when it has a full batch, when a call ends and the last datagram
 * is older than REGION_WIRE_MAX_AGE_NS, and when it or its process exits. A send
 * blocks while the socket is full, and stops for good once the recorder has gone.
 * Anyone can send to the socket: the recorder checks sizes and takes the sender
 * from SCM_CREDENTIALS.
 */
#ifndef INVPKG_REGION_WIRE_H
#define INVPKG_REGION_WIRE_H

#include <stdint.h>

#include "invpkg_region.h"
#include "uapi/invpkg.h"

#define REGION_WIRE_ENV		"INVPKG_REGION_SOCKET"
#define REGION_WIRE_VERSION	1
#define REGION_WIRE_MAX_CALLS	128
#define REGION_WIRE_MAX_AGE_NS	100000000

/* An event was not counted for part of the call, so its values are too low. */
#define REGION_CALL_PARTIAL	(1 << 0)

/* One begin and its end. Inner calls come before the call that holds them. */
struct region_call {
	uint64_t begin_ns;			/* CLOCK_MONOTONIC */
	uint64_t end_ns;
	uint64_t value[INVPKG_MAX_COUNTERS];	/* inner calls included */
	uint32_t depth;				/* 0 is outermost */
	uint32_t flags;
	char name[INVPKG_REGION_MAX_NAME + 1];
};

/* A datagram ends after @nr_calls calls. */
struct region_batch {
	uint32_t version;
	int32_t tid;				/* in the sender's namespace */
	uint32_t nr_events;			/* 0 if nothing could be counted */
	uint32_t nr_calls;
	char event[INVPKG_MAX_COUNTERS][INVPKG_NAME_LEN];
	struct region_call call[REGION_WIRE_MAX_CALLS];
};

#endif /* INVPKG_REGION_WIRE_H */
