// SPDX-License-Identifier: GPL-2.0
/* The open sessions, and how to name the one that keeps a new session out. */
#include "session.h"

LIST_HEAD(invpkg_sessions);

void invpkg_session_name_holder(struct invpkg_session_open *open,
				const struct invpkg_session *holder)
{
	open->holder_pid = pid_vnr(holder->opener);
	open->holder_uid = from_kuid_munged(current_user_ns(), holder->owner.caller->uid);
}
