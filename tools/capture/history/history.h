/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a history. A stretch of it is given as a recording, which every report understands. */
#ifndef CAPTURE_HISTORY_HISTORY_H
#define CAPTURE_HISTORY_HISTORY_H

#include "capture/read/read.h"
#include "clock.h"

#define HISTORY_PATH	"/var/lib/invpkg/history.db"

/* Dates that lie before and after any history. */
#define HISTORY_START	(INT64_MIN / 4)
#define HISTORY_END	(INT64_MAX / 2)

struct history;

struct history_extract {
	/* This is NULL if nothing was recorded then. Release it with capture_close(). */
	struct capture *capture;
	/* The dates at which @capture starts and ends, and how much of that was recorded. */
	int64_t from_ns, to_ns, recorded_ns;
};

/* Whether @path names a history and not a plain recording. */
bool history_exists(const char *path);

/* If it is being recorded, this waits until all that has happened so far is in it. */
struct history *history_open(const char *path, const struct history_clock *now);
void history_close(struct history *history);
/* Exits, and says that nothing was recorded at the time that was asked for, and what was. */
_Noreturn void history_missed(const struct history *history);

/* @reports is as for capture_open(). Without @timeline, only the totals of the window are of use. */
int history_extract(struct history *history, int64_t from_ns, int64_t to_ns, const char *reports,
		    bool timeline, struct history_extract *extract);

#endif
