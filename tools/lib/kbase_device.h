/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* kbase's device, and its samples of the whole GPU. */
#ifndef INVPKG_KBASE_DEVICE_H
#define INVPKG_KBASE_DEVICE_H

#include <time.h>

#include "kbase_abi.h"
#include "kbase.h"

#define KBASE_MAX_COUNTERS	128
#define KBASE_JOB_SLOTS		3

struct kbase_device {
	int fd;
	bool csf;
	/* The counters in a block of each unit. */
	unsigned int nr_counters[INVPKG_GPU_UNITS];
};

/* Times are on CLOCK_MONOTONIC_RAW, like the stream's. */
struct kbase_sample {
	/* kbase reads its clock before a dump, so the dump was between @end_ns and @latest_ns. */
	uint64_t start_ns, end_ns, latest_ns;
	/* The cycles of the GPU's clock, or 0 if unknown, and those in which it had work. */
	uint64_t clock_cycles, active_cycles;
	/* On a job manager, a bit for each slot that had a job. */
	unsigned int active_slots;
	bool counting, damaged, protected_mode;
	uint64_t *counts;
};

struct kbase_sampler {
	const struct kbase_device *device;
	int fd;
	const uint8_t *ring;
	size_t ring_size, item_size;
	/* For each unit, the counters to add up and their indexes among a sample's counts. */
	struct kbase_pick {
		uint16_t index, count_index;
	} *picks[INVPKG_GPU_UNITS];
	unsigned int nr_picks[INVPKG_GPU_UNITS], nr_counters;
	uint64_t end_ns;
};

/* -EOPNOTSUPP says that kbase is too old, and -EPROTO that its reply makes no sense. */
int invpkg_kbase_device_open(struct kbase_device *device);
void invpkg_kbase_device_close(struct kbase_device *device);

/* The sampler must be closed even if it fails to open. */
int invpkg_kbase_sampler_open(struct kbase_sampler *sampler, const struct kbase_device *device,
			      const struct kbase_counter *counters, unsigned int nr_counters);
void invpkg_kbase_sampler_close(struct kbase_sampler *sampler);
/* Fills in @sample, whose @counts the caller has set. A reply that makes no sense is @damaged. */
int invpkg_kbase_sample(struct kbase_sampler *sampler, struct kbase_sample *sample);

#endif
