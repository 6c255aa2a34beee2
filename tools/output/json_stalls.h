/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's stalls in JSON, which report and compare print alike. */
#ifndef OUTPUT_JSON_STALLS_H
#define OUTPUT_JSON_STALLS_H

#include "analysis/summary.h"
#include "json.h"

static inline struct json_object *json_stalls(const struct stalls *stalls)
{
	struct json_object *array = json_list();

	for (size_t i = 0; i < stalls->nr_stretches; i++) {
		struct json_object *object = json_dict();

		json_set_u64(object, "start_ns", stalls->stretches[i].from_ns);
		json_set_u64(object, "end_ns", stalls->stretches[i].to_ns);
		json_object_array_add(array, object);
	}
	return array;
}

#endif
