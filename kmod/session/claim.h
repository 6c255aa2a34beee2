/* SPDX-License-Identifier: GPL-2.0 */
/* Gets a session its counters, and gives them back. Needs invpkg_config_lock(). */
#ifndef INVPKG_SESSION_CLAIM_H
#define INVPKG_SESSION_CLAIM_H

#include "session.h"

/* Sessions that share a thread with @session must have their ->overlaps set. */
int invpkg_claim_counters(struct invpkg_session *session, struct invpkg_event *events,
			  struct invpkg_session_open *open);
/* Holds the counters that the sessions on the list are due, and gives back the rest. */
void invpkg_update_counters(void);

#endif /* INVPKG_SESSION_CLAIM_H */
