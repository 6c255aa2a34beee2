/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes the packages in netlink messages into rows. */
#ifndef INVPKG_PACKAGE_H
#define INVPKG_PACKAGE_H

#include <netlink/attr.h>

#include "private.h"

/*
 * Appends to @rows the package that a message's attributes describe, if they
 * describe one, and updates *@lost if they give it. -EBADMSG if they are malformed.
 */
int invpkg_parse_package(struct nlattr *head, int length, struct invpkg_rows *rows,
			 uint64_t *lost);

#endif
