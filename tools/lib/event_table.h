/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events of each Arm core, as generate/event_table.c prints them from the command's tables. */
#ifndef INVPKG_EVENT_TABLE_H
#define INVPKG_EVENT_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#define TABLE_NAME_LEN	48
#define TABLE_END	UINT32_MAX

struct table_event {
	/* MIDR's implementer << 12 | part, or 0 for every core that is not listed. */
	uint32_t core;
	/* An index into invpkg_table_names. */
	uint16_t name;
	uint16_t code;
	/* Counts add across two kinds of core if this is the same on both, and is not 0. */
	uint16_t meaning;
};

struct table_name {
	char text[TABLE_NAME_LEN];
	/* It is one of perf's generic names, which the module knows too. */
	bool generic;
};

#pragma GCC visibility push(hidden)

/* The events end with the core TABLE_END, and the names with an empty one. */
extern const struct table_event invpkg_table_events[];
extern const struct table_name invpkg_table_names[];

#pragma GCC visibility pop

#endif
