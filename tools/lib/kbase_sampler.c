// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes samples of the whole GPU through kbase's kinstr_prfcnt, and adds up their blocks. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clock.h"
#include "kbase_device.h"

/* These counters of the front end have the same numbers on every GPU of their kind. */
#define JM_GPU_ACTIVE		6
#define JM_SLOT_ACTIVE(slot)	(10 + 8 * (slot))
#define CSF_GPU_ACTIVE		4

static int command(const struct kbase_sampler *sampler, uint16_t code)
{
	struct kbase_command request = { .code = code };

	return ioctl(sampler->fd, KBASE_COUNTERS_COMMAND, &request) < 0 ? -errno : 0;
}

static void enable(struct kbase_request *request, unsigned int index)
{
	request->mask[index / 64] |= 1ULL << index % 64;
}

static int pick_counters(struct kbase_sampler *sampler, const struct kbase_counter *counters,
			 struct kbase_request *requests)
{
	for (unsigned int unit = 0; unit < INVPKG_GPU_UNITS; unit++) {
		requests[unit] = (struct kbase_request){ .type = KBASE_ITEM_ENABLE, .unit = unit };
		sampler->picks[unit] = calloc(sampler->nr_counters + 1, sizeof(struct kbase_pick));
		if (!sampler->picks[unit])
			return -ENOMEM;
	}
	for (unsigned int i = 0; i < sampler->nr_counters; i++) {
		unsigned int unit = counters[i].unit, index = counters[i].index;

		if (unit >= INVPKG_GPU_UNITS || index >= sampler->device->nr_counters[unit])
			return -ERANGE;
		sampler->picks[unit][sampler->nr_picks[unit]++] = (struct kbase_pick){ index, i };
		enable(&requests[unit], index);
	}
	requests[INVPKG_GPU_FRONT_END].mask[0] |= KBASE_HEADER_MASK;
	enable(&requests[INVPKG_GPU_FRONT_END], sampler->device->csf ? CSF_GPU_ACTIVE : JM_GPU_ACTIVE);
	for (unsigned int slot = 0; !sampler->device->csf && slot < KBASE_JOB_SLOTS; slot++)
		enable(&requests[INVPKG_GPU_FRONT_END], JM_SLOT_ACTIVE(slot));
	return 0;
}

int invpkg_kbase_sampler_open(struct kbase_sampler *sampler, const struct kbase_device *device,
			      const struct kbase_counter *counters, unsigned int nr_counters)
{
	/* The first asks for samples on demand, and the last ends the list. */
	struct kbase_request requests[INVPKG_GPU_UNITS + 2] = { { .type = KBASE_ITEM_MODE } };
	struct kbase_setup setup = { INVPKG_GPU_UNITS + 2, sizeof(*requests), (uintptr_t)requests };
	void *ring;
	int err;

	*sampler = (struct kbase_sampler){ .device = device, .fd = -1, .nr_counters = nr_counters };
	err = pick_counters(sampler, counters, requests + 1);
	if (err)
		return err;
	sampler->fd = ioctl(device->fd, KBASE_COUNTERS_SETUP, &setup);
	if (sampler->fd < 0)
		return -errno;
	sampler->item_size = setup.count;
	sampler->ring_size = setup.item_size;
	if (sampler->item_size < sizeof(struct kbase_sample_item) || sampler->item_size % sizeof(uint64_t))
		return -EPROTO;
	ring = mmap(NULL, sampler->ring_size, PROT_READ, MAP_SHARED, sampler->fd, 0);
	if (ring == MAP_FAILED)
		return -errno;
	sampler->ring = ring;
	sampler->end_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	return command(sampler, KBASE_COMMAND_START);
}

void invpkg_kbase_sampler_close(struct kbase_sampler *sampler)
{
	if (sampler->ring)
		munmap((void *)sampler->ring, sampler->ring_size);
	if (sampler->fd >= 0)
		close(sampler->fd);
	for (unsigned int unit = 0; unit < INVPKG_GPU_UNITS; unit++)
		free(sampler->picks[unit]);
}

/* Returns NULL unless the ring has @size bytes at @offset. */
static const void *in_ring(const struct kbase_sampler *sampler, uint64_t offset, size_t size)
{
	if (offset % sizeof(uint64_t) || offset > sampler->ring_size || size > sampler->ring_size - offset)
		return NULL;
	return sampler->ring + offset;
}

static void take_front_end(struct kbase_sample *sample, const uint64_t *values, bool csf)
{
	sample->counting = values[KBASE_ENABLE_WORD];
	sample->active_cycles = values[csf ? CSF_GPU_ACTIVE : JM_GPU_ACTIVE];
	for (unsigned int slot = 0; !csf && slot < KBASE_JOB_SLOTS; slot++)
		sample->active_slots |= (unsigned int)!!values[JM_SLOT_ACTIVE(slot)] << slot;
}

static bool add_block(const struct kbase_sampler *sampler, const struct kbase_sample_item *item,
		      struct kbase_sample *sample)
{
	unsigned int unit = item->block.unit;
	const struct kbase_pick *pick = sampler->picks[unit], *end = pick + sampler->nr_picks[unit];
	const uint64_t *values = in_ring(sampler, item->block.offset,
					 sampler->device->nr_counters[unit] * sizeof(*values));
	uint64_t *counts = sample->counts;

	if (!values)
		return false;
	for (; pick < end; pick++)
		counts[pick->count_index] += values[pick->index];
	if (unit == INVPKG_GPU_FRONT_END)
		take_front_end(sample, values, sampler->device->csf);
	sample->protected_mode |= !!(item->block.state & KBASE_BLOCK_PROTECTED);
	return true;
}

static bool take_items(const struct kbase_sampler *sampler, uint64_t offset,
		       struct kbase_sample *sample)
{
	const struct kbase_sample_item *item;
	unsigned int missing = 1 << INVPKG_GPU_FRONT_END;

	for (unsigned int unit = 0; unit < INVPKG_GPU_UNITS; unit++)
		missing |= (unsigned int)!!sampler->nr_picks[unit] << unit;
	for (; (item = in_ring(sampler, offset, sizeof(*item))) && item->type; offset += sampler->item_size) {
		if (item->type == KBASE_ITEM_BLOCK && item->block.unit < INVPKG_GPU_UNITS) {
			if (!add_block(sampler, item, sample))
				return false;
			missing &= ~(1U << item->block.unit);
		} else if (item->type == KBASE_ITEM_SAMPLE && !item->sample.flags) {
			sample->end_ns = item->sample.end_ns;
		} else if (item->type == KBASE_ITEM_CLOCK && item->clock.count) {
			sample->clock_cycles = item->clock.cycles[0];
		}
	}
	return item && !missing && sample->end_ns >= sample->start_ns &&
	       sample->end_ns <= sample->latest_ns;
}

int invpkg_kbase_sample(struct kbase_sampler *sampler, struct kbase_sample *sample)
{
	struct kbase_access access;
	int err = command(sampler, KBASE_COMMAND_SAMPLE);

	*sample = (struct kbase_sample){
		.start_ns = sampler->end_ns,
		.latest_ns = clock_ns(CLOCK_MONOTONIC_RAW),
		.counts = memset(sample->counts, 0, sampler->nr_counters * sizeof(uint64_t)),
	};
	if (err)
		return err;
	if (ioctl(sampler->fd, KBASE_SAMPLE_GET, &access) < 0)
		return -errno;
	sample->damaged = !take_items(sampler, access.offset, sample);
	/* The next sample may hold this one's counts, so it begins where this one did. */
	if (sample->damaged)
		sample->end_ns = sample->latest_ns;
	else
		sampler->end_ns = sample->end_ns;
	return ioctl(sampler->fd, KBASE_SAMPLE_PUT, &access) < 0 ? -errno : 0;
}
