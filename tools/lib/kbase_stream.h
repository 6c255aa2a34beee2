/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parser of kbase's timeline stream. It does no I/O, and trusts nothing that it reads. */
#ifndef INVPKG_KBASE_STREAM_H
#define INVPKG_KBASE_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KBASE_MAX_SLOTS		32
#define KBASE_MAX_MESSAGES	256
#define KBASE_MAX_ARGUMENTS	31
/* A packet of messages has 4 KiB, but the one that describes them all has some 20. */
#define KBASE_MAX_PACKET	(256 * 1024)

enum kbase_event_type {
	KBASE_CONTEXT_MADE,	/* @address, @id, and @pid if the context is older than the stream */
	KBASE_CONTEXT_GONE,	/* @address */
	KBASE_JOB_IN,		/* the context at @address has put @job in @slot */
	KBASE_JOB_OUT,		/* likewise */
	KBASE_GROUP_IN,		/* a group of context @id has taken @slot */
	KBASE_GROUP_OUT,	/* @slot */
	KBASE_GPU_RESET,
};

/* @address and @job are kernel addresses. They serve as names, and must not leave the library. */
struct kbase_event {
	enum kbase_event_type type;
	uint32_t id, pid, slot;
	uint64_t time_ns, address, job;
};

typedef int kbase_event_fn(const struct kbase_event *event, void *data);

/* All zeros is the state before the first byte. */
struct kbase_stream {
	struct kbase_message {
		uint8_t meaning;
		/* A letter for each argument, as in the stream. */
		char types[KBASE_MAX_ARGUMENTS + 1];
	} messages[KBASE_MAX_MESSAGES];
	unsigned int pointer_size;
	uint32_t next_packet;
	uint64_t slots[KBASE_MAX_SLOTS];
	/* kbase tells of a job in two messages, and these keep the first. */
	struct kbase_event entering;
	uint64_t leaving;
	/* The caller appends to @data, and raises @size. */
	size_t size;
	uint8_t data[KBASE_MAX_PACKET];
};

/*
 * Consumes the whole packets in @stream->data. Returns -EPIPE if packets were lost,
 * -EPROTO if the stream makes no sense, or @fn's error. Nothing can be parsed after that.
 */
int invpkg_kbase_parse(struct kbase_stream *stream, kbase_event_fn *fn, void *data);

#endif
