// SPDX-License-Identifier: GPL-2.0
/*
 * Formats numbers, for people and for programs. Integers go through SQLite's printf(), which
 * groups digits whatever the locale, and takes two thirds of the C library's time.
 */
#include <limits.h>
#include <math.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "number.h"

const char *text_digits(char buffer[NUMBER_LEN], uint64_t value)
{
	return sqlite3_snprintf(NUMBER_LEN, buffer, "%llu", (unsigned long long)value);
}

const char *text_count(char buffer[NUMBER_LEN], uint64_t value)
{
	return sqlite3_snprintf(NUMBER_LEN, buffer, "%,llu", (unsigned long long)value);
}

/*
 * This rounds the value to a whole number of its last decimal, and prints that in two parts.
 * "%f" would round a half to even, which people do not expect, at four times the cost.
 */
static char *print_fixed(char buffer[NUMBER_LEN], double value, int decimals, bool grouped)
{
	double scale = pow(10, decimals);
	unsigned long long units = (unsigned long long)round(fabs(value) * scale);
	/* A scale that does not fit is above any number of units. */
	unsigned long long one = scale < (double)ULLONG_MAX ? (unsigned long long)scale : ULLONG_MAX;

	sqlite3_snprintf(NUMBER_LEN, buffer, grouped ? "%s%,llu.%0*llu" : "%s%llu.%0*llu",
			 value < 0 ? "-" : "", units / one, decimals, units % one);
	if (!decimals)
		*strchrnul(buffer, '.') = '\0';
	return buffer;
}

const char *text_fixed(char buffer[NUMBER_LEN], double value, unsigned int decimals)
{
	return print_fixed(buffer, value, (int)decimals, true);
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
	size_t length;
	int decimals;

	/* These are most of the numbers in a result: whole coverages, and ratios of nothing. */
	if (value == 0 || value == 1)
		return value == 0 ? "0.0" : "1.0";
	decimals = decimals_for(value, 15);
	if (decimals < 0) {
		snprintf(buffer, NUMBER_LEN, "%.15g", value);
		return buffer;
	}
	length = strlen(print_fixed(buffer, value, decimals, false));
	while (decimals && buffer[length - 1] == '0' && buffer[length - 2] != '.')
		buffer[--length] = '\0';
	return buffer;
}

const char *text_duration(char buffer[NUMBER_LEN], uint64_t ns)
{
	static const struct {
		double ns, least;
		const char *name;
	} units[] = {
		{ 86400e9, 2, "days" }, { 3600e9, 2, "h" }, { 60e9, 2, "min" }, { 1e9, 0.9995, "s" },
		{ 1e6, 0, "ms" },
	};
	size_t i = 0;
	double value;

	while ((value = (double)ns / units[i].ns) < units[i].least)
		i++;
	snprintf(buffer, NUMBER_LEN, value < 9.95 ? "%.2g %s" : "%.0f %s", value, units[i].name);
	return buffer;
}
