/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names a cgroup that has no directory any more. The shared library does not export this. */
#ifndef INVPKG_REMOVED_CGROUP_H
#define INVPKG_REMOVED_CGROUP_H

#include "invpkg_uapi/invpkg_cgroup.h"

/* Has the module fill in the path of @cgroup->id. Returns 0 or a negative errno value. */
int invpkg_find_removed_cgroup(struct invpkg_removed_cgroup *cgroup);

#endif
