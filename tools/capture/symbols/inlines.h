/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the functions that a compiler has inlined at an address. */
#ifndef CAPTURE_INLINES_H
#define CAPTURE_INLINES_H

#include <elfutils/libdw.h>

#include "symfile.h"
#include "util/index.h"

/* Some of the code of a compilation unit or of a function. */
struct die_range {
	uint64_t start, end;
	Dwarf_Die die;
};

struct die_ranges {
	struct die_range *list;
	size_t count;
};

void die_ranges_add(struct die_ranges *ranges, Dwarf_Die *die);
/* @ranges must have been sorted by their start. Returns NULL if none holds @address. */
Dwarf_Die *die_ranges_find(const struct die_ranges *ranges, uint64_t address);

/* The functions of each unit that has been asked about. All zeroes is an empty set. */
struct inlines {
	struct index unit_of;
	struct die_ranges *units;
	unsigned int nr_units;
};

/* This is symfile_inlined(), for an address in @unit. */
unsigned int inlines_find(struct inlines *inlines, Dwarf_Die *unit, uint64_t address,
			  const char *names[MAX_INLINED]);
void inlines_free(struct inlines *inlines);

#endif
