// SPDX-License-Identifier: GPL-2.0
/* Identifies core types and GPUs, from their registers or from the names that users type. */
#include <stdio.h>
#include <string.h>

#include "event.h"
#include "scanner.h"

/* A core that is given by name is taken to have this many counters beside cycles and instructions. */
#define ARM_COUNTERS	5
#define X86_COUNTERS	4

static void set_name(char field[MACHINE_NAME_LEN], const char *name)
{
	snprintf(field, MACHINE_NAME_LEN, "%.*s", MACHINE_NAME_LEN - 1, name);
}

/* "Cortex_A53", "cortex a53" and "a53" are all "cortex-a53". */
static const struct hw_model *find_loosely(enum hw_kind kind, const char *typed)
{
	static const char *const families[] = { "", "cortex-", "neoverse-", "mali-" };
	const struct hw_model *model = NULL;
	const struct hwtable *table;
	char name[2 * MACHINE_NAME_LEN];

	for (size_t i = 0; !model && i < ARRAY_SIZE(families); i++) {
		snprintf(name, sizeof(name), "%s%s", families[i], typed);
		for (char *c = name; (c = strpbrk(c, "_ "));)
			*c = '-';
		model = hwtables_by_name(kind, name, &table);
	}
	return model ?: hwtables_by_name(kind, typed, &table);
}

static bool pmu_is_mixed(const struct machine *machine, const struct core_type *type)
{
	for (unsigned int i = 0; i < machine->nr_core_types; i++)
		if (!strcmp(machine->core_types[i].pmu, type->pmu) &&
		    machine->core_types[i].midr != type->midr)
			return true;
	return false;
}

static unsigned int midr_id(uint32_t midr)
{
	return midr >> 24 << 12 | (midr >> 4 & 0xfff);
}

/* A PMU such as "armv8_cortex_a53" names its core, unless it spans several. */
static void identify_arm(const struct machine *machine, struct core_type *type)
{
	const char *specific = strchr(type->pmu, '_');
	const struct hw_model *model = NULL;
	const struct hwtable *table;

	/* A 32-bit kernel may drive a 64-bit core as an older one, as on a Raspberry Pi 3 or 4. */
	if (!strncmp(type->pmu, "armv7", 5))
		model = hwtables_by_id(HW_CORE, midr_id(type->midr), &table);
	if (!model && specific && !pmu_is_mixed(machine, type))
		model = find_loosely(HW_CORE, specific + 1);
	if (!model)
		model = hwtables_by_id(HW_CORE, midr_id(type->midr), &table);
	if (!model && !type->pmu[0] && !type->midr)
		model = find_loosely(HW_CORE, type->name);
	if (model)
		set_name(type->model, model->name);
}

static bool name_is_taken(const struct machine *machine, const char *name)
{
	for (unsigned int i = 0; i < machine->nr_core_types; i++)
		if (!strcmp(machine->core_types[i].name, name))
			return true;
	return false;
}

static void choose_name(const struct machine *machine, struct core_type *type)
{
	char stem[MACHINE_NAME_LEN], name[2 * MACHINE_NAME_LEN];

	if (type->model[0])
		set_name(stem, type->model);
	else if (type->midr)
		snprintf(stem, sizeof(stem), "arm-%05x", midr_id(type->midr));
	else
		set_name(stem, type->pmu[0] ? type->pmu : "cpu");
	set_name(name, stem);
	for (unsigned int n = 2; name_is_taken(machine, name); n++)
		snprintf(name, sizeof(name), "%.40s-%u", stem, n);
	set_name(type->name, name);
}

int machine_identify(struct machine *machine)
{
	if (!machine->nr_core_types)
		machine->nr_core_types = 1;
	if (machine->nr_core_types > MACHINE_MAX_CORE_TYPES)
		return failure("more than %d core types", MACHINE_MAX_CORE_TYPES);
	if (!hwtables_get(HW_CORE))
		return -EINVAL;
	for (unsigned int i = 0; i < machine->nr_core_types; i++) {
		struct core_type *type = &machine->core_types[i];
		struct x86_model x86;

		if (!type->model[0] && type->arch == CORE_ARCH_ARM64)
			identify_arm(machine, type);
		if (!type->model[0] && type->arch == CORE_ARCH_X86 && x86_detect(type->pmu, &x86))
			set_name(type->model, x86.name);
		if (!type->name[0])
			choose_name(machine, type);
	}
	return 0;
}

static int unknown_model(enum hw_kind kind, const char *typed)
{
	const struct hwtables *all = hwtables_get(kind);
	struct nearest nearest = { .typed = typed };

	if (!all)
		return -EINVAL;
	for (unsigned int i = 0; i < all->nr; i++) {
		for (unsigned int j = 0; j < all->tables[i].nr_models; j++) {
			const char *name = all->tables[i].models[j].name;
			const char *dash = strchr(name, '-');

			nearest_offer(&nearest, "", name);
			nearest_offer(&nearest, "", dash ? dash + 1 : name);
		}
	}
	return failure_unknown(kind == HW_CORE ? "core" : "GPU", &nearest);
}

int machine_add_core(struct machine *machine, const char *name)
{
	const struct hw_model *model = find_loosely(HW_CORE, name);
	struct core_type type = { .arch = CORE_ARCH_ARM64, .counters = ARM_COUNTERS };
	struct x86_model x86;

	if (machine->nr_core_types >= MACHINE_MAX_CORE_TYPES)
		return failure("more than %d core types", MACHINE_MAX_CORE_TYPES);
	if (model) {
		set_name(type.model, model->name);
	} else if (x86_find_model(name, &x86)) {
		type = (struct core_type){ .arch = CORE_ARCH_X86, .counters = X86_COUNTERS };
		set_name(type.model, x86.name);
	} else {
		return unknown_model(HW_CORE, name);
	}
	choose_name(machine, &type);
	machine->core_types[machine->nr_core_types++] = type;
	return 0;
}

int machine_set_gpu(struct machine *machine, const char *name)
{
	const struct hw_model *model = find_loosely(HW_GPU, name);

	if (!model)
		return unknown_model(HW_GPU, name);
	machine->gpu = (struct gpu_type){ .product_id = model->id };
	return 0;
}

const char *core_type_title(const struct core_type *type)
{
	const struct hw_model *model;
	const struct hwtable *table;
	struct x86_model x86;

	if (type->arch == CORE_ARCH_X86 && x86_find_model(type->model, &x86))
		return x86.title;
	model = hwtables_by_name(HW_CORE, type->model, &table);
	return model ? model->title : type->name;
}

const char *gpu_type_title(const struct gpu_type *gpu)
{
	const struct hwtable *table;
	const struct hw_model *model = gpu->product_id ? mali_model(gpu, &table) : NULL;

	return model ? model->title : NULL;
}
