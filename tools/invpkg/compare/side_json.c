// SPDX-License-Identifier: GPL-2.0
/*
 * Rebuilds a plan and its counts from the output of "stat --json". It takes the
 * raw cells, not the printed metrics, so both sides go through the same formulas.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "invpkg/output/json.h"
#include "side.h"

#define MAX_SLOTS	4096
#define BOM		"\xef\xbb\xbf"
#define FOREIGN		"it is neither a recording nor the output of 'invpkg stat --json'"

/* The first fault sticks, and every getter then gives a harmless value. */
struct parser {
	struct side *side;
	char *fault;
};

#define fail(parser, ...) ((parser)->fault = (parser)->fault ?: xasprintf(__VA_ARGS__))

static struct json_object *typed(struct parser *parser, struct json_object *value,
				 enum json_type type, const char *name)
{
	if (json_object_is_type(value, type))
		return value;
	fail(parser, "\"%s\" is missing or is not of type %s", name, json_type_to_name(type));
	return NULL;
}

static struct json_object *get(struct parser *parser, struct json_object *object, const char *key,
			       enum json_type type)
{
	return typed(parser, json_object_object_get(object, key), type, key);
}

/* The length of @array, which must be from @min to @max; else 0. */
static size_t length_of(struct parser *parser, struct json_object *array, const char *name,
			size_t min, size_t max)
{
	size_t length;

	if (!typed(parser, array, json_type_array, name))
		return 0;
	length = json_object_array_length(array);
	if (length >= min && length <= max)
		return length;
	fail(parser, "\"%s\" has %zu entries where %zu to %zu belong", name, length, min, max);
	return 0;
}

/* jq and JavaScript write large whole numbers as 1e+17. */
static uint64_t to_u64(struct parser *parser, struct json_object *value, const char *name)
{
	double real = json_object_get_double(value);

	if (json_object_is_type(value, json_type_int) && real >= 0)
		return json_object_get_uint64(value);
	if (json_object_is_type(value, json_type_double) && real >= 0 && real < 0x1p64 &&
	    real == floor(real))
		return (uint64_t)real;
	fail(parser, "\"%s\" is missing or is not a whole number from 0 up", name);
	return 0;
}

static uint64_t get_u64(struct parser *parser, struct json_object *object, const char *key)
{
	return to_u64(parser, json_object_object_get(object, key), key);
}

static uint32_t get_u32(struct parser *parser, struct json_object *object, const char *key)
{
	uint64_t value = get_u64(parser, object, key);

	if (value > UINT32_MAX)
		fail(parser, "\"%s\" is too large", key);
	return (uint32_t)value;
}

static const char *get_text(struct parser *parser, struct json_object *object, const char *key)
{
	return json_object_get_string(get(parser, object, key, json_type_string)) ?: "";
}

static const char *optional_text(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

static void read_core_type(struct parser *parser, struct json_object *object,
			   struct core_type *type)
{
	struct json_object *pmceid = json_object_object_get(object, "pmceid");

	snprintf(type->name, sizeof(type->name), "%s", get_text(parser, object, "name"));
	snprintf(type->pmu, sizeof(type->pmu), "%s", optional_text(object, "pmu"));
	snprintf(type->model, sizeof(type->model), "%s", optional_text(object, "model"));
	type->arch = get_u32(parser, object, "arch");
	type->midr = get_u32(parser, object, "midr");
	type->counters = get_u32(parser, object, "counters");
	if (type->arch > CORE_ARCH_X86)
		fail(parser, "\"arch\" names no known architecture");
	for (size_t i = 0; i < length_of(parser, pmceid, "pmceid", 2, 2); i++)
		type->pmceid[i] = to_u64(parser, json_object_array_get_idx(pmceid, i), "pmceid");
}

static void read_machine(struct parser *parser, struct json_object *object, struct machine *machine)
{
	struct json_object *types = json_object_object_get(object, "core_types");
	struct json_object *gpu = json_object_object_get(object, "gpu");

	machine->nr_core_types = length_of(parser, types, "core_types", 1, MACHINE_MAX_CORE_TYPES);
	for (unsigned int i = 0; i < machine->nr_core_types; i++)
		read_core_type(parser, json_object_array_get_idx(types, i), &machine->core_types[i]);
	if (!gpu)
		return;
	machine->gpu.product_id = get_u32(parser, gpu, "product_id");
	machine->gpu.cores = get_u32(parser, gpu, "cores");
	machine->gpu.l2_slices = get_u32(parser, gpu, "l2_slices");
	machine->gpu.bus_bytes = get_u32(parser, gpu, "bus_bytes");
	if (json_object_object_get(gpu, "max_hz"))
		machine->gpu.max_hz = get_u64(parser, gpu, "max_hz");
	machine->gpu.shared_withheld =
		json_object_get_boolean(json_object_object_get(gpu, "shared_withheld"));
	snprintf(machine->gpu.absent, sizeof(machine->gpu.absent), "%s",
		 optional_text(gpu, "absent"));
}

static void read_slots(struct parser *parser, struct json_object *slots)
{
	size_t length = length_of(parser, slots, "slots", 1, MAX_SLOTS);

	for (size_t i = 0; i < length; i++) {
		struct json_object *slot = json_object_array_get_idx(slots, i);
		const char *key = get_text(parser, slot, "key");
		uint32_t group = get_u32(parser, slot, "group");

		if (group > MAX_SLOTS)
			fail(parser, "\"group\" is too large");
		if (parser->fault)
			return;
		if (plan_add_slot(parser->side->plan, key, group) < 0)
			fail(parser, "%s", metrics_error());
	}
}

static void add_reports(struct parser *parser, const char *list)
{
	if (!parser->fault && plan_add_reports(parser->side->plan, list) < 0)
		fail(parser, "%s", metrics_error());
}

static void read_reports(struct parser *parser, struct json_object *names)
{
	size_t length = length_of(parser, names, "reports", 0, PLAN_MAX_REPORTS);

	for (size_t i = 0; i < length; i++) {
		struct json_object *name = json_object_array_get_idx(names, i);
		const char *text = json_object_get_string(name);

		if (!typed(parser, name, json_type_string, "reports"))
			return;
		/* Someone else's file must not choose which of ours are opened. */
		if (strchr(text, '/'))
			fail(parser, "it used the report file %s: name that with -M", text);
		add_reports(parser, text);
	}
}

static void read_plan(struct parser *parser, struct json_object *top, const char *reports)
{
	struct machine machine = {};

	read_machine(parser, get(parser, top, "machine", json_type_object), &machine);
	if (parser->fault)
		return;
	parser->side->plan = plan_new(&machine);
	if (!parser->side->plan) {
		fail(parser, "%s", metrics_error());
		return;
	}
	read_slots(parser, json_object_object_get(top, "slots"));
	if (reports)
		add_reports(parser, reports);
	else
		read_reports(parser, json_object_object_get(top, "reports"));
	add_reports(parser, "default");
	if (!parser->fault && plan_bind(parser->side->plan) < 0)
		fail(parser, "%s", metrics_error());
}

static void read_cell(struct parser *parser, struct json_object *array, struct cell *cell)
{
	uint64_t *const fields[] = { &cell->value, &cell->counted, &cell->run, &cell->shared };

	if (!length_of(parser, array, "cells", ARRAY_SIZE(fields), 2 * ARRAY_SIZE(fields)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		struct json_object *field = json_object_array_get_idx(array, i);

		if (field || fields[i] != &cell->shared)
			*fields[i] = to_u64(parser, field, "cells");
	}
}

static void read_run(struct parser *parser, struct json_object *run)
{
	const struct plan *plan = parser->side->plan;
	struct json_object *slots = json_object_object_get(run, "cells");
	size_t nr_slots = length_of(parser, slots, "cells", plan->nr_slots, plan->nr_slots);
	size_t nr_cores = plan->machine.nr_core_types;
	struct counts *counts = counts_new(plan);

	for (size_t slot = 0; slot < nr_slots; slot++) {
		struct json_object *cores = json_object_array_get_idx(slots, slot);

		if (!length_of(parser, cores, "cells", nr_cores, nr_cores))
			break;
		for (size_t core = 0; core < nr_cores; core++)
			read_cell(parser, json_object_array_get_idx(cores, core),
				  counts_cell(counts, slot, core));
	}
	side_add_run(parser->side, counts, get_u64(parser, run, "elapsed_ns"));
}

static void read_clock(struct parser *parser, struct json_object *hz, enum sensor_kind kind,
		       const char *name)
{
	uint64_t value = hz ? to_u64(parser, hz, "clocks") : 0;

	if (value)
		side_add_level(parser->side, kind, name, (double)value);
}

static void read_clocks(struct parser *parser, struct json_object *clocks)
{
	const struct machine *machine = &parser->side->plan->machine;
	struct json_object *cpus = json_object_object_get(clocks, "cpu_hz");

	for (unsigned int i = 0; i < machine->nr_core_types; i++) {
		const char *name = machine->core_types[i].name;

		read_clock(parser, json_object_object_get(cpus, name), SENSOR_CPU_FREQUENCY, name);
	}
	read_clock(parser, json_object_object_get(clocks, "gpu_hz"), SENSOR_GPU_FREQUENCY, "GPU");
}

static void read_result(struct parser *parser, struct json_object *top, const char *reports)
{
	struct json_object *runs = json_object_object_get(top, "runs");
	uint64_t format = get_u64(parser, top, "format");
	size_t nr_runs;

	if (!runs && (parser->fault || format == JSON_FORMAT)) {
		free(parser->fault);
		parser->fault = xstrdup(FOREIGN);
		return;
	}
	if (format != JSON_FORMAT)
		fail(parser, "it has format %llu, and this invpkg reads format %d",
		     (unsigned long long)format, JSON_FORMAT);
	read_plan(parser, top, reports);
	nr_runs = length_of(parser, runs, "runs", 1, SIDE_MAX_RUNS);
	for (size_t i = 0; i < nr_runs && !parser->fault; i++)
		read_run(parser, json_object_array_get_idx(runs, i));
	if (!parser->fault)
		read_clocks(parser, json_object_object_get(top, "clocks"));
	parser->side->target = optional_text(top, "target");
	parser->side->whole = true;
}

static size_t line_at(const char *text, size_t offset)
{
	size_t line = 1;

	while (offset--)
		line += text[offset] == '\n';
	return line;
}

static void parse(struct parser *parser, const char *text, size_t length)
{
	struct json_tokener *tokener = json_tokener_new();
	enum json_tokener_error error;
	size_t start = 0, end;

	if (!tokener)
		fatal("out of memory");
	while (start < length && isspace((unsigned char)text[start]))
		start++;
	parser->side->json = json_tokener_parse_ex(tokener, text, (int)length);
	error = json_tokener_get_error(tokener);
	end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);

	if (start == length)
		fail(parser, "it is empty");
	else if (length > 1 && (text[0] == '\xff' || text[0] == '\xfe') && (text[0] ^ text[1]) == 1)
		fail(parser, "it is in UTF-16; save it as UTF-8");
	else if (text[start] != '{')
		fail(parser, FOREIGN);
	else if (error == json_tokener_continue)
		fail(parser, "it is cut short: the JSON does not end");
	else if (error != json_tokener_success)
		fail(parser, "line %zu: bad JSON: %s", line_at(text, end),
		     json_tokener_error_desc(error));
	else if (end < length)
		fail(parser, "line %zu: more follows the result; give each its own file",
		     line_at(text, end));
}

char *side_parse_json(struct side *side, const char *text, size_t length, const char *reports)
{
	size_t skip = length >= strlen(BOM) && !memcmp(text, BOM, strlen(BOM)) ? strlen(BOM) : 0;
	struct parser parser = { .side = side };

	parse(&parser, text + skip, length - skip);
	if (!parser.fault)
		read_result(&parser, side->json, reports);
	return parser.fault;
}
