// SPDX-License-Identifier: GPL-2.0
/* Hands out single samples, and the weights that scale them to counts. */
#include "private.h"
#include "sample_walk.h"

struct sample_walk {
	const struct capture *capture;
	void (*visit)(const struct capture_sample *sample, void *data);
	void *data;
	/* The samples of each cell. */
	uint64_t *histogram;
};

static void pass_on(const struct stored_sample *stored, void *data)
{
	struct sample_walk *walk = data;
	const struct capture *capture = walk->capture;
	unsigned int nr_cores = capture->sampled_plan->machine.nr_core_types;
	unsigned int first_later = capture->reader->first_run_slots;
	struct capture_sample sample = {
		.time_ns = stored->time_ns,
		.process = &capture->tasks[capture->tasks[stored->thread].process],
		.slot = stored->cell / nr_cores,
		.core = stored->cell % nr_cores,
		.stack = stored->stack,
	};

	sample.later_run = first_later && sample.slot >= first_later;
	walk->histogram[stored->cell]++;
	walk->visit(&sample, walk->data);
}

int capture_walk_samples(struct capture *capture, const struct capture_window *window,
			 void (*visit)(const struct capture_sample *sample, void *data), void *data,
			 struct capture_weight *weights)
{
	const struct plan *plan = capture->sampled_plan;
	size_t nr_cores = plan->machine.nr_core_types;
	struct capture_window part = reader_window(window);
	struct capture_table *table = query_table_new(capture, plan, &part);
	struct sample_walk walk = { capture, visit, data, xcalloc(plan_nr_cells(plan), sizeof(uint64_t)) };

	reader_load_locations(capture);
	if (!capture->reader->db.error)
		walk_samples(capture, &part, pass_on, &walk);
	load_sampled(table, &part, walk.histogram);
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		weights[slot] = (struct capture_weight){ .unsampled = unsampled_amount(table, slot) };
		for (size_t core = 0; core < nr_cores; core++)
			weights[slot].sample[core] = sample_weight(table, slot * nr_cores + core);
	}
	capture_table_free(table);
	free(walk.histogram);
	return capture->reader->db.error;
}

void capture_walk_frames(const struct capture *capture, unsigned int stack,
			 void (*visit)(const struct capture_location *frame, void *data), void *data)
{
	const struct stored_location *frames[STACK_MAX_DEPTH];

	for (unsigned int depth = reader_frames(capture->reader, stack, frames); depth--;)
		visit(&frames[depth]->info, data);
}
