/* SPDX-License-Identifier: GPL-2.0 */
/* The printed forms of a comparison of two results. */
#ifndef OUTPUT_COMPARISON_H
#define OUTPUT_COMPARISON_H

#include "analysis/comparison.h"
#include "output.h"

/* Prints it in the format that @output has. */
void comparison_print(struct output *output, const struct comparison *comparison);

#endif
