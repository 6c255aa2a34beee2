/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the symbols in /proc/kallsyms, which the kernel takes tenths of a second to print. */
#ifndef CAPTURE_KALLSYMS_H
#define CAPTURE_KALLSYMS_H

#include <stdint.h>
#include <stdio.h>

/* This symbol ends the kernel's own code. Its data follow, and then modules and BPF programs. */
#define KALLSYMS_END	"_etext"

/* @module is a name in brackets, or NULL for the kernel itself. */
typedef void kallsyms_fn(uint64_t address, const char *name, const char *module, void *data);

/*
 * Visit each symbol of code up to and including KALLSYMS_END, or at the next call, all
 * that follow it. There are none if @file is NULL or the addresses are hidden.
 */
void kallsyms_read(FILE *file, kallsyms_fn *visit, void *data);

#endif
