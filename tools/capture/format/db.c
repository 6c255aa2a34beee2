// SPDX-License-Identifier: GPL-2.0
/* Wraps SQLite's calls, and finds the true cause of each of its errors. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "db.h"
#include "files.h"

void db_fail(struct db *db, int error, const char *format, ...)
{
	va_list args;

	if (db->error)
		return;
	va_start(args, format);
	vsnprintf(db->cause, sizeof(db->cause), format, args);
	va_end(args);
	db->error = error_set(error, "%s: %s", db->path, db->cause);
}

static void fail_by_errno(struct db *db, int cause)
{
	db_fail(db, -cause, "%s", cause == ENOSPC ? "the disk is full" : strerror(cause));
}

/*
 * When SQLite cannot open a file for writing it tries again for reading, and
 * keeps only the second errno. So this asks the kernel the first question again.
 */
static void find_refusal(struct db *db)
{
	char *journal = file_journal(db->path);
	int fd;

	if (faccessat(AT_FDCWD, db->path, R_OK | W_OK, AT_EACCESS)) {
		fail_by_errno(db, errno);
	} else {
		fd = open(journal, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (fd >= 0) {
			unlink(journal);
			close(fd);
		} else if (errno == ENOSPC) {
			fail_by_errno(db, errno);
		} else {
			db_fail(db, -errno, "its journal cannot be created beside it (%m)");
		}
	}
	free(journal);
}

/* The undoing of a failed write may have overwritten errno, but the file remembers its own. */
static int system_cause(struct db *db)
{
	int cause = 0;

	sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
	return sqlite3_system_errno(db->handle) ?: cause;
}

static void check(struct db *db, int status)
{
	if (db->error || status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return;
	switch (status) {
	case SQLITE_FULL:
		fail_by_errno(db, ENOSPC);
		break;
	case SQLITE_NOMEM:
		fail_by_errno(db, ENOMEM);
		break;
	case SQLITE_BUSY:
		db_fail(db, -EBUSY, "it is locked by another program");
		break;
	case SQLITE_NOTADB:
		db->error = error_set(-EINVAL, "%s is not an invpkg recording", db->path);
		strcpy(db->cause, "another program overwrote it");
		break;
	case SQLITE_CORRUPT:
	case SQLITE_ERROR:
		db->error = error_set(-EBADMSG, "%s is truncated or damaged: %s", db->path,
				      sqlite3_errmsg(db->handle));
		strcpy(db->cause, "it was damaged");
		break;
	case SQLITE_CANTOPEN:
	case SQLITE_READONLY:
		find_refusal(db);
		break;
	case SQLITE_IOERR:
		if (system_cause(db))
			fail_by_errno(db, system_cause(db));
		break;
	default:
		break;
	}
	db_fail(db, -EIO, "%s", sqlite3_errmsg(db->handle));
}

void db_damaged(struct db *db, const char *what)
{
	if (!db->error)
		db->error = error_set(-EBADMSG, "%s is damaged: bad data in the table '%s'",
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

static void pack_bytes(struct buffer *out, const void *data, size_t size)
{
	pack(out, size);
	buffer_append(out, data, size);
}

/* A string has its NUL, so that a size of 0 can stand for a NULL pointer. */
static void pack_parameters(struct buffer *out, const char *types, va_list args)
{
	for (; *types; types++) {
		if (*types == 'i') {
			pack(out, (int64_t)va_arg(args, int));
		} else if (*types == 'l') {
			pack(out, va_arg(args, int64_t));
		} else if (*types == 'd') {
			pack_bytes(out, &(double){ va_arg(args, double) }, sizeof(double));
		} else if (*types == 'b') {
			const struct buffer *blob = va_arg(args, struct buffer *);

			pack_bytes(out, blob->data, blob->size);
		} else {
			const char *text = va_arg(args, const char *);

			pack_bytes(out, text, text ? strlen(text) + 1 : 0);
		}
	}
}

static int bind_one(sqlite3_stmt *statement, int at, char type, struct cursor *packed)
{
	struct cursor bytes;
	double number;

	if (type == 'i' || type == 'l')
		return sqlite3_bind_int64(statement, at, (int64_t)unpack(packed));
	bytes = unpack_bytes(packed);
	if (type == 'b')
		return sqlite3_bind_blob64(statement, at, bytes.at, bytes.end - bytes.at,
					   SQLITE_TRANSIENT);
	if (!cursor_more(&bytes))
		return sqlite3_bind_null(statement, at);
	if (type == 's')
		return sqlite3_bind_text(statement, at, (const char *)bytes.at, -1, SQLITE_TRANSIENT);
	memcpy(&number, bytes.at, sizeof(number));
	return sqlite3_bind_double(statement, at, number);
}

static void bind_all(struct db *db, sqlite3_stmt *statement, const char *types,
		     struct cursor *packed)
{
	for (int at = 1; *types && !db->error; types++, at++)
		check(db, bind_one(statement, at, *types, packed));
}

static sqlite3_stmt *prepare(struct db *db, const char *sql)
{
	sqlite3_stmt *statement = NULL;

	if (!db->error)
		check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL));
	return statement;
}

struct packed_statement {
	const char *sql, *types;
};

void db_pack(struct buffer *statements, const char *sql, const char *types, va_list args)
{
	buffer_append(statements, &(struct packed_statement){ sql, types },
		      sizeof(struct packed_statement));
	pack_parameters(statements, types, args);
}

static void run(struct db *db, const char *sql, const char *types, struct cursor *packed)
{
	unsigned int id = index_get(&db->index, 0, (uintptr_t)sql);
	sqlite3_stmt *statement = id ? db->statements[id - 1] : prepare(db, sql);

	if (db->error)
		return;
	if (!id) {
		*ARRAY_APPEND(db->statements, db->nr_statements) = statement;
		index_set(&db->index, 0, (uintptr_t)sql, db->nr_statements);
	}
	bind_all(db, statement, types, packed);
	if (!db->error)
		check(db, sqlite3_step(statement));
	sqlite3_reset(statement);
}

void db_replay(struct db *db, const struct buffer *statements)
{
	struct cursor packed = cursor_over(statements->data, statements->size);
	struct packed_statement next;

	while (cursor_more(&packed) && !db->error) {
		memcpy(&next, packed.at, sizeof(next));
		packed.at += sizeof(next);
		if (next.sql)
			run(db, next.sql, next.types, &packed);
		else
			db_script(db, (const char *)unpack_bytes(&packed).at);
	}
}

sqlite3_stmt *db_query(struct db *db, const char *sql, const char *types, ...)
{
	sqlite3_stmt *query = prepare(db, sql);
	struct buffer parameters = {};
	struct cursor packed;
	va_list args;

	va_start(args, types);
	pack_parameters(&parameters, types, args);
	va_end(args);
	packed = cursor_over(parameters.data, parameters.size);
	bind_all(db, query, types, &packed);
	free(parameters.data);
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
