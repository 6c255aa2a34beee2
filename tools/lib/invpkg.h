/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libinvpkg: performance counters per process.
 *
 * A function that returns int returns a negative errno value on failure, and
 * leaves its outputs alone unless it says otherwise. Nothing prints or exits.
 * An object may be used by one thread at a time, and the functions that release
 * one accept NULL. The module's headers describe the structures.
 */
#ifndef INVPKG_H
#define INVPKG_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "invpkg_uapi/invpkg.h"
#include "invpkg_uapi/invpkg_gpu.h"
#include "invpkg_uapi/invpkg_timeline.h"

#include "invpkg_region.h"
#include "invpkg_self.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The device. */

struct invpkg;

/* -ENODEV: the module is not loaded. -EACCES: the device is closed to this user. */
int invpkg_open(struct invpkg **device);
void invpkg_close(struct invpkg *device);

/* @size is sizeof(*info), so that the structure can grow. */
int invpkg_get_info(struct invpkg *device, struct invpkg_info *info, size_t size);
int invpkg_get_gpu_info(struct invpkg *device, struct invpkg_gpu_info *info, size_t size);

/* Runs the GPU's self-check. A step that fails is a result, not an error. */
int invpkg_check_gpu(struct invpkg *device, struct invpkg_gpu_check *check, size_t size);

/* What an enum invpkg_absence or an enum invpkg_gpu_loss means, as a clause. */
const char *invpkg_absence_text(unsigned int absence);
const char *invpkg_gpu_loss_text(unsigned int loss);

/* Packages, with the counts of the base set. */

struct invpkg_rows;

/*
 * Reads process @pid, or with 0 every process that the caller may see. @flags
 * holds those of INVPKG_IOC_READ. *@rows is NULL, or an earlier reading to reuse, which
 * a failure leaves empty and whose time INVPKG_READ_SINCE goes by. invpkg_dump() does
 * the same over netlink, for live processes only.
 */
int invpkg_read(struct invpkg *device, pid_t pid, unsigned int flags, struct invpkg_rows **rows);
int invpkg_dump(pid_t pid, unsigned int flags, struct invpkg_rows **rows);
void invpkg_rows_free(struct invpkg_rows *rows);

/* The row after @row, the first if that is NULL, or NULL at the end. */
const struct invpkg_row *invpkg_rows_next(const struct invpkg_rows *rows,
					  const struct invpkg_row *row);
uint64_t invpkg_rows_time_ns(const struct invpkg_rows *rows);

/* Sessions. Each keeps the latest state of every row, so a reading costs only what changed. */

struct invpkg_session;

/*
 * @before is the row as of the last reading, or NULL if it is new. @cookie is
 * the caller's own word for this row, NULL at first.
 */
typedef void invpkg_change_fn(const struct invpkg_row *before, const struct invpkg_row *row,
			      void **cookie, void *data);

/* Beside INVPKG_READ_THREADS and INVPKG_READ_SETTLE: keep no row that is final. */
#define INVPKG_UPDATE_FORGET	(1U << 31)

/* @request, of @size bytes, is updated as the module's header says, also on failure. */
int invpkg_session_open(struct invpkg_session_open *request, size_t size,
			struct invpkg_session **session);
void invpkg_session_close(struct invpkg_session *session);

/* For poll(): POLLIN asks for an update, and POLLHUP says that the targets have ended. */
int invpkg_session_fd(const struct invpkg_session *session);

/*
 * Takes a reading and calls @changed, which may be NULL, for each row that has
 * changed. After a failure nothing is lost: the next call carries on.
 */
int invpkg_session_update(struct invpkg_session *session, unsigned int flags,
			  invpkg_change_fn *changed, void *data);
uint64_t invpkg_session_time_ns(const struct invpkg_session *session);

/*
 * Walks the rows as of the last reading, like invpkg_rows_next(): in the order
 * that they appeared, each process followed by its threads. An update ends the
 * life of every row.
 */
const struct invpkg_row *invpkg_session_next(const struct invpkg_session *session,
					     const struct invpkg_row *row);
/* The cookie of a row from invpkg_session_next(). */
void **invpkg_session_cookie(const struct invpkg_row *row);

/*
 * A session opened with INVPKG_SESSION_TIMELINE can have the module keep its intervals.
 * @start, of @size bytes, is updated as the module's header says. From then on
 * invpkg_session_next_interval() takes the place of invpkg_session_update().
 */
int invpkg_session_start_timeline(struct invpkg_session *session,
				  struct invpkg_timeline_start *start, size_t size);

/*
 * Does what invpkg_session_update() would have done at the end of the next interval,
 * however long ago that was. It never waits for one: -EAGAIN says that it has not
 * ended. With INVPKG_READ_PARTIAL in @flags the intervals go on to one that ends now.
 * *@interval lasts until the next call. A quiet one is always a single step.
 */
int invpkg_session_next_interval(struct invpkg_session *session, unsigned int flags,
				 invpkg_change_fn *changed, void *data,
				 const struct invpkg_interval **interval);

/* Walks the GPU jobs that ended in that interval, like invpkg_rows_next(). */
const struct invpkg_gpu_job *invpkg_session_next_job(const struct invpkg_session *session,
						     const struct invpkg_gpu_job *job);

/* The final package of each process as it exits. It needs CAP_PERFMON. */

struct invpkg_watch;

int invpkg_watch_open(struct invpkg_watch **watch);
/*
 * This also gives a row that is not final whenever a process runs exec or changes its
 * name or cgroup. The row has the old ones, and the counts from birth until then.
 */
int invpkg_watch_open_stages(struct invpkg_watch **watch);
void invpkg_watch_close(struct invpkg_watch *watch);

/* For poll(). Call invpkg_watch_next() until it gives -EAGAIN before polling again. */
int invpkg_watch_fd(const struct invpkg_watch *watch);

/* Never waits: -EAGAIN says that there is no row yet. *@row lasts until the next call. */
int invpkg_watch_next(struct invpkg_watch *watch, const struct invpkg_row **row);

/* Ends the subscription. Rows of processes that had ended can still be taken. */
int invpkg_watch_stop(struct invpkg_watch *watch);

/* Rows that were dropped because the caller was too slow. */
uint64_t invpkg_watch_lost(const struct invpkg_watch *watch);

/* Loading and diagnosis. */

/* Loads the module as modprobe would, with @options added. 1: it was there already. */
int invpkg_load(const char *options);
int invpkg_unload(void);

enum invpkg_severity {
	INVPKG_FINE,
	INVPKG_LIMITED,		/* counting works in part */
	INVPKG_BROKEN,
};

struct invpkg_finding {
	enum invpkg_severity severity;
	const char *subject;	/* "module", "access", "pmu" or "counters" */
	const char *code;	/* for programs: "ok", "no-module", "wrong-kernel", ... */
	const char *cause;
	const char *fix;	/* "" if there is nothing to do */
};

typedef void invpkg_finding_fn(const struct invpkg_finding *finding, void *data);

/*
 * Says what works here and why the rest does not; it changes nothing.
 * @load_error is what invpkg_load() returned, or 0 if that was not tried.
 * Returns the worst severity.
 */
int invpkg_diagnose(int load_error, invpkg_finding_fn *found, void *data);

#ifdef __cplusplus
}
#endif

#endif /* INVPKG_H */
