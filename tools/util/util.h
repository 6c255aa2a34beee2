/* SPDX-License-Identifier: GPL-2.0 */
/* The helpers that nearly every file of the tools needs. */
#ifndef UTIL_UTIL_H
#define UTIL_UTIL_H

#include <stdbool.h>

#include "lib/clock.h"
#include "alloc.h"
#include "array.h"
#include "error.h"

#endif
