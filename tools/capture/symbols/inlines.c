// SPDX-License-Identifier: GPL-2.0
/*
 * Walks a function's DWARF entries down to an address. libdw's dwarf_getscopes() walks the
 * whole unit for each address, which takes too long in C++.
 */
#include "capture/format/common.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>

#include "inlines.h"

/* Namespaces nest no deeper than this, except in a file that is made to exhaust our stack. */
#define MAX_NESTING	64

void die_ranges_add(struct die_ranges *ranges, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		/* What the linker discarded is left at 0. */
		if (start && start < end)
			*ARRAY_APPEND(ranges->list, ranges->count) = (struct die_range){
				.start = start, .end = end, .die = *die,
			};
}

Dwarf_Die *die_ranges_find(const struct die_ranges *ranges, uint64_t address)
{
	size_t count = count_up_to(ranges->list, ranges->count, sizeof(*ranges->list), address);

	return count && address < ranges->list[count - 1].end ? &ranges->list[count - 1].die : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it */
static void add_functions(struct die_ranges *functions, Dwarf_Die *parent, unsigned int nesting)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			die_ranges_add(functions, &die);
		else if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && nesting < MAX_NESTING)
			add_functions(functions, &die, nesting + 1);
	}
}

static const struct die_ranges *functions_of(struct inlines *inlines, Dwarf_Die *unit)
{
	unsigned int number = index_get(&inlines->unit_of, 0, dwarf_dieoffset(unit));
	struct die_ranges *functions;

	if (number)
		return &inlines->units[number - 1];
	functions = ARRAY_APPEND(inlines->units, inlines->nr_units);
	index_set(&inlines->unit_of, 0, dwarf_dieoffset(unit), inlines->nr_units);
	add_functions(functions, unit, 0);
	sort_by_key(functions->list, functions->count, sizeof(*functions->list));
	return functions;
}

/* Moves @scope to the block or inlined function in it that holds @address, if there is one. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&die, address) > 0) {
			*scope = die;
			return true;
		}
	}
	return false;
}

static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)) ?:
	       dwarf_diename(die);
}

unsigned int inlines_find(struct inlines *inlines, Dwarf_Die *unit, uint64_t address,
			  const char *names[MAX_INLINED])
{
	const Dwarf_Die *function = die_ranges_find(functions_of(inlines, unit), address);
	unsigned int count = 0;
	Dwarf_Die scope;

	if (!function)
		return 0;
	for (scope = *function; count < MAX_INLINED && enter_scope(&scope, address);) {
		names[count] = dwarf_tag(&scope) == DW_TAG_inlined_subroutine ? name_of(&scope) : NULL;
		count += !!names[count];
	}
	return count;
}

void inlines_free(struct inlines *inlines)
{
	for (unsigned int i = 0; i < inlines->nr_units; i++)
		free(inlines->units[i].list);
	free(inlines->units);
	index_free(&inlines->unit_of);
}

#endif
