/* SPDX-License-Identifier: GPL-2.0 */
/* Pages that need no other file. The writers exit if a recording cannot be read. */
#ifndef OUTPUT_HTML_HTML_H
#define OUTPUT_HTML_HTML_H

#include <stdio.h>

#include "capture/read/read.h"

struct comparison;

void html_report(FILE *file, struct capture *capture, const struct capture_window *window);
void html_comparison(FILE *file, const struct comparison *comparison);

#endif
