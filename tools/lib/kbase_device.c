// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens kbase's device, and asks it to describe the GPU. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kbase_device.h"

#define MAX_LIST_ITEMS	64
#define MIN_COUNTERS	64
#define RELEASE_LEN	32

/* The two kinds of kbase shake hands on different numbers, and each refuses the other's. */
static int shake_hands(struct kbase_device *device)
{
	struct kbase_version version = {};
	uint32_t flags = KBASE_CONTEXT_MONITOR;

	device->csf = ioctl(device->fd, KBASE_HANDSHAKE_JM, &version) < 0;
	if (device->csf && ioctl(device->fd, KBASE_HANDSHAKE_CSF, &version) < 0)
		return -EOPNOTSUPP;
	return ioctl(device->fd, KBASE_SET_FLAGS, &flags) < 0 ? -errno : 0;
}

static int list_blocks(struct kbase_device *device)
{
	struct kbase_block_info blocks[MAX_LIST_ITEMS] = {};
	struct kbase_list list = {};
	unsigned int count;

	if (ioctl(device->fd, KBASE_COUNTERS_LIST, &list) < 0)
		return -EOPNOTSUPP;
	count = list.count;
	if (list.item_size != sizeof(*blocks) || count > MAX_LIST_ITEMS)
		return -EPROTO;
	list.address = (uintptr_t)blocks;
	if (ioctl(device->fd, KBASE_COUNTERS_LIST, &list) < 0)
		return -EPROTO;
	for (const struct kbase_block_info *block = blocks; block < blocks + count; block++) {
		if (block->type == KBASE_ITEM_BLOCK_INFO && !block->set && block->instances &&
		    block->unit < INVPKG_GPU_UNITS)
			device->nr_counters[block->unit] = block->nr_counters;
	}
	for (unsigned int unit = 0; unit < INVPKG_GPU_UNITS; unit++) {
		if (device->nr_counters[unit] < MIN_COUNTERS ||
		    device->nr_counters[unit] > KBASE_MAX_COUNTERS)
			return -EPROTO;
	}
	return 0;
}

int invpkg_kbase_device_open(struct kbase_device *device)
{
	*device = (struct kbase_device){ .fd = open(KBASE_NODE, O_RDWR | O_CLOEXEC) };
	if (device->fd < 0)
		return errno == ENOENT || errno == ENXIO ? -ENODEV : -errno;
	return shake_hands(device) ?: list_blocks(device);
}

void invpkg_kbase_device_close(struct kbase_device *device)
{
	if (device->fd >= 0)
		close(device->fd);
}

/* An id of 64 bits has 0xf where the architecture was, and wider fields in its top half. */
static void take_id(struct invpkg_gpu_info *info, uint64_t id)
{
	if ((id >> 28 & 0xf) == 0xf) {
		info->product_id = (id >> 56 & 0xf) << 12 | (id >> 32 & 0xf);
	} else {
		info->product_id = id >> 16 & 0xffff;
		info->revision = id & 0xffff;
	}
}

static void take_property(struct invpkg_gpu_info *info, uint32_t property, uint64_t value)
{
	if (property == KBASE_GPU_ID) {
		take_id(info, value);
	} else if (property == KBASE_SHADER_PRESENT) {
		info->core_mask = value;
		info->cores = __builtin_popcountll(value);
	} else if (property == KBASE_L2_SLICES) {
		info->l2_slices = value;
	} else if (property == KBASE_L2_FEATURES) {
		info->bus_bytes = (1U << (value >> 24 & 0x1f)) / CHAR_BIT;
	}
}

/* Each property is a key, whose low two bits give the size of the value that follows. */
static int read_properties(int fd, struct invpkg_gpu_info *info, bool *coherent)
{
	uint8_t data[4096];
	struct kbase_buffer buffer = { (uintptr_t)data, sizeof(data), 0 };
	int size = ioctl(fd, KBASE_GET_PROPERTIES, &buffer);
	uint32_t key;

	if (size < 0 || size > (int)sizeof(data))
		return -EPROTO;
	for (size_t at = 0; at + sizeof(key) <= (size_t)size;) {
		uint64_t value = 0;
		size_t width;

		memcpy(&key, data + at, sizeof(key));
		at += sizeof(key);
		width = 1U << (key & 3);
		if (at + width > (size_t)size)
			return -EPROTO;
		memcpy(&value, data + at, width);
		at += width;
		take_property(info, key >> 2, value);
		if (key >> 2 == KBASE_COHERENCY)
			*coherent = value != KBASE_NOT_COHERENT;
	}
	return info->product_id && info->cores ? 0 : -EPROTO;
}

/* kbase gives a string such as "K:r32p1-01eac0(GPL)". */
static void read_release(int fd, char release[RELEASE_LEN])
{
	char text[64] = "";
	struct kbase_buffer buffer = { (uintptr_t)text, sizeof(text) - 1, 0 };

	ioctl(fd, KBASE_GET_RELEASE, &buffer);
	if (sscanf(text, "K:%31[0-9a-zA-Z]", release) != 1)
		snprintf(release, RELEASE_LEN, "of an unknown release");
}

static void name_device(struct invpkg_gpu_info *info)
{
	char *path = realpath(KBASE_SYSFS, NULL);

	strcpy(info->driver, "kbase");
	if (path)
		snprintf(info->device, sizeof(info->device), "%s", basename(path));
	free(path);
}

int invpkg_kbase_info(struct invpkg_gpu_info *info)
{
	struct kbase_device device;
	int err = invpkg_kbase_device_open(&device), unknown;
	char release[RELEASE_LEN];
	bool coherent = true;

	if (err == -ENODEV)
		return err;
	*info = (struct invpkg_gpu_info){ .nr_counters = device.nr_counters[INVPKG_GPU_SHADER] };
	name_device(info);
	unknown = read_properties(device.fd, info, &coherent);
	read_release(device.fd, release);
	err = err ?: unknown;
	/*
	 * That release lets the GPU cache its dumps, and never cleans the cache. Each dump
	 * overwrites the last, so no reader can make up for it, and not every run shows it.
	 */
	if (!err && !device.csf && !coherent && !strcmp(release, "r50p0"))
		err = -ESTALE;
	if (err)
		info->absent = err == -EACCES ? INVPKG_GPU_ABSENT_NO_ACCESS : INVPKG_GPU_ABSENT_VENDOR;
	if (err == -EOPNOTSUPP)
		snprintf(info->reason, sizeof(info->reason),
			 "kbase %s is too old; its counters can be read from r34p0 on", release);
	else if (err == -ESTALE)
		strcpy(info->reason, "kbase r50p0 gives stale counts on a GPU that is not coherent; r49p0 and earlier do not");
	else if (err == -EPROTO)
		strcpy(info->reason, "kbase's description of the GPU is malformed");
	else if (err)
		snprintf(info->reason, sizeof(info->reason), "cannot open " KBASE_NODE ": %s",
			 strerror(-err));
	invpkg_kbase_device_close(&device);
	return 0;
}
