// SPDX-License-Identifier: GPL-2.0
/* Creates and closes a recording, and writes its plain tables. */
#include <stdio.h>

#include "capture/symbols/symfile.h"
#include "private.h"

/*
 * This text is stored at the start and removed at a clean end, so it remains if the
 * recorder dies.
 */
#define KILLED	"The recording was cut short: the recorder was killed, or the machine stopped."

void writer_meta(struct writer *writer, const char *key, const char *value)
{
	committer_add(writer->file, "REPLACE INTO meta VALUES (?, ?)", "ss", key, value);
}

static void write_number(struct writer *writer, const char *key, uint64_t value)
{
	committer_add(writer->file, "REPLACE INTO meta VALUES (?, ?)", "sl", key, value);
}

static void write_header(struct writer *writer, const struct capture_header *header)
{
	writer_meta(writer, "cut_short", KILLED);
	writer_meta(writer, "target", header->target);
	writer_meta(writer, "host", header->host);
	writer_meta(writer, "kernel", header->kernel);
	writer_meta(writer, "events", header->events);
	writer_meta(writer, "reports", header->reports);
	write_number(writer, "date", header->date);
	write_number(writer, "interval_ns", header->interval_ns);
	write_number(writer, "stacks", header->stacks);
}

static void write_machine(struct writer *writer, const struct machine *machine)
{
	const struct gpu_type *gpu = &machine->gpu;

	for (unsigned int i = 0; i < machine->nr_core_types; i++) {
		const struct core_type *type = &machine->core_types[i];

		committer_add(writer->file, "INSERT INTO core_types VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
			      "isssillli", i, type->name, type->pmu, type->model, type->arch,
			      (uint64_t)type->midr, type->pmceid[0], type->pmceid[1], type->counters);
		if (type->revision)
			committer_add(writer->file, "INSERT INTO meta VALUES ('revision_' || ?, ?)", "ii",
				      i, type->revision - 1);
		if (type->limits)
			committer_add(writer->file, "INSERT INTO meta VALUES ('limits_' || ?, ?)",
				      "ii", i, type->limits);
	}
	committer_add(writer->file, "INSERT INTO gpu VALUES (?, ?, ?, ?, ?)", "iiiis", gpu->product_id,
		      gpu->cores, gpu->l2_slices, gpu->bus_bytes, gpu->absent);
	write_number(writer, "cpu_max_hz", machine->cpu_max_hz);
	write_number(writer, "gpu_shared_withheld", gpu->shared_withheld);
	write_number(writer, "gpu_has_busy_time", gpu->has_busy_time);
}

static void write_plan(struct writer *writer, enum plan_id id, const struct plan *plan)
{
	for (unsigned int i = 0; plan && i < plan->nr_slots; i++)
		committer_add(writer->file, "INSERT INTO slots VALUES (?, ?, ?, ?, NULL)", "iisi", id, i,
			      plan->slots[i].event->key, plan->slots[i].group);
}

static void write_schema(struct writer *writer)
{
	char identity[80];

	snprintf(identity, sizeof(identity), "PRAGMA application_id = %d; PRAGMA user_version = %d",
		 FORMAT_APPLICATION_ID, FORMAT_VERSION);
	committer_add_script(writer->file, identity);
	committer_add_script(writer->file, format_schema);
}

static void writer_free(struct writer *writer)
{
	writer_free_batches(writer);
	free(writer->tasks);
	names_free(&writer->names);
	free(writer);
}

struct writer *writer_prepare(const char *path, bool overwrite, const struct capture_header *header,
			      const struct writer_plans *plans)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	if (!overwrite || !earlier_set_aside(&writer->earlier, path))
		writer->file = committer_create(path);
	if (!writer->file) {
		writer_abandon(writer);
		return NULL;
	}
	writer->plans = *plans;
	writer->batch_ns = WRITER_BATCH_NS;
	write_schema(writer);
	write_header(writer, header);
	write_machine(writer, &plans->counted->machine);
	write_plan(writer, PLAN_COUNTED, plans->counted);
	write_plan(writer, PLAN_SAMPLED, plans->sampled);
	write_plan(writer, PLAN_REGIONS, plans->regions);
	return writer;
}

struct writer *writer_create(const char *path, bool overwrite, const struct capture_header *header,
			     const struct writer_plans *plans)
{
	struct writer *writer = writer_prepare(path, overwrite, header, plans);

	if (writer && writer_commit(writer)) {
		writer_abandon(writer);
		return NULL;
	}
	return writer;
}

void writer_batch_length(struct writer *writer, uint64_t ns)
{
	writer->batch_ns = ns;
}

void writer_omit_totals(struct writer *writer)
{
	writer->no_totals = true;
}

void writer_abandon(struct writer *writer)
{
	if (writer->file)
		committer_close(writer->file, true);
	free(earlier_restore(&writer->earlier));
	writer_free(writer);
}

int writer_commit(struct writer *writer)
{
	writer_flush_batches(writer);
	return committer_flush(writer->file);
}

int writer_begin_commit(struct writer *writer)
{
	writer_flush_batches(writer);
	return committer_begin(writer->file);
}

/* Keep both the part that was committed and the file that it was to replace. */
static void close_failed(struct writer *writer, int error)
{
	char *partial;

	committer_explain(writer->file,
			  "UPDATE meta SET value = 'The recording was cut short: ' || ? || '.' WHERE key = 'cut_short'");
	committer_close(writer->file, false);
	partial = earlier_restore(&writer->earlier);
	if (partial)
		error_set(error, "%s; the earlier file stays, and %s has what was recorded until then",
			  error_message(), partial);
	else
		error_set(error, "%s; the recording ends there", error_message());
	free(partial);
}

int writer_close(struct writer *writer, const char *cut_short)
{
	int error;

	writer_flush_batches(writer);
	writer_flush_totals(writer);
	if (cut_short)
		writer_meta(writer, "cut_short", cut_short);
	else
		committer_add_script(writer->file, "DELETE FROM meta WHERE key = 'cut_short'");
	error = writer_commit(writer);
	if (error) {
		close_failed(writer, error);
	} else {
		committer_close(writer->file, false);
		earlier_discard(&writer->earlier);
	}
	writer_free(writer);
	return error;
}

unsigned int writer_name(struct writer *writer, const char *text)
{
	unsigned int known = writer->names.count, id = names_add(&writer->names, text);

	if (id > known)
		committer_add(writer->file, "INSERT INTO names VALUES (?, ?)", "is", id, text);
	return id;
}

void writer_note(struct writer *writer, const char *sentence)
{
	committer_add(writer->file, "INSERT INTO notes VALUES (?)", "s", sentence);
}

void writer_no_samples(struct writer *writer, const char *why)
{
	writer_meta(writer, "no_samples", why);
}

void writer_gap(struct writer *writer, const struct capture_gap *gap)
{
	committer_add(writer->file, "INSERT INTO gaps VALUES (?, ?, ?, ?)", "illl", gap->kind,
		      gap->start_ns, gap->end_ns, gap->count);
}

void writer_task(struct writer *writer, struct capture_task *task)
{
	if (!task->id) {
		ARRAY_APPEND(writer->tasks, writer->nr_tasks)->thread = task->kind == TASK_THREAD;
		task->id = writer->nr_tasks;
	}
	writer->tasks[task->id - 1].exited = task->exited;
	if (task->kind != TASK_THREAD)
		task->process = task->id;
	writer->tasks[task->id - 1].process = task->process;
	committer_add(writer->file,
		      "REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, CASE WHEN ? THEN ? END, ?, ?)",
		      "iiiiiisiililll", task->id, task->process, task->kind, task->pid, task->tid,
		      task->ppid, task->comm, task->flags, task->exit_status, task->start_ns,
		      task->exited, task->end_ns, (uint64_t)task->uid, task->cgroup);
	if (task->command || task->cgroup_path || task->nr_summed)
		committer_add(writer->file, "REPLACE INTO commands VALUES (?, ?, ?, ?)", "iiil", task->id,
			      task->command ? writer_name(writer, task->command) : 0,
			      task->cgroup_path ? writer_name(writer, task->cgroup_path) : 0,
			      task->nr_summed);
}

/* Our reader adds up the timeline itself. The totals are for people who query with SQL. */
static void write_total(struct writer *writer, unsigned int id)
{
	struct counts *total = writer->tasks[id - 1].total;
	unsigned int nr_cores = writer->plans.counted->machine.nr_core_types;

	for (unsigned int i = 0; total && i < total->plan->nr_slots * nr_cores; i++) {
		const struct cell *cell = &total->cells[i];

		if (cell->value | cell->run | cell->shared)
			committer_add(writer->file, "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?)",
				      "iiillll", id, i / nr_cores, i % nr_cores, cell->value,
				      cell->counted, cell->run, cell->shared);
	}
	free(total);
	writer->tasks[id - 1].total = NULL;
}

void writer_add_total(struct writer *writer, unsigned int id, const struct counts *more)
{
	struct written_task *task = &writer->tasks[id - 1];

	if (task->thread || writer->no_totals)
		return;
	if (task->total)
		counts_add(task->total, more);
	else
		task->total = counts_dup(more);
	if (task->exited)
		write_total(writer, id);
}

void writer_flush_totals(struct writer *writer)
{
	for (unsigned int id = 1; id <= writer->nr_tasks; id++)
		write_total(writer, id);
}

unsigned int writer_sensor(struct writer *writer, const struct capture_sensor *sensor)
{
	committer_add(writer->file, "INSERT INTO sensors VALUES (?, ?, ?)", "iis", writer->nr_sensors,
		      sensor->kind, sensor->name);
	return writer->nr_sensors++;
}

void writer_reading(struct writer *writer, unsigned int sensor, uint64_t time_ns, double value)
{
	committer_add(writer->file, "INSERT INTO readings VALUES (?, ?, ?)", "ild", sensor, time_ns, value);
}

unsigned int writer_module(struct writer *writer, const char *path, const char *build_id)
{
	committer_add(writer->file, "INSERT INTO modules VALUES (?, ?, ?)", "iss", ++writer->nr_modules,
		      path, build_id);
	return writer->nr_modules;
}

void writer_segment(struct writer *writer, unsigned int module, const struct segment *segment)
{
	committer_add(writer->file, "INSERT INTO segments VALUES (?, ?, ?, ?)", "illl", module,
		      segment->offset, segment->size, segment->address);
}

unsigned int writer_function(struct writer *writer, unsigned int module, const char *name)
{
	committer_add(writer->file, "INSERT INTO functions VALUES (?, ?, ?)", "iis", ++writer->nr_functions,
		      module, name);
	return writer->nr_functions;
}

unsigned int writer_location(struct writer *writer, unsigned int module, uint64_t offset,
			     unsigned int function)
{
	committer_add(writer->file, "INSERT INTO locations VALUES (?, ?, ?, ?, 0, 0)", "iili",
		      ++writer->nr_locations, module, offset, function);
	return writer->nr_locations;
}

void writer_relocate(struct writer *writer, unsigned int location, unsigned int module,
		     unsigned int function)
{
	committer_add(writer->file, "UPDATE locations SET module = ?, function = ? WHERE id = ?", "iii",
		      module, function, location);
}

void writer_line(struct writer *writer, unsigned int location, const char *file, unsigned int line)
{
	committer_add(writer->file, "UPDATE locations SET file = ?, line = ? WHERE id = ?", "iii",
		      writer_name(writer, file), line, location);
}

void writer_inlined(struct writer *writer, unsigned int location, unsigned int depth, const char *name)
{
	committer_add(writer->file, "INSERT INTO inlines VALUES (?, ?, ?)", "iii", location, depth,
		      writer_name(writer, name));
}

unsigned int writer_stack(struct writer *writer, unsigned int caller, unsigned int location)
{
	committer_add(writer->file, "INSERT INTO stacks VALUES (?, ?, ?)", "iii", ++writer->nr_stacks,
		      caller, location);
	return writer->nr_stacks;
}

void writer_period(struct writer *writer, unsigned int slot, uint64_t period)
{
	committer_add(writer->file, "UPDATE slots SET period = ? WHERE plan = ? AND slot = ?", "lii",
		      period, PLAN_SAMPLED, slot);
}

void writer_coverage(struct writer *writer, const struct sample_coverage *coverage)
{
	committer_add(writer->file, "INSERT INTO exposures VALUES (?, ?, ?, ?, ?, ?)", "lliill",
		      coverage->start_ns, coverage->end_ns, coverage->slot, coverage->core,
		      coverage->sampled_ns, coverage->run_ns);
}
