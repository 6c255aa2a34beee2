// SPDX-License-Identifier: GPL-2.0
/*
 * kbase-survey [STREAM]: prints what kbase says of its GPU and its counters, and a second of
 * its timeline, for us to support a GPU that we have never seen. With STREAM, it prints only
 * the timeline, from that file.
 *
 * The kernel's messages have addresses and process ids, so they are only counted. Of the
 * firmware's arguments, one that is wide enough for an address becomes an ordinal, such as
 * #3, which still shows where the same value comes again.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/clock.h"
#include "kbase_device.h"

#define STREAM_FIRMWARE_FLAG	(1 << 3)
#define STREAM_FIRMWARE		2
#define TYPE_DIRECTORY		0
#define MAX_MESSAGES		256
#define MAX_SHOWN		300
#define MAX_BYTES		(4 << 20)
#define SURVEY_NS		1000000000

/* A stream has a directory for each class of its messages. */
static struct message {
	const char *name, *types, *arguments;
	unsigned int seen;
} messages[STREAM_FIRMWARE + 1][2][MAX_MESSAGES];

struct bytes {
	const uint8_t *at, *end;
	bool bad;
};

static uint64_t take_number(struct bytes *bytes, size_t size)
{
	uint64_t value = 0;

	bytes->bad |= size > (size_t)(bytes->end - bytes->at);
	if (!bytes->bad) {
		memcpy(&value, bytes->at, size);
		bytes->at += size;
	}
	return value;
}

/* The text is empty unless it is all printable. */
static const char *take_text(struct bytes *bytes)
{
	size_t size = take_number(bytes, 4);
	const char *text = (const char *)bytes->at;

	bytes->bad |= size > (size_t)(bytes->end - bytes->at);
	if (bytes->bad || !size)
		return "";
	bytes->at += size;
	for (size_t i = 0; i < size - 1; i++)
		if (text[i] && (text[i] < ' ' || text[i] > '~'))
			return "";
	return text[size - 1] ? "" : text;
}

static unsigned int ordinal_of(uint64_t value)
{
	static uint64_t values[MAX_SHOWN * 4];
	static unsigned int count;
	unsigned int i = 0;

	while (i < count && values[i] != value)
		i++;
	if (i == count && count < sizeof(values) / sizeof(*values))
		values[count++] = value;
	return i + 1;
}

static void read_directory(struct message *directory, struct bytes *bytes, size_t *pointer_size)
{
	take_number(bytes, 1);
	*pointer_size = take_number(bytes, 1) == 4 ? 4 : 8;
	for (uint32_t count = take_number(bytes, 4); count && !bytes->bad; count--) {
		uint32_t number = take_number(bytes, 4);
		struct message message = { .name = take_text(bytes) };

		take_text(bytes);
		message.types = take_text(bytes);
		message.arguments = take_text(bytes);
		if (number < MAX_MESSAGES && !bytes->bad)
			directory[number] = message;
	}
}

static void read_argument(struct bytes *bytes, char type, size_t pointer_size, bool show)
{
	size_t size = type == 'p' ? pointer_size : type == 'B' ? 1 : type == 'H' ? 2 :
		      type == 'I' ? 4 : 8;
	uint64_t value;

	bytes->bad |= !strchr("@spBHILQ", type);
	if (type == 's')
		take_text(bytes);
	if (type == 's' || type == '@')
		return;
	value = take_number(bytes, size);
	if (show && value && (type == 'p' || size == 8))
		printf(" #%u", ordinal_of(value));
	else if (show)
		printf(" %" PRIu64, value);
}

static void read_message(struct message *directory, struct bytes *bytes, size_t pointer_size,
			 bool firmware)
{
	static unsigned int shown;
	static uint64_t first_time;
	uint32_t number = take_number(bytes, 4);
	uint64_t time = take_number(bytes, 8);
	struct message *message = &directory[number % MAX_MESSAGES];
	bool show;

	bytes->bad |= number >= MAX_MESSAGES || !message->name;
	if (bytes->bad)
		return;
	message->seen++;
	show = firmware && shown++ < MAX_SHOWN;
	if (show) {
		first_time = first_time ?: time;
		printf("at %" PRId64 ": %s", (int64_t)(time - first_time), message->name);
	}
	for (const char *type = message->types; *type && !bytes->bad; type++)
		read_argument(bytes, *type, pointer_size, show);
	if (show)
		putchar('\n');
}

static void print_directories(void)
{
	for (unsigned int stream = 0; stream <= STREAM_FIRMWARE; stream++) {
		for (unsigned int i = 0; i < 2 * MAX_MESSAGES; i++) {
			const struct message *m = &messages[stream][i / MAX_MESSAGES][i % MAX_MESSAGES];

			if (m->name)
				printf("%s message %u: %s %s (%s), seen %u\n",
				       stream == STREAM_FIRMWARE ? "firmware" : "kernel",
				       i % MAX_MESSAGES, m->name, m->types, m->arguments, m->seen);
		}
	}
}

static void print_timeline(const uint8_t *data, size_t size)
{
	struct bytes all = { data, data + size, false };
	size_t pointer_sizes[STREAM_FIRMWARE + 1] = {};
	unsigned int unread = 0;

	while (all.end - all.at >= 8) {
		uint32_t kind = take_number(&all, 4), length = take_number(&all, 4);
		unsigned int stream = kind & 0xff, class = kind >> 19 & 0x7f;
		struct bytes packet = { .at = all.at };

		if ((length & 0xffffff) > (size_t)(all.end - all.at))
			break;
		all.at += length & 0xffffff;
		packet.end = all.at;
		packet.bad = stream > STREAM_FIRMWARE || class > 1;
		if (!packet.bad && (kind >> 16 & 7) == TYPE_DIRECTORY) {
			read_directory(messages[stream][class], &packet, &pointer_sizes[stream]);
			packet.at = packet.end;
		} else if (length >> 24 & 1) {
			take_number(&packet, 4);	/* the packet's number */
		}
		while (!packet.bad && packet.at < packet.end)
			read_message(messages[stream][class], &packet, pointer_sizes[stream],
				     stream == STREAM_FIRMWARE);
		unread += packet.bad;
	}
	print_directories();
	printf("timeline: %zu bytes, %u packets not understood\n", size, unread);
}

/* Reads until the end of the file, or until nothing has come for @patience_ms. */
static size_t read_waiting(int fd, uint8_t *data, size_t size, int patience_ms)
{
	ssize_t got = 1;

	while (got > 0 && size < MAX_BYTES &&
	       poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, patience_ms) > 0) {
		got = read(fd, data + size, MAX_BYTES - size);
		size += got > 0 ? got : 0;
	}
	return size;
}

static size_t record_timeline(const struct kbase_device *device, uint8_t *data)
{
	uint32_t flags = device->csf ? KBASE_STREAM_CSF | STREAM_FIRMWARE_FLAG : 0;
	uint64_t end_ns = now_ns() + SURVEY_NS;
	int fd = ioctl(device->fd, KBASE_STREAM_ACQUIRE, &flags);
	size_t size = 0;

	if (fd < 0 && device->csf) {
		printf("no timeline of the firmware: %m\n");
		flags = KBASE_STREAM_CSF;
		fd = ioctl(device->fd, KBASE_STREAM_ACQUIRE, &flags);
	}
	if (fd < 0) {
		printf("no timeline: %m\n");
		return 0;
	}
	do {
		usleep(20000);
		ioctl(device->fd, KBASE_STREAM_FLUSH);
		size = read_waiting(fd, data, size, 0);
	} while (now_ns() < end_ns);
	close(fd);
	return size;
}

static void print_properties(int fd)
{
	uint8_t data[4096];
	char release[64] = "";
	int size = ioctl(fd, KBASE_GET_PROPERTIES, &(struct kbase_buffer){ (uintptr_t)data, sizeof(data), 0 });
	struct bytes bytes = { data, data + (size > 0 && size <= (int)sizeof(data) ? size : 0), false };

	ioctl(fd, KBASE_GET_RELEASE, &(struct kbase_buffer){ (uintptr_t)release, sizeof(release) - 1, 0 });
	printf("release: %s\n", release);
	while (bytes.at < bytes.end && !bytes.bad) {
		uint32_t key = take_number(&bytes, 4);

		printf("property %" PRIu32 ": %#" PRIx64 "\n", key >> 2,
		       take_number(&bytes, 1U << (key & 3)));
	}
}

/* The library refuses a list that it does not expect, and that is the one we need to see. */
static void print_enumeration(int fd)
{
	struct kbase_list list = {};
	uint8_t *items;

	if (ioctl(fd, KBASE_COUNTERS_LIST, &list) < 0) {
		printf("no enumeration: %m\n");
		return;
	}
	printf("enumeration: %" PRIu32 " items of %" PRIu32 " bytes\n", list.count, list.item_size);
	items = calloc(list.count, list.item_size);
	list.address = (uintptr_t)items;
	if (!items || ioctl(fd, KBASE_COUNTERS_LIST, &list) < 0)
		list.count = 0;
	for (size_t i = 0; i < list.count; i++) {
		const uint8_t *item = items + i * list.item_size;
		struct kbase_block_info block = { .type = KBASE_ITEM_MODE };

		if (list.item_size >= sizeof(block))
			memcpy(&block, item, sizeof(block));
		printf("item ");
		for (size_t at = 0; at < list.item_size; at++)
			printf("%02x", item[at]);
		if (block.type == KBASE_ITEM_BLOCK_INFO && block.instances)
			printf(": unit %u, set %u, %u of %u counters", block.unit, block.set,
			       block.instances, block.nr_counters);
		putchar('\n');
	}
	free(items);
}

int main(int argc, char **argv)
{
	static uint8_t data[MAX_BYTES];
	struct kbase_device device;
	int error;

	if (argc == 2) {
		int fd = open(argv[1], O_RDONLY);

		if (fd < 0)
			err(1, "%s", argv[1]);
		print_timeline(data, read_waiting(fd, data, 0, -1));
		return 0;
	}
	error = invpkg_kbase_device_open(&device);
	if (device.fd < 0) {
		printf("cannot open " KBASE_NODE ": %s\n", strerror(-error));
		return 0;
	}
	printf("kbase: %s; %s\n", device.csf ? "CSF" : "job manager",
	       error ? strerror(-error) : "the library accepts it");
	print_properties(device.fd);
	print_enumeration(device.fd);
	print_timeline(data, record_timeline(&device, data));
	invpkg_kbase_device_close(&device);
	return 0;
}
