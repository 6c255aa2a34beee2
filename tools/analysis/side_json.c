// SPDX-License-Identifier: GPL-2.0
/*
 * Rebuilds a plan and its counts from the output of "stat --json". It takes the
 * raw cells, not the printed metrics, so both sides go through the same formulas.
 */
#include <invpkg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "capture/format/common.h"
#include "capture/format/outcome.h"
#include "json_format.h"
#include "json_reader.h"
#include "side.h"

#define MAX_SLOTS	4096
#define FOREIGN		"it is neither a recording nor the output of 'invpkg stat --json'"

/* A run waits in this form for the plan, which may come later in the file. */
struct saved_run {
	struct cell *cells;
	size_t nr_slots;
	uint64_t elapsed_ns;
	bool failed;
};

/* The first fault sticks, and every getter then gives a harmless value. */
struct parser {
	struct side *side;
	char *fault;

	/* A syntax fault in @reader stops the parsing at once, and is reported before @fault. */
	struct json_reader reader;
	struct saved_run *runs;
	size_t nr_runs, nr_cores, nr_cells;
	char *first_failure;
	/* How the run ended, as far as its processes and notes tell. */
	struct outcome outcome;
	/* The exit status and the processes are those of a run that is not among @runs. */
	bool last_left_out;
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

static int optional_int(struct json_object *object, const char *key)
{
	return json_object_get_int(json_object_object_get(object, key));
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
	if (json_object_object_get(object, "revision"))
		type->revision = get_u32(parser, object, "revision") + 1;
	type->counters = get_u32(parser, object, "counters");
	type->limits = optional_int(object, "limits");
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
	if (json_object_object_get(object, "cpu_max_hz"))
		machine->cpu_max_hz = get_u64(parser, object, "cpu_max_hz");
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
	machine->gpu.has_busy_time =
		json_object_get_boolean(json_object_object_get(gpu, "has_busy_time"));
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
			fail(parser, "%s", error_message());
	}
}

static void add_reports(struct parser *parser, const char *list)
{
	if (!parser->fault && plan_add_reports(parser->side->plan, list) < 0)
		fail(parser, "%s", error_message());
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
		fail(parser, "%s", error_message());
		return;
	}
	read_slots(parser, json_object_object_get(top, "slots"));
	if (reports)
		add_reports(parser, reports);
	else
		read_reports(parser, json_object_object_get(top, "reports"));
	add_reports(parser, "default");
	if (!parser->fault && plan_bind(parser->side->plan) < 0)
		fail(parser, "%s", error_message());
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
	if (json_object_array_length(array) > ARRAY_SIZE(fields))
		cell->variance = to_u64(parser, json_object_array_get_idx(array, ARRAY_SIZE(fields)),
					"cells");
}

/* Appends one slot's cells, one for each core type. */
static void save_slot(struct parser *parser, struct saved_run *run, struct json_object *cores)
{
	size_t nr_cores = length_of(parser, cores, "cells", parser->nr_cores ?: 1,
				    parser->nr_cores ?: MACHINE_MAX_CORE_TYPES);
	struct cell *cells;

	if (!nr_cores)
		return;
	parser->nr_cores = nr_cores;
	parser->nr_cells += nr_cores;
	if (parser->nr_cells > SIDE_MAX_CELLS)
		fail(&parser->reader, "its runs hold more than the limit of %d counts; use fewer runs or events",
		     SIDE_MAX_CELLS);
	run->cells = xreallocarray(run->cells, ++run->nr_slots * nr_cores, sizeof(*cells));
	cells = memset(run->cells + (run->nr_slots - 1) * nr_cores, 0, nr_cores * sizeof(*cells));
	for (size_t core = 0; core < nr_cores; core++)
		read_cell(parser, json_object_array_get_idx(cores, core), &cells[core]);
}

static void set_member(struct json_object *object, const char *key, struct json_object *value)
{
	if (json_object_object_add(object, key, value))
		fatal("out of memory");
}

/* Adds the member in view to @object if it is among @keys, which end in NULL. */
static void keep_member(struct json_reader *reader, struct json_object *object,
			const char *const *keys)
{
	while (*keys && strcmp(*keys, reader->key) != 0)
		keys++;
	if (*keys)
		set_member(object, *keys, json_reader_value(reader));
	else
		json_reader_skip(reader);
}

static bool is_array(struct json_reader *reader, const char *key)
{
	return !strcmp(reader->key, key) && json_reader_peek(reader) == '[';
}

static void save_run(struct parser *parser, struct saved_run *run)
{
	static const char *const keys[] = { "elapsed_ns", "failure", NULL };
	struct json_reader *reader = &parser->reader;
	struct json_object *object = allocated(json_object_new_object());

	for (size_t i = 0; json_reader_member(reader, i); i++) {
		if (!is_array(reader, "cells")) {
			keep_member(reader, object, keys);
			continue;
		}
		for (size_t slot = 0; json_reader_item(reader, slot); slot++) {
			struct json_object *cores = json_reader_value(reader);

			save_slot(parser, run, cores);
			json_object_put(cores);
		}
	}
	run->elapsed_ns = get_u64(parser, object, "elapsed_ns");
	run->failed = *optional_text(object, "failure");
	if (run->failed && !parser->first_failure)
		parser->first_failure = xstrdup(optional_text(object, "failure"));
	json_object_put(object);
}

static void save_runs(struct parser *parser)
{
	struct json_reader *reader = &parser->reader;

	for (size_t i = 0; json_reader_item(reader, i); i++) {
		if (parser->nr_runs == SIDE_MAX_RUNS)
			fail(reader, "it has more than the limit of %d runs", SIDE_MAX_RUNS);
		if (json_reader_peek(reader) != '{')
			fail(parser, "\"runs\" has an entry that is not an object");
		if (parser->fault)
			json_reader_skip(reader);
		else
			save_run(parser, ARRAY_APPEND(parser->runs, parser->nr_runs));
	}
}

static void scan_process(struct parser *parser)
{
	static const char *const keys[] = { "comm", "pid", "signal", "denied", "incomplete", NULL };
	struct json_object *object = allocated(json_object_new_object());
	unsigned int flags = 0;

	for (size_t i = 0; json_reader_member(&parser->reader, i); i++)
		keep_member(&parser->reader, object, keys);
	if (json_object_get_boolean(json_object_object_get(object, "denied")))
		flags |= INVPKG_ROW_DENIED;
	if (json_object_get_boolean(json_object_object_get(object, "incomplete")))
		flags |= INVPKG_ROW_INCOMPLETE;
	outcome_add_process(&parser->outcome, optional_text(object, "comm"),
			    optional_int(object, "pid"), flags, optional_int(object, "signal"));
	json_object_put(object);
}

/* In a result of version 0.1, only the notes tell of the runs before the last. */
static void scan_note(struct parser *parser)
{
	struct json_object *note = json_reader_value(&parser->reader);
	const char *text = json_object_get_string(note) ?: "";

	if (strstr(text, "too low: a process gained privileges"))
		parser->outcome.flags |= INVPKG_ROW_DENIED;
	if (strstr(text, "too low: the module ran out of memory"))
		parser->outcome.flags |= INVPKG_ROW_INCOMPLETE;
	if (strstr(text, "was interrupted, and is left out"))
		parser->last_left_out = true;
	json_object_put(note);
}

/* Visits the entries of an array that start with @first. */
static void scan_array(struct parser *parser, char first, void (*scan)(struct parser *parser))
{
	for (size_t i = 0; json_reader_item(&parser->reader, i); i++) {
		if (json_reader_peek(&parser->reader) == first)
			scan(parser);
		else
			json_reader_skip(&parser->reader);
	}
}

/* Goes through the file once, whatever the order of its members, and keeps the small ones in @top. */
static void scan_result(struct parser *parser, struct json_object *top)
{
	static const char *const keys[] = {
		"format", "machine", "target", "exit_status", "clocks", "reports", "slots", NULL
	};
	struct json_reader *reader = &parser->reader;

	if (json_reader_peek(reader) != '{')
		fail(reader, "%s", json_reader_peek(reader) == EOF ? "it is empty" : FOREIGN);
	for (size_t i = 0; json_reader_member(reader, i); i++) {
		if (is_array(reader, "runs"))
			save_runs(parser);
		else if (is_array(reader, "processes"))
			scan_array(parser, '{', scan_process);
		else if (is_array(reader, "notes"))
			scan_array(parser, '"', scan_note);
		else
			keep_member(reader, top, keys);
	}
}

static void add_run(struct parser *parser, struct saved_run *run)
{
	const struct plan *plan = parser->side->plan;
	struct counts *counts;

	if (run->nr_slots != plan->nr_slots || parser->nr_cores != plan->machine.nr_core_types) {
		fail(parser, "\"cells\" has %zu slots on %zu core types, where %u on %u belong",
		     run->nr_slots, parser->nr_cores, plan->nr_slots, plan->machine.nr_core_types);
		return;
	}
	counts = counts_new(plan);
	memcpy(counts->cells, run->cells, run->nr_slots * parser->nr_cores * sizeof(*run->cells));
	free(run->cells);
	run->cells = NULL;
	side_add_run(parser->side, counts, run->elapsed_ns);
}

/* For a file whose runs do not say themselves what went wrong. */
static char *infer_failure(struct parser *parser, struct json_object *top)
{
	struct outcome outcome = { .flags = parser->outcome.flags };
	bool system = !strcmp(parser->side->target, TARGET_TEXT_SYSTEM);
	struct outcome *known = system || parser->last_left_out ? &outcome : &parser->outcome;
	char *clause, *sentence;

	if (!parser->last_left_out)
		known->exit_status = optional_int(top, "exit_status");
	clause = outcome_take(known);
	if (clause && parser->nr_runs > 1)
		sentence = xasprintf("At least one of %zu runs went wrong: %s.", parser->nr_runs, clause);
	else
		sentence = outcome_describe(&clause, 1);
	free(clause);
	return sentence;
}

static void read_failure(struct parser *parser, struct json_object *top)
{
	char **failures = xcalloc(parser->nr_runs, sizeof(*failures));

	/* Only the first failure is quoted. */
	for (size_t i = 0; i < parser->nr_runs; i++)
		failures[i] = parser->runs[i].failed ? parser->first_failure : NULL;
	parser->side->failure = outcome_describe(failures, parser->nr_runs) ?:
				infer_failure(parser, top);
	free(failures);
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

/* A file in another format is reported as that, and not by the faults in its runs. */
static void check_format(struct parser *parser, struct json_object *top)
{
	char *fault_of_runs = parser->fault;
	uint64_t format;

	parser->fault = NULL;
	if (!json_object_object_get(top, "slots") && optional_int(top, "format") <= JSON_FORMAT)
		fail(parser, FOREIGN);
	format = get_u64(parser, top, "format");
	if (format != JSON_FORMAT)
		fail(parser, "it has format %llu, and this invpkg reads format %d",
		     (unsigned long long)format, JSON_FORMAT);
	if (fault_of_runs)
		fail(parser, "%s", fault_of_runs);
	free(fault_of_runs);
}

static void read_result(struct parser *parser, struct json_object *top, const char *reports)
{
	struct side *side = parser->side;

	check_format(parser, top);
	if (!parser->nr_runs)
		fail(parser, "\"runs\" is missing or empty");
	read_plan(parser, top, reports);
	for (size_t i = 0; i < parser->nr_runs && !parser->fault; i++)
		add_run(parser, &parser->runs[i]);
	if (parser->fault)
		return;
	read_clocks(parser, json_object_object_get(top, "clocks"));
	side->saved_target = xstrdup(optional_text(top, "target"));
	side->target = side->saved_target;
	side->whole = true;
	read_failure(parser, top);
}

char *side_read_json(struct side *side, FILE *file, const char *reports)
{
	struct parser parser = { .side = side };
	struct json_object *top = allocated(json_object_new_object());

	json_reader_begin(&parser.reader, file);
	scan_result(&parser, top);
	if (json_reader_end(&parser.reader)) {
		free(parser.fault);
		parser.fault = parser.reader.fault;
	} else {
		read_result(&parser, top, reports);
	}
	json_object_put(top);
	for (size_t i = 0; i < parser.nr_runs; i++)
		free(parser.runs[i].cells);
	free(parser.runs);
	free(parser.first_failure);
	free(outcome_take(&parser.outcome));
	return parser.fault;
}
