// SPDX-License-Identifier: GPL-2.0
/* invpkg explain: what a report, a metric or an event means on this hardware. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "metrics/catalog.h"
#include "options.h"
#include "output/explanation.h"

struct explain {
	struct output output;
	struct subject subject;
	char **names;
	unsigned int nr_names;
	struct explanation_writer writer;
};

/* A topic on the subject, and on each GPU that it is to be explained for. */
struct plans {
	struct plan *own;
	struct plan **gpus;
	unsigned int nr_gpus;
};

static struct plan *plan_topic(const struct machine *machine, const struct topic *topic)
{
	struct plan *plan = plan_new(machine);

	plan->keep_optional = true;
	subject_check(topic->report ? plan_add_reports(plan, topic->report) :
				      plan_add_events(plan, topic->name));
	subject_check(plan_pack(plan));
	return plan;
}

static void add_gpu_plan(struct plans *plans, const struct machine *machine,
			 const struct topic *topic)
{
	*ARRAY_APPEND(plans->gpus, plans->nr_gpus) = plan_topic(machine, topic);
}

/* Where there is no Mali, every one is explained. Its counters need not be readable. */
static struct plans plans_new(const struct subject *subject, const struct topic *topic)
{
	struct plans plans = { .own = plan_topic(&subject->machine, topic) };
	struct machine machine = subject->machine;
	struct catalog models = {};

	if (gpu_type_title(&machine.gpu)) {
		machine.gpu.absent[0] = '\0';
		add_gpu_plan(&plans, &machine, topic);
		return plans;
	}
	subject_check(catalog_add_gpus(&models));
	for (unsigned int i = 0; i < models.nr; i++) {
		subject_check(machine_set_gpu(&machine, models.items[i].name));
		add_gpu_plan(&plans, &machine, topic);
	}
	catalog_free(&models);
	return plans;
}

static void plans_free(struct plans *plans)
{
	for (unsigned int i = 0; i < plans->nr_gpus; i++)
		plan_free(plans->gpus[i]);
	free(plans->gpus);
	plan_free(plans->own);
}

static void add_derivation(struct explanation *explanation, struct plan *plan, unsigned int core,
			   const char *hardware)
{
	struct derivation derivation;

	derivation = metric_derivation(plan, plan_find_metric(plan, explanation->name), core);
	explanation_add(explanation, hardware, derivation.formula, derivation.note,
			derivation.absent, derivation.estimate);
}

static void explain_metric(struct explain *explain, const struct plans *plans,
			   const struct metric *metric)
{
	const struct machine *machine = &plans->own->machine;
	struct explanation explanation = {
		.kind = "metric", .name = metric->name, .title = metric->title,
		.unit = metric->unit, .label = metric->label, .help = metric->help,
	};

	for (unsigned int i = 0; metric->per_core && i < machine->nr_core_types; i++)
		add_derivation(&explanation, plans->own, i,
			       core_type_title(&machine->core_types[i]));
	for (unsigned int i = 0; !metric->per_core && i < plans->nr_gpus; i++)
		add_derivation(&explanation, plans->gpus[i], 0,
			       gpu_type_title(&plans->gpus[i]->machine.gpu));
	explanation_write(&explain->writer, &explanation);
}

static void explain_report(struct explain *explain, const struct plans *plans)
{
	const struct report *report = plans->own->reports[0];
	char *help = xasprintf("%s%s%s", report->help, report->footer[0] ? " " : "",
			       report->footer);
	struct explanation explanation = {
		.kind = "report", .name = report->name, .title = report->title, .help = help
	};

	explanation_write(&explain->writer, &explanation);
	free(help);
	for (unsigned int i = 0; i < report->nr_metrics; i++)
		explain_metric(explain, plans, &report->metrics[i]);
}

static char *describe_code(const struct event *event, const struct event_code *code)
{
	static const char *const sums[NR_GPU_BLOCKS] = {
		[GPU_BLOCK_FRONT_END] = "", [GPU_BLOCK_TILER] = "",
		[GPU_BLOCK_MEMORY] = ", summed over the L2 slices",
		[GPU_BLOCK_SHADER] = ", summed over the shader cores",
	};

	if (code->absent)
		return NULL;
	if (event_is_gpu_counter(event))
		return xasprintf("counter %u of the %s block%s", event->gpu_index,
				 gpu_block_name(event->gpu_block), sums[event->gpu_block]);
	if (code->type != PERF_TYPE_RAW)
		return xstrdup("whichever event the kernel maps it to");
	return xasprintf("%s (r%" PRIx64 ")", code->name ?: "a raw code", code->config);
}

static void add_code(struct explanation *explanation, struct plan *plan, unsigned int core,
		     const char *hardware)
{
	const struct event *event = plan->events[0];
	char *code = describe_code(event, &event->code[core]);

	if (!explanation->help[0])
		explanation->help = event_description(plan, event, core, &explanation->label);
	explanation_add(explanation, hardware, code, NULL, event->code[core].absent, false);
	free(code);
}

static void explain_event(struct explain *explain, const struct plans *plans)
{
	const struct machine *machine = &plans->own->machine;
	const struct event *event = plans->own->events[0];
	struct explanation explanation = {
		.kind = "event", .name = event->key, .unit = event->unit
	};

	explanation.help = event_description(plans->own, event, 0, &explanation.label);
	for (unsigned int i = 0; event_is_cpu_counter(event) && i < machine->nr_core_types; i++)
		add_code(&explanation, plans->own, i, core_type_title(&machine->core_types[i]));
	for (unsigned int i = 0; event_is_gpu_counter(event) && i < plans->nr_gpus; i++)
		if (plans->nr_gpus == 1 || !plans->gpus[i]->events[0]->absent)
			add_code(&explanation, plans->gpus[i], 0,
				 gpu_type_title(&plans->gpus[i]->machine.gpu));
	explanation_write(&explain->writer, &explanation);
}

static void explain_topic(struct explain *explain, const struct topic *topic)
{
	struct plans plans = plans_new(&explain->subject, topic);

	if (topic->kind == TOPIC_REPORT)
		explain_report(explain, &plans);
	else if (topic->kind == TOPIC_METRIC)
		explain_metric(explain, &plans, plan_find_metric(plans.own, topic->name));
	else
		explain_event(explain, &plans);
	plans_free(&plans);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct explain *explain = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &explain->subject;
		state->child_inputs[1] = &explain->output;
		return 0;
	case ARGP_KEY_ARG:
		explain->names[explain->nr_names++] = arg;
		return 0;
	case ARGP_KEY_NO_ARGS:
		usage_error("name a report, a metric or an event; 'invpkg list' shows them");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int cmd_explain(int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &subject_argp }, { .argp = &output_argp }, {}
	};
	static const struct argp argp = {
		.parser = parse_option, .args_doc = "NAME...", .children = children,
		.doc = "Say what a report, a metric or an event means, and its formula here.",
	};
	struct explain explain = { .names = xcalloc(argc, sizeof(char *)) };
	struct topic *topics = xcalloc(argc, MAX_TOPICS * sizeof(*topics));
	struct plan *plan;
	int nr = 0;

	parse_options(&argp, argc, argv, &explain);
	plan = plan_new(&explain.subject.machine);
	for (unsigned int i = 0; i < explain.nr_names; i++)
		nr += subject_check(catalog_find_topics(plan, explain.names[i], topics + nr));
	output_open_paged(&explain.output);
	explanation_begin(&explain.writer, &explain.output);
	for (int i = 0; i < nr; i++)
		explain_topic(&explain, &topics[i]);
	explanation_end(&explain.writer);
	output_close(&explain.output);
	plan_free(plan);
	free(topics);
	free(explain.names);
	return 0;
}
