/* SPDX-License-Identifier: GPL-2.0 */
/* Bare messages to the family "invpkg", for what libinvpkg would never send. */
#ifndef SELFTESTS_GENL_H
#define SELFTESTS_GENL_H

#include <stddef.h>

#include "uapi/invpkg_netlink.h"

struct bare_socket {
	int fd;
	int family;	/* negative if the caller cannot see it */
	size_t size;	/* of the last request's replies, as far as they fit */
	char replies[1 << 17];
};

void bare_open(struct bare_socket *bare);

/* Sends @command with @size bytes of attributes. Returns the kernel's verdict. */
int bare_request(struct bare_socket *bare, int command, int flags, const void *attributes,
		 size_t size);

#endif /* SELFTESTS_GENL_H */
