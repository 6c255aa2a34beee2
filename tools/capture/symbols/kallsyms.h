/* SPDX-License-Identifier: GPL-2.0 */
/* Reading /proc/kallsyms, which the kernel takes tenths of a second to print. */
#ifndef CAPTURE_KALLSYMS_H
#define CAPTURE_KALLSYMS_H

#include <stdint.h>

/* @module is a name in brackets, or NULL for the kernel itself. */
typedef void kallsyms_fn(uint64_t address, const char *name, const char *module, void *data);

/* Visit each symbol of code. There are none if the addresses are hidden. */
void kallsyms_read(const char *path, kallsyms_fn *visit, void *data);

#endif
