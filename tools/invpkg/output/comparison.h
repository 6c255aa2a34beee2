/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INVPKG_OUTPUT_COMPARISON_H
#define INVPKG_OUTPUT_COMPARISON_H

#include "invpkg/compare/comparison.h"
#include "output.h"

/* As a table, JSON or CSV. */
void comparison_print(struct output *output, const struct comparison *comparison);

#endif
