/* SPDX-License-Identifier: GPL-2.0 */
/* Asks libdw how to get from a function's frame to its caller's, on this machine's architecture. */
#ifndef CAPTURE_CFI_H
#define CAPTURE_CFI_H

#include <elfutils/libdwfl.h>

#include "symfile.h"

struct frame_rule cfi_rule(Dwfl_Module *module, uint64_t address);

#endif
