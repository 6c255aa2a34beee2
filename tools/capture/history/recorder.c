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
#include "recorder.h"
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

struct history_recorder {
	struct recorder_config config;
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

struct history_recorder *recorder_open(const struct recorder_config *config,
				       const struct history_clock *now)
{
	int fd = lock_history(config->path);
	struct history_recorder *recorder;

	if (fd < 0)
		return NULL;
	if (set_aside(config->path, now)) {
		close(fd);
		return NULL;
	}
	recorder = xcalloc(1, sizeof(*recorder));
	recorder->config = *config;
	recorder->lock_fd = fd;
	return recorder;
}

void recorder_close(struct history_recorder *recorder)
{
	close(recorder->lock_fd);
	free(recorder);
}

/* On a small disk the history keeps to half of it, so that it is never what fills the disk. */
static uint64_t room(const struct history_recorder *recorder)
{
	struct statvfs disk;

	if (fstatvfs(recorder->lock_fd, &disk) || !disk.f_blocks)
		return recorder->config.max_size;
	return MIN(recorder->config.max_size, (uint64_t)disk.f_blocks * disk.f_frsize / 2);
}

static void tell_failure(struct history_recorder *recorder)
{
	if (!recorder->failing)
		notice("%s; the history will go on once that is mended", error_message());
	recorder->failing = true;
}

static void end_part(struct history_recorder *recorder)
{
	if (!recorder->writer)
		return;
	sensors_close(&recorder->sensors);
	if (writer_close(recorder->writer, NULL))
		tell_failure(recorder);
	recorder->writer = NULL;
}

static struct writer *create_part(const struct history_recorder *recorder,
				  const struct history_clock *now)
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
	writer = writer_prepare(recorder->config.path, false, &header,
				&(struct writer_plans){ .counted = recorder->plan });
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

static bool begin_part(struct history_recorder *recorder, const struct history_clock *now)
{
	const struct recorder_config *config = &recorder->config;

	recorder->origin = *now;
	recorder->end_ns = 0;
	stages_forget(&recorder->stages);
	if (set_aside(config->path, now))
		return false;
	/* While the disk is full a merge cannot succeed either, so it is not tried again. */
	if (!recorder->failing)
		history_thin(config->path, room(recorder) / PART_SHARE * (PART_SHARE - 2), now);
	recorder->writer = create_part(recorder, now);
	if (!recorder->writer)
		return false;
	sensors_open(&recorder->sensors, recorder->writer, config->sysfs, config->gpu);
	if (recorder->failing)
		notice("%s is being recorded again", config->path);
	recorder->failing = false;
	return true;
}

void recorder_start(struct history_recorder *recorder, const struct plan *plan,
		    const struct history_clock *now)
{
	recorder->plan = plan;
	recorder->lost_exits = 0;
	if (!begin_part(recorder, now))
		tell_failure(recorder);
}

void recorder_stop(struct history_recorder *recorder)
{
	end_part(recorder);
	stages_free(&recorder->stages);
}

void recorder_gain(struct task *task, const struct counts *gain, void *recorder)
{
	stages_gain(&((struct history_recorder *)recorder)->stages, task, gain);
}

void recorder_flush(struct history_recorder *recorder)
{
	if (recorder->writer && writer_commit(recorder->writer))
		end_part(recorder);
}

static bool differ(int64_t a_ns, int64_t b_ns)
{
	return llabs(a_ns - b_ns) > SECOND_NS / 2;
}

static void write_step(struct history_recorder *recorder, const struct history_clock *now,
		       uint64_t lost_exits)
{
	struct history_clock *origin = &recorder->origin;
	int64_t start_ns = recorder->end_ns, date_ns = now->date_ns - (now->boot_ns - origin->boot_ns);

	recorder->end_ns = now->monotonic_ns - origin->monotonic_ns;
	writer_interval(recorder->writer, recorder->end_ns);
	stages_write(&recorder->stages, recorder->writer, origin->monotonic_ns, now->monotonic_ns);
	sensors_read(&recorder->sensors, start_ns);
	if (lost_exits != recorder->lost_exits)
		writer_gap(recorder->writer, &(struct capture_gap){
			GAP_LOST_EXITS, start_ns, recorder->end_ns, lost_exits - recorder->lost_exits
		});
	if (differ(date_ns, origin->date_ns)) {
		origin->date_ns = date_ns;
		part_describe(recorder->writer, origin, 0);
	}
	if (start_ns / HISTORY_COMMIT_NS != recorder->end_ns / HISTORY_COMMIT_NS &&
	    writer_begin_commit(recorder->writer))
		end_part(recorder);
}

/* A part's times are monotonic, so the machine's sleep must fall between two parts. */
static bool part_is_done(const struct history_recorder *recorder, const struct history_clock *now)
{
	uint64_t max_size = room(recorder) / PART_SHARE;
	struct stat status;

	return recorder->end_ns >= MAX_PART_NS ||
	       recorder->stages.nr_written >= MIN(MAX_PART_TASKS, max_size / TASK_SIZE) ||
	       differ(now->boot_ns - recorder->origin.boot_ns, recorder->end_ns) ||
	       (!stat(recorder->config.path, &status) && (uint64_t)status.st_size >= max_size);
}

int64_t recorder_step(struct history_recorder *recorder, const struct history_clock *now,
		      uint64_t lost_exits)
{
	bool due;

	if (recorder->writer)
		write_step(recorder, now, lost_exits);
	else
		stages_write(&recorder->stages, NULL, 0, 0);
	recorder->lost_exits = lost_exits;
	due = recorder->writer ? part_is_done(recorder, now) :
			       now->monotonic_ns - recorder->origin.monotonic_ns >= RETRY_NS;
	if (due) {
		end_part(recorder);
		if (!begin_part(recorder, now))
			tell_failure(recorder);
	}
	return now->monotonic_ns + HISTORY_STEP_NS -
	       (now->monotonic_ns - recorder->origin.monotonic_ns) % HISTORY_STEP_NS;
}
