/* SPDX-License-Identifier: GPL-2.0 */
/* The mutex that covers the module's configuration, and every removal from its lists. */
#ifndef INVPKG_UTIL_LOCK_H
#define INVPKG_UTIL_LOCK_H

#include <linux/cpu.h>
#include <linux/mutex.h>

/* It nests inside cpus_read_lock(), and is never held over a copy to user space. */
extern struct mutex invpkg_lock;

/* Changing what the CPUs count needs the set of online CPUs to stay as it is, too. */
static inline void invpkg_config_lock(void)
{
	cpus_read_lock();
	mutex_lock(&invpkg_lock);
}

static inline void invpkg_config_unlock(void)
{
	mutex_unlock(&invpkg_lock);
	cpus_read_unlock();
}

#endif /* INVPKG_UTIL_LOCK_H */
