// SPDX-License-Identifier: GPL-2.0
/* Finds which events an Arm core has. The caller must have loaded the tables. */
#include <stdio.h>
#include <string.h>

#include "event.h"
#include "scanner.h"

#define ARM_L1D_CACHE		0x04
#define ARM_INST_RETIRED	0x08
#define ARM_CPU_CYCLES		0x11
/* PMCEID covers 64 codes from 0, and 64 from here. */
#define ARM_EXTENDED		0x4000

static const struct hwtable *base_table(void)
{
	return hwtables_get(HW_CORE)->base;
}

const struct hwtable *arm_table(const struct core_type *type)
{
	const struct hwtable *table;

	hwtables_by_name(HW_CORE, type->model, &table);
	return table;
}

static bool advertises(const struct core_type *type)
{
	return type->pmceid[0] || type->pmceid[1];
}

bool arm_is_known(const struct core_type *type)
{
	return advertises(type) || arm_table(type);
}

static bool advertised(const struct core_type *type, unsigned int code)
{
	unsigned int bit = code % 32 + (code & ARM_EXTENDED ? 32 : 0);

	return type->pmceid[code / 32 % 2] >> bit & 1;
}

bool arm_can_advertise(uint64_t code)
{
	return (code & ~(uint64_t)ARM_EXTENDED) < 64;
}

bool arm_has(const struct core_type *type, unsigned int code)
{
	const struct hwtable *table = arm_table(type);

	if (code == ARM_CPU_CYCLES)
		return true;
	if (advertises(type) && arm_can_advertise(code))
		return advertised(type, code);
	/*
	 * Every core in our tables counts L1 accesses. A PMU that does not is
	 * emulated or filtered, and would count 0 for the rest of the table.
	 */
	if (advertises(type) && !advertised(type, ARM_L1D_CACHE))
		return false;
	if (!table)
		return code == ARM_INST_RETIRED;
	return hwtable_has_common(table, code) || hwtable_find_code(table, code);
}

const struct hw_entry *arm_find(const struct core_type *type, const char *name)
{
	const struct hwtable *table = arm_table(type);
	const struct hw_entry *entry = hwtable_find(table, ENTRY_EVENT, name);

	if (entry || hwtable_find(table, ENTRY_DROP, name))
		return entry;
	entry = hwtable_find(base_table(), ENTRY_EVENT, name);
	/* The core may use that code for an event of its own. */
	return entry && !hwtable_find_code(table, entry->code) ? entry : NULL;
}

const struct hw_entry *arm_find_code(const struct core_type *type, unsigned int code)
{
	return hwtable_find_code(arm_table(type), code) ?: hwtable_find_code(base_table(), code);
}

/* Returns NULL unless the core has an event for @name. */
const struct hw_entry *arm_find_generic(const struct core_type *type, const char *name,
					bool *stands_in)
{
	const struct hw_entry *map = hwtable_find(arm_table(type), ENTRY_GENERIC, name) ?:
				     hwtable_find(base_table(), ENTRY_GENERIC, name);
	char choices[SCANNER_MAX_LINE + 1], *rest = choices, *choice;

	snprintf(choices, sizeof(choices), "%s", map ? map->text : "");
	while ((choice = strsep(&rest, " "))) {
		const struct hw_entry *entry = arm_find(type, choice);

		if (entry && arm_has(type, entry->code))
			return entry;
		if (stands_in)
			*stands_in = true;
	}
	return NULL;
}

/*
 * The base table lists the events whose meaning is left to the core. One of
 * those adds across two cores only if both their tables give it the same tag.
 */
const char *arm_meaning(const struct core_type *type, const struct hw_entry *entry)
{
	const struct hw_entry *own = hwtable_find(arm_table(type), ENTRY_MEANING, entry->name);

	if (own)
		return own->text;
	if (!hwtable_find(base_table(), ENTRY_MEANING, entry->name))
		return "";
	return type->model[0] ? type->model : type->name;
}
