/* SPDX-License-Identifier: GPL-2.0 */
/* Shows text that is taller than the terminal through the user's pager. */
#ifndef OUTPUT_PAGER_H
#define OUTPUT_PAGER_H

#include <stddef.h>

/* Standard output must be a terminal. Short text, or any if there is no pager, goes straight there. */
void pager_show(const char *text, size_t size);

#endif
