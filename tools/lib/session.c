// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Opens and reads sessions. The module hands over each change once and then
 * forgets rows that are final, so the library keeps the latest state of every row.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "session.h"

static void forget_if_final(struct invpkg_session *session, struct invpkg_entry *entry,
			    unsigned int flags)
{
	if (entry && flags & INVPKG_UPDATE_FORGET && entry->row->flags & INVPKG_ROW_FINAL)
		invpkg_table_remove(&session->rows, entry);
}

/* The module left the thread's row out, as it would have had the counts of @process. */
static void update_sole_thread(struct invpkg_row *thread, const struct invpkg_row *process)
{
	thread->switches = process->switches;
	thread->migrations = process->migrations;
	thread->faults = process->faults;
	memcpy(invpkg_row_counts(thread, 0), invpkg_row_counts(process, 0),
	       thread->size - thread->counts_offset);
}

int invpkg_session_store(struct invpkg_session *session, unsigned int flags,
			 invpkg_change_fn *changed, void *data)
{
	for (; session->pending && session->pending->kind != INVPKG_RECORD_INTERVAL;
	     session->pending = invpkg_rows_after(&session->changes, session->pending)) {
		const struct invpkg_row *row = session->pending;
		struct invpkg_entry *process = row->kind == INVPKG_ROW_THREAD ? session->process : NULL;
		struct invpkg_entry *entry;

		if (row->kind == INVPKG_RECORD_GPU_JOB && !session->first_job)
			session->first_job = row;
		if (row->kind > INVPKG_RECORD_INTERVAL)
			continue;
		entry = invpkg_table_store(&session->rows, process, row, changed, data);
		if (!entry)
			return -ENOMEM;
		if (row->flags & INVPKG_ROW_SOLE_THREAD)
			update_sole_thread(TAILQ_FIRST(&entry->threads)->row, row);
		if (process) {
			forget_if_final(session, entry, flags);
		} else {
			/* Only now is it sure that no more threads of the last process follow. */
			forget_if_final(session, session->process, flags);
			session->process = entry;
		}
	}
	forget_if_final(session, session->process, flags);
	session->process = NULL;
	return 0;
}

int invpkg_session_update(struct invpkg_session *session, unsigned int flags,
			  invpkg_change_fn *changed, void *data)
{
	int err = session->step_ns ? -EBUSY : invpkg_session_store(session, flags, changed, data);

	if (err)
		return err;
	err = invpkg_rows_fetch(&session->changes, session->fd, INVPKG_IOC_SESSION_READ, 0,
				(flags & ~INVPKG_UPDATE_FORGET) | INVPKG_READ_CHANGES);
	if (err)
		return err;
	session->pending = invpkg_rows_next(&session->changes, NULL);
	return invpkg_session_store(session, flags, changed, data);
}

int invpkg_session_open(struct invpkg_session_open *request, size_t size,
			struct invpkg_session **session)
{
	struct invpkg_session *new = calloc(1, sizeof(*new));
	int err;

	if (!new)
		return -ENOMEM;
	invpkg_table_init(&new->rows);
	new->fd = invpkg_open_fd();
	err = new->fd < 0 ? new->fd : invpkg_ioctl(new->fd, INVPKG_IOC_SESSION_OPEN, request, size);
	if (err) {
		invpkg_session_close(new);
		return err;
	}
	*session = new;
	return 0;
}

void invpkg_session_close(struct invpkg_session *session)
{
	if (!session)
		return;
	if (session->fd >= 0)
		close(session->fd);
	invpkg_table_clear(&session->rows);
	free(session->changes.data);
	free(session);
}

int invpkg_session_fd(const struct invpkg_session *session)
{
	return session->fd;
}

uint64_t invpkg_session_time_ns(const struct invpkg_session *session)
{
	return session->changes.time_ns;
}

struct invpkg_table *invpkg_session_table(struct invpkg_session *session)
{
	return &session->rows;
}

static struct invpkg_entry *entry_after(struct invpkg_entry *entry)
{
	if (!TAILQ_EMPTY(&entry->threads))
		return TAILQ_FIRST(&entry->threads);
	if (entry->process && !TAILQ_NEXT(entry, link))
		return TAILQ_NEXT(entry->process, link);
	return TAILQ_NEXT(entry, link);
}

const struct invpkg_row *invpkg_session_next(const struct invpkg_session *session,
					     const struct invpkg_row *row)
{
	struct invpkg_entry *next = row ? entry_after(invpkg_entry_of(row)) :
					  TAILQ_FIRST(&session->rows.processes);

	return next ? next->row : NULL;
}

void **invpkg_session_cookie(const struct invpkg_row *row)
{
	return &invpkg_entry_of(row)->cookie;
}
