/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Getting statements into a recording's file. They gather in memory, and a
 * thread commits them, so that neither a slow disk nor a reader's lock keeps the
 * recorder from its buffers. A commit has reached the disk when it ends.
 *
 * The first error sticks: later statements are dropped, and the calls that
 * return an error return that one.
 */
#ifndef CAPTURE_COMMIT_H
#define CAPTURE_COMMIT_H

#include <stdbool.h>

struct committer;

/* Create the file, which must not exist. */
struct committer *committer_create(const char *path);
/* Free the committer, dropping what was not committed. With @remove, the file goes too. */
void committer_close(struct committer *committer, bool remove);

/* @sql and @types, which db.h explains, must be literals. */
void committer_add(struct committer *committer, const char *sql, const char *types, ...);
/* Add any number of statements that have no parameters. */
void committer_add_script(struct committer *committer, const char *sql);

/* Begin to commit what was added, unless the last commit is still under way. */
int committer_begin(struct committer *committer);
/* Commit all that was added, and wait for that. */
int committer_flush(struct committer *committer);

/* After a failed flush: run @sql with the error's cause as its parameter, if that can be done. */
void committer_explain(struct committer *committer, const char *sql);

#endif
