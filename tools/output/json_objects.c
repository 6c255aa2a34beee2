// SPDX-License-Identifier: GPL-2.0
/* Gives tasks, machines and plans the JSON form that Documentation/output.rst describes. */
#include <sys/wait.h>

#include "json.h"
#include "source/rows.h"

static void put_process(struct json_stream *stream, const struct invpkg_row *row)
{
	json_put_text(stream, "kind", row_kind_name(row));
	if (invpkg_row_command(row))
		json_put_text(stream, "command", invpkg_row_command(row));
	if (row->kind != INVPKG_ROW_PROCESS)
		return;
	json_put_u64(stream, "ppid", row->ppid);
	json_put_u64(stream, "uid", row->uid);
	json_put_u64(stream, "start_ns", row->start_ns);
	if (row->end_ns && row->flags & INVPKG_ROW_FINAL) {
		json_put_u64(stream, "end_ns", row->end_ns);
		json_put_u64(stream, "age_ns", now_ns() - row->end_ns);
	}
	json_put_u64(stream, "cgroup", row->cgroup);
	if (!(row->flags & INVPKG_ROW_FINAL))
		json_put_u64(stream, "nr_threads", row->nr_threads);
	else if (WIFSIGNALED(row->exit_status))
		json_put_u64(stream, "signal", WTERMSIG(row->exit_status));
	else
		json_put_u64(stream, "exit_status", WEXITSTATUS(row->exit_status));
}

void json_put_task(struct json_stream *stream, const struct invpkg_row *row,
		   const struct counts *counts)
{
	static const struct {
		unsigned int flag;
		const char *key;
	} flags[] = {
		{ INVPKG_ROW_KERNEL, "kernel" },
		{ INVPKG_ROW_BEFORE_LOAD, "before_load" },
		{ INVPKG_ROW_INCOMPLETE, "incomplete" },
		{ INVPKG_ROW_DENIED, "denied" },
		{ INVPKG_ROW_WITHHELD, "withheld" },
	};
	bool thread = row->kind == INVPKG_ROW_THREAD;

	json_put_u64(stream, thread ? "tid" : "pid", thread ? row->tid : row->pid);
	json_put_text(stream, "comm", row_name(row));
	json_put_bool(stream, "exited", row->flags & INVPKG_ROW_FINAL);
	if (!thread)
		put_process(stream, row);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (row->flags & flags[i].flag)
			json_put_bool(stream, flags[i].key, true);
	}
	json_put_figures(stream, &(struct json_figures){
		.counts = counts, .core_types = !thread || counts->plan->machine.nr_core_types > 1,
	});
}

static struct json_object *json_u64_array(const uint64_t *values, size_t count)
{
	struct json_object *array = json_list();

	for (size_t i = 0; i < count; i++)
		json_object_array_add(array, json_object_new_uint64(values[i]));
	return array;
}

static struct json_object *json_core_type(const struct core_type *type)
{
	struct json_object *object = json_dict();

	json_set_text(object, "name", type->name);
	json_set_text(object, "pmu", type->pmu);
	json_set_text(object, "model", type->model);
	json_set_int(object, "arch", type->arch);
	json_set_int(object, "midr", type->midr);
	if (type->revision)
		json_set_int(object, "revision", type->revision - 1);
	json_set(object, "pmceid", json_u64_array(type->pmceid, ARRAY_SIZE(type->pmceid)));
	json_set_int(object, "counters", type->counters);
	if (type->limits)
		json_set_int(object, "limits", type->limits);
	return object;
}

static struct json_object *json_gpu(const struct gpu_type *gpu)
{
	struct json_object *object;

	if (!gpu->product_id && !gpu->has_busy_time)
		return NULL;
	object = json_dict();
	json_set_text(object, "name", gpu_type_title(gpu));
	json_set_int(object, "product_id", gpu->product_id);
	json_set_int(object, "cores", gpu->cores);
	json_set_int(object, "l2_slices", gpu->l2_slices);
	json_set_int(object, "bus_bytes", gpu->bus_bytes);
	json_set_u64(object, "max_hz", gpu->max_hz);
	json_set(object, "shared_withheld", json_object_new_boolean(gpu->shared_withheld));
	json_set(object, "has_busy_time", json_object_new_boolean(gpu->has_busy_time));
	json_set_text(object, "absent", gpu->absent);
	return object;
}

struct json_object *json_machine(const struct machine *machine)
{
	struct json_object *object = json_dict(), *types = json_list();

	for (unsigned int i = 0; i < machine->nr_core_types; i++)
		json_object_array_add(types, json_core_type(&machine->core_types[i]));
	json_set(object, "core_types", types);
	json_set_u64(object, "cpu_max_hz", machine->cpu_max_hz);
	json_set(object, "gpu", json_gpu(&machine->gpu));
	return object;
}

struct json_object *json_slots(const struct plan *plan)
{
	struct json_object *array = json_list();

	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		struct json_object *slot = json_dict();

		json_set_text(slot, "key", plan->slots[i].event->key);
		json_set_int(slot, "group", plan->slots[i].group);
		json_object_array_add(array, slot);
	}
	return array;
}

struct json_object *json_cells(const struct counts *counts)
{
	struct json_object *slots = json_list();
	const struct cell *cell = counts->cells;

	for (unsigned int slot = 0; slot < counts->plan->nr_slots; slot++) {
		bool withheld = counts->plan->machine.gpu.shared_withheld &&
				event_is_gpu_counter(counts->plan->slots[slot].event);
		struct json_object *cores = json_list();

		for (unsigned int i = 0; i < counts->plan->machine.nr_core_types; i++, cell++) {
			uint64_t values[] = {
				cell->value, cell->counted, cell->run, cell->shared, cell->variance
			};
			struct json_object *array = json_u64_array(values,
								   ARRAY_SIZE(values) - !cell->variance);

			if (withheld)
				json_object_array_put_idx(array, JSON_CELL_SHARED, NULL);
			json_object_array_add(cores, array);
		}
		json_object_array_add(slots, cores);
	}
	return slots;
}
