/* SPDX-License-Identifier: GPL-2.0 */
/* Opening one session of a meter, or saying why that cannot be done. */
#ifndef SOURCE_ATTACH_H
#define SOURCE_ATTACH_H

#include "meter.h"

struct attachment {
	struct invpkg_session *session;
	/* Readable once the process of -p has ended, or -1. */
	int pidfd;
	/* The module rotates more than the plan does. */
	bool cramped;
	bool hung_up, ended;
};

/* Attaches to the target's id number @index, or else to the target as a whole. */
void attach(struct attachment *attachment, const struct host *host, const struct target *target,
	    unsigned int index, const struct meter_config *config, struct row_map *map);
void detach(struct attachment *attachment);

#endif
