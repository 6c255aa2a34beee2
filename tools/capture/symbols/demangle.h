/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the names of C++ and Rust functions as their authors wrote them. */
#ifndef CAPTURE_DEMANGLE_H
#define CAPTURE_DEMANGLE_H

/*
 * Returns @name itself if it is not mangled, or if this build lacks libiberty.
 * Any other result lasts until the next call.
 */
const char *demangle(const char *name);

#endif
