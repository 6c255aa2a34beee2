// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sends finished calls to "invpkg record". */
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "region.h"

struct region_outbox {
	uint64_t sent_ns;
	struct region_batch batch;
};

static struct sockaddr_un recorder = { .sun_family = AF_UNIX };
static socklen_t recorder_size;
static atomic_bool recording;

bool invpkg_region_recorder_init(void)
{
	const char *name = secure_getenv(REGION_WIRE_ENV);
	size_t length = name ? strlen(name) : 0;

	if (!length || length >= sizeof(recorder.sun_path))
		return false;
	memcpy(recorder.sun_path + 1, name, length);
	recorder_size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
	recording = true;
	return true;
}

/* Returns NULL if nobody records. */
struct region_outbox *invpkg_region_outbox_new(const struct region_counter *counter)
{
	struct region_outbox *outbox = recording ? calloc(1, sizeof(*outbox)) : NULL;

	if (!outbox)
		return NULL;
	outbox->batch.version = REGION_WIRE_VERSION;
	outbox->batch.tid = gettid();
	outbox->batch.nr_events = counter->nr_events;
	for (unsigned int i = 0; i < counter->nr_events; i++)
		snprintf(outbox->batch.event[i], INVPKG_NAME_LEN, "%s",
			 invpkg_region_column_name(counter->column[i]));
	return outbox;
}

/* The socket is not kept: the program may close descriptors that it did not open. */
static void send_batch(const struct region_batch *batch)
{
	size_t size = offsetof(struct region_batch, call) + batch->nr_calls * sizeof(*batch->call);
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return;
	if (TEMP_FAILURE_RETRY(sendto(fd, batch, size, MSG_NOSIGNAL, (struct sockaddr *)&recorder,
				      recorder_size)) < 0 && errno == ECONNREFUSED)
		recording = false;
	close(fd);
}

void invpkg_region_outbox_flush(struct region_outbox *outbox)
{
	if (!outbox)
		return;
	if (outbox->batch.nr_calls && recording)
		send_batch(&outbox->batch);
	outbox->batch.nr_calls = 0;
}

void invpkg_region_outbox_put(struct region_outbox *outbox, const struct region_call *call)
{
	struct region_batch *batch = &outbox->batch;

	batch->call[batch->nr_calls++] = *call;
	if (batch->nr_calls == REGION_WIRE_MAX_CALLS ||
	    call->end_ns - outbox->sent_ns > REGION_WIRE_MAX_AGE_NS) {
		invpkg_region_outbox_flush(outbox);
		outbox->sent_ns = call->end_ns;
	}
}
