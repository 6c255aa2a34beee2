// SPDX-License-Identifier: GPL-2.0
/* Finds the clocks, temperatures and power sensors in sysfs, and reads them. */
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "sensors.h"

#define TYPE_ENERGY	(1 << 0)	/* it counts joules, and we want their rate */
#define TYPE_NUMBERED	(1 << 1)	/* one of several in its directory */
#define TYPE_FALLBACK	(1 << 2)	/* only if there is no other of its kind */

static const struct sensor_type {
	const char *pattern;
	/* The file beside it that names it. Without one, the directory does. */
	const char *label;
	double scale;
	enum sensor_kind kind;
	unsigned int flags;
} types[] = {
	{ "devices/system/cpu/cpufreq/policy*/scaling_cur_freq", "related_cpus", 1e3,
	  SENSOR_CPU_FREQUENCY, 0 },
	{ "class/devfreq/*/cur_freq", NULL, 1, SENSOR_FREQUENCY, 0 },
	{ "class/thermal/thermal_zone*/temp", "type", 1e-3, SENSOR_TEMPERATURE, 0 },
	/* These repeat the thermal zones, and add drives that a reading would wake. */
	{ "class/hwmon/*/temp*_input", "name", 1e-3, SENSOR_TEMPERATURE,
	  TYPE_NUMBERED | TYPE_FALLBACK },
	{ "class/hwmon/*/power*_input", "name", 1e-6, SENSOR_POWER, TYPE_NUMBERED },
	{ "class/hwmon/*/energy*_input", "name", 1e-6, SENSOR_POWER,
	  TYPE_NUMBERED | TYPE_ENERGY },
	{ "class/hwmon/*/in[0-9]*_input", "name", 1e-3, SENSOR_VOLTAGE, TYPE_NUMBERED },
	{ "class/hwmon/*/curr*_input", "name", 1e-3, SENSOR_CURRENT, TYPE_NUMBERED },
	{ "class/powercap/*/energy_uj", "name", 1e-6, SENSOR_POWER, TYPE_ENERGY },
	{ "class/power_supply/*/power_now", NULL, 1e-6, SENSOR_POWER, 0 },
	{ "class/power_supply/*/voltage_now", NULL, 1e-6, SENSOR_VOLTAGE, TYPE_FALLBACK },
	{ "class/power_supply/*/current_now", NULL, 1e-6, SENSOR_CURRENT, TYPE_FALLBACK },
};

struct sensor {
	const struct sensor_type *type;
	int fd;
	unsigned int id;
	bool read_before;
	double last;
	uint64_t last_ns;
};

#define TEXT_LEN	96

static bool read_line(int fd, char text[TEXT_LEN])
{
	ssize_t size = pread(fd, text, TEXT_LEN - 1, 0);

	if (size <= 0)
		return false;
	text[size] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return true;
}

/* Read "@directory/@stem@suffix", or else give @stem. */
static void read_label(char text[TEXT_LEN], const char *directory, const char *stem,
		       const char *suffix)
{
	char *path = xasprintf("%s/%s%s", directory, stem, suffix);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || !read_line(fd, text))
		snprintf(text, TEXT_LEN, "%s", stem);
	if (fd >= 0)
		close(fd);
	free(path);
}

/* Returns the sensor's name, to be freed. This overwrites @path. */
static char *sensor_name(const struct sensor_type *type, char *path)
{
	char *file = basename(path), *directory = dirname(path);
	char device[TEXT_LEN], channel[TEXT_LEN];

	if (!type->label)
		return xstrdup(basename(directory));
	read_label(device, directory, type->label, "");
	if (type->kind == SENSOR_CPU_FREQUENCY)
		return xasprintf("cpu %s", device);
	if (!(type->flags & TYPE_NUMBERED))
		return xstrdup(device);
	read_label(channel, directory, strsep(&file, "_"), "_label");
	return xasprintf("%s %s", device, channel);
}

static bool add_sensor(struct sensors *sensors, const struct sensor_type *type, char *path,
		       const char *gpu)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct capture_sensor sensor = { .kind = type->kind };
	char *name;

	if (fd < 0)
		return false;
	name = sensor_name(type, path);
	sensor.name = name;
	if (sensor.kind == SENSOR_FREQUENCY && !strcmp(name, gpu))
		sensor.kind = SENSOR_GPU_FREQUENCY;
	*ARRAY_APPEND(sensors->list, sensors->count) = (struct sensor){
		.type = type,
		.fd = fd,
		.id = writer_sensor(sensors->writer, &sensor),
	};
	free(name);
	return true;
}

void sensors_open(struct sensors *sensors, struct writer *writer, const char *sysfs,
		  const char *gpu)
{
	bool have[NR_SENSOR_KINDS] = {};

	*sensors = (struct sensors){ .writer = writer };
	for (const struct sensor_type *type = types; type < types + ARRAY_SIZE(types); type++) {
		glob_t found = {};
		char *pattern;

		if (type->flags & TYPE_FALLBACK && have[type->kind])
			continue;
		pattern = xasprintf("%s/%s", sysfs, type->pattern);
		glob(pattern, 0, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++)
			have[type->kind] |= add_sensor(sensors, type, found.gl_pathv[i], gpu);
		globfree(&found);
		free(pattern);
	}
}

void sensors_read(struct sensors *sensors, uint64_t time_ns)
{
	for (unsigned int i = 0; i < sensors->count; i++) {
		struct sensor *sensor = &sensors->list[i];
		char text[TEXT_LEN], *end;
		double value;

		if (!read_line(sensor->fd, text))
			continue;
		value = (double)strtoll(text, &end, 10) * sensor->type->scale;
		if (end == text)
			continue;
		if (!(sensor->type->flags & TYPE_ENERGY))
			writer_reading(sensors->writer, sensor->id, time_ns, value);
		else if (sensor->read_before && value >= sensor->last && time_ns > sensor->last_ns)
			writer_reading(sensors->writer, sensor->id, sensor->last_ns,
				       (value - sensor->last) * 1e9 / (double)(time_ns - sensor->last_ns));
		sensor->read_before = true;
		sensor->last = value;
		sensor->last_ns = time_ns;
	}
}

void sensors_close(struct sensors *sensors)
{
	for (unsigned int i = 0; i < sensors->count; i++)
		close(sensors->list[i].fd);
	free(sensors->list);
}
