// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chooses the events that regions count, and opens and reads them for each thread. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "feed.h"
#include "region.h"

#define DEFAULT_EVENTS	"cycles,instructions,cache-misses,branch-misses"
#define FALLBACK_EVENTS	"cycles,instructions"

/* Written once, before any thread has a counter. */
static char wanted_events[INVPKG_MAX_COUNTERS * INVPKG_NAME_LEN * 2];
static char columns[REGION_MAX_COLUMNS][INVPKG_NAME_LEN];
static unsigned int nr_columns;
static struct region_counter wanted, fallback;

static unsigned int column_named(const char *name, size_t length)
{
	unsigned int i;

	snprintf(columns[nr_columns], INVPKG_NAME_LEN, "%.*s", (int)length, name);
	for (i = 0; strcmp(columns[i], columns[nr_columns]); i++)
		;
	if (i == nr_columns)
		nr_columns++;
	return i;
}

/* A list that is too long is cut short here, and refused when it is opened. */
static void assign_columns(struct region_counter *counter, const char *events)
{
	for (;;) {
		size_t length;

		events += strspn(events, ", \t\r\n");
		length = strcspn(events, ", \t\r\n");
		if (!length || counter->nr_events == INVPKG_MAX_COUNTERS)
			return;
		counter->column[counter->nr_events++] = column_named(events, length);
		events += length;
	}
}

void invpkg_region_columns_init(void)
{
	const char *events = invpkg_feed_events() ?: secure_getenv("INVPKG_REGION_EVENTS");

	snprintf(wanted_events, sizeof(wanted_events), "%s",
		 events && *events ? events : DEFAULT_EVENTS);
	assign_columns(&wanted, wanted_events);
	assign_columns(&fallback, FALLBACK_EVENTS);
}

unsigned int invpkg_region_nr_columns(void)
{
	return nr_columns;
}

const char *invpkg_region_column_name(unsigned int column)
{
	return columns[column];
}

void invpkg_region_counter_open(struct region_counter *counter)
{
	struct invpkg_self *self = NULL;
	int err = invpkg_self_open(wanted_events, &self);

	if (!err)
		*counter = wanted;
	else if (!invpkg_self_open(FALLBACK_EVENTS, &self))
		*counter = fallback;
	else
		*counter = (struct region_counter){ 0 };

	counter->self = counter->nr_events ? self : NULL;
	counter->error = err;
}

void invpkg_region_counter_close(struct region_counter *counter)
{
	invpkg_self_close(counter->self);
	counter->self = NULL;
}

void invpkg_region_counter_read(const struct region_counter *counter,
				struct region_reading *reading)
{
	int err;

	reading->missed_ns = 0;
	err = counter->self ? invpkg_self_read(counter->self, reading->value) : -EBADF;

	/* Uncounted time spoils only the calls that it falls in, so ask how much there has been. */
	if (err == -ENODATA)
		err = invpkg_self_missed_ns(counter->self, &reading->missed_ns);
	reading->failed = err;

	reading->ns = now_ns();
}

static const char *cause(int error)
{
	switch (-error) {
	case ENODEV:
		return "the module is not loaded (sudo modprobe invpkg)";
	case EACCES:
		return "no permission to open " INVPKG_DEVICE " (join the group invpkg)";
	case EBUSY:
		return "another session, such as invpkg stat or record, holds the counters";
	case ENOSPC:
	case E2BIG:
		return "there are more events than counters";
	case ENOENT:
	case EINVAL:
		return "an event has no such name (see \"invpkg list\")";
	case EOPNOTSUPP:
		return "no core here has one of the events";
	case EDQUOT:
		return "the user or the thread has too many sessions";
	default:
		return strerror(-error);
	}
}

void invpkg_region_explain(FILE *file, int error, bool fell_back)
{
	fprintf(file, "note: cannot count %s: %s; %s\n", wanted_events, cause(error),
		fell_back ? "counted cycles and instructions instead" : "kept calls and time only");
}
