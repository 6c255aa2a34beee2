// SPDX-License-Identifier: GPL-2.0
/* Formats numbers, for people and for programs. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "number.h"

static void insert(char *at, char c)
{
	memmove(at + 1, at, strlen(at) + 1);
	*at = c;
}

/* printf() can group digits too, but only in the way of the locale, and often not at all. */
static const char *group_thousands(char *number)
{
	char *first = number + (*number == '-');

	for (char *at = strchrnul(first, '.'); at - first > 3; at -= 3)
		insert(at - 3, ',');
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

/*
 * This prints the value as a whole number of its last decimal, and adds the point.
 * "%f" would round a half to even, which people do not expect, at four times the cost.
 */
static char *print_fixed(char buffer[NUMBER_LEN], double value, int decimals)
{
	uintmax_t units = (uintmax_t)round(fabs(value) * pow(10, decimals));
	char *end = buffer + snprintf(buffer, NUMBER_LEN - 1, value < 0 ? "-%.*ju" : "%.*ju",
				      decimals + 1, units);

	if (decimals)
		insert(end - decimals, '.');
	return buffer;
}

const char *text_fixed(char buffer[NUMBER_LEN], double value, unsigned int decimals)
{
	return group_thousands(print_fixed(buffer, value, (int)decimals));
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
	length = strlen(print_fixed(buffer, value, decimals));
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
