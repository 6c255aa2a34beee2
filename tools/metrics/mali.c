// SPDX-License-Identifier: GPL-2.0
/* Finds the table of a Mali GPU from its product id. */
#include "event.h"

/* From Bifrost on, the middle digits are revisions of the architecture. */
#define FIRST_BIFROST_ID	0x6000
#define PRODUCT_MASK		0xf00f

const struct hw_model *mali_model(const struct gpu_type *gpu, const struct hwtable **table)
{
	const struct hw_model *model = hwtables_by_id(HW_GPU, gpu->product_id, table);

	if (model || gpu->product_id < FIRST_BIFROST_ID)
		return model;
	return hwtables_by_id(HW_GPU, gpu->product_id & PRODUCT_MASK, table);
}

const struct hw_entry *mali_find(const struct gpu_type *gpu, enum entry_kind kind,
				 const char *name)
{
	const struct hwtables *all = hwtables_get(HW_GPU);
	const struct hwtable *table;

	if (!all)
		return NULL;
	mali_model(gpu, &table);
	return hwtable_find(table, kind, name) ?: hwtable_find(all->base, kind, name);
}
