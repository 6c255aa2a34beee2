// SPDX-License-Identifier: GPL-2.0
/* Steps from frame to frame by the rules that each file gives for its code. */
#include "capture/format/common.h"
#include "unwind.h"

#define MAX_FRAMES	512
/* A frame pointer points at two words: the caller's frame pointer, and the return address. */
#define FRAME_RECORD_SIZE	16

struct unwinder {
	struct stack_copy copy;
	uint64_t copy_start;
	uint64_t pc, sp, fp;
	/* The link register, which only the innermost frame still has. Otherwise 0. */
	uint64_t lr;
	/* The last step went by the frame pointer, which on arm64 leaves @sp too low. */
	bool sp_is_rough;
};

static bool read_word(const struct unwinder *unwinder, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - unwinder->copy_start;

	if (offset > unwinder->copy.size || unwinder->copy.size - offset < sizeof(*word))
		return false;
	memcpy(word, unwinder->copy.data + offset, sizeof(*word));
	return true;
}

/* Code that is made at run time has no rules, but mostly keeps a frame pointer. */
static bool step_by_frame_pointer(struct unwinder *unwinder)
{
	uint64_t record = unwinder->fp;

	if (record < unwinder->sp || !read_word(unwinder, record + sizeof(record), &unwinder->pc))
		return false;
	unwinder->sp = record + FRAME_RECORD_SIZE;
#ifndef __x86_64__
	unwinder->sp_is_rough = true;
#endif
	return read_word(unwinder, record, &unwinder->fp);
}

static bool step_by_rule(struct unwinder *unwinder, const struct frame_rule *rule)
{
	/* The canonical frame address is the caller's stack pointer. */
	uint64_t cfa = (rule->from_fp ? unwinder->fp : unwinder->sp) + rule->cfa_offset;

	if (unwinder->sp_is_rough && !rule->from_fp) {
		if (!rule->fp_saved)
			return false;
		cfa = unwinder->fp - rule->fp_offset;
	}
	if (cfa < unwinder->sp)
		return false;
	unwinder->sp = cfa;
	unwinder->sp_is_rough = false;
	/* After its epilogue has popped it, the register is right and its slot is below the copy. */
	if (rule->fp_saved)
		read_word(unwinder, cfa + rule->fp_offset, &unwinder->fp);
	if (rule->kind == FRAME_SAVED)
		return read_word(unwinder, cfa + rule->return_offset, &unwinder->pc);
	unwinder->pc = unwinder->lr;
	return unwinder->lr;
}

/* Fills in @frames, the innermost first, and returns whether the last is the thread's first. */
static bool find_frames(struct unwinder *unwinder, struct locator *locator, pid_t pid,
			uint64_t *frames, unsigned int *depth)
{
	for (frames[0] = unwinder->pc, *depth = 1; *depth < MAX_FRAMES; ++*depth) {
		struct frame_rule rule = locator_frame_rule(locator, pid, frames[*depth - 1]);

		if (rule.kind == FRAME_OUTERMOST)
			return true;
		if (!(rule.kind == FRAME_UNKNOWN ? step_by_frame_pointer(unwinder) :
						   step_by_rule(unwinder, &rule)))
			return false;
		unwinder->lr = 0;
		if (!unwinder->pc)
			return true;
		/* A return address is past its call, and may be past the function's end. */
		frames[*depth] = (unwinder->pc & USER_ADDRESS_MASK) - 1;
		if (!locator_is_code(locator, pid, frames[*depth]))
			return false;
	}
	return false;
}

unsigned int unwind(struct locator *locator, pid_t pid, const struct user_registers *registers,
		    struct stack_copy copy)
{
	struct unwinder unwinder = {
		.copy = copy, .copy_start = registers->sp,
		.pc = registers->pc, .sp = registers->sp, .fp = registers->fp,
	};
	uint64_t frames[MAX_FRAMES];
	unsigned int depth, stack;

#ifndef __x86_64__
	unwinder.lr = registers->lr;
#endif
	stack = find_frames(&unwinder, locator, pid, frames, &depth) ? 0 : locator_truncated(locator);
	while (depth--)
		stack = locator_stack(locator, stack, pid, frames[depth]);
	return stack;
}
