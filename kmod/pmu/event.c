// SPDX-License-Identifier: GPL-2.0
/* Parses the names of events, and asks the perf driver what each is on a core type. */
#include <linux/ctype.h>
#include <linux/string.h>

#include "arch.h"
#include "core_type.h"
#include "driver.h"

#define FILTERS		(INVPKG_EVENT_EXCLUDE_USER | INVPKG_EVENT_EXCLUDE_KERNEL)
/* No PMU has longer codes, and keys use the bits above. */
#define CONFIG_BITS	52

static const struct {
	const char *name;
	u64 config;
} hardware_names[] = {
	{ "cycles",			PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu-cycles",			PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions",		PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references",		PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses",		PERF_COUNT_HW_CACHE_MISSES },
	{ "branches",			PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-instructions",	PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses",		PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles",			PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend",	PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "idle-cycles-frontend",	PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend",	PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "idle-cycles-backend",	PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles",			PERF_COUNT_HW_REF_CPU_CYCLES },
};

/* In the order of enum perf_hw_cache_id. */
static const char * const cache_names[] = {
	"l1-dcache-", "l1-icache-", "llc-", "dtlb-", "itlb-", "branch-", "node-",
};

/* Each operation of enum perf_hw_cache_op_id: its accesses, then its misses. */
static const char * const cache_results[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
};

static int parse_name(const char *name, u64 *config)
{
	for (size_t i = 0; i < ARRAY_SIZE(hardware_names); i++) {
		*config = hardware_names[i].config;
		if (!strcmp(name, hardware_names[i].name))
			return INVPKG_EVENT_HARDWARE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(cache_names); i++) {
		size_t length = str_has_prefix(name, cache_names[i]);
		int result = match_string(cache_results, ARRAY_SIZE(cache_results), name + length);

		if (length && result >= 0) {
			*config = i | (result / 2) << 8 | (result % 2) << 16;
			return INVPKG_EVENT_CACHE;
		}
	}
	if (name[0] == 'r' && isxdigit(name[1]) && !kstrtou64(name + 1, 16, config))
		return INVPKG_EVENT_RAW;
	return -ENOENT;
}

static int parse_filter(const char *filter)
{
	if (!filter || !strcmp(filter, "uk") || !strcmp(filter, "ku"))
		return 0;
	if (!strcmp(filter, "u"))
		return INVPKG_EVENT_EXCLUDE_KERNEL;
	if (!strcmp(filter, "k"))
		return INVPKG_EVENT_EXCLUDE_USER;
	return -ENOENT;
}

static int parse_named(struct invpkg_event *event)
{
	char name[INVPKG_NAME_LEN], *filter = name;
	int kind, flags;
	u64 config;

	for (size_t i = 0; i < sizeof(name); i++)
		name[i] = tolower(event->name[i]);
	kind = parse_name(strsep(&filter, ":"), &config);
	flags = parse_filter(filter);
	if (kind < 0 || flags < 0)
		return -ENOENT;
	event->kind = kind;
	event->flags |= flags;
	for (int t = 0; t < INVPKG_MAX_CORE_TYPES; t++)
		event->config[t] = config;
	return 0;
}

int invpkg_event_parse(struct invpkg_event *event)
{
	if (event->reserved || event->kind > INVPKG_EVENT_CACHE ||
	    !memchr(event->name, 0, sizeof(event->name)))
		return -EINVAL;
	if (event->kind == INVPKG_EVENT_NAMED && parse_named(event))
		return -ENOENT;
	if (event->flags & ~FILTERS || event->flags == FILTERS)
		return -EINVAL;
	for (int t = 0; t < INVPKG_MAX_CORE_TYPES; t++) {
		/* The upper half of a generic event's code would name another PMU. */
		unsigned int bits = event->kind == INVPKG_EVENT_RAW ? CONFIG_BITS : 32;

		if (event->absent[t] > INVPKG_ABSENT_BY_CALLER || event->config[t] >> bits)
			return -EINVAL;
	}
	return 0;
}

/*
 * If perf takes over from our own driver, it must count what we did, whatever it makes of
 * the name. Under their number, ARMv7's cycles take a general counter: see arm/registers.c.
 */
static bool goes_by_number(const struct invpkg_core_type *info, u64 key)
{
	return info->flags & INVPKG_CORE_OWN_DRIVER ||
	       (IS_ENABLED(CONFIG_ARM) && info->counters && invpkg_arch_is_cycles(key));
}

/* The driver knows what a generic name means here, and how a filter is written. */
static int ask_driver(const struct invpkg_type *type, struct invpkg_code *code)
{
	unsigned int cpu = invpkg_type_any_cpu(type);
	struct perf_event *event;

	if (type->info.absent)
		return type->info.absent;
	if (cpu >= nr_cpu_ids)
		return INVPKG_ABSENT_OFFLINE;
	event = invpkg_driver_create(&type->info, code, cpu, INVPKG_PERF_DISABLED);
	if (IS_ERR(event))
		return invpkg_perf_lacks(event) ? INVPKG_ABSENT_UNSUPPORTED : PTR_ERR(event);
	code->key = invpkg_arch_key(&type->info, event);
	invpkg_driver_release(event);
	if (code->key && goes_by_number(&type->info, code->key)) {
		code->type = type->info.perf_type;
		code->config = invpkg_arch_code(code->key);
	}
	return code->key ? INVPKG_PRESENT : INVPKG_ABSENT_UNSUPPORTED;
}

bool invpkg_code_is_essential(const struct invpkg_code *code)
{
	if (code->type == PERF_TYPE_HARDWARE && code->config <= PERF_COUNT_HW_INSTRUCTIONS)
		return true;
	return invpkg_arch_is_cycles(code->key) || invpkg_arch_is_instructions(code->key);
}

int invpkg_event_resolve(struct invpkg_event *event, const struct invpkg_type *type,
			 struct invpkg_code *code)
{
	unsigned int t = invpkg_type_index(type);
	int absent;

	*code = (struct invpkg_code){ .config = event->config[t], .flags = event->flags };
	if (event->absent[t] == INVPKG_ABSENT_BY_CALLER)
		return 0;
	if (event->kind == INVPKG_EVENT_RAW)
		code->type = type->info.perf_type;
	else
		code->type = event->kind == INVPKG_EVENT_CACHE ? PERF_TYPE_HW_CACHE :
								 PERF_TYPE_HARDWARE;
	absent = ask_driver(type, code);
	if (absent < 0)
		return absent;
	event->absent[t] = absent;
	return 0;
}
