/* SPDX-License-Identifier: GPL-2.0 */
/* Records the clocks, temperatures and power that sysfs shows. */
#ifndef CAPTURE_SENSORS_H
#define CAPTURE_SENSORS_H

#include "capture/write/write.h"

struct sensors {
	struct writer *writer;
	struct sensor *list;
	unsigned int count;
};

/* @sysfs is "/sys". @gpu is the GPU's name in devfreq, or "". */
void sensors_open(struct sensors *sensors, struct writer *writer, const char *sysfs,
		  const char *gpu);
/* A sensor that does not answer has no reading. */
void sensors_read(struct sensors *sensors, uint64_t time_ns);
void sensors_close(struct sensors *sensors);

#endif
