/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What /proc says of a process. The shared library does not export this. */
#ifndef INVPKG_PROC_H
#define INVPKG_PROC_H

#include "invpkg.h"

/* Makes @row a process's row with no counts and no id. @row->start_ns is rounded down to a tick. */
int invpkg_proc_read(pid_t pid, struct invpkg_row *row);

#endif
