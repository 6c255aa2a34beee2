/* SPDX-License-Identifier: GPL-2.0 */
/* Creates and removes /dev/invpkg. */
#ifndef INVPKG_ABI_CHARDEV_H
#define INVPKG_ABI_CHARDEV_H

int invpkg_chardev_init(void);
void invpkg_chardev_exit(void);

#endif /* INVPKG_ABI_CHARDEV_H */
