/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of kbase's interface that we use. No distribution packages its headers. */
#ifndef INVPKG_KBASE_ABI_H
#define INVPKG_KBASE_ABI_H

#include <stdint.h>
#include <sys/ioctl.h>

#define KBASE_NODE	"/dev/mali0"
#define KBASE_SYSFS	"/sys/class/misc/mali0/device"
#define KBASE_CONTEXTS	"/sys/kernel/debug/mali0/ctx"

struct kbase_version {
	uint16_t major, minor;
};

struct kbase_buffer {
	uint64_t address;
	uint32_t size, flags;
};

struct kbase_list {
	uint32_t item_size, count;
	uint64_t address;
};

/* On return the first two give the size of a sample's items, and of the ring. */
struct kbase_setup {
	uint32_t count, item_size;
	uint64_t address;
};

struct kbase_command {
	uint16_t code, pad[3];
	uint64_t user_data;
};

struct kbase_access {
	uint64_t sequence, offset;
};

#define KBASE_HANDSHAKE_JM	_IOWR(0x80, 0, struct kbase_version)
#define KBASE_SET_FLAGS		_IOW(0x80, 1, uint32_t)
#define KBASE_GET_PROPERTIES	_IOW(0x80, 3, struct kbase_buffer)
#define KBASE_GET_RELEASE	_IOW(0x80, 13, struct kbase_buffer)
#define KBASE_GET_CONTEXT_ID	_IOR(0x80, 17, uint32_t)
#define KBASE_STREAM_ACQUIRE	_IOW(0x80, 18, uint32_t)
#define KBASE_STREAM_FLUSH	_IO(0x80, 19)
#define KBASE_HANDSHAKE_CSF	_IOWR(0x80, 52, struct kbase_version)
#define KBASE_COUNTERS_LIST	_IOWR(0x80, 56, struct kbase_list)
#define KBASE_COUNTERS_SETUP	_IOWR(0x80, 57, struct kbase_setup)
#define KBASE_COUNTERS_COMMAND	_IOW(0xbf, 0, struct kbase_command)
#define KBASE_SAMPLE_GET	_IOR(0xbf, 1, struct kbase_access)
#define KBASE_SAMPLE_PUT	_IOW(0xbf, 0x10, struct kbase_access)

#define KBASE_CONTEXT_MONITOR	(1 << 1)	/* it cannot submit work */
#define KBASE_STREAM_CSF	(1 << 2)

enum { KBASE_COMMAND_START = 1, KBASE_COMMAND_SAMPLE = 3 };

enum kbase_property {
	KBASE_L2_SLICES = 15,
	KBASE_SHADER_PRESENT = 25,
	KBASE_L2_FEATURES = 29,
	KBASE_GPU_ID = 55,
	KBASE_COHERENCY = 60,
};

#define KBASE_NOT_COHERENT	31

enum kbase_item_type {
	KBASE_ITEM_BLOCK_INFO = 0,	/* in the list of blocks; in the others, the end */
	KBASE_ITEM_MODE = 0x1000,
	KBASE_ITEM_ENABLE,
	KBASE_ITEM_SAMPLE = 0x2000,
	KBASE_ITEM_CLOCK,
	KBASE_ITEM_BLOCK,
};

/* A block's @unit is numbered as enum invpkg_gpu_unit, and may be one that we do not count. */
struct kbase_block_info {
	uint16_t type, version, pad0[2];
	uint8_t unit, set, pad1[2];
	uint16_t instances, nr_counters;
	uint64_t mask[2];
};

struct kbase_request {
	uint16_t type, version, pad0[2];
	uint8_t unit, set, pad1[6];
	uint64_t mask[2];
};

#define KBASE_BLOCK_PROTECTED	(1 << 5)
/* This word of a block's header is not 0 if the hardware was counting. */
#define KBASE_ENABLE_WORD	2
#define KBASE_HEADER_MASK	0xf

struct kbase_sample_item {
	uint16_t type, version, pad[2];
	union {
		struct {
			uint64_t start_ns, end_ns, sequence, user_data;
			uint32_t flags, pad;
		} sample;
		struct {
			uint32_t count, pad;
			uint64_t cycles[4];
		} clock;
		struct {
			uint8_t unit, index, set, pad;
			uint32_t state, offset;
		} block;
	};
};

#endif
