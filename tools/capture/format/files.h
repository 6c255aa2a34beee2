/* SPDX-License-Identifier: GPL-2.0 */
/* These calls handle a recording as a plain file, without opening it in SQLite. */
#ifndef CAPTURE_FILES_H
#define CAPTURE_FILES_H

#include <stdbool.h>
#include <sys/stat.h>

/* Whether the file starts like an SQLite database, as opposed to JSON, say. */
bool capture_is_database(const char *path);

/* A recording is live until its recorder closes the descriptor that it marked, or dies. */
void file_mark_live(int fd);
bool file_is_live(int fd);

/* The path of SQLite's rollback journal for @path. The caller frees it. */
char *file_journal(const char *path);
/* @path and @suffix, with a number after them if that name is taken. The caller frees it. */
char *file_unused_name(const char *path, const char *suffix);

/* Write all of @from at the position of @to. Returns 0 or a negative errno value. */
int file_copy(int from, int to);

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
