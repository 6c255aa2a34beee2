// SPDX-License-Identifier: GPL-2.0
/* Takes apart perf's spelling of an event on one PMU: "PMU/NAME/" or "PMU/event=CODE/". */
#include <stdlib.h>
#include <string.h>

#include "event.h"

/* As in perf, a name without its number stands for all that differ only in that. */
static bool names_pmu(const char *typed, const char *pmu)
{
	size_t length = strlen(typed);

	if (strncasecmp(typed, pmu, length) != 0)
		return false;
	return !pmu[length] || (pmu[length] == '_' && !pmu[length + 1 + strspn(pmu + length + 1, "0123456789")]);
}

static int find_cores(struct plan *plan, const char *typed, unsigned int *cores)
{
	const struct machine *machine = &plan->machine;
	const char *known = "";

	*cores = 0;
	for (unsigned int core = 0; core < machine->nr_core_types; core++) {
		*cores |= names_pmu(typed, machine->core_types[core].pmu) << core;
		known = arena_printf(&plan->arena, "%s%s%s", known, core ? ", " : "",
				     machine->core_types[core].pmu);
	}
	/* Scripts that were written on a server use these, where a board's PMU is named after its core. */
	if (!*cores && (names_pmu(typed, "armv8_pmuv3_0") || !strcmp(typed, "cpu")))
		*cores = (1U << machine->nr_core_types) - 1;
	if (!*cores)
		return failure("no CPU here has the PMU '%s'; leave it out, or choose from: %s", typed, known);
	return 0;
}

int pmu_event_parse(struct plan *plan, const char *text, const char **name, unsigned int *cores)
{
	char *rest = arena_strdup(&plan->arena, text), *end = NULL;
	const char *pmu = strsep(&rest, "/");
	char *term = strsep(&rest, "/"), *value = strchr(term, '=');
	unsigned long long code = value ? strtoull(value + 1, &end, 0) : 0;

	if (!rest || *rest)
		return failure("'%s' must end in '/', and then perhaps u or k", text);
	if (value && (end == value + 1 || *end || (strncmp(term, "event=", 6) && strncmp(term, "config=", 7))))
		return failure("'%s': between the slashes, give a name or event=CODE; for more, give the whole code as rNNN",
			       text);
	*name = value ? arena_printf(&plan->arena, "r%llx", code) : term;
	return find_cores(plan, pmu, cores);
}
