/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OUTPUT_PROMETHEUS_H
#define OUTPUT_PROMETHEUS_H

#include <stdio.h>

#include "analysis/label_sums.h"

/* The text format. @label is the label that takes the names, which must be UTF-8. */
void prometheus_write(FILE *file, const struct label_sums *sums, const char *label, uint64_t lost);

#endif
