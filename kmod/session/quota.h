/* SPDX-License-Identifier: GPL-2.0 */
/* What one user's sessions may hold. All of it is under invpkg_lock. */
#ifndef INVPKG_SESSION_QUOTA_H
#define INVPKG_SESSION_QUOTA_H

#include <linux/list.h>
#include <linux/uidgid.h>

struct invpkg_quota {
	struct list_head node;
	kuid_t uid;
	unsigned int sessions;
	unsigned int records;
	/* The bytes in its timelines' buffers. */
	size_t timeline_size;
};

/* Counts one more session for @uid. ERR_PTR(-EDQUOT) past the limit. */
struct invpkg_quota *invpkg_quota_get(kuid_t uid);
void invpkg_quota_put(struct invpkg_quota *quota);

#endif /* INVPKG_SESSION_QUOTA_H */
