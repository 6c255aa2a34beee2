// SPDX-License-Identifier: GPL-2.0
/* Running a metric's programs on a row. */
#include <math.h>

#include "program.h"
#include "tally.h"

struct evaluation {
	const struct counts *counts;
	/* The core types to add up. Their programs differ only in their slots. */
	unsigned int cores;
	const struct binding *binding;
	struct line line;
};

static double read_term(struct evaluation *e, unsigned int program, unsigned int index)
{
	const struct step *step = &e->binding->programs[program].steps[index];
	const struct binding *bindings = e->line.metric->bindings;
	const struct counts *counts = e->counts;
	struct line *line = &e->line;
	struct tally tally = {};
	struct reading reading;

	if (event_is_per_core(step->event)) {
		for_each_core(core, e->cores) {
			unsigned int slot = bindings[core].programs[program].steps[index].slot;

			tally_add(&tally, counts, step->event, slot, core);
		}
	} else {
		tally_add(&tally, counts, step->event, step->slot, 0);
	}
	reading = tally_read(&tally, counts, step->event);
	line->absent = reading.absent;
	line->estimate |= reading.estimate;
	if (reading.coverage < line->coverage)
		line->coverage = reading.coverage;
	if (counts->sampled && step->event->kind == EVENT_CPU && reading.samples < line->samples)
		line->samples = reading.samples;
	return reading.scaled;
}

static double apply(enum op op, double left, double right)
{
	switch (op) {
	case OP_LESS:
		return left < right;
	case OP_AT_MOST:
		return left <= right;
	case OP_GREATER:
		return left > right;
	case OP_AT_LEAST:
		return left >= right;
	case OP_ADD:
		return left + right;
	case OP_SUBTRACT:
		return left - right;
	case OP_MULTIPLY:
		return left * right;
	case OP_DIVIDE:
		return left / right;
	case OP_MIN:
		return left < right ? left : right;
	default:
		return left > right ? left : right;
	}
}

static double run(struct evaluation *e, unsigned int index)
{
	const struct program *program = &e->binding->programs[index];
	/* An operand's value lies at the index of its first step. */
	double values[PROGRAM_MAX_STEPS];
	double value = 0;

	for (unsigned int i = 0; i < program->nr_steps && !e->line.absent; i++) {
		const struct step *step = &program->steps[i];

		if (step->op == OP_NAME)
			value = read_term(e, index, i);
		else if (step->op == OP_NUMBER)
			value = step->number;
		else if (step->op == OP_DIVIDE && value == 0)
			e->line.absent = step->text;
		else
			value = apply(step->op, values[step->start], value);
		values[step->start] = value;
		if (!isfinite(value))
			e->line.absent = step->op == OP_NUMBER ? "the GPU's topology is not known" :
								 "the result is too large";
	}
	e->line.estimate |= program->estimate;
	e->line.note = program->note_above && value > program->choice->limit ? program->note_above :
									       program->note;
	return value;
}

/* The first case that holds. */
static void judge(struct evaluation *e)
{
	for (unsigned int i = 0; i < e->binding->nr_programs && !e->line.absent; i++) {
		if (run(e, i) != 0) {
			e->line.text = e->binding->programs[i].choice->verdict;
			return;
		}
	}
	e->line.absent = e->line.absent ?: "none of its cases holds";
}

/* Find the one binding that serves all of @e->cores, or say why there is none. */
static bool choose_binding(struct evaluation *e)
{
	const struct binding *bindings = e->line.metric->bindings;

	for_each_core(core, e->cores) {
		if (bindings[core].absent) {
			e->line.absent = bindings[core].absent;
			continue;
		}
		if (e->binding && !e->line.absent && e->binding->family != bindings[core].family)
			e->line.absent = DIFFERS_BY_CORE;
		e->binding = &bindings[core];
	}
	e->line.apart = e->line.absent && e->binding;
	return e->binding && !e->line.absent;
}

/* A row that never ran reads as on the first core type that has the metric. */
static unsigned int first_core_with(const struct metric *metric, const struct plan *plan)
{
	for (unsigned int core = 0; core < plan->machine.nr_core_types; core++)
		if (!metric->bindings[core].absent)
			return 1U << core;
	return 1;
}

struct line metric_evaluate(const struct metric *metric, const struct counts *counts, int core)
{
	struct evaluation e = {
		.counts = counts,
		.cores = metric->per_core ? counts_cores(counts, core) : 1,
		.line = { .metric = metric, .coverage = 1, .samples = UINT64_MAX },
	};

	if (!metric->per_core && core != CORE_ALL && counts->plan->machine.nr_core_types > 1)
		return (struct line){ .metric = metric, .absent = NOT_PER_CORE };
	e.cores = e.cores ?: first_core_with(metric, counts->plan);
	if (choose_binding(&e)) {
		if (metric->kind == METRIC_VERDICT)
			judge(&e);
		else
			e.line.value = run(&e, 0);
	}
	if (e.line.absent)
		return (struct line){
			.metric = metric, .absent = e.line.absent, .apart = e.line.apart
		};

	e.line.few = e.line.samples < FEW_SAMPLES;
	if (e.line.samples == UINT64_MAX)
		e.line.samples = 0;
	return e.line;
}
