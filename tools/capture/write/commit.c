// SPDX-License-Identifier: GPL-2.0
/*
 * The thread that commits to a recording.
 *
 * SQLite's rollback journal, unlike its write-ahead log, leaves all that was
 * committed in the one file. In return a commit needs the file to itself and
 * under the name that it was opened by. So the statements are kept until they
 * are committed, and are tried again once either is put right.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/format/db.h"
#include "capture/format/files.h"
#include "commit.h"

/* Waiting for a lock keeps new readers out, so each wait is followed by a pause as long. */
#define LOCK_WAIT_MS	100
/* A flush waits this many times, and then goes on in a copy of the file. */
#define LOCK_PATIENCE	10
/* With more than this in memory, committer_begin() flushes. */
#define MAX_QUEUED	(64 << 20)

struct committer {
	pthread_t thread;
	/* The statements for the next commit. Only the caller's thread touches them. */
	struct buffer queued;

	/*
	 * The lock covers the three flags. While @busy is set, the fields below them
	 * belong to the committing thread.
	 */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool busy, flushing, quit;

	struct buffer committing;
	struct db db;
	/* The connection has its settings. Giving them again would have every statement recompiled. */
	bool is_set_up;
	/*
	 * This descriptor follows the file through renames, and holds the lock that
	 * marks it as live.
	 */
	int fd;
	/* Each thread has its own error_message(), so this carries it over. */
	char *failure;
};

/* The recording can hold kernel addresses and other users' process names. */
static int create_private(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return -errno;
	file_mark_live(fd);
	return fd;
}

static void open_database(struct committer *committer, const char *path)
{
	/* @path may be the old connection's. */
	char *name = xstrdup(path);

	db_close(&committer->db);
	committer->is_set_up = false;
	if (!db_open(&committer->db, name, SQLITE_OPEN_READWRITE))
		sqlite3_busy_timeout(committer->db.handle, LOCK_WAIT_MS);
	free(name);
}

static bool has_name(const struct committer *committer, const char *path)
{
	struct stat ours, named;

	return !fstat(committer->fd, &ours) && !stat(path, &named) && file_is_same(&ours, &named);
}

/* Go on in a copy of the file, which takes the name @path. */
static void move_to_copy(struct committer *committer, const char *path)
{
	char *temporary = file_unused_name(path, ".copy");
	int fd = create_private(temporary);
	int error = fd < 0 ? fd : file_copy(committer->fd, fd);
	struct stat old;

	if (!error && !fstat(committer->fd, &old) && !fchown(fd, old.st_uid, old.st_gid))
		fchmod(fd, old.st_mode & ACCESSPERMS);
	if (!error && (fsync(fd) || rename(temporary, path)))
		error = -errno;
	if (error && fd >= 0) {
		unlink(temporary);
		close(fd);
	}
	free(temporary);
	if (error) {
		committer->db.error = 0;
		db_fail(&committer->db, error, "it was %s, and no copy could be made (%s)",
			has_name(committer, path) ? "locked by another program" : "removed",
			strerror(-error));
		return;
	}
	close(committer->fd);
	committer->fd = fd;
	open_database(committer, path);
}

/* A move to another file system looks like a removal, and so neither ends the recording. */
static void follow_file(struct committer *committer)
{
	char *link = xasprintf("/proc/self/fd/%d", committer->fd), *path = realpath(link, NULL);

	if (path && has_name(committer, path)) {
		open_database(committer, path);
	} else {
		free(path);
		path = file_unused_name(committer->db.path, "");
		move_to_copy(committer, path);
		if (!committer->db.error)
			notice("the recording's file was taken away; all of it goes on in %s", path);
	}
	free(path);
	free(link);
}

/*
 * Leave the locked file to the program that holds the lock, and go on in a copy. If
 * there is a journal that program is writing, and a copy would be torn.
 */
static void leave_to_reader(struct committer *committer)
{
	char *journal = file_journal(committer->db.path);

	if (access(journal, F_OK))
		move_to_copy(committer, committer->db.path);
	free(journal);
}

static bool is_flushing(struct committer *committer)
{
	bool flushing;

	pthread_mutex_lock(&committer->lock);
	flushing = committer->flushing;
	pthread_mutex_unlock(&committer->lock);
	return flushing;
}

static int try_commit(struct committer *committer)
{
	struct db *db = &committer->db;

	if (!committer->is_set_up) {
		db_script(db, "PRAGMA synchronous = FULL; PRAGMA cache_spill = OFF");
		committer->is_set_up = !db->error;
	}
	db_script(db, "BEGIN EXCLUSIVE");
	db_replay(db, &committer->committing);
	db_script(db, "COMMIT");
	if (db->error)
		sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
	return db->error;
}

static int commit(struct committer *committer)
{
	struct db *db = &committer->db;
	unsigned int waits = 0;

	do {
		/* SQLite notices a rename only in some cases. */
		if (!has_name(committer, db->path)) {
			follow_file(committer);
		} else if (db->error == -EBUSY && waits < LOCK_PATIENCE) {
			waits += is_flushing(committer);
			usleep(LOCK_WAIT_MS * 1000);
			db->error = 0;
		} else if (db->error == -EBUSY) {
			leave_to_reader(committer);
		}
	} while (!db->error && try_commit(committer));
	return db->error;
}

static void *committer_main(void *data)
{
	struct committer *committer = data;

	pthread_mutex_lock(&committer->lock);
	while (committer->busy || !committer->quit) {
		if (!committer->busy) {
			pthread_cond_wait(&committer->changed, &committer->lock);
			continue;
		}
		pthread_mutex_unlock(&committer->lock);
		if (commit(committer))
			committer->failure = xstrdup(error_message());
		pthread_mutex_lock(&committer->lock);
		committer->busy = false;
		pthread_cond_signal(&committer->changed);
	}
	pthread_mutex_unlock(&committer->lock);
	return NULL;
}

struct committer *committer_create(const char *path)
{
	int fd = create_private(path);
	struct committer *committer;

	if (fd < 0) {
		error_set(fd, "cannot create %s: %s", path, strerror(-fd));
		return NULL;
	}
	committer = xcalloc(1, sizeof(*committer));
	committer->fd = fd;
	open_database(committer, path);
	pthread_mutex_init(&committer->lock, NULL);
	pthread_cond_init(&committer->changed, NULL);
	thread_start(&committer->thread, committer_main, committer);
	return committer;
}

void committer_close(struct committer *committer, bool remove)
{
	pthread_mutex_lock(&committer->lock);
	committer->quit = true;
	committer->flushing = true;
	pthread_cond_signal(&committer->changed);
	pthread_mutex_unlock(&committer->lock);
	pthread_join(committer->thread, NULL);

	if (remove && has_name(committer, committer->db.path))
		unlink(committer->db.path);
	db_close(&committer->db);
	close(committer->fd);
	free(committer->queued.data);
	free(committer->committing.data);
	free(committer->failure);
	free(committer);
}

void committer_add(struct committer *committer, const char *sql, const char *types, ...)
{
	va_list args;

	va_start(args, types);
	db_pack(&committer->queued, sql, types, args);
	va_end(args);
}

void committer_add_script(struct committer *committer, const char *sql)
{
	committer_add(committer, NULL, "s", sql);
}

/* Call with the lock held, and the thread idle. */
static int hand_over(struct committer *committer)
{
	struct buffer empty = { .data = committer->committing.data, .room = committer->committing.room };

	if (committer->failure) {
		committer->queued.size = 0;
		return error_set(committer->db.error, "%s", committer->failure);
	}
	if (!committer->queued.size)
		return 0;
	committer->committing = committer->queued;
	committer->queued = empty;
	committer->busy = true;
	pthread_cond_signal(&committer->changed);
	return 0;
}

int committer_begin(struct committer *committer)
{
	int error;

	if (committer->queued.size > MAX_QUEUED)
		return committer_flush(committer);
	pthread_mutex_lock(&committer->lock);
	error = committer->busy ? 0 : hand_over(committer);
	pthread_mutex_unlock(&committer->lock);
	return error;
}

int committer_flush(struct committer *committer)
{
	int error;

	pthread_mutex_lock(&committer->lock);
	committer->flushing = true;
	do {
		while (committer->busy)
			pthread_cond_wait(&committer->changed, &committer->lock);
		error = hand_over(committer);
	} while (committer->busy);
	committer->flushing = false;
	pthread_mutex_unlock(&committer->lock);
	return error;
}

void committer_explain(struct committer *committer, const char *sql)
{
	struct db *db = &committer->db;
	char *cause = xstrdup(db->error == -ENOSPC ? "the disk was full" : db->cause);
	int error = db->error;

	/* The disk may have no room for a journal. */
	db->error = 0;
	db_script(db, "PRAGMA journal_mode = MEMORY");
	db_next(db, db_query(db, sql, "s", cause));
	db->error = error_set(error, "%s", committer->failure);
	free(cause);
}
