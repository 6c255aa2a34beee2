// SPDX-License-Identifier: GPL-2.0
/* Takes the names and codes of x86 events from libpfm4. */
#include "event.h"

#if defined(HAVE_LIBPFM) && (defined(__x86_64__) || defined(__i386__))

#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scanner.h"

#define ENCODE_INACTIVE	"LIBPFM_ENCODE_INACTIVE"
#define MAX_NAME	256

/* A recording or --cpu may name a processor other than the one we run on. */
static bool start(void)
{
	static int result = 1;

	if (result > 0) {
		bool ours = !getenv(ENCODE_INACTIVE);

		setenv(ENCODE_INACTIVE, "1", 0);
		result = pfm_initialize();
		if (ours)
			unsetenv(ENCODE_INACTIVE);
	}
	return result == PFM_SUCCESS;
}

static bool get_core_pmu(pfm_pmu_t id, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return start() && pfm_get_pmu_info(id, info) == PFM_SUCCESS &&
	       info->type == PFM_PMU_TYPE_CORE;
}

static bool find_pmu(const char *name, pfm_pmu_info_t *info)
{
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++)
		if (get_core_pmu(id, info) && !strcasecmp(info->name, name))
			return true;
	return false;
}

bool x86_find_model(const char *name, struct x86_model *model)
{
	pfm_pmu_info_t info;

	if (!find_pmu(name, &info))
		return false;
	*model = (struct x86_model){ info.name, info.desc };
	return true;
}

bool x86_detect(const char *pmu, struct x86_model *model)
{
	bool atom = !strcmp(pmu, "cpu_atom");
	pfm_pmu_info_t info;

	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		/* "ix86arch" holds only the few events of every Intel processor. */
		if (!get_core_pmu(id, &info) || !info.is_present || !strcmp(info.name, "ix86arch"))
			continue;
		if (atom == !!strstr(info.name, "_grt"))
			return x86_find_model(info.name, model);
	}
	return false;
}

int x86_encode(const char *model, const char *name, struct event_code *code)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .size = sizeof(arg), .attr = &attr };
	char full[MAX_NAME];

	if (!model[0] || !start() || strchr(name, ',') ||
	    snprintf(full, sizeof(full), "%s::%s", model, name) >= MAX_NAME)
		return -ENOENT;
	if (pfm_get_os_event_encoding(full, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &arg))
		return -ENOENT;
	/* A filter among libpfm4's modifiers is refused, as it would be dropped silently. */
	if (attr.config1 || attr.exclude_user || attr.exclude_kernel)
		return -EOPNOTSUPP;
	code->type = attr.type;
	code->config = attr.config;
	return 0;
}

static void visit_event(int index,
			void (*visit)(void *context, const char *name, const char *description),
			void *context)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	char name[MAX_NAME];
	bool masks = false;

	if (pfm_get_event_info(index, PFM_OS_NONE, &event))
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s.%s", event.name, mask.name);
		visit(context, lower_case(name), mask.desc);
		masks = true;
	}
	snprintf(name, sizeof(name), "%s", event.name);
	if (!masks)
		visit(context, lower_case(name), event.desc);
}

void x86_each_event(const char *model,
		    void (*visit)(void *context, const char *name, const char *description),
		    void *context)
{
	pfm_pmu_info_t info;

	if (!find_pmu(model, &info))
		return;
	for (int index = info.first_event; index != -1; index = pfm_get_event_next(index))
		visit_event(index, visit, context);
}

#else

#define UNUSED	__attribute__((unused))

bool x86_detect(const char *pmu UNUSED, struct x86_model *model UNUSED)
{
	return false;
}

bool x86_find_model(const char *name UNUSED, struct x86_model *model UNUSED)
{
	return false;
}

int x86_encode(const char *model UNUSED, const char *name UNUSED, struct event_code *code UNUSED)
{
	return -ENOENT;
}

void x86_each_event(const char *model UNUSED,
		    void (*visit)(void *context, const char *name, const char *description) UNUSED,
		    void *context UNUSED)
{
}

#endif
