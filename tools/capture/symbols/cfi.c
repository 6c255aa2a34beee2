// SPDX-License-Identifier: GPL-2.0
/*
 * Reduces a file's call frame information at one address to a few offsets.
 *
 * libdw's dwfl_thread_getframes() works out every register again for each frame of each
 * sample, which a recorder cannot afford. A rule is worked out once, and then kept.
 */
#include "symfile.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <stdlib.h>

#include "cfi.h"

/* DWARF's numbers for the frame pointer and the stack pointer. */
#ifdef __x86_64__
enum { DWARF_FP = 6, DWARF_SP = 7 };
#else
enum { DWARF_FP = 29, DWARF_SP = 31 };
#endif

enum whereabouts { IN_ITS_REGISTER, ON_THE_STACK, UNDEFINED, TOO_INTRICATE };

static enum whereabouts find_register(Dwarf_Frame *frame, int number, int32_t *offset)
{
	Dwarf_Op storage[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, storage, &ops, &count))
		return TOO_INTRICATE;
	if (!count)
		return ops ? UNDEFINED : IN_ITS_REGISTER;
	if (count > 2 || ops[0].atom != DW_OP_call_frame_cfa ||
	    (count == 2 && ops[1].atom != DW_OP_plus_uconst))
		return TOO_INTRICATE;
	*offset = count == 2 ? (int32_t)ops[1].number : 0;
	return ON_THE_STACK;
}

static struct frame_rule reduce(Dwarf_Frame *frame)
{
	struct frame_rule rule = {};
	int return_column = dwarf_frame_info(frame, NULL, NULL, NULL);
	enum whereabouts address = find_register(frame, return_column, &rule.return_offset);
	enum whereabouts fp = find_register(frame, DWARF_FP, &rule.fp_offset);
	Dwarf_Op *cfa;
	size_t count;

	if (address == UNDEFINED)
		return (struct frame_rule){ .kind = FRAME_OUTERMOST };
	if (address == TOO_INTRICATE || fp == TOO_INTRICATE || dwarf_frame_cfa(frame, &cfa, &count) ||
	    count != 1 || cfa->atom != DW_OP_bregx || (cfa->number != DWARF_SP && cfa->number != DWARF_FP))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	rule.kind = address == ON_THE_STACK ? FRAME_SAVED : FRAME_LEAF;
	rule.from_fp = cfa->number == DWARF_FP;
	rule.cfa_offset = (int32_t)cfa->number2;
	rule.fp_saved = fp == ON_THE_STACK;
	return rule;
}

struct frame_rule cfi_rule(Dwfl_Module *module, uint64_t address)
{
	struct frame_rule rule = { .kind = FRAME_UNKNOWN };
	Dwarf_Frame *frame;
	Dwarf_Addr bias;

	if (!dwarf_cfi_addrframe(dwfl_module_eh_cfi(module, &bias), address, &frame) ||
	    !dwarf_cfi_addrframe(dwfl_module_dwarf_cfi(module, &bias), address, &frame)) {
		rule = reduce(frame);
		free(frame);
	}
	return rule;
}

#endif
