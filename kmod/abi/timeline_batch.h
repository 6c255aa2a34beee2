/* SPDX-License-Identifier: GPL-2.0 */
/* A batch is the points of a timeline that its reader replays next. */
#ifndef INVPKG_ABI_TIMELINE_BATCH_H
#define INVPKG_ABI_TIMELINE_BATCH_H

#include "session/session.h"

/*
 * Under invpkg_lock: gives the session's replay every point up to the boundary @taken_ns,
 * or if @partial up to now.
 */
int invpkg_batch_begin(struct invpkg_session *session, u64 taken_ns, bool partial);

#endif /* INVPKG_ABI_TIMELINE_BATCH_H */
