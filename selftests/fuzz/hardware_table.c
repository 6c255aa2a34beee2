// SPDX-License-Identifier: GPL-2.0
/* A user's table of a core or a GPU. Seeds: tools/metrics/data/cores and gpus. */
#include "metrics.h"
#include "metrics/hwtable.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (enum hw_kind kind = 0; kind < NR_HW_KINDS; kind++) {
		struct arena *arena = NULL;
		struct datafile file = {
			.path = "fuzz", .text = arena_strndup(&arena, (const char *)data, size)
		};
		struct hwtable table;

		if (!hwtable_parse(&arena, &file, kind, &table)) {
			hwtable_find_code(&table, size % 256);
			hwtable_has_common(&table, size % 256);
		}
		arena_free(&arena);
	}
	return 0;
}
