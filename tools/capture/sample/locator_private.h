/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This is the locator's state, shared by locator.c for files, locator_jit.c for code that
 * is made at run time, and locator_kernel.c for the kernel.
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

struct jit {
	/* When the recording began. */
	uint64_t start_ns;
	/* The processes that have had samples in such code. */
	struct jit_process *processes;
	unsigned int nr_processes;
	/* The id of the module "[jit]", or 0 until it has a function. */
	unsigned int module;
	struct names names;
	struct index process_of, location_of, function_of;
};

struct locator {
	struct writer *writer;
	/* Samples have call stacks, so inlined functions are worth finding. */
	bool stacks;
	struct jit jit;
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
	struct index location_of, function_of, stack_of;
	/* From a module and an offset to an index in @rules, plus one. */
	struct index rule_of;
	struct frame_rule *rules;
	unsigned int nr_rules, truncated_stack;
};

unsigned int kernel_location(struct locator *locator, uint64_t address);
void kernel_locations_free(struct kernel_locations *kernel);

/* The location has no function until jit_forget() or jit_finish() reads the process's map. */
unsigned int jit_location(struct locator *locator, pid_t pid, unsigned int module, uint64_t address);
void jit_forget(struct locator *locator, pid_t pid);
void jit_finish(struct locator *locator);

#endif
