/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/invpkg by bare ioctls, so that a test of the module does not rest on libinvpkg. */
#ifndef SELFTESTS_DEVICE_H
#define SELFTESTS_DEVICE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "invpkg_uapi/invpkg.h"

/* Starts as all zeros. Each read replaces the rows of the one before. */
struct reading {
	char *rows;
	size_t size;
	size_t room;
	uint64_t time_ns;
};

#define for_each_row(row, reading)							\
	for (const struct invpkg_row *row = (void *)(reading)->rows;			\
	     (char *)row < (reading)->rows + (reading)->size;				\
	     row = (void *)((char *)row + row->size))

/* A session's arguments as the module left them, and its latest rows. */
struct dev_session {
	int fd;
	struct invpkg_session_open request;
	struct invpkg_event events[INVPKG_MAX_EVENTS];
	struct reading reading;
};

int dev_open(void);
struct invpkg_info dev_info(void);

/* The core type that @cpu belongs to. */
int dev_core_type(int cpu);

/* These return 0 or a negative errno value. @command is either of the reading ioctls. */
int dev_read(int fd, unsigned long command, pid_t pid, unsigned int flags, struct reading *reading);
int dev_read_base(pid_t pid, unsigned int flags, struct reading *reading);

/* @events is a list of names with commas; braces make a group: "{r70,r71},r74". */
void dev_session_prepare(struct dev_session *session, unsigned int target, pid_t pid,
			 const char *events);
int dev_session_start(struct dev_session *session);
int dev_session_open(struct dev_session *session, unsigned int target, pid_t pid,
		     const char *events);
void dev_session_close(struct dev_session *session);

/* All of the session's rows, threads' included, once its exited processes are final. */
const struct reading *dev_session_rows(struct dev_session *session);

/* @id is a tid for INVPKG_ROW_THREAD, else a pid. The first returns NULL if there is none. */
const struct invpkg_row *dev_find(const struct reading *reading, unsigned int kind, pid_t id);
const struct invpkg_row *dev_row(const struct reading *reading, unsigned int kind, pid_t id);
unsigned int dev_count_rows(const struct reading *reading, unsigned int kind);

/* One event, summed over core types. */
struct tally {
	uint64_t value;
	uint64_t counted_ns;
	uint64_t run_ns;
};

struct tally tally_row(const struct invpkg_row *row, unsigned int event);

/* Over all rows but the threads', which their processes' rows include. */
struct tally tally_all(const struct reading *reading, unsigned int event);

/* An event of the base set in a live process, now. */
struct tally tally_process(pid_t pid, unsigned int event);

static inline struct tally tally_since(struct tally before, struct tally after)
{
	return (struct tally){
		.value = after.value - before.value,
		.counted_ns = after.counted_ns - before.counted_ns,
		.run_ns = after.run_ns - before.run_ns,
	};
}

#endif /* SELFTESTS_DEVICE_H */
