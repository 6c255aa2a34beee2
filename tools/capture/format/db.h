/* SPDX-License-Identifier: GPL-2.0 */
/*
 * SQLite with an error that sticks: after the first, statements do nothing and
 * queries are empty, so that callers check once, at the end.
 *
 * @types has a letter for each parameter: 'i' for an int or an unsigned int,
 * 'l' for a 64-bit integer, 'd' for a double, 's' for a string and 'b' for a
 * struct buffer pointer.
 */
#ifndef CAPTURE_DB_H
#define CAPTURE_DB_H

#include <sqlite3.h>

#include "pack.h"
#include "util/index.h"

struct db {
	sqlite3 *handle;
	char *path;
	int error;
	/* The error in a few words, without the path. */
	char cause[160];
	/* Prepared statements, by the address of their text. */
	struct index index;
	sqlite3_stmt **statements;
	unsigned int nr_statements;
};

/* Call db_close() even if it fails. */
int db_open(struct db *db, const char *path, int flags);
void db_close(struct db *db);

void db_script(struct db *db, const char *sql);

/*
 * Append a statement and a copy of its parameters to @statements. @sql and
 * @types must be literals. If @sql is NULL, the one parameter is a script.
 */
void db_pack(struct buffer *statements, const char *sql, const char *types, va_list args);
void db_replay(struct db *db, const struct buffer *statements);

/* Step with db_next(), which frees the query when it returns false. */
sqlite3_stmt *db_query(struct db *db, const char *sql, const char *types, ...);
bool db_next(struct db *db, sqlite3_stmt *query);
/* The first column of the first row, or 0. */
uint64_t db_number(struct db *db, const char *sql);

/* Record an error and its cause, unless there is one already. */
__printf(3, 4) void db_fail(struct db *db, int error, const char *format, ...);
/* Record that the contents make no sense. @what names the table. */
void db_damaged(struct db *db, const char *what);

static inline uint64_t db_int(sqlite3_stmt *query, int column)
{
	return sqlite3_column_int64(query, column);
}

/* These last until the next step. Text is never NULL. */
const char *db_text(sqlite3_stmt *query, int column);
struct cursor db_blob(sqlite3_stmt *query, int column);

#endif
