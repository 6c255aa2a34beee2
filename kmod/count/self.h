/* SPDX-License-Identifier: GPL-2.0 */
/* A thread reads its own session: by ioctl, or from a page and the registers. */
#ifndef INVPKG_COUNT_SELF_H
#define INVPKG_COUNT_SELF_H

#include "cpu.h"
#include "session/session.h"

/* Gives @session its page, if it can have one. Call both with no lock held. */
int invpkg_self_create(struct invpkg_session *session);
void invpkg_self_stop(struct invpkg_session *session);

int invpkg_self_read(struct invpkg_session *session, unsigned int cmd, void __user *arg);
int invpkg_self_mmap(struct invpkg_session *session, struct vm_area_struct *vma);

/* At the start of a slice of a thread with a mapped page. */
void invpkg_self_grant(struct invpkg_cpu *cpu);
void __invpkg_self_revoke(struct invpkg_cpu *cpu);

static inline void invpkg_self_revoke(struct invpkg_cpu *cpu)
{
	if (unlikely(cpu->granted))
		__invpkg_self_revoke(cpu);
}

void invpkg_self_exit(void);

#endif /* INVPKG_COUNT_SELF_H */
