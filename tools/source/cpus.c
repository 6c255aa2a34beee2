// SPDX-License-Identifier: GPL-2.0
/* Reads lists of CPUs. */
#include <ctype.h>
#include <stdlib.h>

#include "cpus.h"

/* Returns INVPKG_MAX_CPUS or more if *@text does not begin with a CPU's number. */
static unsigned long take_cpu(const char **text)
{
	return isdigit((unsigned char)**text) ? strtoul(*text, (char **)text, 10) : INVPKG_MAX_CPUS;
}

bool cpus_parse(struct cpus *cpus, const char *list)
{
	do {
		unsigned long first = take_cpu(&list), last = first;

		if (*list == '-') {
			list++;
			last = take_cpu(&list);
		}
		if (last < first || last >= INVPKG_MAX_CPUS)
			return false;
		for (; first <= last; first++)
			cpus->word[first / 64] |= 1ULL << first % 64;
	} while (*list++ == ',');
	return !list[-1] || list[-1] == '\n';
}
