/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison as Markdown, for a comment on a pull request. */
#ifndef OUTPUT_MARKDOWN_H
#define OUTPUT_MARKDOWN_H

#include <stdio.h>

#include "analysis/comparison.h"

void markdown_comparison(FILE *file, const struct comparison *comparison);

#endif
