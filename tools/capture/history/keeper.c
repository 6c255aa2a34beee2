// SPDX-License-Identifier: GPL-2.0
/* Writes the newest part of a history, and begins another when that is due. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "capture/format/files.h"
#include "capture/format/outcome.h"
#include "capture/record/sensors.h"
#include "keeper.h"
#include "parts.h"
#include "stages.h"
#include "thin.h"

/* A reader loads all the tasks of a part, and copies the newest part whole. */
#define MAX_PART_NS	HOUR_NS
#define MAX_PART_TASKS	50000
/* The newest part may take this share of the room. As much again is kept free for a merge. */
#define PART_SHARE	8
/* A task takes less than this in a file, with its command line and totals. */
#define TASK_SIZE	600
#define RETRY_NS	(5 * SECOND_NS)

struct keeper {
	struct keeper_config config;
	int lock_fd;
	const struct plan *plan;
	struct stages stages;
	uint64_t lost_exits;

	/* This is NULL while the disk fails us. */
	struct writer *writer;
	struct sensors sensors;
	/* When the part began, or when that was last tried. */
	struct history_clock origin;
	/* The end of the last step, from @origin. */
	int64_t end_ns;
	bool failing;
};

static int lock_history(const char *path)
{
	char *name = xasprintf("%s.lock", path);
	int fd = open(name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd < 0) {
		fd = error_set(-errno, "cannot create %s: %m", name);
	} else if (flock(fd, LOCK_EX | LOCK_NB)) {
		close(fd);
		fd = error_set(-EBUSY, "%s is already being recorded", path);
	}
	free(name);
	return fd;
}

/* A file with no table is what is left of a part that never had its first commit. */
static bool is_stillborn(const struct part *part)
{
	struct stat status;

	return !lstat(part->path, &status) && S_ISREG(status.st_mode) && !status.st_size;
}

/* Gives the newest part its number. Reading it first has undone any commit that was cut short. */
static int set_aside(const char *path, const struct history_clock *now)
{
	struct parts parts;
	int error = parts_load(&parts, path, now);
	const struct part *part = parts.count ? &parts.list[parts.count - 1] : NULL;

	if (part && part->newest) {
		char *name = part_path(path, part->number), *journal = file_journal(path);

		if (is_stillborn(part))
			error = unlink(path) ? error_set(-errno, "cannot remove %s: %m", path) : 0;
		else if (part->error && part->error != -EBADMSG)
			error = part->error;
		else if (rename(path, name))
			error = error_set(-errno, "cannot rename %s: %m", path);
		if (!error)
			unlink(journal);
		free(journal);
		free(name);
	}
	parts_free(&parts);
	return error;
}

struct keeper *keeper_open(const struct keeper_config *config, const struct history_clock *now)
{
	int fd = lock_history(config->path);
	struct keeper *keeper;

	if (fd < 0)
		return NULL;
	if (set_aside(config->path, now)) {
		close(fd);
		return NULL;
	}
	keeper = xcalloc(1, sizeof(*keeper));
	keeper->config = *config;
	keeper->lock_fd = fd;
	return keeper;
}

void keeper_close(struct keeper *keeper)
{
	close(keeper->lock_fd);
	free(keeper);
}

/* On a small disk the history keeps to half of it, so that it is never what fills the disk. */
static uint64_t room(const struct keeper *keeper)
{
	struct statvfs disk;

	if (fstatvfs(keeper->lock_fd, &disk) || !disk.f_blocks)
		return keeper->config.max_size;
	return MIN(keeper->config.max_size, (uint64_t)disk.f_blocks * disk.f_frsize / 2);
}

static void tell_failure(struct keeper *keeper)
{
	if (!keeper->failing)
		notice("%s; the history will go on once that is mended", error_message());
	keeper->failing = true;
}

static void end_part(struct keeper *keeper)
{
	if (!keeper->writer)
		return;
	sensors_close(&keeper->sensors);
	if (writer_close(keeper->writer, NULL))
		tell_failure(keeper);
	keeper->writer = NULL;
}

static struct writer *create_part(const struct keeper *keeper, const struct history_clock *now)
{
	struct utsname system;
	struct capture_header header = {
		.target = TARGET_TEXT_SYSTEM,
		.host = system.nodename,
		.kernel = system.release,
		.events = "",
		.reports = "",
		.date = now->date_ns / SECOND_NS,
		.interval_ns = HISTORY_STEP_NS,
	};
	struct writer *writer;

	uname(&system);
	writer = writer_prepare(keeper->config.path, false, &header,
				&(struct writer_plans){ .counted = keeper->plan });
	if (!writer)
		return NULL;
	writer_batch_length(writer, HISTORY_COMMIT_NS);
	writer_meta(writer, "writer", "invpkg " INVPKG_VERSION);
	/* A part says what it is from its first commit, or a crash could leave a stranger's file. */
	part_describe(writer, now, 0);
	if (!writer_commit(writer))
		return writer;
	writer_abandon(writer);
	return NULL;
}

static bool begin_part(struct keeper *keeper, const struct history_clock *now)
{
	const struct keeper_config *config = &keeper->config;

	keeper->origin = *now;
	keeper->end_ns = 0;
	stages_forget(&keeper->stages);
	if (set_aside(config->path, now))
		return false;
	/* While the disk is full a merge cannot succeed either, so it is not tried again. */
	if (!keeper->failing)
		history_thin(config->path, room(keeper) / PART_SHARE * (PART_SHARE - 2), now);
	keeper->writer = create_part(keeper, now);
	if (!keeper->writer)
		return false;
	sensors_open(&keeper->sensors, keeper->writer, config->sysfs, config->gpu);
	if (keeper->failing)
		notice("%s is being recorded again", config->path);
	keeper->failing = false;
	return true;
}

void keeper_start(struct keeper *keeper, const struct plan *plan, const struct history_clock *now)
{
	keeper->plan = plan;
	keeper->lost_exits = 0;
	if (!begin_part(keeper, now))
		tell_failure(keeper);
}

void keeper_stop(struct keeper *keeper)
{
	end_part(keeper);
	stages_free(&keeper->stages);
}

void keeper_gain(struct task *task, const struct counts *gain, void *keeper)
{
	stages_gain(&((struct keeper *)keeper)->stages, task, gain);
}

void keeper_flush(struct keeper *keeper)
{
	if (keeper->writer && writer_commit(keeper->writer))
		end_part(keeper);
}

static bool differ(int64_t a_ns, int64_t b_ns)
{
	return llabs(a_ns - b_ns) > SECOND_NS / 2;
}

static void write_step(struct keeper *keeper, const struct history_clock *now, uint64_t lost_exits)
{
	struct history_clock *origin = &keeper->origin;
	int64_t start_ns = keeper->end_ns, date_ns = now->date_ns - (now->boot_ns - origin->boot_ns);

	keeper->end_ns = now->monotonic_ns - origin->monotonic_ns;
	writer_interval(keeper->writer, keeper->end_ns);
	stages_write(&keeper->stages, keeper->writer, origin->monotonic_ns, now->monotonic_ns);
	sensors_read(&keeper->sensors, start_ns);
	if (lost_exits != keeper->lost_exits)
		writer_gap(keeper->writer, &(struct capture_gap){
			GAP_LOST_EXITS, start_ns, keeper->end_ns, lost_exits - keeper->lost_exits
		});
	if (differ(date_ns, origin->date_ns)) {
		origin->date_ns = date_ns;
		part_describe(keeper->writer, origin, 0);
	}
	if (start_ns / HISTORY_COMMIT_NS != keeper->end_ns / HISTORY_COMMIT_NS &&
	    writer_begin_commit(keeper->writer))
		end_part(keeper);
}

/* A part's times are monotonic, so the machine's sleep must fall between two parts. */
static bool part_is_done(const struct keeper *keeper, const struct history_clock *now)
{
	uint64_t max_size = room(keeper) / PART_SHARE;
	struct stat status;

	return keeper->end_ns >= MAX_PART_NS ||
	       keeper->stages.nr_written >= MIN(MAX_PART_TASKS, max_size / TASK_SIZE) ||
	       differ(now->boot_ns - keeper->origin.boot_ns, keeper->end_ns) ||
	       (!stat(keeper->config.path, &status) && (uint64_t)status.st_size >= max_size);
}

int64_t keeper_step(struct keeper *keeper, const struct history_clock *now, uint64_t lost_exits)
{
	bool due;

	if (keeper->writer)
		write_step(keeper, now, lost_exits);
	else
		stages_write(&keeper->stages, NULL, 0, 0);
	keeper->lost_exits = lost_exits;
	due = keeper->writer ? part_is_done(keeper, now) :
			       now->monotonic_ns - keeper->origin.monotonic_ns >= RETRY_NS;
	if (due) {
		end_part(keeper);
		if (!begin_part(keeper, now))
			tell_failure(keeper);
	}
	return now->monotonic_ns + HISTORY_STEP_NS -
	       (now->monotonic_ns - keeper->origin.monotonic_ns) % HISTORY_STEP_NS;
}
