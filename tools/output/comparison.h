/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OUTPUT_COMPARISON_H
#define OUTPUT_COMPARISON_H

#include "analysis/comparison.h"
#include "output.h"

/* As a table, JSON or CSV. */
void comparison_print(struct output *output, const struct comparison *comparison);

#endif
