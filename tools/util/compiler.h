/* SPDX-License-Identifier: GPL-2.0 */
/* Compiler attributes, under the names that the kernel gives them. */
#ifndef UTIL_COMPILER_H
#define UTIL_COMPILER_H

#ifndef __printf
#define __printf(a, b)	__attribute__((__format__(printf, a, b)))
#endif
#ifndef noinline
#define noinline	__attribute__((__noinline__))
#endif

#endif
