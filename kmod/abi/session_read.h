/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a session's counts. */
#ifndef INVPKG_ABI_SESSION_READ_H
#define INVPKG_ABI_SESSION_READ_H

#include "session/session.h"

/*
 * Answers INVPKG_IOC_SESSION_READ. It copies @read back to @arg itself, since
 * rows count as read only if that succeeds too.
 */
int invpkg_session_read(struct invpkg_session *session, struct invpkg_read *read,
			unsigned int cmd, void __user *arg);

#endif /* INVPKG_ABI_SESSION_READ_H */
