/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of the places: places.c has those in processes, and places_kernel.c the kernel's. */
#ifndef CAPTURE_PLACES_PRIVATE_H
#define CAPTURE_PLACES_PRIVATE_H

#include "places.h"
#include "spaces.h"

struct kernel_places {
	struct kernel_code *code;
	/* Number the modules and the functions that come and go. */
	struct names module_names, function_names;
	struct index module_of, location_at, location_of;
	/* A bit for each enum unnamed that the recording gives. */
	unsigned int reasons;
};

struct places {
	struct writer *writer;
	struct kernel_places kernel;
	uint64_t time_ns;

	struct held_files held;
	/* From the number of a mapping's key to that of its module: an index plus one. */
	struct names module_keys;
	struct index module_of;
	struct module *modules;
	struct spaces spaces;
	/* How often we have lost track, and for each pid, how often when its maps were known. */
	unsigned int losses;
	struct index losses_of;
	struct location *locations;
	unsigned int nr_modules, nr_locations;
	struct index location_of, function_of, stack_of, frame_of;
};

unsigned int kernel_location(struct places *places, uint64_t address);
void kernel_places_free(struct kernel_places *kernel);

#endif
