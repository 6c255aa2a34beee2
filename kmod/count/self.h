/* SPDX-License-Identifier: GPL-2.0 */
/* A thread reads its own session: by ioctl, or from a page and the registers. */
#ifndef INVPKG_COUNT_SELF_H
#define INVPKG_COUNT_SELF_H

#include "cpu.h"
#include "plan.h"

/* Gives an INVPKG_TARGET_SELF session its page, if it can have one. Call both with no lock held. */
int invpkg_self_create(struct invpkg_plan *plan);
void invpkg_self_stop(struct invpkg_plan *plan);

int invpkg_self_read(struct invpkg_plan *plan, unsigned int cmd, void __user *arg);
int invpkg_self_mmap(struct invpkg_plan *plan, struct vm_area_struct *vma);

/* At the start of a slice of a thread with a mapped page. */
void invpkg_self_grant(struct invpkg_cpu *cpu);
void __invpkg_self_revoke(struct invpkg_cpu *cpu);

static inline void invpkg_self_revoke(struct invpkg_cpu *cpu)
{
	if (unlikely(cpu->granted))
		__invpkg_self_revoke(cpu);
}

void invpkg_self_init(void);
void invpkg_self_exit(void);

#endif /* INVPKG_COUNT_SELF_H */
