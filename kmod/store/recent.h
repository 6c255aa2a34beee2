/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that ended last, in a ring of fixed size. An entry is a plain copy
 * that holds no reference, so it keeps no namespace or cgroup alive. All of this
 * is under invpkg_lock.
 */
#ifndef INVPKG_STORE_RECENT_H
#define INVPKG_STORE_RECENT_H

#include "package.h"

struct invpkg_recent {
	u64 id, start_ns, end_ns;
	struct invpkg_identity identity;
	/* An unprivileged viewer needs this, and a privileged one passes over a @second entry. */
	struct invpkg_clearance clearance;
	/* The process's own pid namespace. It may be gone, so it is only compared. */
	const struct pid_namespace *pid_ns;
	/* The numbers in the first pid namespace, and then in @pid_ns. */
	pid_t pid[2], ppid[2];
	u16 flags;
	/* A process with a baseline has a second entry, which leaves out @withheld ticks. */
	bool second;
	bool has_gpu;
	u64 withheld;
	struct invpkg_gpu_job_sums gpu;
	struct invpkg_soft soft;
	struct invpkg_tally tally[];
};

/* Remembers a process whose counts are final, in place of the oldest. */
void invpkg_recent_add(const struct invpkg_process *process, u64 end_ns);
/* The entry number @index, counting from the oldest, or NULL after the last. */
const struct invpkg_recent *invpkg_recent_at(unsigned int index);
/* Returns the index of the oldest that ended after @time_ns. */
unsigned int invpkg_recent_first_after(u64 time_ns);
/* Returns the index into @pid and @ppid that is the viewer's, or -1 if it may not see the entry. */
int invpkg_recent_view(const struct invpkg_recent *recent, const struct invpkg_viewer *viewer);
void invpkg_recent_clear(void);

int invpkg_recent_init(void);
void invpkg_recent_exit(void);

#endif /* INVPKG_STORE_RECENT_H */
