/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as text, which is the same in every locale. */
#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

#include <stdint.h>

#define NUMBER_LEN	32

/* Each of these returns @buffer or a constant. For people: "1,234,567". */
const char *text_count(char buffer[NUMBER_LEN], uint64_t value);

/* "1,234", "12.34" or "0.00123": at least three significant digits. */
const char *text_real(char buffer[NUMBER_LEN], double value);
/* "1,234.500": @value must be far below 2^64 when shifted by @decimals. */
const char *text_fixed(char buffer[NUMBER_LEN], double value, unsigned int decimals);

/* "20 ms", "1.5 s", "90 s" or "2.5 h". */
const char *text_duration(char buffer[NUMBER_LEN], uint64_t ns);

/* For programs: "1234567", and "0.5" or "2.0" to 15 significant digits. */
const char *text_digits(char buffer[NUMBER_LEN], uint64_t value);
const char *text_decimal(char buffer[NUMBER_LEN], double value);

#endif
