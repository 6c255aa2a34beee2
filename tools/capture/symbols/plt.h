/* SPDX-License-Identifier: GPL-2.0 */
/* Names the stubs through which a program calls into libraries, since they have no symbols. */
#ifndef CAPTURE_PLT_H
#define CAPTURE_PLT_H

#include "symbols.h"

struct Elf;

/*
 * Add "NAME@plt" for each stub to the file's own @symbols, which are not yet
 * finished. What precedes a section's first known stub gets the section's name.
 */
void plt_add_symbols(struct symbols *symbols, struct Elf *elf);

#endif
