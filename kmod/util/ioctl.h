/* SPDX-License-Identifier: GPL-2.0 */
/* Copies an ioctl's argument, whose size in the caller's build may differ from ours. */
#ifndef INVPKG_UTIL_IOCTL_H
#define INVPKG_UTIL_IOCTL_H

#include <linux/ioctl.h>
#include <linux/minmax.h>
#include <linux/uaccess.h>

/* An ioctl's number without its size, for a switch. */
#define INVPKG_IOC_ANY_SIZE(cmd)	((cmd) & ~IOCSIZE_MASK)

static inline int invpkg_copy_in(void *dst, size_t size, unsigned int cmd, const void __user *arg)
{
	return copy_struct_from_user(dst, size, arg, _IOC_SIZE(cmd));
}

static __always_inline int invpkg_copy_out(unsigned int cmd, void __user *arg, const void *src,
					   size_t size)
{
	size_t room = _IOC_SIZE(cmd);

	/* A constant size spares the copy its run-time checks. */
	if (likely(room == size))
		return copy_to_user(arg, src, size) ? -EFAULT : 0;
	if (room > size && clear_user(arg + size, room - size))
		return -EFAULT;
	return copy_to_user(arg, src, min(room, size)) ? -EFAULT : 0;
}

#endif /* INVPKG_UTIL_IOCTL_H */
