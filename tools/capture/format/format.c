// SPDX-License-Identifier: GPL-2.0
/* Defines a recording's tables, and how a row of counts is packed into bytes. */
#include "format.h"
#include "metrics/overlap.h"

const char format_schema[] =
	"CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;"
	"CREATE TABLE notes (text TEXT);"
	"CREATE TABLE names (id INTEGER PRIMARY KEY, text TEXT);"
	"CREATE TABLE core_types (id INTEGER PRIMARY KEY, name TEXT, pmu TEXT, model TEXT, arch, midr, pmceid0, pmceid1, counters);"
	"CREATE TABLE gpu (product_id, cores, l2_slices, bus_bytes, absent TEXT);"
	"CREATE TABLE slots (plan, slot, event TEXT, event_group, period);"
	"CREATE TABLE tasks (id INTEGER PRIMARY KEY, process, kind, pid, tid, ppid, comm TEXT, flags, exit_status, start_ns, end_ns, uid, cgroup);"
	"CREATE TABLE commands (task INTEGER PRIMARY KEY, command, cgroup, summed);"
	"CREATE TABLE totals (task, slot, core_type, value, counted, run, shared);"
	"CREATE TABLE timeline (first_ns, last_ns, end_ns, sums BLOB, data BLOB);"
	"CREATE TABLE spans (first_ns, last_ns, count, data BLOB);"
	"CREATE TABLE gpu_jobs (first_ns, last_ns, count, data BLOB);"
	"CREATE TABLE samples (first_ns, last_ns, count, data BLOB);"
	"CREATE TABLE exposures (start_ns, end_ns, slot, core_type, sampled_ns, run_ns);"
	"CREATE TABLE modules (id INTEGER PRIMARY KEY, path TEXT, build_id TEXT);"
	"CREATE TABLE segments (module, file_offset, size, address);"
	"CREATE TABLE functions (id INTEGER PRIMARY KEY, module, name TEXT);"
	"CREATE TABLE locations (id INTEGER PRIMARY KEY, module, file_offset, function, file, line);"
	"CREATE TABLE inlines (location, depth, name);"
	"CREATE TABLE stacks (id INTEGER PRIMARY KEY, caller, location);"
	"CREATE TABLE sensors (id INTEGER PRIMARY KEY, kind, name TEXT);"
	"CREATE TABLE readings (sensor, time_ns, value REAL);"
	"CREATE TABLE gaps (kind, start_ns, end_ns, count);";

/*
 * A cell's tag holds the number of empty cells before it, above these bits,
 * which say what follows. The slots of one core type are adjacent because they
 * mostly share their times.
 */
#define CELL_VALUE	(1 << 0)	/* else 0 */
#define CELL_MARGIN	(1 << 1)	/* else 0: a GPU cell's shared, or a CPU cell's variance */
#define CELL_COUNTED	(1 << 2)	/* else as in the cell before */
#define CELL_RUN	(1 << 3)	/* likewise */
#define CELL_REASON	(1 << 4)	/* likewise */
#define CELL_FLAG_BITS	5
#define CELL_MAX_SIZE	(6 * VARINT_MAX)

/* What the cell before had, and how many empty ones have come since. */
struct packer {
	uint64_t counted, run, skipped;
	const char *reason;
};

static inline uint8_t *pack_cell(uint8_t *at, const struct cell *cell, struct packer *last,
				 unsigned int (*name_id)(void *data, const char *text), void *data)
{
	uint64_t value = cell->value, counted = cell->counted, run = cell->run;
	uint64_t margin = cell->shared ?: cell->variance;
	const char *reason = cell->reason;
	/* The flags are in the tag's first byte, however long it is. */
	uint8_t *tag = at, flags = 0;

	if (!value && !(margin | counted | run) && !reason) {
		last->skipped++;
		return at;
	}
	at = put_varint(at, last->skipped << CELL_FLAG_BITS);
	if (value) {
		flags |= CELL_VALUE;
		at = put_varint(at, value);
	}
	if (margin) {
		flags |= CELL_MARGIN;
		at = put_varint(at, margin);
	}
	if (counted != last->counted) {
		flags |= CELL_COUNTED;
		at = put_varint(at, counted);
	}
	if (run != last->run) {
		flags |= CELL_RUN;
		at = put_varint(at, run);
	}
	if (reason != last->reason) {
		flags |= CELL_REASON;
		at = put_varint(at, reason ? name_id(data, reason) : 0);
	}
	*tag |= flags;
	*last = (struct packer){ counted, run, 0, reason };
	return at;
}

void cells_pack(struct buffer *buffer, const struct counts *counts,
		unsigned int (*name_id)(void *data, const char *text), void *data)
{
	size_t nr_cells = plan_nr_cells(counts->plan), nr_cores = counts->plan->machine.nr_core_types;
	uint8_t *at = buffer_reserve(buffer, nr_cells * CELL_MAX_SIZE);
	const struct cell *end = counts->cells + nr_cells;
	struct packer last = {};

	for (size_t core = 0; core < nr_cores; core++)
		for (const struct cell *cell = counts->cells + core; cell < end; cell += nr_cores)
			at = pack_cell(at, cell, &last, name_id, data);
	buffer->size = at - buffer->data;
}

bool cells_add(struct counts *sum, struct cursor cells, bool shared, char *const *names,
	       size_t nr_names)
{
	size_t nr_slots = sum->plan->nr_slots, nr_cores = sum->plan->machine.nr_core_types;
	uint64_t slot = 0, core = 0, counted = 0, run = 0;
	const char *reason = NULL;
	struct cell ignored = {};

	for (; cursor_more(&cells); slot++) {
		uint64_t tag = unpack(&cells);
		struct cell *cell;

		for (slot += tag >> CELL_FLAG_BITS; slot >= nr_slots; slot -= nr_slots)
			if (++core >= nr_cores)
				return false;
		cell = &sum->cells[slot * nr_cores + core];
		if (!shared && event_is_gpu_time(sum->plan->slots[slot].event))
			cell = &ignored;
		if (tag & CELL_VALUE)
			cell->value += unpack(&cells);
		if (tag & CELL_MARGIN && event_is_cpu_counter(sum->plan->slots[slot].event))
			cell->variance += unpack(&cells);
		else if (tag & CELL_MARGIN)
			cell->shared += unpack(&cells) * shared;
		if (tag & CELL_COUNTED)
			counted = unpack(&cells);
		if (tag & CELL_RUN)
			run = unpack(&cells);
		if (tag & CELL_REASON)
			reason = names[unpack_below(&cells, nr_names)];
		cell->counted += counted;
		cell->run += run;
		if (reason)
			cell->reason = reason;
	}
	return !cells.bad;
}

const char *const sensor_titles[NR_SENSOR_KINDS] = {
	[SENSOR_CPU_FREQUENCY] = "CPU clock",
	[SENSOR_GPU_FREQUENCY] = "GPU clock",
	[SENSOR_TEMPERATURE] = "Temperature",
	[SENSOR_POWER] = "Power",
	[SENSOR_VOLTAGE] = "Voltage",
	[SENSOR_CURRENT] = "Current",
	[SENSOR_FREQUENCY] = "Other clocks",
};

const char *sensor_unit(enum sensor_kind kind)
{
	switch (kind) {
	case SENSOR_TEMPERATURE:
		return "°C";
	case SENSOR_POWER:
		return "W";
	case SENSOR_VOLTAGE:
		return "V";
	case SENSOR_CURRENT:
		return "A";
	default:
		return "Hz";
	}
}
