// SPDX-License-Identifier: GPL-2.0
/* Writes sums by label in Prometheus' text format. */
#include "prometheus.h"

enum cell_part { VALUE, NANOSECONDS, COUNTED_NS };

static const struct family {
	const char *name;
	/* The family shows this software event, or with NULL all of the CPU's hardware events. */
	const char *event;
	enum cell_part part;
	const char *help;
} families[] = {
	{ "cpu_seconds", "task-clock", NANOSECONDS, "Time on a CPU." },
	{ "cpu_events", NULL, VALUE, "Hardware events as counted, never scaled." },
	{ "cpu_events_counted_seconds", NULL, COUNTED_NS,
	  "The part of the time on a CPU in which the event was counted." },
	{ "context_switches", "context-switches", VALUE, "Context switches." },
	{ "cpu_migrations", "cpu-migrations", VALUE, "Moves between CPUs." },
	{ "page_faults", "page-faults", VALUE, "Page faults, minor and major." },
	{ "gpu_jobs", "gpu.jobs", VALUE, "GPU jobs that have ended." },
	{ "gpu_job_latency_seconds", "gpu.latency", NANOSECONDS,
	  "Time from queueing to the end, summed over the jobs. It is not GPU use." },
};

static bool family_shows(const struct family *family, const struct event *event)
{
	return family->event ? event_is(event, family->event) : event_is_cpu_counter(event);
}

static bool family_in_plan(const struct family *family, const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (family_shows(family, plan->events[i]))
			return true;
	return false;
}

static void put_header(FILE *file, const char *name, const char *help)
{
	fprintf(file, "# HELP invpkg_%s_total %s\n# TYPE invpkg_%s_total counter\n", name, help, name);
}

static void put_label(FILE *file, char separator, const char *label, const char *value)
{
	fprintf(file, "%c%s=\"", separator, label);
	for (; *value; value++) {
		if (*value == '\\' || *value == '"' || *value == '\n')
			fputc('\\', file);
		fputc(*value == '\n' ? 'n' : *value, file);
	}
	fputc('"', file);
}

static void put_value(FILE *file, const struct cell *cell, enum cell_part part)
{
	unsigned long long value = part == COUNTED_NS ? cell->counted : cell->value;

	if (part == VALUE)
		fprintf(file, "} %llu\n", value);
	else
		fprintf(file, "} %llu.%09llu\n", value / NSEC_PER_SEC, value % NSEC_PER_SEC);
}

static void put_slot(FILE *file, const struct family *family, const struct label_sum *sum,
		     const char *label, unsigned int slot)
{
	const struct plan *plan = sum->counts->plan;
	const struct event *event = plan->slots[slot].event;
	bool per_core = event_is_per_core(event);

	for (unsigned int core = 0; core < (per_core ? plan->machine.nr_core_types : 1); core++) {
		const struct cell *cell = counts_cell(sum->counts, slot, core);

		/* What was never counted has no series, where a 0 would be a wrong number. */
		if (event_is_cpu_counter(event) && family->part == VALUE && !cell->counted)
			continue;
		if (event->scope == SCOPE_GPU && counts_read(sum->counts, event, CORE_ALL).absent)
			continue;
		fprintf(file, "invpkg_%s_total", family->name);
		put_label(file, '{', label, sum->name);
		if (per_core)
			put_label(file, ',', "core_type", plan->machine.core_types[core].name);
		if (event_is_cpu_counter(event))
			put_label(file, ',', "event", event->key);
		put_value(file, cell, family->part);
	}
}

static void put_family(FILE *file, const struct family *family, const struct label_sums *sums,
		       const char *label)
{
	const struct plan *plan = sums->entries[0]->counts->plan;

	if (!family_in_plan(family, plan))
		return;
	put_header(file, family->name, family->help);
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		const struct event *event = plan->slots[slot].event;
		bool repeated = false;

		/* node_exporter refuses a whole file over one series that stands twice. */
		for (unsigned int earlier = 0; earlier < slot; earlier++)
			repeated |= plan->slots[earlier].event == event;
		for (size_t i = 0; family_shows(family, event) && !repeated && i < sums->count; i++)
			put_slot(file, family, sums->entries[i], label, slot);
	}
}

void prometheus_write(FILE *file, const struct label_sums *sums, const char *label, uint64_t lost)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		put_family(file, &families[i], sums, label);
	put_header(file, "exits", "Processes that ended while the exporter ran.");
	for (size_t i = 0; i < sums->count; i++) {
		fputs("invpkg_exits_total", file);
		put_label(file, '{', label, sums->entries[i]->name);
		fprintf(file, "} %llu\n", (unsigned long long)sums->entries[i]->exits);
	}
	put_header(file, "lost_exits", "Processes whose last counts the exporter was too slow to take.");
	fprintf(file, "invpkg_lost_exits_total %llu\n", (unsigned long long)lost);
}
