// SPDX-License-Identifier: GPL-2.0
/* Resolves the name of an event to its scope, and to its code on each core type. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "scanner.h"

#define MAX_KEY			160
#define MAX_ARM_CODE		0xffff
#define ARM_CHAIN		0x1e

size_t event_name_length(const char *key)
{
	const char *colon = strrchr(key, ':'), *slash = strrchr(key, '/');

	/* After "PMU/TERM/", perf takes the filter without a colon. */
	if (slash && !slash[1 + strspn(slash + 1, "ukUK")])
		return slash + 1 - key;
	if (colon && colon[1] && !colon[1 + strspn(colon + 1, "ukUK")])
		return colon - key;
	return strlen(key);
}

/* What follows "gpu.", or NULL. */
const char *event_gpu_name(const char *name)
{
	return strncasecmp(name, GPU_PREFIX, strlen(GPU_PREFIX)) ? NULL : name + strlen(GPU_PREFIX);
}

static void set_absent(struct plan *plan, struct event *event, unsigned int core)
{
	event->code[core].absent = arena_printf(&plan->arena, "%s has no such event",
						core_type_title(&plan->machine.core_types[core]));
}

static void set_arm_entry(struct plan *plan, struct event *event, unsigned int core,
			  const struct hw_entry *entry)
{
	const struct core_type *type = &plan->machine.core_types[core];
	const struct hw_entry *erratum;

	if (!entry || !arm_has(type, entry->code)) {
		set_absent(plan, event, core);
		return;
	}
	if (entry->code == ARM_CHAIN) {
		event->code[core].absent = "it only links two counters, and counts nothing alone";
		return;
	}
	event->code[core] = (struct event_code){
		.type = PERF_TYPE_RAW, .config = entry->code, .name = entry->name
	};
	event->meaning[core] = arena_printf(&plan->arena, "%s %s", entry->name,
					    arm_meaning(type, entry));
	erratum = hwtable_find(arm_table(type), ENTRY_ERRATUM, entry->name);
	if (erratum && (!erratum->code || type->revision < erratum->code))
		event->code[core].caveat = arena_printf(&plan->arena, "%s erratum: %s",
							core_type_title(type), erratum->text);
}

static void resolve_arm_generic(struct plan *plan, struct event *event, unsigned int core,
				const char *name)
{
	const struct core_type *type = &plan->machine.core_types[core];
	struct event_code *code = &event->code[core];
	bool stands_in = false;
	const struct hw_entry *entry = arm_find_generic(type, name, &stands_in);

	set_arm_entry(plan, event, core, entry);
	if (code->absent || !stands_in)
		return;
	code->stands_in = true;
	code->caveat = arena_printf(&plan->arena, "on %s, %s stands in: %s", core_type_title(type),
				    entry->name, lower_case(arena_strdup(&plan->arena, entry->text)));
}

static void resolve_generic(struct plan *plan, struct event *event, unsigned int core,
			    const struct generic_event *generic)
{
	const struct core_type *type = &plan->machine.core_types[core];

	/* On Arm we choose the code, so that we know its name and whether it exists. */
	if (type->arch == CORE_ARCH_ARM64 && arm_is_known(type)) {
		resolve_arm_generic(plan, event, core, generic->name);
		return;
	}
	event->code[core] = (struct event_code){ .type = generic->type, .config = generic->config };
	event->meaning[core] = generic->name;
}

static bool parse_raw(const char *name, uint64_t *config)
{
	const char *digits = name + (strncmp(name, "r0x", 3) ? 1 : 3);
	size_t len = name[0] == 'r' ? strspn(digits, "0123456789abcdef") : 0;

	if (!len || len > 16 || digits[len])
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

static void resolve_raw(struct plan *plan, struct event *event, unsigned int core, uint64_t config)
{
	const struct core_type *type = &plan->machine.core_types[core];

	if (type->arch == CORE_ARCH_ARM64) {
		const struct hw_entry *entry = arm_find_code(type, config);
		bool advertisable = (config & ~0x4000ULL) < 64;
		bool unnamed = !entry && hwtable_has_common(arm_table(type), config) &&
			       arm_has(type, config);

		if (config > MAX_ARM_CODE) {
			set_absent(plan, event, core);
			return;
		}
		/* A raw code is accepted unchecked only where we cannot tell which events the core has. */
		if ((arm_table(type) && !unnamed) || (advertisable && entry && arm_is_known(type))) {
			set_arm_entry(plan, event, core, entry);
			return;
		}
	}
	event->code[core] = (struct event_code){ .type = PERF_TYPE_RAW, .config = config };
	event->meaning[core] = type->model[0] ? type->model : type->name;
}

/* Returns whether the name means anything on this core type. */
static bool resolve_named(struct plan *plan, struct event *event, unsigned int core,
			  const char *name)
{
	const struct core_type *type = &plan->machine.core_types[core];
	int ret = -ENOENT;

	if (type->arch == CORE_ARCH_ARM64) {
		const struct hw_entry *entry = arm_find(type, name);

		set_arm_entry(plan, event, core, entry);
		return entry;
	}
	if (type->arch == CORE_ARCH_X86)
		ret = x86_encode(type->model, name, &event->code[core]);
	if (ret == -EOPNOTSUPP)
		event->code[core].absent = "it needs more than an event code; filter with :u or :k";
	else if (ret)
		set_absent(plan, event, core);
	event->code[core].name = name;
	event->meaning[core] = type->model;
	return ret != -ENOENT;
}

static bool any_table_has(const struct hwtables *all, const char *name)
{
	for (unsigned int i = 0; i < all->nr; i++)
		if (hwtable_find(&all->tables[i], ENTRY_EVENT, name))
			return true;
	return false;
}

static void classify(struct event *event, const struct generic_event *generic)
{
	const char *name = generic ? generic->name : event->code[0].name ?: "";
	bool instructions = !strcmp(name, "instructions") || !strcmp(name, "inst_retired");

	event->cycles = !strcmp(name, "cycles") || !strcmp(name, "cpu_cycles");
	event->fixed = event->user && event->kernel && (event->cycles || instructions);
}

static void sum_up_absence(struct plan *plan, struct event *event)
{
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		if (!event->code[core].absent)
			return;
	event->absent = event->code[0].absent;
	for (unsigned int core = 1; core < plan->machine.nr_core_types; core++)
		if (!strstr(event->absent, event->code[core].absent))
			event->absent = arena_printf(&plan->arena, "%s; %s", event->absent,
						     event->code[core].absent);
}

static int resolve_cpu(struct plan *plan, struct event *event, const char *name)
{
	const struct hwtables *all = hwtables_get(HW_CORE);
	const struct generic_event *generic;
	unsigned int cores = ~0U;
	bool known = false;
	uint64_t config;

	if (!all || (strchr(name, '/') && pmu_event_parse(plan, name, &name, &cores)))
		return -EINVAL;
	generic = generic_find(name);
	if (generic && generic->kind != EVENT_CPU)
		return failure("'%s' belongs to no PMU: give it alone", name);
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
		if (generic)
			resolve_generic(plan, event, core, generic);
		else if (parse_raw(name, &config))
			resolve_raw(plan, event, core, config);
		else if (!resolve_named(plan, event, core, name))
			continue;
		known = true;
	}
	if (!known && !any_table_has(all, name))
		return -ENOENT;
	event->foreign = !known && plan->machine.core_types[0].arch != CORE_ARCH_ARM64;
	classify(event, generic);
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		if (!(cores & 1U << core))
			event->code[core].absent = "it names another core type's PMU";
	sum_up_absence(plan, event);
	return 0;
}

static const char *gpu_session_absence(const struct gpu_type *gpu)
{
	if (gpu->absent[0])
		return gpu->absent;
	return gpu->product_id ? NULL : "there is no Mali GPU";
}

static const char *gpu_absence(struct plan *plan, const struct hw_model *model,
			       const struct hw_entry *entry)
{
	const struct gpu_type *gpu = &plan->machine.gpu;

	if (gpu_session_absence(gpu))
		return gpu_session_absence(gpu);
	if (!model)
		return arena_printf(&plan->arena,
				    "there is no table for the Mali with product id %#x",
				    gpu->product_id);
	return entry ? NULL : arena_printf(&plan->arena, "%s has no such event", model->title);
}

static void set_kind(struct event *event, enum event_kind kind)
{
	static const struct {
		enum event_scope scope;
		const char *unit;
	} kinds[] = {
		[EVENT_CPU]		= { SCOPE_CORE_TYPE,	"" },
		[EVENT_TASK_CLOCK]	= { SCOPE_CORE_TYPE,	"ns" },
		[EVENT_SWITCHES]	= { SCOPE_SYSTEM,	"" },
		[EVENT_MIGRATIONS]	= { SCOPE_SYSTEM,	"" },
		[EVENT_FAULTS]		= { SCOPE_SYSTEM,	"" },
		[EVENT_DURATION]	= { SCOPE_SYSTEM,	"ns" },
		[EVENT_GPU_JOBS]	= { SCOPE_GPU,		"" },
		[EVENT_GPU_LATENCY]	= { SCOPE_GPU,		"ns" },
		[EVENT_GPU_BUSY]	= { SCOPE_GPU,		"ns" },
		[EVENT_GPU_CLOCK]	= { SCOPE_GPU,		"" },
		[EVENT_GPU]		= { SCOPE_GPU,		"" },
	};

	event->kind = kind;
	event->scope = kinds[kind].scope;
	event->unit = kinds[kind].unit;
	event->hardware = kind == EVENT_CPU || kind == EVENT_GPU;
}

static int resolve_gpu(struct plan *plan, struct event *event, const char *name)
{
	const struct hwtables *all = hwtables_get(HW_GPU);
	const struct hw_model *model;
	const struct hwtable *table;
	const struct hw_entry *entry;

	if (!all)
		return -EINVAL;
	model = mali_model(&plan->machine.gpu, &table);
	entry = hwtable_find(table, ENTRY_EVENT, name);
	if (!entry && !any_table_has(all, name))
		return -ENOENT;
	set_kind(event, EVENT_GPU);
	event->absent = gpu_absence(plan, model, entry);
	if (entry) {
		const struct hw_entry *queue = mali_find(&plan->machine.gpu, ENTRY_QUEUE, name);

		event->has_gpu_queue = queue;
		event->gpu_queue = queue ? queue->code : 0;
		event->gpu_block = entry->block;
		event->gpu_index = entry->code;
	}
	for (unsigned int core = 0; core < MACHINE_MAX_CORE_TYPES; core++)
		event->code[core] = (struct event_code){ .absent = event->absent, .name = name };
	return 0;
}

static int resolve(struct plan *plan, struct event *event, const char *name)
{
	const struct generic_event *generic = generic_find(name);
	bool software = generic && generic->kind != EVENT_CPU;

	if (!software && !event_gpu_name(name))
		return resolve_cpu(plan, event, name);
	if (!event->user || !event->kernel)
		return failure("'%s': only CPU events take :u or :k", event->key);
	if (!software)
		return resolve_gpu(plan, event, event_gpu_name(name));
	set_kind(event, generic->kind);
	event->software_name = generic->name;
	if (event_needs_gpu_session(event) && !plan->machine.gpu.has_busy_time)
		event->absent = gpu_session_absence(&plan->machine.gpu);
	for (unsigned int core = 0; core < MACHINE_MAX_CORE_TYPES; core++)
		event->code[core].absent = event->absent;
	return 0;
}

static struct event *new_event(struct plan *plan, const char *key)
{
	struct event *event = arena_alloc(&plan->arena, sizeof(*event));
	const char *filter = key + event_name_length(key);

	event->key = arena_strdup(&plan->arena, key);
	set_kind(event, EVENT_CPU);
	event->slot = -1;
	event->user = !*filter || strpbrk(filter, "uU");
	event->kernel = !*filter || strpbrk(filter, "kK");
	for (unsigned int core = 0; core < MACHINE_MAX_CORE_TYPES; core++)
		event->meaning[core] = "";
	return event;
}

int event_resolve(struct plan *plan, const char *key, struct event **event)
{
	const char *name;
	int ret;

	for (unsigned int i = 0; i < plan->nr_known; i++) {
		*event = plan->known[i];
		if (!strcmp((*event)->key, key))
			return 0;
	}
	if (strlen(key) > MAX_KEY)
		return failure("an event's name has at most %d characters", MAX_KEY);
	name = lower_case(arena_strndup(&plan->arena, key, event_name_length(key)));
	*event = new_event(plan, key);
	ret = resolve(plan, *event, name);
	if (!ret)
		*arena_push(&plan->arena, plan->known, plan->nr_known) = *event;
	return ret;
}

const char *plan_key_for_code(struct plan *plan, const char *key, unsigned int core,
			      unsigned int code)
{
	const struct core_type *type = &plan->machine.core_types[core];
	const char *filter = key + event_name_length(key);
	const struct event_code *meant;
	const struct hw_entry *entry;
	struct event *event;

	if (event_resolve(plan, key, &event))
		return key;
	meant = &event->code[core];
	/* On a core that we do not know, a generic name means whatever its driver says. */
	if (!meant->absent && !meant->stands_in &&
	    (meant->type != PERF_TYPE_RAW || meant->config == code))
		return key;
	/* An event that the core lacks under either name stays absent under the user's. */
	if (meant->absent && !arm_has(type, code))
		return key;
	entry = arm_find_code(type, code);
	if (!entry)
		return arena_printf(&plan->arena, "r%x%s", code, filter);
	return arena_printf(&plan->arena, "%s%s", entry->name, filter);
}

struct event *event_invent(struct plan *plan, const char *key)
{
	struct event *event = new_event(plan, key);
	const char *name = lower_case(arena_strndup(&plan->arena, key, event_name_length(key)));

	if (event_gpu_name(key))
		set_kind(event, EVENT_GPU);
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++) {
		event->code[core] = (struct event_code){ .type = PERF_TYPE_MAX, .name = name };
		event->meaning[core] = plan->machine.core_types[core].name;
	}
	*arena_push(&plan->arena, plan->known, plan->nr_known) = event;
	return event;
}

int event_list(struct plan *plan, struct event *event)
{
	if (event->listed)
		return 0;
	if (plan->nr_events == PLAN_MAX_EVENTS)
		return failure("more than %d events", PLAN_MAX_EVENTS);
	event->listed = true;
	*arena_push(&plan->arena, plan->events, plan->nr_events) = event;
	return 0;
}

bool event_is(const struct event *event, const char *name)
{
	return event->software_name && !strcmp(event->software_name, name);
}

bool event_same_on(const struct event *a, const struct event *b, unsigned int core)
{
	const struct event_code *x = &a->code[core], *y = &b->code[core];

	if (a->kind != b->kind || a->user != b->user || a->kernel != b->kernel ||
	    x->absent || y->absent || x->type != y->type || x->config != y->config)
		return false;
	if (x->type == PERF_TYPE_MAX)
		return !strcmp(x->name, y->name);
	return a->gpu_block == b->gpu_block && a->gpu_index == b->gpu_index;
}

bool event_same(const struct plan *plan, const struct event *a, const struct event *b)
{
	if (a->absent || b->absent)
		return false;
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		if (!event_same_on(a, b, core) && !(a->code[core].absent && b->code[core].absent))
			return false;
	return true;
}

bool event_takes_counter(const struct event *event, unsigned int core)
{
	return event_is_cpu_counter(event) && !event->fixed && !event->code[core].absent;
}
