/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What self.c shares with self_direct.c, which reads the counters' registers. */
#ifndef INVPKG_SELF_PRIVATE_H
#define INVPKG_SELF_PRIVATE_H

#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include "invpkg_uapi/invpkg.h"

#if defined(__aarch64__) && defined(__AARCH64EL__) && defined(__GLIBC__)
#if __GLIBC_PREREQ(2, 35)
#define INVPKG_SELF_DIRECT
#endif
#endif

struct invpkg_self {
	/*
	 * The direct reader loads these four in pairs. Without a page it uses none.
	 * They lie at the end of a memory page that fork() wipes, since a child does
	 * not inherit the module's page. The child still needs the fields after them.
	 */
	struct invpkg_self_page *page;
	/* The offsets lead from the thread pointer to the fields of its struct rseq. */
	ptrdiff_t section_offset;
	const void *section;
	ptrdiff_t cpu_offset;

	int fd;
	unsigned int nr_events;
};

/* The two memory pages that @self straddles. */
static inline char *invpkg_self_memory(struct invpkg_self *self)
{
	return (char *)self + offsetof(struct invpkg_self, fd) - getpagesize();
}

#pragma GCC visibility push(hidden)
/* The direct reader's table of code, and its struct rseq_cs. */
extern const char invpkg_self_actions[], invpkg_self_section[];

/* Fills in @event, which is zeroed, from the first @length bytes of @text. */
int invpkg_event_from_name(const struct invpkg_info *info, const char *text, size_t length,
			   struct invpkg_event *event);

int invpkg_self_read_ioctl(struct invpkg_self *self, uint64_t *values);
/* Maps the page if this thread may read the registers. */
void invpkg_self_go_direct(struct invpkg_self *self);
#pragma GCC visibility pop

#endif /* INVPKG_SELF_PRIVATE_H */
