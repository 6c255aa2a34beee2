// SPDX-License-Identifier: GPL-2.0
/* Finds descendants by the parents that /proc gives. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "descendants.h"
#include "lib/proc.h"
#include "util/index.h"

static bool is_named(const struct target *target, pid_t pid)
{
	for (unsigned int i = 0; i < target->nr_ids; i++)
		if (target->ids[i] == pid)
			return true;
	return false;
}

/* As in the module, we and our own command do not count. A reused pid can make a ring of parents. */
static bool descends(const struct target *target, const struct index *parents, size_t nr_processes,
		     pid_t pid)
{
	for (pid_t self = getpid(); pid && pid != self && nr_processes--;) {
		pid = (pid_t)index_get(parents, 0, pid);
		if (is_named(target, pid))
			return true;
	}
	return false;
}

void target_find_descendants(struct target *target)
{
	struct index parents = {};
	unsigned int nr_kept = 0;
	pid_t *pids = NULL;
	glob_t found = {};
	size_t count = 0;

	glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct invpkg_row row;

		if (invpkg_proc_read((pid_t)strtol(basename(found.gl_pathv[i]), NULL, 10), &row) || !row.ppid)
			continue;
		index_set(&parents, 0, row.pid, row.ppid);
		*ARRAY_APPEND(pids, count) = row.pid;
	}
	globfree(&found);

	target->nr_descendants = 0;
	for (size_t i = 0; i < count; i++)
		if (descends(target, &parents, count, pids[i]))
			pids[target->nr_descendants++] = pids[i];
	free(target->descendants);
	target->descendants = pids;
	/* Whatever is taken out here descends from one that stays. */
	for (unsigned int i = 0; i < target->nr_ids; i++)
		if (!descends(target, &parents, count, target->ids[i]))
			target->ids[nr_kept++] = target->ids[i];
	target->nr_ids = nr_kept;
	index_free(&parents);
}
