// SPDX-License-Identifier: GPL-2.0
/* Formats numbers, for people and for programs. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "number.h"

/* Numbers are written backwards from @end. printf() would cost ten times as much. */
static char *put_digits(char *end, uint64_t value, bool grouped)
{
	for (unsigned int digits = 0; value || !digits; digits++) {
		if (grouped && digits && digits % 3 == 0)
			*--end = ',';
		*--end = (char)('0' + value % 10);
		value /= 10;
	}
	return end;
}

static char *end_of(char buffer[NUMBER_LEN])
{
	buffer[NUMBER_LEN - 1] = '\0';
	return &buffer[NUMBER_LEN - 1];
}

const char *text_count(char buffer[NUMBER_LEN], uint64_t value)
{
	return put_digits(end_of(buffer), value, true);
}

const char *text_digits(char buffer[NUMBER_LEN], uint64_t value)
{
	return put_digits(end_of(buffer), value, false);
}

static char *put_fixed(char *end, double value, unsigned int places, bool grouped)
{
	double scale = 1;
	uint64_t scaled;

	for (unsigned int i = 0; i < places; i++)
		scale *= 10;
	scaled = (uint64_t)round(fabs(value) * scale);
	for (unsigned int i = 0; i < places; i++) {
		*--end = (char)('0' + scaled % 10);
		scaled /= 10;
	}
	if (places)
		*--end = '.';
	end = put_digits(end, scaled, grouped);
	if (value < 0)
		*--end = '-';
	return end;
}

/* The places after the point that give @digits significant ones; -1 if out of range. */
static int places_for(double value, int digits)
{
	double size = fabs(value);
	int places = digits - 1;

	if (size == 0)
		return 0;
	if (!(size >= 1e-6 && size < 1e18))
		return -1;
	for (; size >= 10 && places; places--)
		size /= 10;
	for (; size < 1; places++)
		size *= 10;
	return places;
}

const char *text_fixed(char buffer[NUMBER_LEN], double value, unsigned int places)
{
	return put_fixed(end_of(buffer), value, places, true);
}

const char *text_real(char buffer[NUMBER_LEN], double value)
{
	int places = places_for(value, fabs(value) < 10 ? 3 : 4);

	if (places >= 0)
		return put_fixed(end_of(buffer), value, places, true);
	snprintf(buffer, NUMBER_LEN, "%.3g", value);
	return buffer;
}

const char *text_decimal(char buffer[NUMBER_LEN], double value)
{
	int places = places_for(value, 15);
	char *end = end_of(buffer), *start;

	if (places < 0) {
		snprintf(buffer, NUMBER_LEN, "%.15g", value);
		return buffer;
	}
	start = put_fixed(end, value, places ?: value == 0, false);
	while (end[-1] == '0' && end[-2] != '.' && places)
		*--end = '\0';
	return start;
}
