/* SPDX-License-Identifier: GPL-2.0 */
/* Makes text narrower, for a terminal. It must be escaped already. free() the results. */
#ifndef UTIL_SHORTEN_H
#define UTIL_SHORTEN_H

#include <stddef.h>

/*
 * A name loses what is in its brackets first, as in "map<...>::find(...)", and then its
 * middle, as both ends tell names apart.
 */
char *shorten_name(const char *name, size_t width);
/* Any other text loses its end. */
char *shorten_text(const char *text, size_t width);

#endif
