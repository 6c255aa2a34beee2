// SPDX-License-Identifier: GPL-2.0
/*
 * Opening a recording's file. In two cases a private copy is read instead: the
 * recording is live, and our lock would hold up its commits for as long as a
 * pager holds us up; or its last commit must be undone, and we may not write.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "private.h"

static int begin_reading(struct db *db, const char *path)
{
	/*
	 * We ask for write access only to undo a commit that the recorder died in.
	 * Without it, SQLite opens the file for reading.
	 */
	db_open(db, path, SQLITE_OPEN_READWRITE);
	/* One transaction, so that the tables agree. Its first read takes the lock. */
	db_script(db, "PRAGMA query_only = ON; BEGIN; PRAGMA application_id");
	return db->error;
}

static int copy_to(int from, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), error;

	if (fd < 0)
		return -errno;
	error = file_copy(from, fd);
	close(fd);
	return error;
}

static const char *temporary_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

/* Make @db read a private copy, if one can be made. @journal_fd may be -1. */
static int read_copy(struct db *db, int fd, int journal_fd)
{
	char *directory = xasprintf("%s/invpkg-XXXXXX", temporary_directory());
	int error = mkdtemp(directory) ? 0 : -errno;
	char *path = xasprintf("%s/copy", directory), *journal = file_journal(path);
	struct db copy = {};

	if (!error) {
		error = copy_to(fd, path);
		if (!error && journal_fd >= 0)
			error = copy_to(journal_fd, journal);
		if (!error)
			error = begin_reading(&copy, path);
		unlink(journal);
		unlink(path);
		rmdir(directory);
	}
	if (!error) {
		struct db original = *db;

		/* Messages go on naming the user's file. */
		*db = copy;
		db->path = original.path;
		original.path = copy.path;
		copy = original;
	}
	db_close(&copy);
	free(journal);
	free(path);
	free(directory);
	return error;
}

static int recover_in_copy(struct db *db, int fd)
{
	char *journal = file_journal(db->path);
	int journal_fd = open(journal, O_RDONLY | O_NONBLOCK | O_CLOEXEC), error;

	if (journal_fd >= 0) {
		error = read_copy(db, fd, journal_fd);
		if (error)
			error_set(error, "%s was cut short during a commit, and cannot be mended with %s here or in %s: %s",
				  db->path, journal, temporary_directory(), strerror(-error));
		close(journal_fd);
	} else if (errno != ENOENT) {
		error = error_set(-errno, "%s was cut short during a commit, and needs %s: %m",
				  db->path, journal);
	} else {
		error = db->error;
	}
	free(journal);
	return error;
}

static int check_identity(struct db *db, int fd)
{
	uint64_t version, size;
	struct stat status;

	if (db_number(db, "PRAGMA application_id") != FORMAT_APPLICATION_ID)
		return db->error ?: error_set(-EINVAL,
			"%s is an SQLite database, but not an invpkg recording", db->path);
	version = db_number(db, "PRAGMA user_version");
	if (version != FORMAT_VERSION)
		return db->error ?: error_set(-EINVAL,
			"%s is a recording of version %" PRIu64 ", and this invpkg reads version %d",
			db->path, version, FORMAT_VERSION);
	/* SQLite would read the missing end of a last page as zeroes. */
	size = db_number(db, "PRAGMA page_count") * db_number(db, "PRAGMA page_size");
	if (!fstat(fd, &status) && (uint64_t)status.st_size < size)
		return error_set(-EBADMSG, "%s is truncated: it has %jd of %" PRIu64 " bytes",
				 db->path, (intmax_t)status.st_size, size);
	return db->error;
}

int reader_open_file(struct reader *reader, const char *path)
{
	struct db *db = &reader->db;
	struct stat status;
	int error;

	reader->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (reader->fd < 0 || fstat(reader->fd, &status))
		return error_set(-errno, "cannot open %s: %m", path);
	if (!capture_is_database(path))
		return error_set(-EINVAL, "%s is not an invpkg recording%s", path,
				 S_ISDIR(status.st_mode) ? ": it is a directory" :
				 S_ISREG(status.st_mode) && !status.st_size ? ": it is empty" : "");
	error = begin_reading(db, path);
	reader->live = file_is_live(reader->fd);
	if (error && error != -EBUSY && !reader->live)
		error = recover_in_copy(db, reader->fd);
	error = error ?: check_identity(db, reader->fd);
	/* With no room for a copy we keep the lock, and the recorder keeps its commits for later. */
	if (!error && reader->live)
		read_copy(db, reader->fd, -1);
	return error;
}

void reader_close_file(struct reader *reader)
{
	db_close(&reader->db);
	/* Closing any descriptor of the file would have dropped SQLite's lock on it. */
	if (reader->fd >= 0)
		close(reader->fd);
}
