/* SPDX-License-Identifier: GPL-2.0 */
/* A client of the board's test driver, drm-sim. Each function exits if it fails. */
#ifndef SELFTESTS_DRM_SIM_H
#define SELFTESTS_DRM_SIM_H

#include "board/drm-sim/drm-sim.h"

int sim_open(void);
void sim_submit(int fd, unsigned int queue, unsigned int jobs, unsigned int us);
void sim_wait(int fd);
void sim_destroy(int fd, unsigned int queue, enum sim_ending ending);

#endif
