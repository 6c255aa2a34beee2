// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "capture/read/read.h"
#include "common.h"

void thread_start(pthread_t *thread, void *(*run)(void *data), void *data)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(thread, NULL, run, data);
	if (errno)
		fatal("cannot start a thread: %m");
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

size_t count_up_to(const void *array, size_t count, size_t size, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (*(const uint64_t *)((const char *)array + middle * size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static int compare_keys(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

void sort_by_key(void *array, size_t count, size_t size)
{
	if (count)
		qsort(array, count, size, compare_keys);
}

const char *sensor_unit(enum sensor_kind kind)
{
	switch (kind) {
	case SENSOR_TEMPERATURE:
		return "°C";
	case SENSOR_POWER:
		return "W";
	case SENSOR_VOLTAGE:
		return "V";
	case SENSOR_CURRENT:
		return "A";
	default:
		return "Hz";
	}
}

int capture_parse_time(const char *text, uint64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 }, { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 } };
	char *end;
	double value = strtod(text, &end);

	for (size_t i = 0; end != text && value >= 0 && i < ARRAY_SIZE(units); i++) {
		if (!strcasecmp(end, units[i].name) && value * units[i].ns < 0x1p62) {
			*ns = (uint64_t)((2 * value * units[i].ns + 1) / 2);
			return 0;
		}
	}
	return error_set(-EINVAL, "'%s' is not a time, such as 1.5, 1.5s or 20ms", text);
}
