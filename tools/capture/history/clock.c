// SPDX-License-Identifier: GPL-2.0
/* Reads the clocks, and turns dates into text and back. */
#include <ctype.h>
#include <stdio.h>
#include <time.h>

#include "capture/format/common.h"
#include "clock.h"

/* Differences between dates stay far from overflow. This is in the year 2116. */
#define MAX_SECONDS	(INT64_MAX / 2 / SECOND_NS)

void history_clock_read(struct history_clock *clock)
{
	FILE *file = *clock->boot_id ? NULL : fopen("/proc/sys/kernel/random/boot_id", "re");

	if (file) {
		if (fgets(clock->boot_id, sizeof(clock->boot_id), file))
			clock->boot_id[strcspn(clock->boot_id, "\n")] = '\0';
		fclose(file);
	}
	clock->monotonic_ns = now_ns();
	clock->boot_ns = clock_ns(CLOCK_BOOTTIME);
	clock->date_ns = clock_ns(CLOCK_REALTIME);
}

/* Reads a length such as "90s", "1.5h" or "1h30m". */
static bool parse_length(const char *text, int64_t *ns)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {
		{ "ms", 1e-3 }, { "s", 1 }, { "min", 60 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 },
		{ "w", 7 * 86400 },
	};
	double seconds = 0;

	do {
		char *end;
		double value = strtod(text, &end);
		size_t i = 0;

		while (i < ARRAY_SIZE(units) && strncasecmp(end, units[i].name, strlen(units[i].name)))
			i++;
		if (!isdigit((unsigned char)*text) || i == ARRAY_SIZE(units))
			return false;
		seconds += value * units[i].seconds;
		text = end + strlen(units[i].name);
	} while (*text);
	if (seconds > MAX_SECONDS)
		return false;
	*ns = (int64_t)(seconds * SECOND_NS);
	return true;
}

/* mktime() would take February 30 for a day in March. */
static bool to_seconds(struct tm fields, time_t *seconds)
{
	int day = fields.tm_mday;

	fields.tm_isdst = -1;
	*seconds = mktime(&fields);
	return fields.tm_mday == day && llabs(*seconds) < MAX_SECONDS;
}

static bool parse_date(const char *text, time_t now, time_t *seconds)
{
	static const char *const formats[] = {
		"%H:%M", "%H:%M:%S", "%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S",
		"%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S",
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const char *end;
		struct tm fields;

		localtime_r(&now, &fields);
		fields.tm_hour = 0;
		fields.tm_min = 0;
		fields.tm_sec = 0;
		end = strptime(text, formats[i], &fields);
		if (!end || *end)
			continue;
		if (!to_seconds(fields, seconds))
			return false;
		/* A time of day that is yet to come today means yesterday's. */
		if (formats[i][1] == 'H' && *seconds > now) {
			fields.tm_mday--;
			to_seconds(fields, seconds);
		}
		return true;
	}
	return false;
}

int history_parse_time(const char *text, int64_t now_ns, int64_t *date_ns)
{
	int64_t ago_ns = 0;
	time_t seconds;

	if (!strcasecmp(text, "now") || (*text == '-' && parse_length(text + 1, &ago_ns)))
		*date_ns = now_ns - ago_ns;
	else if (parse_date(text, (time_t)(now_ns / SECOND_NS), &seconds))
		*date_ns = seconds * SECOND_NS;
	else
		return error_set(-EINVAL, "'%s' is not a time, such as -5m, 14:03 or '2026-03-01 14:03'",
				 text);
	return 0;
}

/* Times have dashes of their own, so each place is tried in turn. */
bool history_parse_window(const char *text, int64_t now_ns, int64_t *from_ns, int64_t *to_ns)
{
	const char *mark = strstr(text, "..") ? ".." : "-";

	for (const char *at = text; (at = strstr(at, mark)); at++) {
		char *first = allocated(strndup(text, at - text));
		const char *second = at + strlen(mark);
		int64_t from = *from_ns, to = *to_ns;
		bool valid = (!*first || !history_parse_time(first, now_ns, &from)) &&
			     (!*second || !history_parse_time(second, now_ns, &to));

		free(first);
		if (valid) {
			*from_ns = from;
			*to_ns = to;
			return true;
		}
	}
	return false;
}

const char *history_date_text(char buffer[DATE_LEN], int64_t date_ns)
{
	time_t seconds = (time_t)(date_ns / SECOND_NS);
	struct tm fields = {};

	localtime_r(&seconds, &fields);
	strftime(buffer, DATE_LEN, "%Y-%m-%d %H:%M:%S", &fields);
	return buffer;
}
