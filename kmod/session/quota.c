// SPDX-License-Identifier: GPL-2.0
/* Counts each user's open sessions, and refuses those past the limit. */
#include <linux/slab.h>

#include "quota.h"
#include "uapi/invpkg.h"
#include "util/lock.h"

static LIST_HEAD(quotas);

static struct invpkg_quota *find_or_add(kuid_t uid)
{
	struct invpkg_quota *quota;

	list_for_each_entry(quota, &quotas, node)
		if (uid_eq(quota->uid, uid))
			return quota;
	quota = kzalloc(sizeof(*quota), GFP_KERNEL);
	if (quota) {
		quota->uid = uid;
		list_add(&quota->node, &quotas);
	}
	return quota;
}

struct invpkg_quota *invpkg_quota_get(kuid_t uid)
{
	struct invpkg_quota *quota;

	lockdep_assert_held(&invpkg_lock);
	quota = find_or_add(uid);
	if (!quota)
		return ERR_PTR(-ENOMEM);
	if (quota->sessions == INVPKG_MAX_USER_SESSIONS)
		return ERR_PTR(-EDQUOT);
	quota->sessions++;
	return quota;
}

void invpkg_quota_put(struct invpkg_quota *quota)
{
	lockdep_assert_held(&invpkg_lock);
	if (--quota->sessions)
		return;
	list_del(&quota->node);
	kfree(quota);
}
