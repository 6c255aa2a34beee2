/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, as people and sysfs write them. */
#ifndef SOURCE_CPUS_H
#define SOURCE_CPUS_H

#include <invpkg.h>
#include <stdbool.h>

/* This is laid out as the module's masks are. */
struct cpus {
	__u64 word[INVPKG_MAX_CPUS / 64];
};

static inline bool cpus_have(const struct cpus *cpus, unsigned int cpu)
{
	return cpus->word[cpu / 64] >> cpu % 64 & 1;
}

/* Adds the CPUs of a list such as "0-3,6" to @cpus. Returns false if @list is none. */
bool cpus_parse(struct cpus *cpus, const char *list);

#endif
