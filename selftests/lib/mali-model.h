/* SPDX-License-Identifier: GPL-2.0 */
/* The Mali model's settings and its log of true counts, from inside the guest. */
#ifndef SELFTESTS_MALI_MODEL_H
#define SELFTESTS_MALI_MODEL_H

#include <stdbool.h>

#include "board/qemu/mali-test.h"

/* "t860", "g52" and so on; NULL on a machine without the model. */
const char *model_name(void);

/* What a test should find, written down apart from the model's own table. */
struct gpu_shape {
	const char *name;
	uint32_t product;
	uint32_t cores;		/* a mask */
	unsigned int slices, bus_bytes, spaces;
	bool midgard;
};

/* The rest need root and the model, and exit if they lack either. */
const struct gpu_shape *model_shape(void);

void model_set(enum mali_setting setting, uint32_t value);
uint32_t model_get(enum mali_setting setting);
void model_defaults(void);

/* The live log, brought up to this instant. */
const struct mali_log *model_log(void);
void model_clear_log(void);

/* All zeros for an owner that has run nothing. */
const struct mali_account *model_account(int32_t owner);

/* Maps any part of the model, its registers included. */
void *model_map(uint64_t base, uint64_t size);

#endif
