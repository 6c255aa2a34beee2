// SPDX-License-Identifier: GPL-2.0
/* Creating a recording, and its plain tables. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "writer.h"

/* Stored first and removed last, so that it stands if we get no chance to say more. */
#define KILLED	"The recording was cut short: the recorder was killed, or is still running."

static int create_file(const char *path, bool overwrite)
{
	struct stat status;
	int fd;

	if (overwrite && !lstat(path, &status)) {
		if (!S_ISREG(status.st_mode))
			return capture_fail(-EINVAL, "%s is not a regular file", path);
		if (unlink(path))
			return capture_fail(-errno, "cannot replace %s: %m", path);
	}
	/* It can hold kernel addresses and other users' process names. */
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return capture_fail(-errno, "cannot create %s: %m", path);
	close(fd);
	return 0;
}

void writer_meta(struct writer *writer, const char *key, const char *value)
{
	db_run(&writer->db, "REPLACE INTO meta VALUES (?, ?)", "ss", key, value);
}

static void write_number(struct writer *writer, const char *key, uint64_t value)
{
	db_run(&writer->db, "REPLACE INTO meta VALUES (?, ?)", "sl", key, value);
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

		db_run(&writer->db, "INSERT INTO core_types VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
		       "isssillli", i, type->name, type->pmu, type->model, type->arch,
		       (uint64_t)type->midr, type->pmceid[0], type->pmceid[1], type->counters);
	}
	db_run(&writer->db, "INSERT INTO gpu VALUES (?, ?, ?, ?, ?)", "iiiis", gpu->product_id,
	       gpu->cores, gpu->l2_slices, gpu->bus_bytes, gpu->absent);
}

static void write_plan(struct writer *writer, enum plan_id id, const struct plan *plan)
{
	for (unsigned int i = 0; plan && i < plan->nr_slots; i++)
		db_run(&writer->db, "INSERT INTO slots VALUES (?, ?, ?, ?, NULL)", "iisi", id, i,
		       plan->slots[i].event->key, plan->slots[i].group);
}

static void write_schema(struct writer *writer)
{
	char identity[80];

	/*
	 * A rollback journal, unlike a write-ahead log, leaves everything in the
	 * one file. It matters only during a commit, since nothing spills before.
	 */
	db_script(&writer->db, "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; BEGIN");
	snprintf(identity, sizeof(identity), "PRAGMA application_id = %d; PRAGMA user_version = %d",
		 FORMAT_APPLICATION_ID, FORMAT_VERSION);
	db_script(&writer->db, identity);
	db_script(&writer->db, format_schema);
}

static void writer_free(struct writer *writer)
{
	writer_free_batches(writer);
	free(writer->tasks);
	names_free(&writer->names);
	db_close(&writer->db);
	free(writer);
}

struct writer *writer_create(const char *path, bool overwrite, const struct capture_header *header,
			     const struct writer_plans *plans)
{
	struct writer *writer;

	if (create_file(path, overwrite))
		return NULL;
	writer = xcalloc(1, sizeof(*writer));
	writer->plans = *plans;
	db_open(&writer->db, path, SQLITE_OPEN_READWRITE);
	write_schema(writer);
	write_header(writer, header);
	write_machine(writer, &plans->counted->machine);
	write_plan(writer, PLAN_COUNTED, plans->counted);
	write_plan(writer, PLAN_SAMPLED, plans->sampled);
	write_plan(writer, PLAN_REGIONS, plans->regions);
	if (writer_commit(writer)) {
		writer_free(writer);
		unlink(path);
		return NULL;
	}
	return writer;
}

int writer_commit(struct writer *writer)
{
	writer_flush_batches(writer);
	db_run(&writer->db, "COMMIT", "");
	db_run(&writer->db, "BEGIN", "");
	return writer->db.error;
}

/* Go back to the last commit and say why, without asking the disk for a journal. */
static void explain_failure(struct writer *writer)
{
	int error = writer->db.error;
	char *message = xstrdup(capture_error());
	char *why = xasprintf("The recording was cut short: %s.",
			      error == -ENOSPC ? "the disk was full" : strerror(-error));

	sqlite3_exec(writer->db.handle, "ROLLBACK", NULL, NULL, NULL);
	writer->db.error = 0;
	db_script(&writer->db, "PRAGMA journal_mode = MEMORY");
	writer_meta(writer, "cut_short", why);
	writer->db.error = capture_fail(error, "%s", message);
	free(why);
	free(message);
}

int writer_close(struct writer *writer, const char *cut_short)
{
	int error;

	writer_flush_batches(writer);
	writer_flush_totals(writer);
	if (cut_short)
		writer_meta(writer, "cut_short", cut_short);
	else
		db_script(&writer->db, "DELETE FROM meta WHERE key = 'cut_short'");
	error = writer_commit(writer);
	if (error)
		explain_failure(writer);
	writer_free(writer);
	return error;
}

unsigned int writer_name(struct writer *writer, const char *text)
{
	unsigned int known = writer->names.count, id = names_add(&writer->names, text);

	if (id > known)
		db_run(&writer->db, "INSERT INTO names VALUES (?, ?)", "is", id, text);
	return id;
}

void writer_note(struct writer *writer, const char *sentence)
{
	db_run(&writer->db, "INSERT INTO notes VALUES (?)", "s", sentence);
}

void writer_no_samples(struct writer *writer, const char *why)
{
	writer_meta(writer, "no_samples", why);
}

void writer_gap(struct writer *writer, const struct capture_gap *gap)
{
	db_run(&writer->db, "INSERT INTO gaps VALUES (?, ?, ?, ?)", "illl", gap->kind,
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
	db_run(&writer->db,
	       "REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, CASE WHEN ? THEN ? END, ?, ?)",
	       "iiiiiisiililll", task->id, task->process, task->kind, task->pid, task->tid,
	       task->ppid, task->comm, task->flags, task->exit_status, task->start_ns,
	       task->exited, task->end_ns, (uint64_t)task->uid, task->cgroup);
}

/* The reader sums the timeline. This is for people who query with SQL. */
static void write_total(struct writer *writer, unsigned int id)
{
	struct counts *total = writer->tasks[id - 1].total;
	unsigned int nr_cores = writer->plans.counted->machine.nr_core_types;

	for (unsigned int i = 0; total && i < total->plan->nr_slots * nr_cores; i++) {
		const struct cell *cell = &total->cells[i];

		if (cell->value | cell->run | cell->shared)
			db_run(&writer->db, "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?)",
			       "iiillll", id, i / nr_cores, i % nr_cores, cell->value,
			       cell->counted, cell->run, cell->shared);
	}
	free(total);
	writer->tasks[id - 1].total = NULL;
}

void writer_add_total(struct writer *writer, unsigned int id, const struct counts *more)
{
	struct written_task *task = &writer->tasks[id - 1];

	if (task->thread)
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
	db_run(&writer->db, "INSERT INTO sensors VALUES (?, ?, ?)", "iis", writer->nr_sensors,
	       sensor->kind, sensor->name);
	return writer->nr_sensors++;
}

void writer_reading(struct writer *writer, unsigned int sensor, uint64_t time_ns, double value)
{
	db_run(&writer->db, "INSERT INTO readings VALUES (?, ?, ?)", "ild", sensor, time_ns, value);
}

unsigned int writer_module(struct writer *writer, const char *path, const char *build_id)
{
	db_run(&writer->db, "INSERT INTO modules VALUES (?, ?, ?)", "iss", ++writer->nr_modules,
	       path, build_id);
	return writer->nr_modules;
}

unsigned int writer_function(struct writer *writer, unsigned int module, const char *name)
{
	db_run(&writer->db, "INSERT INTO functions VALUES (?, ?, ?)", "iis", ++writer->nr_functions,
	       module, name);
	return writer->nr_functions;
}

unsigned int writer_location(struct writer *writer, unsigned int module, uint64_t offset,
			     unsigned int function)
{
	db_run(&writer->db, "INSERT INTO locations VALUES (?, ?, ?, ?, 0, 0)", "iili",
	       ++writer->nr_locations, module, offset, function);
	return writer->nr_locations;
}

void writer_relocate(struct writer *writer, unsigned int location, unsigned int module,
		     unsigned int function)
{
	db_run(&writer->db, "UPDATE locations SET module = ?, function = ? WHERE id = ?", "iii",
	       module, function, location);
}

void writer_line(struct writer *writer, unsigned int location, const char *file, unsigned int line)
{
	db_run(&writer->db, "UPDATE locations SET file = ?, line = ? WHERE id = ?", "iii",
	       writer_name(writer, file), line, location);
}

unsigned int writer_stack(struct writer *writer, unsigned int caller, unsigned int location)
{
	db_run(&writer->db, "INSERT INTO stacks VALUES (?, ?, ?)", "iii", ++writer->nr_stacks,
	       caller, location);
	return writer->nr_stacks;
}

void writer_period(struct writer *writer, unsigned int slot, uint64_t period)
{
	db_run(&writer->db, "UPDATE slots SET period = ? WHERE plan = ? AND slot = ?", "lii",
	       period, PLAN_SAMPLED, slot);
}

void writer_exposure(struct writer *writer, const struct exposure *exposure)
{
	db_run(&writer->db, "INSERT INTO exposures VALUES (?, ?, ?, ?, ?, ?)", "lliill",
	       exposure->start_ns, exposure->end_ns, exposure->slot, exposure->core,
	       exposure->sampled_ns, exposure->run_ns);
}
