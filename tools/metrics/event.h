/* SPDX-License-Identifier: GPL-2.0 */
/* These functions turn an event's name into its code on each core type. */
#ifndef METRICS_EVENT_H
#define METRICS_EVENT_H

#include "failure.h"
#include "hwtable.h"

#define GPU_PREFIX	"gpu."

/* event.c */

/* Returns -ENOENT for a name that no table has. @key includes any filter. */
int event_resolve(struct plan *plan, const char *key, struct event **event);
/* Make an event of such a name, with no code. */
struct event *event_invent(struct plan *plan, const char *key);
/* Offer every name that could be counted on @machine. */
void event_offer_names(const struct machine *machine, struct nearest *nearest);
/* Add it to the plan's events, if it is not there. */
int event_list(struct plan *plan, struct event *event);
bool event_same_on(const struct event *a, const struct event *b, unsigned int core);
bool event_same(const struct plan *plan, const struct event *a, const struct event *b);
bool event_takes_counter(const struct event *event, unsigned int core);
/* The length of @key without ":u", ":k" or ":uk". */
size_t event_name_length(const char *key);
const char *event_gpu_name(const char *name);

/* pmu_event.c: gives the plain name in "PMU/TERM/", and a mask of that PMU's core types. */
int pmu_event_parse(struct plan *plan, const char *text, const char **name, unsigned int *cores);

/* generic.c: perf's names, which are the same on every machine. */

struct generic_event {
	const char *name, *alias;
	enum event_kind kind;
	uint32_t type;
	uint64_t config;
	const char *description;
};

/* It ends with a NULL name. */
extern const struct generic_event generic_events[];

const struct generic_event *generic_find(const char *name);
/* The length of the generic name that @text starts with, or 0. */
size_t generic_name_length(const char *text);

/* arm.c */

const struct hwtable *arm_table(const struct core_type *type);
/* The entry for a name or a code, whether or not the core has the event. */
const struct hw_entry *arm_find(const struct core_type *type, const char *name);
const struct hw_entry *arm_find_code(const struct core_type *type, unsigned int code);
/* Sets @stands_in, unless that is NULL, if the event is not the name's first choice. */
const struct hw_entry *arm_find_generic(const struct core_type *type, const char *name,
					bool *stands_in);
/* Whether PMCEID has a bit for the event. */
bool arm_can_advertise(uint64_t code);
bool arm_has(const struct core_type *type, unsigned int code);
bool arm_is_known(const struct core_type *type);
const char *arm_meaning(const struct core_type *type, const struct hw_entry *entry);

/* mali.c */

/* NULL for a GPU with no table. */
const struct hw_model *mali_model(const struct gpu_type *gpu, const struct hwtable **table);
/* An entry of the GPU's own table, or else of the base table. */
const struct hw_entry *mali_find(const struct gpu_type *gpu, enum entry_kind kind,
				 const char *name);

/* x86.c: libpfm4. Without it there are no models and no names. */

struct x86_model {
	const char *name, *title;
};

/* The processor that we run on; @pmu tells apart the halves of a hybrid. */
bool x86_detect(const char *pmu, struct x86_model *model);
bool x86_find_model(const char *name, struct x86_model *model);
/* Returns -ENOENT, or -EOPNOTSUPP if the event needs more than one register. */
int x86_encode(const char *model, const char *name, struct event_code *code);
void x86_each_event(const char *model,
		    void (*visit)(void *context, const char *name, const char *description),
		    void *context);

#endif
