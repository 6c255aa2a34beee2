/* SPDX-License-Identifier: GPL-2.0 */
/* Sums the processes of a table by their name or their cgroup. */
#ifndef CAPTURE_READ_GROUPS_H
#define CAPTURE_READ_GROUPS_H

#include "read.h"

enum capture_group {
	GROUP_BY_NOTHING,
	GROUP_BY_COMM,
	GROUP_BY_CGROUP,
};

/*
 * Returns a new table, the busiest first, from one BY_PROCESS. A row's @task is its
 * busiest process, and its @calls the number of its processes.
 */
struct capture_table *capture_group(struct capture_table *processes, enum capture_group by);

#endif
