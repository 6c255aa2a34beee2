/* SPDX-License-Identifier: GPL-2.0 */
/* Final packages from netlink, through libinvpkg. */
#ifndef SELFTESTS_LISTENER_H
#define SELFTESTS_LISTENER_H

#include <invpkg.h>

struct invpkg_watch *listener_open(void);

/* Waits for the next row. NULL if none comes in @timeout_ms. */
const struct invpkg_row *listener_next(struct invpkg_watch *watch, int timeout_ms);

/* Skips rows until that of @pid; it is a failure if none comes. */
const struct invpkg_row *listener_find(struct invpkg_watch *watch, pid_t pid);

#endif /* SELFTESTS_LISTENER_H */
