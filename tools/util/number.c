// SPDX-License-Identifier: GPL-2.0
/* Formats numbers, for people and for programs. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "number.h"

/* printf() can group digits too, but only in the way of the locale, and often not at all. */
static const char *group_thousands(char *number)
{
	char *first = number + (*number == '-');

	for (char *at = strchrnul(first, '.'); at - first > 3; *at = ',') {
		at -= 3;
		memmove(at + 1, at, strlen(at) + 1);
	}
	return number;
}

const char *text_digits(char buffer[NUMBER_LEN], uint64_t value)
{
	snprintf(buffer, NUMBER_LEN, "%ju", (uintmax_t)value);
	return buffer;
}

const char *text_count(char buffer[NUMBER_LEN], uint64_t value)
{
	text_digits(buffer, value);
	return group_thousands(buffer);
}

const char *text_fixed(char buffer[NUMBER_LEN], double value, unsigned int decimals)
{
	const int most_commas = 6;
	double scale = pow(10, decimals);

	/* People expect a half to be rounded up, where printf() would round it to even. */
	snprintf(buffer, NUMBER_LEN - most_commas, "%.*f", (int)decimals,
		 value == 0 ? 0 : round(value * scale) / scale);
	return group_thousands(buffer);
}

/* Returns the number of decimals that gives @digits significant ones, or -1 if out of range. */
static int decimals_for(double value, int digits)
{
	double size = fabs(value);

	if (size == 0)
		return 0;
	if (!(size >= 1e-6 && size < 1e18))
		return -1;
	return (int)fmax(digits - 1 - floor(log10(size)), 0);
}

const char *text_real(char buffer[NUMBER_LEN], double value)
{
	int decimals = decimals_for(value, fabs(value) < 10 ? 3 : 4);

	if (decimals >= 0)
		return text_fixed(buffer, value, decimals);
	snprintf(buffer, NUMBER_LEN, "%.3g", value);
	return buffer;
}

const char *text_decimal(char buffer[NUMBER_LEN], double value)
{
	int decimals, length;

	/* These are most of the numbers in a result: whole coverages, and ratios of nothing. */
	if (value == 0 || value == 1)
		return value == 0 ? "0.0" : "1.0";
	decimals = decimals_for(value, 15);
	if (decimals < 0) {
		snprintf(buffer, NUMBER_LEN, "%.15g", value);
		return buffer;
	}
	length = snprintf(buffer, NUMBER_LEN, "%.*f", decimals, value);
	while (decimals && buffer[length - 1] == '0' && buffer[length - 2] != '.')
		buffer[--length] = '\0';
	return buffer;
}
