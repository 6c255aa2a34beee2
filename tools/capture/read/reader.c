// SPDX-License-Identifier: GPL-2.0
/* Helpers for every part of the reader: strings that last, ids, notes and windows. */
#include <stdarg.h>
#include <stdio.h>

#include "private.h"

char *reader_keep(struct reader *reader, char *text)
{
	*ARRAY_APPEND(reader->strings, reader->nr_strings) = text;
	return text;
}

char *reader_string(struct reader *reader, sqlite3_stmt *query, int column)
{
	return reader_keep(reader, xstrdup(db_text(query, column)));
}

bool reader_next_id(struct reader *reader, sqlite3_stmt *query, uint64_t expected,
		    const char *table)
{
	if (db_int(query, 0) != expected)
		db_damaged(&reader->db, table);
	return !reader->db.error;
}

void reader_note(struct capture *capture, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	*ARRAY_APPEND(capture->notes, capture->nr_notes) = reader_keep(capture->reader,
								       xstrdup(text));
}

struct capture_window reader_window(const struct capture_window *window)
{
	struct capture_window whole = window ? *window : (struct capture_window){};

	whole.from_ns = MIN(whole.from_ns, INT64_MAX);
	whole.to_ns = whole.to_ns ? MIN(whole.to_ns, INT64_MAX) : INT64_MAX;
	return whole;
}

void reader_progress(const struct capture *capture, uint64_t time_ns)
{
	if (capture->progress && time_ns < capture->duration_ns)
		capture->progress((double)time_ns / (double)capture->duration_ns);
}

int capture_parse_time(const char *text, uint64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 }, { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 } };
	char *end;
	double value = strtod(text, &end);

	for (size_t i = 0; end != text && value >= 0 && i < ARRAY_SIZE(units); i++) {
		if (!strcasecmp(end, units[i].name) && value * units[i].ns < 0x1p62) {
			*ns = (uint64_t)((2 * value * units[i].ns + 1) / 2);
			return 0;
		}
	}
	return error_set(-EINVAL, "'%s' is not a time, such as 1.5, 1.5s or 20ms", text);
}
