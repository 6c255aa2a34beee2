/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This is the locator's state, shared by locator.c for processes and locator_kernel.c
 * for the kernel.
 */
#ifndef CAPTURE_LOCATOR_PRIVATE_H
#define CAPTURE_LOCATOR_PRIVATE_H

#include "capture/symbols/spaces.h"
#include "locator.h"

struct kernel_locations {
	struct kernel_code *code;
	/* These give numbers to the names of modules and functions, whose addresses can change. */
	struct names module_names, function_names;
	struct index module_of, location_at, location_of;
	/* A bit for each enum unnamed that has been written to the recording. */
	unsigned int reasons;
};

struct locator {
	struct writer *writer;
	struct kernel_locations kernel;
	uint64_t time_ns;

	struct held_files held;
	/*
	 * @module_keys numbers each mapping_key(), and @module_of turns that into an
	 * index in @modules, plus one.
	 */
	struct names module_keys;
	struct index module_of;
	struct module *modules;
	struct spaces spaces;
	/* Records of mappings may be missing up to this time, which is 0 if none were ever lost. */
	uint64_t lost_ns;
	/* For each pid, one of the states in locator.c, which says since when its areas are right. */
	struct index known;
	struct location *locations;
	unsigned int nr_modules, nr_locations;
	struct index location_of, function_of, stack_of, frame_of;
};

unsigned int kernel_location(struct locator *locator, uint64_t address);
void kernel_locations_free(struct kernel_locations *kernel);

#endif
