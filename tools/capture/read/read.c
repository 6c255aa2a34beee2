// SPDX-License-Identifier: GPL-2.0
/* Opens a recording, and loads the tables that are small enough to keep in memory. */
#include <inttypes.h>
#include <sys/wait.h>

#include "capture/format/outcome.h"
#include "private.h"
#include "uapi/invpkg.h"
#include "util/progress.h"
#include "util/text.h"

static const char *meta_text(struct reader *reader, const char *key, const char *missing)
{
	sqlite3_stmt *query = db_query(&reader->db, "SELECT value FROM meta WHERE key = ?", "s", key);
	const char *text = missing;

	while (db_next(&reader->db, query))
		text = reader_string(reader, query, 0);
	return text;
}

static int64_t meta_number(struct reader *reader, const char *key)
{
	return strtoll(meta_text(reader, key, ""), NULL, 10);
}

static void load_header(struct capture *capture)
{
	struct reader *reader = capture->reader;
	struct db *db = &reader->db;

	capture->header = (struct capture_header){
		.target = meta_text(reader, "target", ""),
		.host = meta_text(reader, "host", ""),
		.kernel = meta_text(reader, "kernel", ""),
		.events = meta_text(reader, "events", ""),
		.reports = meta_text(reader, "reports", ""),
		.date = meta_number(reader, "date"),
		.interval_ns = meta_number(reader, "interval_ns"),
		.stacks = meta_number(reader, "stacks"),
	};
	reader->resolved = meta_number(reader, "resolved");
	reader->unnamed_kernel = meta_text(reader, "unnamed_kernel", NULL);
	reader->user_samples = meta_number(reader, "user_samples");
	reader->first_run_slots = meta_number(reader, "first_run_slots");
	capture->cut_short = meta_text(reader, "cut_short", NULL);
	if (capture->cut_short && reader->live)
		capture->cut_short = "The recording is cut short: its recorder is still running.";
	capture->no_samples = meta_text(reader, "no_samples", NULL);
	capture->duration_ns = db_number(db, "SELECT end_ns FROM timeline ORDER BY rowid DESC");
	capture->nr_samples = db_number(db, "SELECT sum(count) FROM samples");
	capture->nr_spans = db_number(db, "SELECT sum(count) FROM spans");
	if (capture->duration_ns > INT64_MAX)
		db_damaged(db, "timeline");
}

static void load_names(struct reader *reader)
{
	sqlite3_stmt *query = db_query(&reader->db, "SELECT id, text FROM names ORDER BY id", "");

	ARRAY_APPEND(reader->names, reader->nr_names);
	while (db_next(&reader->db, query))
		if (reader_next_id(reader, query, reader->nr_names, "names"))
			*ARRAY_APPEND(reader->names, reader->nr_names) = reader_string(reader, query, 1);
}

static bool task_is_sound(const struct capture *capture, const struct capture_task *task)
{
	if (task->kind != TASK_THREAD)
		return task->kind < NR_TASK_KINDS && task->process == task->id;
	return task->process && task->process < task->id &&
	       capture->tasks[task->process].kind != TASK_THREAD;
}

/* Returns the flags of all tasks together. */
static unsigned int load_tasks(struct capture *capture)
{
	struct reader *reader = capture->reader;
	sqlite3_stmt *query = db_query(&reader->db,
		"SELECT id, process, kind, pid, tid, ppid, comm, flags, exit_status, start_ns, end_ns, uid, cgroup FROM tasks ORDER BY id",
		"");
	unsigned int flags = 0;

	ARRAY_APPEND(capture->tasks, capture->nr_tasks)->comm = "[unknown]";
	while (db_next(&reader->db, query)) {
		struct capture_task task = {
			.id = capture->nr_tasks,
			.process = db_int(query, 1),
			.kind = db_int(query, 2),
			.pid = (int)db_int(query, 3),
			.tid = (int)db_int(query, 4),
			.ppid = (int)db_int(query, 5),
			.comm = reader_string(reader, query, 6),
			.flags = db_int(query, 7),
			.exit_status = (int)db_int(query, 8),
			.start_ns = db_int(query, 9),
			.exited = sqlite3_column_type(query, 10) != SQLITE_NULL,
			.end_ns = db_int(query, 10),
			.uid = db_int(query, 11),
			.cgroup = db_int(query, 12),
		};

		if (!task_is_sound(capture, &task))
			db_damaged(&reader->db, "tasks");
		if (!reader_next_id(reader, query, task.id, "tasks"))
			continue;
		if (task.kind == TASK_GPU_SHARED)
			reader->gpu_shared = task.id;
		if (task.kind == TASK_THREAD && !task.exited)
			capture->tasks[task.process].nr_threads++;
		flags |= task.flags;
		*ARRAY_APPEND(capture->tasks, capture->nr_tasks) = task;
	}
	return flags;
}

static void load_commands(struct capture *capture)
{
	struct reader *reader = capture->reader;
	sqlite3_stmt *query;

	/* Release 0.1 did not write them. */
	if (!db_number(&reader->db, "SELECT count(*) FROM sqlite_master WHERE name = 'commands'"))
		return;
	query = db_query(&reader->db, "SELECT task, command, cgroup, summed FROM commands", "");
	while (db_next(&reader->db, query)) {
		uint64_t id = db_int(query, 0), command = db_int(query, 1), cgroup = db_int(query, 2);

		if (!id || id >= capture->nr_tasks || MAX(command, cgroup) >= reader->nr_names) {
			db_damaged(&reader->db, "commands");
			continue;
		}
		capture->tasks[id].command = reader->names[command];
		capture->tasks[id].cgroup_path = reader->names[cgroup];
		capture->tasks[id].nr_summed = db_int(query, 3);
	}
}

static void load_sensors(struct capture *capture)
{
	struct reader *reader = capture->reader;
	sqlite3_stmt *query = db_query(&reader->db, "SELECT id, kind, name FROM sensors ORDER BY id",
				       "");

	while (db_next(&reader->db, query)) {
		struct capture_sensor sensor = { db_int(query, 1), reader_string(reader, query, 2) };

		if (sensor.kind >= NR_SENSOR_KINDS)
			db_damaged(&reader->db, "sensors");
		if (reader_next_id(reader, query, capture->nr_sensors, "sensors"))
			*ARRAY_APPEND(capture->sensors, capture->nr_sensors) = sensor;
	}
}

static void load_gaps(struct capture *capture, uint64_t counts[NR_GAP_KINDS])
{
	struct db *db = &capture->reader->db;
	sqlite3_stmt *query = db_query(db,
		"SELECT kind, start_ns, end_ns, count FROM gaps ORDER BY start_ns", "");

	while (db_next(db, query)) {
		struct capture_gap gap = {
			db_int(query, 0), db_int(query, 1), db_int(query, 2), db_int(query, 3)
		};

		/* A later writer may know more kinds. */
		if (gap.kind >= NR_GAP_KINDS)
			continue;
		counts[gap.kind] += gap.count;
		*ARRAY_APPEND(capture->gaps, capture->nr_gaps) = gap;
	}
}

static void load_notes(struct capture *capture)
{
	struct db *db = &capture->reader->db;
	uint64_t gaps[NR_GAP_KINDS] = {};
	sqlite3_stmt *query;

	if (capture->cut_short)
		reader_note(capture, "%s", capture->cut_short);
	if (capture->no_samples)
		reader_note(capture, "There are no samples: %s.", capture->no_samples);
	if (meta_number(capture->reader, "runs") > 1)
		reader_note(capture,
			    "The command ran %" PRId64 " times, to sample each event for a whole run. All but the samples come from the first run.",
			    meta_number(capture->reader, "runs"));
	for (query = db_query(db, "SELECT text FROM notes", ""); db_next(db, query);)
		reader_note(capture, "%s", db_text(query, 0));

	load_gaps(capture, gaps);
	capture->lost_samples = gaps[GAP_LOST_SAMPLES];
	if (gaps[GAP_LOST_SAMPLES])
		reader_note(capture,
			    "%" PRIu64 " %s lost, which lowers coverage. Record with a larger -m or -c.",
			    gaps[GAP_LOST_SAMPLES],
			    text_for_count(gaps[GAP_LOST_SAMPLES], "sample was", "samples were"));
	if (gaps[GAP_THROTTLED])
		reader_note(capture,
			    "The kernel throttled sampling %" PRIu64 " time%s, which lowers coverage most for the busiest code. Record with a larger -c.",
			    gaps[GAP_THROTTLED], text_plural(gaps[GAP_THROTTLED]));
	if (gaps[GAP_LOST_EXITS])
		reader_note(capture,
			    "The counts are too low: processes ended too fast, and the last counts of %" PRIu64 " were lost.",
			    gaps[GAP_LOST_EXITS]);
	if (gaps[GAP_LOST_REGIONS])
		reader_note(capture,
			    "Regions came too fast, and %" PRIu64 " %s lost. Figures by region and by frame leave out what was lost.",
			    gaps[GAP_LOST_REGIONS],
			    text_for_count(gaps[GAP_LOST_REGIONS], "pass was", "passes were"));
	if (gaps[GAP_MERGED_FULL])
		reader_note(capture,
			    "The timeline has %" PRIu64 " step%s merged into longer intervals, as the recorder fell behind. No count was lost.",
			    gaps[GAP_MERGED_FULL], text_plural(gaps[GAP_MERGED_FULL]));
	if (gaps[GAP_MERGED_LATE])
		reader_note(capture,
			    "The timeline has %" PRIu64 " step%s merged into longer intervals, as they could not be cut in time. No count was lost.",
			    gaps[GAP_MERGED_LATE], text_plural(gaps[GAP_MERGED_LATE]));
	if (gaps[GAP_LOST_JOBS])
		reader_note(capture,
			    "%" PRIu64 " GPU %s no slice, as the recorder fell behind.", gaps[GAP_LOST_JOBS],
			    text_for_count(gaps[GAP_LOST_JOBS], "job is counted but has", "jobs are counted but have"));
	capture->recorder_ns = meta_number(capture->reader, "recorder_ns");
	capture->recorder_wakeups = meta_number(capture->reader, "recorder_wakeups");
}

/* Where the file does not keep the command's status, its process is the oldest. */
static int command_status(struct capture *capture)
{
	const char *text = meta_text(capture->reader, "exit_status", NULL);
	uint64_t oldest = UINT64_MAX;
	int status = 0;

	if (text)
		return (int)strtol(text, NULL, 10);
	if (!target_text_is_command(capture->header.target))
		return 0;
	for (unsigned int id = 1; id < capture->nr_tasks; id++) {
		const struct capture_task *task = &capture->tasks[id];

		if (task->kind == TASK_PROCESS && task->start_ns < oldest) {
			oldest = task->start_ns;
			status = task->exit_status;
		}
	}
	return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static void note_failure(struct capture *capture, unsigned int flags)
{
	struct outcome outcome = { .flags = flags };
	bool system = !strcmp(capture->header.target, TARGET_TEXT_SYSTEM);
	char *clause, *sentence;

	/* To end a recording, we pass the user's signal on to the command. */
	if (!capture->cut_short)
		outcome.exit_status = command_status(capture);
	for (unsigned int id = 1; id < capture->nr_tasks && !system; id++) {
		const struct capture_task *task = &capture->tasks[id];

		if (task->kind == TASK_PROCESS)
			outcome_add_process(&outcome, task->comm, task->pid, task->flags,
					    task->exit_status);
	}
	clause = outcome_take(&outcome);
	sentence = outcome_describe(&clause, 1);
	free(clause);
	if (!sentence)
		return;
	capture->failure = reader_keep(capture->reader, sentence);
	*ARRAY_APPEND(capture->notes, capture->nr_notes) = capture->failure;
}

static void note_tasks(struct capture *capture, unsigned int flags)
{
	note_failure(capture, flags);
	if (flags & INVPKG_ROW_INCOMPLETE)
		reader_note(capture, "The counts are too low: the module missed a thread or a child for lack of memory.");
	if (flags & INVPKG_ROW_DENIED)
		reader_note(capture, "The counts are too low: a process gained privileges and was lost from view. Record under sudo, with --user.");
}

struct capture *capture_open(const char *path, const char *reports)
{
	struct capture *capture = xcalloc(1, sizeof(*capture));
	struct reader *reader = xcalloc(1, sizeof(*reader));

	capture->reader = reader;
	reader->db.error = reader_open_file(reader, path);
	load_header(capture);
	load_names(reader);
	load_sensors(capture);
	load_notes(capture);
	note_tasks(capture, load_tasks(capture));
	load_commands(capture);
	reader_load_plans(capture, reports);
	if (!reader->db.error)
		return capture;
	capture_close(capture);
	return NULL;
}

void capture_close(struct capture *capture)
{
	struct reader *reader;

	if (!capture)
		return;
	reader = capture->reader;
	reader_close_file(reader);
	for (size_t i = 0; i < reader->nr_strings; i++)
		free(reader->strings[i]);
	free(reader->strings);
	free(reader->names);
	free(reader->periods);
	free(reader->modules);
	free(reader->segments);
	free(reader->locations);
	free(reader->stacks);
	free(reader->inlined);
	names_free(&reader->inlined_names);
	index_free(&reader->inlined_by_name);
	index_free(&reader->inlined_by_outer);
	names_free(&reader->files);
	free(reader);
	plan_free(capture->plan);
	plan_free(capture->sampled_plan);
	plan_free(capture->region_plan);
	free(capture->notes);
	free(capture->tasks);
	free(capture->sensors);
	free(capture->gaps);
	free(capture);
}
