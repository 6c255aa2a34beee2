// SPDX-License-Identifier: GPL-2.0
/*
 * Damages a sound recording and asks every question of it. SQLite's own layout
 * is not ours to fuzz, so the input is a list of edits to columns: which one,
 * which row, how, and the bytes to do it with.
 */
#include <stdio.h>
#include <unistd.h>

#include "capture/format/db.h"
#include "capture/symbols/kallsyms.h"
#include "capture/symbols/symbols.h"
#include "unit/capture_example.h"

struct column {
	char *table, *name;
};

static char sound[64], damaged[64];
static struct column *columns;
static size_t nr_columns;

static void clean_up(void)
{
	unlink(sound);
	unlink(damaged);
}

static void add_gap(struct writer *writer)
{
	writer_gap(writer, &(struct capture_gap){ GAP_THROTTLED, 0, MS, 1 });
}

static void set_up(void)
{
	sqlite3_stmt *query;
	struct db db;

	snprintf(sound, sizeof(sound), "/tmp/fuzz-recording-%d", getpid());
	snprintf(damaged, sizeof(damaged), "/tmp/fuzz-damaged-%d", getpid());
	atexit(clean_up);
	if (write_example(sound, add_gap) || db_open(&db, sound, SQLITE_OPEN_READONLY))
		abort();
	query = db_query(&db,
			 "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name != 'totals'",
			 "");
	while (db_next(&db, query))
		*ARRAY_APPEND(columns, nr_columns) = (struct column){
			xstrdup(db_text(query, 0)), xstrdup(db_text(query, 1))
		};
	db_close(&db);
}

static void write_file(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "we");

	fwrite(data, 1, size, file);
	fclose(file);
}

static void copy_sound(void)
{
	static char image[1 << 20];
	static size_t size;

	if (!size) {
		FILE *file = fopen(sound, "re");

		size = fread(image, 1, sizeof(image), file);
		fclose(file);
	}
	write_file(damaged, image, size);
}

static void edit(struct db *db, struct cursor *input)
{
	const struct column *column = &columns[unpack(input) % nr_columns];
	uint64_t row = unpack(input) % 8, number = unpack_difference(input, 0);
	struct cursor bytes = unpack_bytes(input);
	struct buffer blob = { .data = (uint8_t *)bytes.at, .size = bytes.end - bytes.at };
	/* With no bytes it becomes the number; else they overwrite it from there. */
	char *sql = xasprintf("UPDATE OR IGNORE %1$s SET %2$s = iif(?2 IS NULL OR length(?2) = 0, ?1, CAST(substr(CAST(%2$s AS BLOB), 1, ?1) || ?2 || substr(CAST(%2$s AS BLOB), ?1 + length(?2) + 1) AS BLOB)) WHERE %2$s = (SELECT %2$s FROM %1$s LIMIT 1 OFFSET ?3)",
			      column->table, column->name);

	db_next(db, db_query(db, sql, "lbl", number, &blob, row));
	db->error = 0;
	free(sql);
}

static int visit_point(const struct capture_point *point, void *data)
{
	return point->task && !strcmp(point->task->comm, data);
}

static int visit_stack(const struct capture_stack *stack, void *data)
{
	return !strcmp(stack->frames[stack->depth - 1]->module, data);
}

static void evaluate(const struct counts *counts)
{
	const struct plan *plan = counts->plan;

	for (unsigned int i = 0; i < plan->nr_events; i++)
		counts_read(counts, plan->events[i], CORE_ALL);
	for (unsigned int i = 0; i < plan->nr_reports; i++)
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++)
			metric_evaluate(&plan->reports[i]->metrics[j], counts, CORE_ALL);
}

static void ask(struct capture *capture, const struct capture_window *window)
{
	struct capture_level *levels = xcalloc(capture->nr_sensors, sizeof(*levels));
	struct capture_frames frames;

	for (enum capture_by by = BY_TOTAL; by <= BY_LINE; by++) {
		struct capture_table *table = capture_query(capture, window, by);

		for (size_t i = 0; table && i < table->nr_rows; i++)
			evaluate(capture_row_counts(table, &table->rows[i]));
		capture_table_free(table);
	}
	capture_timeline(capture, window, BY_THREAD, 0, visit_point, "stop");
	capture_frames(capture, window, &frames);
	capture_levels(capture, window, levels);
	capture_stacks(capture, window, plan_find_event(capture->sampled_plan, "l1d_cache_refill"),
		       visit_stack, "stop");
	free(levels);
}

static void take_symbol(uint64_t address, const char *name, const char *module, void *data)
{
	if (module)
		symbols_add(data, name, address, strlen(module));
	else
		symbols_add_label(data, name, address, UINT64_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over(data, size);
	struct capture_window window = { .from_ns = unpack(&input) % 8 * 100 * MS };
	struct symbols symbols = {};
	struct capture *capture;
	struct db db;
	FILE *text;

	if (!columns)
		set_up();
	/* The same bytes do for the one text format that the recorder parses. */
	write_file(damaged, data, size);
	text = fopen(damaged, "re");
	kallsyms_read(text, take_symbol, &symbols);
	fclose(text);
	symbols_finish(&symbols);
	symbols_free(&symbols);

	copy_sound();
	db_open(&db, damaged, SQLITE_OPEN_READWRITE);
	db_script(&db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
	for (int i = 0; i < 8 && cursor_more(&input); i++)
		edit(&db, &input);
	db_close(&db);

	capture = capture_open(damaged, NULL);
	if (capture)
		ask(capture, &window);
	capture_close(capture);
	return 0;
}
