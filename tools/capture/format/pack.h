/* SPDX-License-Identifier: GPL-2.0 */
/* Packs and unpacks the numbers in a batch, as unsigned LEB128, with zigzag for differences. */
#ifndef CAPTURE_PACK_H
#define CAPTURE_PACK_H

#include "common.h"

#define VARINT_MAX	10UL

struct buffer {
	uint8_t *data;
	size_t size, room;
};

/* Make room for @more bytes and return where they go. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (!buffer->data || buffer->size + more > buffer->room) {
		buffer->room = 2 * (buffer->size + more) + 1;
		buffer->data = xreallocarray(buffer->data, buffer->room, 1);
	}
	return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

static inline size_t varint_size(uint64_t value)
{
	return (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
}

static inline void pack(struct buffer *buffer, uint64_t value)
{
	uint8_t *at = buffer_reserve(buffer, VARINT_MAX);

	buffer->size += put_varint(at, value) - at;
}

static inline void pack_difference(struct buffer *buffer, uint64_t value, uint64_t base)
{
	uint64_t difference = value - base;

	pack(buffer, difference << 1 ^ -(difference >> 63));
}

/* Reading past the end gives zeroes and sets @bad, so one check serves a whole record. */
struct cursor {
	const uint8_t *at, *end;
	bool bad;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .at = data, .end = size ? (const uint8_t *)data + size : data };
}

static inline bool cursor_more(const struct cursor *cursor)
{
	return cursor->at != cursor->end;
}

static inline uint64_t cursor_spoil(struct cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->bad = true;
	return 0;
}

static inline uint64_t unpack(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && cursor_more(cursor); shift += 7) {
		uint64_t byte = *cursor->at++;

		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	return cursor_spoil(cursor);
}

/* Unpack an index into an array of @count entries. One that is out of range spoils the cursor. */
static inline uint64_t unpack_below(struct cursor *cursor, uint64_t count)
{
	uint64_t value = unpack(cursor);

	return value < count ? value : cursor_spoil(cursor);
}

static inline uint64_t unpack_difference(struct cursor *cursor, uint64_t base)
{
	uint64_t value = unpack(cursor);

	return base + (value >> 1 ^ -(value & 1));
}

/* Unpack a length, and return a cursor over that many of the bytes that follow. */
static inline struct cursor unpack_bytes(struct cursor *cursor)
{
	uint64_t size = unpack(cursor);
	const uint8_t *start = cursor->at;

	if (size > (uint64_t)(cursor->end - start))
		size = cursor_spoil(cursor);
	else if (size)
		cursor->at += size;
	return cursor_over(start, size);
}

#endif
