/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that -o names. If it holds something, the new contents go to a
 * nameless file first, so that no failure costs the earlier result. A process
 * has one destination. These return NULL or -1 with errno set.
 */
#ifndef OUTPUT_DESTINATION_H
#define OUTPUT_DESTINATION_H

#include <stdio.h>

/* Exits if @path is a recording. A file that this creates is removed at exit, unless kept. */
FILE *destination_open(const char *path);

/* Make what was flushed to @file, and whatever follows it, the contents of the path. */
int destination_keep(FILE *file);

#endif
