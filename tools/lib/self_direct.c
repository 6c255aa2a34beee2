// SPDX-License-Identifier: LGPL-2.1-or-later
/* invpkg_self_read(), with no system call where that is safe. uapi/invpkg.h has the protocol. */
#include <assert.h>
#include <sys/mman.h>

#include "invpkg_self.h"
#include "self_private.h"

#ifdef INVPKG_SELF_DIRECT

#include <sys/rseq.h>

static_assert(offsetof(struct invpkg_self, cpu_offset) == 24, "the reader loads it from there");
static_assert(offsetof(struct invpkg_self_page, step) == 16, "the reader steps to it");
static_assert(INVPKG_STEP_STRIDE == 32 && INVPKG_STEP_COUNTER == 1, "the table is laid out so");

#define TEXT_OF(x)	#x
#define TEXT(x)		TEXT_OF(x)

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define CALL_TARGET	"bti c\n"
#define JUMP_TARGET	"bti j\n"
#else
#define CALL_TARGET	""
#define JUMP_TARGET	""
#endif

/* x12 is the step's total. */
#define NEXT_STEP				\
	"ldp x12, x13, [x2, #16]!\n"		\
	"br x13\n"

#define ACTION(counter)				\
	".balign 32\n" JUMP_TARGET		\
	"mrs x9, " counter "\n"			\
	"add x9, x12, w9, sxtw\n"		\
	"str x9, [x11], #8\n"			\
	NEXT_STEP

/*
 * A register's number is part of the instruction, so each step jumps straight to
 * the code for the next. The table lies inside the rseq section: a preemption, a
 * migration or a signal anywhere in it leads to the ioctl. So does a debugger's
 * single step, which would never get through a section that tried again.
 */
__asm__(".pushsection .text\n"
	".balign 32\n"
	".global invpkg_self_read\n"
	".type invpkg_self_read, %function\n"
	"invpkg_self_read:\n"
	".cfi_startproc\n"
	CALL_TARGET
	"ldp x2, x3, [x0]\n"			/* the page, and where rseq_cs is */
	"cbz x2, invpkg_self_read_ioctl\n"
	"ldp x5, x6, [x0, #16]\n"		/* the section, and where cpu_id is */
	"mrs x4, tpidr_el0\n"
	"str x5, [x4, x3]\n"
	".Lstart:\n"
	"ldp w7, w8, [x2]\n"			/* the page's sequence and CPU */
	"ldr w9, [x4, x6]\n"
	"mrs x10, pmuserenr_el0\n"
	"cmp w8, w9\n"
	"ccmp x10, #" TEXT(INVPKG_SELF_GRANT) ", #0, eq\n"
	"b.ne .Labort\n"
	"mov x11, x1\n"
	NEXT_STEP
	".balign 32\n"
	".global invpkg_self_actions\n"
	".hidden invpkg_self_actions\n"
	"invpkg_self_actions:\n"
	JUMP_TARGET
	"cmp w12, w7\n"
	"b.ne .Labort\n"
	"str xzr, [x4, x3]\n"			/* the library may be unloaded */
	"mov w0, #0\n"
	"ret\n"
	".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
	ACTION("pmevcntr\\n\\()_el0")
	".endr\n"
	ACTION("pmccntr_el0")
	".Lend:\n"
	".inst " TEXT(RSEQ_SIG_CODE) "\n"
	".Labort:\n"
	"str xzr, [x4, x3]\n"
	"b invpkg_self_read_ioctl\n"
	".cfi_endproc\n"
	".size invpkg_self_read, . - invpkg_self_read\n"
	".section .data.rel.ro, \"aw\"\n"
	".balign 32\n"
	"invpkg_self_section:\n"
	".long 0, 0\n"
	".quad .Lstart, .Lend - .Lstart, .Labort\n"
	".popsection\n");

void invpkg_self_go_direct(struct invpkg_self *self)
{
	void *page;

	if (!__rseq_size || madvise(invpkg_self_memory(self), getpagesize(), MADV_WIPEONFORK))
		return;
	page = mmap(NULL, sizeof(*self->page), PROT_READ, MAP_SHARED, self->fd, 0);
	if (page == MAP_FAILED)
		return;
	self->page = page;
	self->section_offset = __rseq_offset + offsetof(struct rseq, rseq_cs);
	self->section = invpkg_self_section;
	self->cpu_offset = __rseq_offset + offsetof(struct rseq, cpu_id);
}

#else

const char invpkg_self_actions[1];

void invpkg_self_go_direct(struct invpkg_self *self)
{
}

int invpkg_self_read(struct invpkg_self *self, uint64_t *values)
{
	return invpkg_self_read_ioctl(self, values);
}

#endif /* INVPKG_SELF_DIRECT */
