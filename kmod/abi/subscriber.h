/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sockets that get each process's final package. A multicast group could
 * neither check its members' privilege nor give each its own pids.
 */
#ifndef INVPKG_ABI_SUBSCRIBER_H
#define INVPKG_ABI_SUBSCRIBER_H

#include <net/sock.h>

#include "store/package.h"

/* The caller's namespaces become the subscriber's. */
int invpkg_subscribe(struct sock *sock, bool stages);
int invpkg_unsubscribe(struct sock *sock, u64 *lost);
/* Under invpkg_lock. */
void invpkg_subscribers_send(const struct invpkg_process *process);
void invpkg_subscribers_send_stages(void);
void invpkg_subscribers_exit(void);

#endif /* INVPKG_ABI_SUBSCRIBER_H */
