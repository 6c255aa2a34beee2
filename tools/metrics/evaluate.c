// SPDX-License-Identifier: GPL-2.0
/* Runs a metric's programs on some counts, and checks the result against its bounds. */
#include <math.h>

#include "program.h"
#include "sum.h"

/* A part that equals its whole may pass it by the rounding of a formula. */
#define ROUNDING	(1 + 1e-9)
/* The timeline divides each count at a boundary and rounds it, and an amount may add several. */
#define COUNT_SLACK	8
/* A clock runs a little off its nominal rate, and a count is read a little off its time. */
#define CLOCK_SLACK	1.01
/*
 * A CPU's clock strays further, as some chips derive it from their voltage and temperature.
 * The counter is also read a moment before the time, which matters to a very short run.
 */
#define CPU_CLOCK_SLACK	1.15
#define CPU_SLACK_NS	10000
/*
 * An estimate of a share near 100% passes it by chance half the time. It is marked itself,
 * but within so many standard errors the counts are sound, and so is what rests on it.
 */
#define CHANCE_ERRORS	3

struct evaluation {
	const struct metric *metric;
	const struct counts *counts;
	/* The core type that the caller asked for, or CORE_ALL. */
	int core;
	/* Whether to check the values against their bounds. */
	bool check;
	/* The core types to add up. Their programs differ only in their slots. */
	unsigned int cores;
	const struct binding *binding;
	struct figure figure;
	/* What to say of a result of 0, if an event was 0 only as far as its turns saw. */
	const char *zero_note;
};

struct operand {
	double value, error;
};

static struct operand read_term(struct evaluation *e, unsigned int program, unsigned int index)
{
	const struct node *node = &e->binding->programs[program].nodes[index];
	const struct binding *bindings = e->metric->bindings;
	const struct counts *counts = e->counts;
	struct figure *figure = &e->figure;
	struct cell_sum sum = {};
	struct figure term;

	if (event_is_per_core(node->event)) {
		for_each_core(core, e->cores) {
			unsigned int slot = bindings[core].programs[program].nodes[index].slot;

			cell_sum_add(&sum, counts, node->event, slot, core);
		}
	} else {
		cell_sum_add(&sum, counts, node->event, node->slot, 0);
	}
	term = cell_sum_read(&sum, counts, node->event);
	figure->absent = term.absent;
	/* A count with no samples is only the remainder of a total, so its ratios mean nothing. */
	if (is_sampled(counts, node->event) && term.count && !term.samples)
		figure->absent = "it was not sampled";
	if (term.state == FIGURE_PARTIAL)
		figure->state = FIGURE_PARTIAL;
	if (term.coverage < figure->coverage)
		figure->coverage = term.coverage;
	if (is_sampled(counts, node->event) && term.samples < figure->samples)
		figure->samples = term.samples;
	if (!term.count && term.error > 0)
		e->zero_note = NONE_IN_TURNS;
	return (struct operand){ term.value, term.error };
}

static struct operand read_number(struct evaluation *e, const struct node *node)
{
	const struct counts *counts = e->counts;

	switch (node->context) {
	case CONTEXT_ELAPSED:
		if (!counts->elapsed_ns)
			e->figure.absent = "it has no elapsed time of its own";
		return (struct operand){ .value = (double)counts->elapsed_ns };
	case CONTEXT_BUSIEST_THREAD:
		if (!counts->summary.busiest_thread_ns)
			e->figure.absent = "its threads' times are not known";
		return (struct operand){ .value = (double)counts->summary.busiest_thread_ns };
	case CONTEXT_JUDGED:
		return (struct operand){ .value = counts->summary.judged_cycles };
	case CONTEXT_STALLED:
		return (struct operand){ .value = counts->summary.stalled_cycles };
	default:
		return (struct operand){ .value = node->number };
	}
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

/* The error of an operation's result, to first order. */
static double propagate(enum op op, struct operand left, struct operand right)
{
	if (left.error == 0 && right.error == 0)
		return 0;
	switch (op) {
	case OP_ADD:
	case OP_SUBTRACT:
		return hypot(left.error, right.error);
	case OP_MULTIPLY:
		return hypot(left.error * right.value, right.error * left.value);
	case OP_DIVIDE:
		return hypot(left.error, right.error * left.value / right.value) / fabs(right.value);
	case OP_MIN:
	case OP_MAX:
		return fmax(left.error, right.error);
	default:
		return 0;
	}
}

static struct operand combine(enum op op, struct operand left, struct operand right)
{
	return (struct operand){ apply(op, left.value, right.value), propagate(op, left, right) };
}

/* Samples and turns see only a part of a run, so their 0 does not show that nothing happened. */
static const char *why_no_divisor(const struct evaluation *e, const struct node *division,
				  struct operand divisor)
{
	if (!e->figure.samples)
		return "it has too few samples";
	return divisor.error > 0 ? "too little happened in its turns on the counters" : division->text;
}

static struct figure evaluate(const struct metric *metric, const struct counts *counts, int core,
			      bool check);

/* What to say if @value is out of the bounds of @recipe by more than @doubt, or NULL. */
static const char *find_breach(const struct evaluation *e, const struct recipe_metric *recipe,
			       const struct metric *whole, double value, double doubt)
{
	double slack = doubt + (recipe->metric.kind == METRIC_AMOUNT ? COUNT_SLACK : 0);
	const struct bounds *bounds = recipe->bounds;
	struct figure figure;

	if (value + slack < bounds->least - (ROUNDING - 1))
		return bounds->below;
	if (value - doubt > bounds->most * ROUNDING)
		return bounds->above;
	if (!whole || value <= 0)
		return NULL;
	figure = evaluate(whole, e->counts, e->core, false);
	return !figure.absent && value - slack > figure.value * ROUNDING ? bounds->above_whole : NULL;
}

/*
 * The clock is held against the metric itself and not against its terms: when a
 * count is booked to the wrong time, its ratio to another count is still true.
 */
static const char *check_result(const struct evaluation *e)
{
	const struct metric *metric = e->metric;
	const struct bounds *bounds = metric->recipe->bounds;
	double cycles = (double)e->counts->plan->machine.gpu.max_hz *
			(double)e->counts->elapsed_ns / 1e9;

	if (!bounds)
		return NULL;
	if (bounds->gpu_clock && cycles > 0 && e->figure.value > cycles * CLOCK_SLACK)
		return bounds->above_clock;
	return find_breach(e, metric->recipe, metric->whole, e->figure.value, 0);
}

static double run(struct evaluation *e, unsigned int index)
{
	const struct program *program = &e->binding->programs[index];
	/* An operand's value lies at the index of its first node. */
	struct operand operands[PROGRAM_MAX_NODES], top = {};
	double value = 0;

	for (unsigned int i = 0; i < program->nr_nodes && !e->figure.absent; i++) {
		const struct node *node = &program->nodes[i];

		if (node->op == OP_NAME)
			top = read_term(e, index, i);
		else if (node->op == OP_NUMBER)
			top = read_number(e, node);
		else if (node->op == OP_DIVIDE && value == 0)
			e->figure.absent = why_no_divisor(e, node, top);
		else
			top = combine(node->op, operands[node->start], top);
		operands[node->start] = top;
		value = top.value;
		if (!isfinite(value))
			e->figure.absent = node->op != OP_NUMBER ? "the result is too large" :
					   e->metric->per_core ? "the core's revision is not known" :
								 "the GPU's topology is not known";
		if (node->bounded && e->check && !e->figure.impossible)
			e->figure.impossible = find_breach(e, node->bounded, node->whole, value,
							   CHANCE_ERRORS * top.error);
	}
	if (program->estimate)
		e->figure.state = FIGURE_PARTIAL;
	e->figure.note = program->note_above && value > program->choice->limit ? program->note_above :
									       program->note;
	if (value == 0 && top.error > 0 && e->zero_note)
		e->figure.note = e->zero_note;
	e->figure.error = top.error;
	return value;
}

/* A verdict's value is the word of the first case that holds. */
static void judge(struct evaluation *e)
{
	for (unsigned int i = 0; i < e->binding->nr_programs && !e->figure.absent; i++) {
		const struct choice *choice = e->binding->programs[i].choice;
		struct figure before = e->figure;
		bool holds = run(e, i) != 0;

		if (e->figure.absent && choice->optional) {
			e->figure = before;
		} else if (holds) {
			e->figure.text = choice->verdict;
			return;
		}
	}
	e->figure.absent = e->figure.absent ?: "none of its cases holds";
}

static struct figure evaluate(const struct metric *metric, const struct counts *counts, int core,
			      bool check)
{
	struct evaluation e = {
		.metric = metric, .counts = counts, .core = core, .check = check,
		.cores = metric->per_core ? counts_cores(counts, core) : 1,
		.figure = { .coverage = 1, .samples = UINT64_MAX },
	};
	struct figure total;

	if (!metric->per_core && core != CORE_ALL && counts->plan->machine.nr_core_types > 1)
		return figure_absent(NOT_PER_CORE);
	e.cores = e.cores ?: first_core_with(metric->support, counts->plan);
	total = total_check(metric->support, e.cores);
	if (total.absent)
		return total;

	/* The core types are of one family, so their programs differ only in their notes. */
	e.binding = metric->bindings + __builtin_ctz(e.cores);
	for_each_core(i, e.cores)
		if (!e.binding->has_caveat)
			e.binding = &metric->bindings[i];
	if (metric->kind == METRIC_VERDICT)
		judge(&e);
	else
		e.figure.value = run(&e, 0);
	if (e.figure.absent)
		return figure_absent(e.figure.absent);

	if (check && !e.figure.impossible)
		e.figure.impossible = check_result(&e);
	e.figure.few = e.figure.samples < FEW_SAMPLES;
	if (e.figure.samples == UINT64_MAX)
		e.figure.samples = 0;
	return e.figure;
}

struct figure metric_evaluate(const struct metric *metric, const struct counts *counts, int core)
{
	return evaluate(metric, counts, core, true);
}

/* Samples are left alone: a row with one sample has a whole period, however briefly it ran. */
static bool is_above_cpu_clock(const struct event *cycles, const struct counts *counts, int core)
{
	const struct machine *machine = &counts->plan->machine;
	const struct event *clock = plan_find_event(counts->plan, "task-clock");
	struct figure time, count;

	/* On x86, cpufreq's highest clock may leave out the boost. */
	if (!clock || counts->sampled || machine->core_types[0].arch != CORE_ARCH_ARM64)
		return false;
	time = counts_read(counts, clock, core);
	count = counts_read(counts, cycles, core);
	return !time.absent && !count.absent && count.value >
	       (time.value + CPU_SLACK_NS) * (double)machine->cpu_max_hz / 1e9 * CPU_CLOCK_SLACK;
}

const char *event_impossible(const struct event *event, const struct counts *counts, int core)
{
	const struct plan *plan = counts->plan;

	if (event->cycles && plan->machine.cpu_max_hz && is_above_cpu_clock(event, counts, core))
		return "cannot be true: the cycles are above what the CPU's highest clock allows";
	for (unsigned int i = 0; event_is_gpu_counter(event) && i < plan->nr_reports; i++) {
		const struct report *report = plan->reports[i];

		for (unsigned int j = 0; j < report->nr_metrics; j++)
			if (report->metrics[j].sole_event == event)
				return metric_evaluate(&report->metrics[j], counts, core).impossible;
	}
	return NULL;
}
