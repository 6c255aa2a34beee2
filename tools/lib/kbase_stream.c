// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Turns the packets of kbase's timeline stream into events. The messages' numbers
 * change between releases, so they are learnt from the stream's first packet.
 */
#include <errno.h>
#include <string.h>

#include "kbase_stream.h"

#define PACKET_STREAM(word)	((word) & 0xff)
#define PACKET_TYPE(word)	((word) >> 16 & 0x7)
#define PACKET_CLASS(word)	((word) >> 19 & 0x7f)
#define PACKET_LENGTH(word)	((word) & 0xffffff)
#define PACKET_NUMBERED(word)	((word) >> 24 & 1)
#define PACKET_HEADER_SIZE	8

enum { STREAM_KERNEL = 1, CLASS_OBJECTS = 0, TYPE_DIRECTORY = 0 };

enum meaning {
	UNDESCRIBED, IGNORED, NEW_CONTEXT, DELETE_CONTEXT, NEW_SLOT, CONTEXT_IN, JOB_IN, JOB_OUT,
	CONTEXT_OUT, GROUP_IN, GROUP_OUT, RESET, NR_MEANINGS
};

/* A later release may add arguments after @types. */
static const struct {
	const char *name, *types;
} known[NR_MEANINGS] = {
	[NEW_CONTEXT]	 = { "KBASE_TL_NEW_CTX", "pII" },
	[DELETE_CONTEXT] = { "KBASE_TL_DEL_CTX", "p" },
	[NEW_SLOT]	 = { "KBASE_TL_NEW_LPU", "pI" },
	[CONTEXT_IN]	 = { "KBASE_TL_RET_CTX_LPU", "pp" },
	[JOB_IN]	 = { "KBASE_TL_RET_ATOM_LPU", "pp" },
	[JOB_OUT]	 = { "KBASE_TL_NRET_ATOM_LPU", "pp" },
	[CONTEXT_OUT]	 = { "KBASE_TL_NRET_CTX_LPU", "pp" },
	[GROUP_IN]	 = { "KBASE_TL_KBASE_DEVICE_PROGRAM_CSG", "IIII" },
	[GROUP_OUT]	 = { "KBASE_TL_KBASE_DEVICE_DEPROGRAM_CSG", "II" },
	[RESET]		 = { "KBASE_JD_GPU_SOFT_RESET", "" },
};

/* A read past @end gives zeros, and sets @overrun. */
struct reader {
	const uint8_t *at, *end;
	bool overrun;
};

static const uint8_t *skip(struct reader *reader, size_t size)
{
	reader->overrun |= size > (size_t)(reader->end - reader->at);
	if (reader->overrun)
		return NULL;
	reader->at += size;
	return reader->at - size;
}

static inline uint64_t take(struct reader *reader, size_t size)
{
	const uint8_t *bytes = skip(reader, size);
	uint64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static const char *take_string(struct reader *reader)
{
	size_t size = take(reader, 4);
	const char *text = (const char *)skip(reader, size);

	return text && size && !text[size - 1] ? text : "";
}

static int describe(struct kbase_message *message, const char *name, const char *types)
{
	size_t count = strlen(types);

	/* Such a message is an error only if it is ever sent. */
	if (*types++ != '@' || count > sizeof(message->types) || types[strspn(types, "pILs")])
		*message = (struct kbase_message){};
	else
		*message = (struct kbase_message){ .meaning = IGNORED };
	if (message->meaning)
		memcpy(message->types, types, count);
	for (unsigned int i = NEW_CONTEXT; i < NR_MEANINGS; i++) {
		if (strcmp(name, known[i].name) != 0)
			continue;
		if (!message->meaning || strncmp(types, known[i].types, strlen(known[i].types)) != 0)
			return -EPROTO;
		message->meaning = i;
	}
	return 0;
}

static int read_directory(struct kbase_stream *stream, struct reader *reader)
{
	take(reader, 1);
	stream->pointer_size = take(reader, 1);
	if (stream->pointer_size != 4 && stream->pointer_size != 8)
		return -EPROTO;
	for (uint32_t count = take(reader, 4); count; count--) {
		uint32_t number = take(reader, 4);
		const char *name = take_string(reader), *types;

		take_string(reader);
		types = take_string(reader);
		take_string(reader);
		if (reader->overrun || number >= KBASE_MAX_MESSAGES ||
		    describe(&stream->messages[number], name, types))
			return -EPROTO;
	}
	return 0;
}

static uint32_t find_slot(const struct kbase_stream *stream, uint64_t address)
{
	uint32_t slot = 0;

	while (slot < KBASE_MAX_SLOTS && stream->slots[slot] != address)
		slot++;
	return slot;
}

/* Returns whether the message completes @event. */
static bool interpret(struct kbase_stream *stream, enum meaning meaning, const uint64_t *arguments,
		      struct kbase_event *event)
{
	switch (meaning) {
	case NEW_CONTEXT:
		event->type = KBASE_CONTEXT_MADE;
		event->address = arguments[0];
		event->id = arguments[1];
		event->pid = arguments[2];
		return true;
	case DELETE_CONTEXT:
		event->type = KBASE_CONTEXT_GONE;
		event->address = arguments[0];
		return true;
	case NEW_SLOT:
		if (arguments[1] < KBASE_MAX_SLOTS)
			stream->slots[arguments[1]] = arguments[0];
		return false;
	case CONTEXT_IN:
		stream->entering = *event;
		stream->entering.address = arguments[0];
		return false;
	case JOB_IN:
		*event = stream->entering;
		stream->entering.address = 0;
		event->type = KBASE_JOB_IN;
		event->job = arguments[0];
		event->slot = find_slot(stream, arguments[1]);
		/* The stream can begin between the two messages. */
		return event->address;
	case JOB_OUT:
		stream->leaving = arguments[0];
		return false;
	case CONTEXT_OUT:
		event->type = KBASE_JOB_OUT;
		event->address = arguments[0];
		event->job = stream->leaving;
		event->slot = find_slot(stream, arguments[1]);
		return true;
	case GROUP_IN:
		event->type = KBASE_GROUP_IN;
		event->id = arguments[1];
		event->slot = arguments[3];
		return true;
	case GROUP_OUT:
		event->type = KBASE_GROUP_OUT;
		event->slot = arguments[1];
		return true;
	case RESET:
		event->type = KBASE_GPU_RESET;
		return true;
	default:
		return false;
	}
}

static int read_message(struct kbase_stream *stream, struct reader *reader, kbase_event_fn *fn,
			void *data)
{
	uint32_t number = take(reader, 4);
	struct kbase_event event = { .time_ns = take(reader, 8) };
	const struct kbase_message *message = &stream->messages[number % KBASE_MAX_MESSAGES];
	uint64_t arguments[KBASE_MAX_ARGUMENTS], *argument = arguments;

	if (number >= KBASE_MAX_MESSAGES || message->meaning == UNDESCRIBED)
		return -EPROTO;
	memset(arguments, 0, 4 * sizeof(*arguments));
	for (const char *type = message->types; *type; type++, argument++) {
		if (*type == 's')
			take_string(reader);
		else if (*type == 'I' || (*type == 'p' && stream->pointer_size == 4))
			*argument = take(reader, 4);
		else
			*argument = take(reader, 8);
	}
	if (reader->overrun)
		return -EPROTO;
	if (!interpret(stream, message->meaning, arguments, &event))
		return 0;
	return event.slot < KBASE_MAX_SLOTS ? fn(&event, data) : -EPROTO;
}

static int read_packet(struct kbase_stream *stream, uint32_t kind, bool numbered,
		       struct reader *reader, kbase_event_fn *fn, void *data)
{
	int err = 0;

	if (PACKET_STREAM(kind) != STREAM_KERNEL || PACKET_CLASS(kind) != CLASS_OBJECTS)
		return 0;
	if (PACKET_TYPE(kind) == TYPE_DIRECTORY)
		return read_directory(stream, reader);
	if (numbered && take(reader, 4) != stream->next_packet++)
		return -EPIPE;
	while (!err && reader->at < reader->end)
		err = read_message(stream, reader, fn, data);
	return err;
}

int invpkg_kbase_parse(struct kbase_stream *stream, kbase_event_fn *fn, void *data)
{
	size_t used = 0;

	while (stream->size - used >= PACKET_HEADER_SIZE) {
		struct reader reader = { stream->data + used, stream->data + stream->size, false };
		uint32_t kind = take(&reader, 4), size = take(&reader, 4);
		int err;

		if (PACKET_LENGTH(size) > KBASE_MAX_PACKET / 2)
			return -EPROTO;
		if (PACKET_LENGTH(size) > (size_t)(reader.end - reader.at))
			break;
		reader.end = reader.at + PACKET_LENGTH(size);
		err = read_packet(stream, kind, PACKET_NUMBERED(size), &reader, fn, data);
		if (err)
			return err;
		used = reader.end - stream->data;
	}
	stream->size -= used;
	memmove(stream->data, stream->data + used, stream->size);
	return 0;
}
