/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A session's state, shared by its plain readings and its timeline. It is not exported. */
#ifndef INVPKG_SESSION_H
#define INVPKG_SESSION_H

#include "private.h"
#include "table.h"

struct invpkg_session {
	int fd;
	struct invpkg_table rows;

	struct invpkg_rows changes;
	/* The first of @changes that has not been stored, and the last process that has. */
	const struct invpkg_row *pending;
	struct invpkg_entry *process;

	/* The timeline's step, or 0 if it has not been started. */
	uint64_t step_ns;
	/* The last interval that was given, and the end of the quiet ones that follow it. */
	struct invpkg_interval interval;
	uint64_t quiet_ns;
	/* The first GPU job of the interval that is being stored, and of the last one given. */
	const struct invpkg_row *first_job, *given_job;
};

/* Stores the pending rows, up to the end of the reading or of an interval. */
int invpkg_session_store(struct invpkg_session *session, unsigned int flags,
			 invpkg_change_fn *changed, void *data);

#endif
