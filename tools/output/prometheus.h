/* SPDX-License-Identifier: GPL-2.0 */
/* The text that Prometheus scrapes from "invpkg export". */
#ifndef OUTPUT_PROMETHEUS_H
#define OUTPUT_PROMETHEUS_H

#include <stdio.h>

#include "analysis/label_sums.h"

/* The name of each sum, which must be UTF-8, becomes the value of the label @label. */
void prometheus_write(FILE *file, const struct label_sums *sums, const char *label, uint64_t lost);

#endif
