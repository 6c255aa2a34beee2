// SPDX-License-Identifier: GPL-2.0
/* Finds the parts of a history, and works out when each of them was recorded. */
#include <dirent.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>

#include "capture/read/private.h"
#include "parts.h"

#define MIN_DIGITS	6
#define MAX_DIGITS	9

char *part_path(const char *path, unsigned int number)
{
	return xasprintf("%s.%0*u", path, MIN_DIGITS, number);
}

void part_describe(struct writer *writer, const struct history_clock *clock, unsigned int first)
{
	char *text = xasprintf("%" PRId64 " %" PRId64 " %u %s", clock->date_ns, clock->boot_ns, first,
			       clock->boot_id);
	char *date = xasprintf("%" PRId64, (int64_t)(clock->date_ns / SECOND_NS));

	writer_meta(writer, "history", text);
	writer_meta(writer, "date", date);
	free(text);
	free(date);
}

static bool is_sane(int64_t ns)
{
	return ns > INT64_MIN / 4 && ns < INT64_MAX / 2;
}

static int read_description(struct db *db, struct part *part)
{
	sqlite3_stmt *query = db_query(db, "SELECT value FROM meta WHERE key = 'history'", "");
	struct history_clock *clock = &part->clock;
	bool found = false;

	while (db_next(db, query)) {
		char *at;

		clock->date_ns = strtoll(db_text(query, 0), &at, 10);
		clock->boot_ns = strtoll(at, &at, 10);
		part->first = strtoul(at, &at, 10);
		snprintf(clock->boot_id, sizeof(clock->boot_id), "%s", at + !!*at);
		found = true;
	}
	part->step_ns = (int64_t)db_number(db, "SELECT value FROM meta WHERE key = 'interval_ns'");
	part->end_ns = (int64_t)db_number(db, "SELECT end_ns FROM timeline ORDER BY rowid DESC");
	if (!db->error && !found)
		return error_set(-EINVAL, "%s is a recording, but not a history", part->path);
	if (!is_sane(clock->date_ns) || !is_sane(clock->boot_ns) || part->step_ns <= 0 ||
	    part->step_ns > DAY_NS || part->end_ns < 0 || part->end_ns > 366 * DAY_NS)
		db_damaged(db, "meta");
	return db->error;
}

static void read_part(struct part *part)
{
	struct reader reader = {};

	part->error = reader_open_file(&reader, part->path) ?: read_description(&reader.db, part);
	reader_close_file(&reader);
}

/* Takes over @path. */
static void add_file(struct parts *parts, char *path, unsigned int number, bool newest)
{
	struct stat status;

	if (stat(path, &status)) {
		free(path);
		return;
	}
	*ARRAY_APPEND(parts->list, parts->count) = (struct part){
		.path = path, .number = number, .newest = newest,
		.size = status.st_size, .inode = status.st_ino,
	};
}

static int by_number(const void *left, const void *right)
{
	return compare_u64(((const struct part *)left)->number, ((const struct part *)right)->number);
}

static int list_files(struct parts *parts, const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	char *copy = xstrdup(path);
	DIR *directory = opendir(dirname(copy));
	int error = directory ? 0 : error_set(-errno, "cannot open %s: %m", path);
	size_t length = strlen(name);
	unsigned int highest = 0;

	free(copy);
	*parts = (struct parts){};
	if (!directory)
		return error;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		const char *digits = entry->d_name + length + 1;
		unsigned int number;

		if (strncmp(entry->d_name, name, length) != 0 || entry->d_name[length] != '.' ||
		    digits[strspn(digits, "0123456789")] || strlen(digits) < MIN_DIGITS ||
		    strlen(digits) > MAX_DIGITS)
			continue;
		number = strtoul(digits, NULL, 10);
		highest = MAX(highest, number);
		add_file(parts, xasprintf("%s.%s", path, digits), number, false);
	}
	closedir(directory);
	add_file(parts, xstrdup(path), highest + 1, true);
	if (parts->count)
		qsort(parts->list, parts->count, sizeof(*parts->list), by_number);
	return 0;
}

/*
 * A board with no clock of its own boots with a wrong date, which is put right later.
 * So the last date that was seen in a boot is believed, and the rest of that boot is
 * measured from it. If the date went back between two boots, the earlier one moves.
 */
static void assign_dates(struct parts *parts, const struct history_clock *now)
{
	const struct history_clock *believed = now;
	unsigned int first = UINT_MAX;
	int64_t next_ns = now->date_ns, shift_ns = 0;
	bool is_last = true;

	for (struct part *part = parts->list + parts->count; part != parts->list;) {
		int64_t length_ns = (--part)->end_ns;

		part->superseded = part->error != -EINVAL && part->number >= first;
		if (!part_is_usable(part))
			continue;
		if (!part->first || part->first > part->number)
			part->first = part->number;
		first = part->first;
		if (!*believed->boot_id || strcmp(part->clock.boot_id, believed->boot_id) != 0) {
			believed = &part->clock;
			shift_ns = 0;
		}
		part->end_ns = believed->date_ns + (part->clock.boot_ns - believed->boot_ns) +
			       length_ns - shift_ns;
		/* The part that is being written may have grown since @now. */
		if (part->end_ns > next_ns && !(is_last && believed == now)) {
			shift_ns += part->end_ns - next_ns;
			part->end_ns = next_ns;
		}
		part->start_ns = part->end_ns - length_ns;
		next_ns = part->start_ns;
		is_last = false;
	}
}

int parts_load(struct parts *parts, const char *path, const struct history_clock *now)
{
	int error = list_files(parts, path);

	for (unsigned int i = 0; i < parts->count; i++)
		read_part(&parts->list[i]);
	if (parts->count)
		assign_dates(parts, now);
	return error;
}

bool parts_are_current(const struct parts *parts, const char *path)
{
	struct parts files;
	bool same = !list_files(&files, path) && files.count == parts->count;

	for (unsigned int i = 0; same && i < files.count; i++)
		same = files.list[i].inode == parts->list[i].inode &&
		       !strcmp(files.list[i].path, parts->list[i].path);
	parts_free(&files);
	return same;
}

void parts_free(struct parts *parts)
{
	for (unsigned int i = 0; i < parts->count; i++)
		free(parts->list[i].path);
	free(parts->list);
	*parts = (struct parts){};
}
