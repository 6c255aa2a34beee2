/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a session's timeline. */
#ifndef INVPKG_ABI_TIMELINE_READ_H
#define INVPKG_ABI_TIMELINE_READ_H

#include "session/session.h"

/* Answers INVPKG_IOC_TIMELINE_READ, whose argument at @arg has been copied to @read. */
int invpkg_timeline_read(struct invpkg_session *session, struct invpkg_read *read,
			 unsigned int cmd, void __user *arg);

#endif /* INVPKG_ABI_TIMELINE_READ_H */
