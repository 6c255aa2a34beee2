// SPDX-License-Identifier: GPL-2.0
/* Rebuilds the description of the machine, and the plans of events, from a recording. */
#include <stdio.h>

#include "private.h"

static void load_core_types(struct reader *reader, struct machine *machine)
{
	sqlite3_stmt *query = db_query(&reader->db,
		"SELECT id, name, pmu, model, arch, midr, pmceid0, pmceid1, counters, (SELECT value + 1 FROM meta WHERE key = 'revision_' || id), (SELECT value FROM meta WHERE key = 'limits_' || id) FROM core_types ORDER BY id",
		"");

	while (db_next(&reader->db, query)) {
		struct core_type *type = &machine->core_types[machine->nr_core_types];

		if (machine->nr_core_types == MACHINE_MAX_CORE_TYPES ||
		    db_int(query, 4) > CORE_ARCH_X86)
			db_damaged(&reader->db, "core_types");
		if (!reader_next_id(reader, query, machine->nr_core_types, "core_types"))
			continue;
		snprintf(type->name, sizeof(type->name), "%s", db_text(query, 1));
		snprintf(type->pmu, sizeof(type->pmu), "%s", db_text(query, 2));
		snprintf(type->model, sizeof(type->model), "%s", db_text(query, 3));
		type->arch = db_int(query, 4);
		type->midr = db_int(query, 5);
		type->pmceid[0] = db_int(query, 6);
		type->pmceid[1] = db_int(query, 7);
		type->counters = db_int(query, 8);
		type->revision = db_int(query, 9);
		type->limits = db_int(query, 10);
		machine->nr_core_types++;
	}
	if (!machine->nr_core_types)
		db_damaged(&reader->db, "core_types");
	machine->cpu_max_hz = db_number(&reader->db, "SELECT value FROM meta WHERE key = 'cpu_max_hz'");
}

/* Release 0.1 did not store this. There the sign is GPU overlaps with no TASK_GPU_SHARED. */
static bool is_shared_withheld(struct db *db)
{
	if (db_number(db, "SELECT count(*) FROM meta WHERE key = 'gpu_shared_withheld'"))
		return db_number(db, "SELECT value FROM meta WHERE key = 'gpu_shared_withheld'");
	return db_number(db, "SELECT count(*) FROM names WHERE text LIKE 'it shared the GPU%'") &&
	       !db_number(db, "SELECT count(*) FROM tasks WHERE kind = 5");
}

static void load_gpu(struct db *db, struct gpu_type *gpu)
{
	sqlite3_stmt *query = db_query(db,
		"SELECT product_id, cores, l2_slices, bus_bytes, absent FROM gpu", "");

	while (db_next(db, query)) {
		gpu->product_id = db_int(query, 0);
		gpu->cores = db_int(query, 1);
		gpu->l2_slices = db_int(query, 2);
		gpu->bus_bytes = db_int(query, 3);
		snprintf(gpu->absent, sizeof(gpu->absent), "%s", db_text(query, 4));
	}
	gpu->max_hz = db_number(db, "SELECT value FROM meta WHERE key = 'gpu_max_hz'");
	gpu->shared_withheld = is_shared_withheld(db);
	gpu->has_busy_time = db_number(db, "SELECT value FROM meta WHERE key = 'gpu_has_busy_time'");
}

static void load_slots(struct reader *reader, struct plan *plan, enum plan_id id)
{
	sqlite3_stmt *query = db_query(&reader->db,
		"SELECT slot, event, event_group, period FROM slots WHERE plan = ? ORDER BY slot",
		"i", id);
	unsigned int nr_periods = 0;

	while (db_next(&reader->db, query)) {
		int slot = (int)plan->nr_slots;

		if (!reader_next_id(reader, query, slot, "slots") ||
		    plan_add_slot(plan, db_text(query, 1), db_int(query, 2)) != slot)
			db_damaged(&reader->db, "slots");
		if (id == PLAN_SAMPLED)
			*ARRAY_APPEND(reader->periods, nr_periods) = db_int(query, 3);
	}
}

static void add_reports(struct capture *capture, struct plan *plan, const char *reports)
{
	const char *recorded = capture->header.reports;

	if (reports) {
		if (plan_add_reports(plan, reports))
			capture->reader->db.error = error_set(-EINVAL, "%s", error_message());
	} else if (*recorded && plan_add_reports(plan, recorded) && plan == capture->plan) {
		/* Its author's own report file need not be on this machine. */
		reader_note(capture, "A recorded report is not available here: %s", error_message());
	}
}

/* Nobody asked for the default report, so it need not show what it lacks. */
static void trim_default_report(struct plan *plan)
{
	struct report *report = plan->reports[0];
	struct counts *ones = counts_new(plan);
	unsigned int kept = 0;

	for (unsigned int i = 0; i < plan_nr_cells(plan); i++)
		ones->cells[i] = (struct cell){ .value = 1, .counted = 1, .run = 1 };
	for (unsigned int i = 0; i < report->nr_metrics; i++) {
		struct figure figure = metric_evaluate(&report->metrics[i], ones, CORE_ALL);

		if (!figure.absent || figure.apart)
			report->metrics[kept++] = report->metrics[i];
	}
	report->nr_metrics = kept;
	free(ones);
}

/* The GPU's work belongs to no function or region. */
static void keep_cpu_reports(struct plan *plan)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		bool on_cpu = false;

		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++)
			on_cpu |= plan->reports[i]->metrics[j].per_core;
		if (on_cpu)
			plan->reports[kept++] = plan->reports[i];
	}
	plan->nr_reports = kept;
}

static void load_plan(struct capture *capture, struct plan **plan, const struct machine *machine,
		      enum plan_id id, const char *reports)
{
	struct db *db = &capture->reader->db;

	if (db->error)
		return;
	*plan = plan_new(machine);
	if (!*plan) {
		db->error = error_set(-EINVAL, "%s", error_message());
		return;
	}
	load_slots(capture->reader, *plan, id);
	if (db->error)
		return;
	/* This marks the events as asked for. One that our tables lack still has its slot. */
	if (*capture->header.events)
		plan_add_events(*plan, capture->header.events);
	add_reports(capture, *plan, "default");
	add_reports(capture, *plan, reports);
	if (!db->error && plan_bind(*plan))
		db->error = error_set(-EINVAL, "%s", error_message());
	if (db->error || id == PLAN_COUNTED)
		return;
	trim_default_report(*plan);
	keep_cpu_reports(*plan);
}

void reader_load_plans(struct capture *capture, const char *reports)
{
	struct machine machine = {};

	load_core_types(capture->reader, &machine);
	load_gpu(&capture->reader->db, &machine.gpu);
	load_plan(capture, &capture->plan, &machine, PLAN_COUNTED, reports);
	load_plan(capture, &capture->sampled_plan, &machine, PLAN_SAMPLED, reports);
	/* A program's own counts are sums, of events that mean the same on every core. */
	machine.nr_core_types = 1;
	load_plan(capture, &capture->region_plan, &machine, PLAN_REGIONS, reports);
}
