// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "db.h"

static void check(struct db *db, int status)
{
	int cause;

	if (db->error || status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return;
	cause = sqlite3_system_errno(db->handle);
	if (status == SQLITE_FULL)
		db->error = capture_fail(-ENOSPC, "%s: the disk is full", db->path);
	else if (status == SQLITE_NOTADB)
		db->error = capture_fail(-EINVAL, "%s is not an invpkg recording", db->path);
	else if (status == SQLITE_CORRUPT || status == SQLITE_ERROR)
		db->error = capture_fail(-EBADMSG, "%s is truncated or damaged: %s", db->path,
					 sqlite3_errmsg(db->handle));
	else if (cause && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN))
		db->error = capture_fail(-cause, "%s: %s", db->path, strerror(cause));
	else
		db->error = capture_fail(-EIO, "%s: %s", db->path, sqlite3_errmsg(db->handle));
}

void db_damaged(struct db *db, const char *what)
{
	if (!db->error)
		db->error = capture_fail(-EBADMSG, "%s is damaged: bad data in the table '%s'",
					 db->path, what);
}

int db_open(struct db *db, const char *path, int flags)
{
	/* SQLite gives names such as "file:x" and ":memory:" a meaning of its own. */
	char *plain = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);

	*db = (struct db){ .path = xstrdup(path) };
	check(db, sqlite3_open_v2(plain, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
	free(plain);
	if (db->error)
		return db->error;
	/* The file may be anyone's, and a view could compute for ever. */
	sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	/* A recording can be read while it is made. */
	sqlite3_busy_timeout(db->handle, 10000);
	return 0;
}

void db_close(struct db *db)
{
	for (unsigned int i = 0; i < db->nr_statements; i++)
		sqlite3_finalize(db->statements[i]);
	free(db->statements);
	index_free(&db->index);
	sqlite3_close(db->handle);
	free(db->path);
}

void db_script(struct db *db, const char *sql)
{
	if (!db->error)
		check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

static int bind_buffer(sqlite3_stmt *statement, int at, const struct buffer *buffer)
{
	return sqlite3_bind_blob64(statement, at, buffer->data, buffer->size, SQLITE_STATIC);
}

static void bind_all(struct db *db, sqlite3_stmt *statement, const char *types, va_list args)
{
	for (int at = 1; *types; types++, at++) {
		if (*types == 'i')
			check(db, sqlite3_bind_int(statement, at, va_arg(args, int)));
		else if (*types == 'l')
			check(db, sqlite3_bind_int64(statement, at, va_arg(args, int64_t)));
		else if (*types == 'd')
			check(db, sqlite3_bind_double(statement, at, va_arg(args, double)));
		else if (*types == 'b')
			check(db, bind_buffer(statement, at, va_arg(args, struct buffer *)));
		else
			check(db, sqlite3_bind_text(statement, at, va_arg(args, const char *), -1,
						    SQLITE_STATIC));
	}
}

static sqlite3_stmt *prepare(struct db *db, const char *sql)
{
	sqlite3_stmt *statement = NULL;

	if (!db->error)
		check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL));
	return statement;
}

void db_run(struct db *db, const char *sql, const char *types, ...)
{
	unsigned int id = index_get(&db->index, 0, (uintptr_t)sql);
	sqlite3_stmt *statement = id ? db->statements[id - 1] : prepare(db, sql);
	va_list args;

	if (db->error)
		return;
	if (!id) {
		*ARRAY_APPEND(db->statements, db->nr_statements) = statement;
		index_set(&db->index, 0, (uintptr_t)sql, db->nr_statements);
	}
	va_start(args, types);
	bind_all(db, statement, types, args);
	va_end(args);
	if (!db->error)
		check(db, sqlite3_step(statement));
	sqlite3_reset(statement);
}

sqlite3_stmt *db_query(struct db *db, const char *sql, const char *types, ...)
{
	sqlite3_stmt *query = prepare(db, sql);
	va_list args;

	va_start(args, types);
	if (query)
		bind_all(db, query, types, args);
	va_end(args);
	return query;
}

bool db_next(struct db *db, sqlite3_stmt *query)
{
	int status = db->error ? SQLITE_DONE : sqlite3_step(query);

	if (status == SQLITE_ROW)
		return true;
	check(db, status);
	sqlite3_finalize(query);
	return false;
}

uint64_t db_number(struct db *db, const char *sql)
{
	sqlite3_stmt *query = prepare(db, sql);
	uint64_t number = 0;

	if (db_next(db, query)) {
		number = db_int(query, 0);
		sqlite3_finalize(query);
	}
	return number;
}

const char *db_text(sqlite3_stmt *query, int column)
{
	return (const char *)sqlite3_column_text(query, column) ?: "";
}

struct cursor db_blob(sqlite3_stmt *query, int column)
{
	const void *data = sqlite3_column_blob(query, column);

	return cursor_over(data, sqlite3_column_bytes(query, column));
}
