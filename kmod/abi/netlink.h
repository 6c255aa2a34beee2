/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink family, and the encoding of a row that dumps and subscribers share. */
#ifndef INVPKG_ABI_NETLINK_H
#define INVPKG_ABI_NETLINK_H

#include <net/genetlink.h>

#include "uapi/invpkg.h"
#include "uapi/invpkg_netlink.h"

extern struct genl_family invpkg_family;

/* An upper bound on what invpkg_netlink_put_row() adds. */
size_t invpkg_netlink_row_size(const struct invpkg_row *row);
int invpkg_netlink_put_row(struct sk_buff *skb, const struct invpkg_row *row);

int invpkg_netlink_init(void);
void invpkg_netlink_exit(void);

#endif /* INVPKG_ABI_NETLINK_H */
