/* SPDX-License-Identifier: GPL-2.0 */
/* The clocks that place a history in time, and times as users write them. */
#ifndef CAPTURE_HISTORY_CLOCK_H
#define CAPTURE_HISTORY_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define BOOT_ID_LEN	40
#define DATE_LEN	32

#define SECOND_NS	1000000000LL
#define MINUTE_NS	(60 * SECOND_NS)
#define HOUR_NS		(60 * MINUTE_NS)
#define DAY_NS		(24 * HOUR_NS)

/* One moment. The date can be set at will, so only the other clocks measure time. */
struct history_clock {
	char boot_id[BOOT_ID_LEN];
	/* The time since boot, without and with the time that the machine slept. */
	int64_t monotonic_ns, boot_ns;
	/* The time since 1970. */
	int64_t date_ns;
};

/* The boot's id is read only if @clock has none yet. */
void history_clock_read(struct history_clock *clock);

/* Reads "now", "-5m", "14:03", "2026-03-01" or "2026-03-01 14:03:20" as a date. */
int history_parse_time(const char *text, int64_t now_ns, int64_t *date_ns);
/* Reads FROM..TO or FROM-TO. A time that is left out keeps its value. */
bool history_parse_window(const char *text, int64_t now_ns, int64_t *from_ns, int64_t *to_ns);

/* Returns @buffer, with the date in local time. */
const char *history_date_text(char buffer[DATE_LEN], int64_t date_ns);

#endif
