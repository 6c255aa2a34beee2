// SPDX-License-Identifier: LGPL-2.1-or-later
/* Builds from netlink attributes the row that the device would have given. */
#include <errno.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "invpkg_uapi/invpkg_netlink.h"
#include "package.h"

/* The kernel's macros fit any family's attributes. libnl would make five calls for each. */
#define for_each_attribute(attr, first, left) \
	for (attr = (first); RTA_OK(attr, left); attr = RTA_NEXT(attr, left))

#define FIELD(name) { offsetof(struct invpkg_row, name), sizeof(((struct invpkg_row *)0)->name) }

static const struct field {
	unsigned char offset, size;
} fields[INVPKG_A_MAX + 1] = {
	[INVPKG_A_KIND]		= FIELD(kind),
	[INVPKG_A_FLAGS]	= FIELD(flags),
	[INVPKG_A_ID]		= FIELD(id),
	[INVPKG_A_START_NS]	= FIELD(start_ns),
	[INVPKG_A_CGROUP]	= FIELD(cgroup),
	[INVPKG_A_SWITCHES]	= FIELD(switches),
	[INVPKG_A_MIGRATIONS]	= FIELD(migrations),
	[INVPKG_A_FAULTS]	= FIELD(faults),
	[INVPKG_A_PID]		= FIELD(pid),
	[INVPKG_A_TID]		= FIELD(tid),
	[INVPKG_A_PPID]		= FIELD(ppid),
	[INVPKG_A_UID]		= FIELD(uid),
	[INVPKG_A_NR_THREADS]	= FIELD(nr_threads),
	[INVPKG_A_EXIT_STATUS]	= FIELD(exit_status),
	[INVPKG_A_GENERATION]	= FIELD(generation),
	[INVPKG_A_END_NS]	= FIELD(end_ns),
};

static int parse_u64(const struct rtattr *attr, void *to)
{
	if (RTA_PAYLOAD(attr) != sizeof(uint64_t))
		return -EBADMSG;
	memcpy(to, RTA_DATA(attr), sizeof(uint64_t));
	return 0;
}

static int parse_field(const struct rtattr *attr, const struct field *field,
		       struct invpkg_row *row)
{
	void *to = (char *)row + field->offset;

	if (field->size == sizeof(uint64_t))
		return parse_u64(attr, to);
	if (RTA_PAYLOAD(attr) != sizeof(uint32_t))
		return -EBADMSG;
	if (field->size == sizeof(uint32_t))
		*(uint32_t *)to = *(const uint32_t *)RTA_DATA(attr);
	else
		*(uint16_t *)to = *(const uint32_t *)RTA_DATA(attr);
	return 0;
}

/* The attributes come in the order of struct invpkg_counts: run time, then pairs. */
static int parse_counts(struct rtattr *nest, struct invpkg_row *row)
{
	char *block = (char *)row + row->size;
	unsigned int words = 0;
	int left = RTA_PAYLOAD(nest);
	struct rtattr *attr;

	for_each_attribute(attr, RTA_DATA(nest), left) {
		int due = words % 2 ? INVPKG_A_COUNTS_VALUE : INVPKG_A_COUNTS_COUNTED_NS;
		int type = attr->rta_type & NLA_TYPE_MASK;

		if (type < INVPKG_A_COUNTS_RUN_NS || type > INVPKG_A_COUNTS_COUNTED_NS)
			continue;
		if (type != (words ? due : INVPKG_A_COUNTS_RUN_NS) ||
		    parse_u64(attr, block + words * sizeof(uint64_t)))
			return -EBADMSG;
		words++;
	}
	if (words % 2 == 0 || (row->nr_core_types && words / 2 != row->nr_events))
		return -EBADMSG;
	row->nr_events = words / 2;
	row->nr_core_types++;
	row->size += words * sizeof(uint64_t);
	return 0;
}

static void parse_command(const struct rtattr *attr, struct invpkg_row *row)
{
	size_t length = strnlen(RTA_DATA(attr), RTA_PAYLOAD(attr));
	size_t size = (length / sizeof(uint64_t) + 1) * sizeof(uint64_t);

	memcpy(memset((char *)row + row->size, 0, size), RTA_DATA(attr), length);
	row->command_offset = row->size;
	row->size += size;
}

static int parse_gpu(const struct rtattr *attr, struct invpkg_row *row)
{
	size_t size = RTA_PAYLOAD(attr);

	if (size < INVPKG_GPU_BLOCK_SIZE_VER0 || size % sizeof(uint64_t))
		return -EBADMSG;
	memcpy((char *)row + row->size, RTA_DATA(attr), size);
	row->gpu_offset = row->size;
	row->size += size;
	return 0;
}

int invpkg_parse_package(struct nlattr *head, int length, struct invpkg_rows *rows,
			 uint64_t *lost)
{
	struct rtattr *attr, *kind = NULL, *command = NULL, *gpu = NULL;
	struct invpkg_row *row;
	int err;

	/* What follows the header is no larger than the attributes that carry it, and padding. */
	err = invpkg_rows_reserve(rows, sizeof(*row) + length + sizeof(uint64_t));
	if (err)
		return err;
	row = (struct invpkg_row *)(rows->data + rows->used);
	*row = (struct invpkg_row){ .size = sizeof(*row), .counts_offset = sizeof(*row) };

	for_each_attribute(attr, (struct rtattr *)head, length) {
		int type = attr->rta_type & NLA_TYPE_MASK;

		if (type == INVPKG_A_KIND)
			kind = attr;
		if (type <= INVPKG_A_MAX && fields[type].size)
			err = parse_field(attr, &fields[type], row);
		else if (type == INVPKG_A_COUNTS)
			err = parse_counts(attr, row);
		else if (type == INVPKG_A_GPU)
			gpu = attr;
		else if (type == INVPKG_A_COMMAND)
			command = attr;
		else if (type == INVPKG_A_COMM)
			nla_strlcpy(row->comm, (struct nlattr *)attr, sizeof(row->comm));
		else if (type == INVPKG_A_LOST)
			err = parse_u64(attr, lost);
		if (err)
			return err;
	}
	if (command)
		parse_command(command, row);
	if (gpu)
		err = parse_gpu(gpu, row);
	if (kind && !err)
		rows->used += row->size;
	return err;
}
