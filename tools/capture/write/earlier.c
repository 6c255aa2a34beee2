// SPDX-License-Identifier: GPL-2.0
/* Sets aside the file that a recording replaces, and puts it back after a failure. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "capture/format/files.h"
#include "earlier.h"

/* A journal that stayed behind would be played into the next file of that name. */
static int move_with_journal(const char *from, const char *to)
{
	char *old_journal = file_journal(from), *new_journal = file_journal(to);
	int error = rename(from, to) ? -errno : 0;

	if (!error && !access(old_journal, F_OK) && rename(old_journal, new_journal)) {
		error = -errno;
		rename(to, from);
	}
	free(old_journal);
	free(new_journal);
	return error;
}

static bool is_being_recorded(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool live;

	if (fd < 0)
		return false;
	live = file_is_live(fd);
	close(fd);
	return live;
}

static void forget(struct earlier *earlier)
{
	free(earlier->path);
	free(earlier->aside);
	*earlier = (struct earlier){};
}

int earlier_set_aside(struct earlier *earlier, const char *path)
{
	struct stat status;
	int error;

	if (lstat(path, &status))
		return 0;
	if (!S_ISREG(status.st_mode))
		return error_set(-EINVAL, "%s is not a regular file", path);
	if (is_being_recorded(path))
		return error_set(-EBUSY, "cannot replace %s: it is still being recorded", path);
	*earlier = (struct earlier){ xstrdup(path), file_unused_name(path, ".old") };
	error = move_with_journal(path, earlier->aside);
	if (!error)
		return 0;
	forget(earlier);
	return error_set(error, "cannot replace %s: %s", path, strerror(-error));
}

void earlier_discard(struct earlier *earlier)
{
	char *journal;

	if (!earlier->path)
		return;
	journal = file_journal(earlier->aside);
	unlink(earlier->aside);
	unlink(journal);
	free(journal);
	forget(earlier);
}

char *earlier_restore(struct earlier *earlier)
{
	char *moved;
	int error;

	if (!earlier->path)
		return NULL;
	moved = file_unused_name(earlier->path, ".partial");
	error = move_with_journal(earlier->path, moved);
	if (error) {
		free(moved);
		moved = NULL;
	}
	if ((error && !access(earlier->path, F_OK)) ||
	    move_with_journal(earlier->aside, earlier->path))
		notice("the earlier %s is now %s", earlier->path, earlier->aside);
	forget(earlier);
	return moved;
}
