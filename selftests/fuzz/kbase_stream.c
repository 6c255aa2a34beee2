// SPDX-License-Identifier: GPL-2.0
/*
 * kbase's timeline stream, and the booking of samples by its events. The input's
 * first byte chooses the kind of GPU, the size of the reads, and whether a
 * well-formed directory of messages comes first.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/kbase_booking.h"

#define SAMPLE_NS	16

static struct kbase_stream stream;

static void put(uint64_t value, size_t size)
{
	memcpy(stream.data + stream.size, &value, size);
	stream.size += size;
}

static void put_string(const char *text)
{
	put(strlen(text) + 1, 4);
	do
		put((uint8_t)*text, 1);
	while (*text++);
}

static void put_directory(void)
{
	static const char *const messages[][2] = {
		{ "KBASE_TL_NEW_CTX", "@pII" }, { "KBASE_TL_DEL_CTX", "@p" },
		{ "KBASE_TL_NEW_LPU", "@pII" }, { "KBASE_TL_RET_CTX_LPU", "@pp" },
		{ "KBASE_TL_RET_ATOM_LPU", "@pps" }, { "KBASE_TL_NRET_ATOM_LPU", "@pp" },
		{ "KBASE_TL_NRET_CTX_LPU", "@pp" }, { "KBASE_JD_GPU_SOFT_RESET", "@p" },
		{ "KBASE_TL_KBASE_DEVICE_PROGRAM_CSG", "@IIIII" },
		{ "KBASE_TL_KBASE_DEVICE_DEPROGRAM_CSG", "@II" },
	};
	uint32_t count = sizeof(messages) / sizeof(*messages), length;

	put(1, 8);
	put(3 | 4 << 8, 2);
	put(count, 4);
	for (uint32_t i = 0; i < count; i++) {
		put(i, 4);
		put_string(messages[i][0]);
		put_string("");
		put_string(messages[i][1]);
		put_string("");
	}
	length = stream.size - 8;
	memcpy(stream.data + 4, &length, sizeof(length));
}

static pid_t name(uint32_t id, pid_t told, void *data)
{
	return told ?: (pid_t)(id % 3);
}

/* A sample counts 1, so its processes' own counts and the overlaps may gain no more than that. */
static int book(struct kbase_booking *booking, uint64_t *time_ns)
{
	uint64_t count = 1, sum = 0;
	struct kbase_sample sample = {
		.start_ns = *time_ns, .end_ns = *time_ns + SAMPLE_NS, .latest_ns = *time_ns + SAMPLE_NS + 2,
		.clock_cycles = SAMPLE_NS, .active_cycles = 1, .counting = true, .counts = &count,
	};
	int err;

	for (unsigned int slot = 0; slot < KBASE_JOB_SLOTS; slot++)
		sample.active_slots |= (unsigned int)!!booking->slots[slot].depth << slot;
	err = invpkg_kbase_booking_book(booking, &sample);
	for (const struct kbase_process *process = booking->state.processes; process; process = process->next) {
		const struct invpkg_gpu_queue *time = process->usage.times;

		if (time->counted_ns + time->shared_ns > time->busy_ns || (*process->own && !time->counted_ns))
			abort();
		sum += *process->own;
	}
	for (const struct kbase_overlap *overlap = booking->state.overlaps; overlap; overlap = overlap->next) {
		uint64_t worked_ns = 0;

		for (unsigned int i = 0; i < overlap->nr_processes; i++)
			worked_ns += overlap->processes[i]->usage.worked_ns;
		if (overlap->repeated_ns > worked_ns)
			abort();
		sum += overlap->counts[0];
	}
	if (sum > 1)
		abort();
	invpkg_kbase_booking_forget(booking);
	*time_ns = sample.end_ns;
	return err;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kbase_booking booking = { .nr_counters = 1, .name = name, .state.stays_on = true };
	uint64_t time_ns = 0;
	int err = 0;

	if (!size || invpkg_kbase_booking_init(&booking))
		return 0;
	memset(&stream, 0, offsetof(struct kbase_stream, data));
	booking.state.csf = *data & 1;
	invpkg_kbase_booking_restart(&booking, 0);
	if (*data & 2)
		put_directory();
	for (size_t at = 1, step; !err && at < size; at += step) {
		step = MIN(size - at, 1U + (*data >> 2));
		memcpy(stream.data + stream.size, data + at, step);
		stream.size += step;
		err = invpkg_kbase_parse(&stream, invpkg_kbase_booking_take, &booking) ?:
		      book(&booking, &time_ns);
	}
	invpkg_kbase_booking_free(&booking);
	return 0;
}
