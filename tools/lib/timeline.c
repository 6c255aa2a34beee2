// SPDX-License-Identifier: LGPL-2.1-or-later
/* Starts a session's timeline, and gives the intervals that the module has kept one at a time. */
#include <errno.h>

#include "session.h"

int invpkg_session_start_timeline(struct invpkg_session *session,
				  struct invpkg_timeline_start *start, size_t size)
{
	int err = invpkg_ioctl(session->fd, INVPKG_IOC_TIMELINE_START, start, size);

	if (!err)
		session->step_ns = start->step_ns;
	return err;
}

static int take_interval(struct invpkg_session *session, unsigned int flags,
			 invpkg_change_fn *changed, void *data)
{
	int err;

	if (!session->pending) {
		err = invpkg_rows_fetch(&session->changes, session->fd, INVPKG_IOC_TIMELINE_READ, 0,
					flags & ~INVPKG_UPDATE_FORGET);
		if (err)
			return err;
		session->pending = invpkg_rows_next(&session->changes, NULL);
	}
	err = invpkg_session_store(session, flags, changed, data);
	if (err || !session->pending)
		return err ?: -EAGAIN;
	session->interval = *(const struct invpkg_interval *)session->pending;
	session->pending = invpkg_rows_after(&session->changes, session->pending);
	session->given_job = session->first_job;
	session->first_job = NULL;
	return 0;
}

int invpkg_session_next_interval(struct invpkg_session *session, unsigned int flags,
				 invpkg_change_fn *changed, void *data,
				 const struct invpkg_interval **interval)
{
	struct invpkg_interval *last = &session->interval;

	if (!session->step_ns)
		return -EINVAL;
	session->given_job = NULL;
	if (last->end_ns < session->quiet_ns) {
		last->start_ns = last->end_ns;
	} else {
		int err = take_interval(session, flags, changed, data);

		if (err)
			return err;
		session->quiet_ns = last->end_ns;
	}
	if (last->flags & INVPKG_INTERVAL_QUIET)
		last->end_ns = last->start_ns + session->step_ns;
	*interval = last;
	return 0;
}

void invpkg_session_pass_quiet(struct invpkg_session *session)
{
	session->interval.end_ns = session->quiet_ns;
}

const struct invpkg_gpu_job *invpkg_session_next_job(const struct invpkg_session *session,
						     const struct invpkg_gpu_job *job)
{
	const struct invpkg_row *record = (const struct invpkg_row *)job;

	if (!job)
		return (const struct invpkg_gpu_job *)session->given_job;
	while ((record = invpkg_rows_after(&session->changes, record)) &&
	       record->kind != INVPKG_RECORD_INTERVAL)
		if (record->kind == INVPKG_RECORD_GPU_JOB)
			return (const struct invpkg_gpu_job *)record;
	return NULL;
}
