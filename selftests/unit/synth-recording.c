// SPDX-License-Identifier: GPL-2.0
/*
 * synth-recording FILE SECONDS CPUS [NAME]
 *
 * Writes the recording of the dcache report that a board with A55 and A76 cores
 * would give, with a busy process on each CPU. In every millisecond, process n
 * (from 0, with pid 100 + n) runs 1,000,000 + n instructions and takes eight
 * samples. A frame lasts 16 ms. NAME names the first process, its region, its
 * functions, its program and its source file.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/write/write.h"

#define MS		1000000ULL
#define MAX_CPUS	64
#define SAMPLES_PER_MS	8
#define LOCATIONS	20000
#define FUNCTIONS	2000
#define FRAME_MS	16

static struct writer *writer;
static struct plan *plan, *sampled;
static struct capture_task processes[MAX_CPUS], threads[MAX_CPUS];
static unsigned int nr_cpus, sensor;
static const char *name = "worker";

static void make_plans(void)
{
	struct machine machine = {};

	if (machine_add_core(&machine, "a55") || machine_add_core(&machine, "a76"))
		errx(1, "%s", error_message());
	machine.core_types[0].counters = 3;
	machine.core_types[1].counters = 3;
	plan = plan_new(&machine);
	sampled = plan_new(&machine);
	if (plan_add_reports(plan, "dcache") || plan_pack(plan))
		errx(1, "%s", error_message());
	for (unsigned int i = 0; i < plan->nr_events; i++)
		if (plan->events[i]->kind == EVENT_CPU && !plan->events[i]->absent)
			plan_add_slot(sampled, plan->events[i]->key, GROUP_ALWAYS);
}

static void write_tables(void)
{
	unsigned int module = writer_module(writer, name, "");

	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		processes[cpu] = (struct capture_task){ .pid = 100 + (int)cpu, .comm = cpu ? "worker" : name };
		writer_task(writer, &processes[cpu]);
		threads[cpu] = processes[cpu];
		threads[cpu].id = 0;
		threads[cpu].kind = TASK_THREAD;
		threads[cpu].tid = threads[cpu].pid;
		writer_task(writer, &threads[cpu]);
	}
	for (unsigned int i = 0; i < FUNCTIONS; i++) {
		char function[256];

		snprintf(function, sizeof(function), "%s_%u", name, i);
		writer_function(writer, module, function);
	}
	for (unsigned int i = 0; i < LOCATIONS; i++) {
		unsigned int location = writer_location(writer, module, 4ULL * i, 1 + i % FUNCTIONS);

		writer_line(writer, location, name, 1 + i);
		writer_stack(writer, i / 2, location);
	}
	for (unsigned int slot = 0; slot < sampled->nr_slots; slot++)
		writer_period(writer, slot, 100003);
	sensor = writer_sensor(writer, &(struct capture_sensor){ SENSOR_TEMPERATURE, name });
}

static unsigned int core_of(unsigned int cpu)
{
	return cpu >= nr_cpus / 2;
}

static void write_point(struct counts *counts, uint64_t ms, unsigned int cpu)
{
	counts_init(counts, plan);
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		const struct event *event = plan->slots[slot].event;
		struct cell *cell = counts_cell(counts, slot, core_of(cpu));
		unsigned int group = plan->slots[slot].group;

		cell->run = MS;
		if (group && group != 1 + ms / 4 % plan->nr_groups)
			continue;
		cell->counted = MS;
		if (event->kind == EVENT_TASK_CLOCK)
			cell->value = MS;
		else if (event->fixed)
			cell->value = strcmp(event->key, "cycles") ? 1000000 + cpu : 2000000;
		else
			cell->value = 100000 + random() % 50000;
	}
	writer_point(writer, processes[cpu].id, counts);
	writer_point(writer, threads[cpu].id, counts);
}

static void write_samples(uint64_t ms)
{
	for (unsigned int i = 0; i < SAMPLES_PER_MS * nr_cpus; i++)
		writer_sample(writer, &(struct sample){
			.time_ns = ms * MS + i * MS / SAMPLES_PER_MS / nr_cpus,
			.thread = threads[i % nr_cpus].id,
			.slot = (2 * (ms / 4) + i / nr_cpus % 2) % sampled->nr_slots,
			.core = core_of(i % nr_cpus),
			.stack = 1 + random() % LOCATIONS,
		});
}

static void end_batch(uint64_t end_ns)
{
	uint64_t start_ns = end_ns - WRITER_BATCH_NS, run_ns = WRITER_BATCH_NS * nr_cpus / 2;

	for (unsigned int i = 0; i < 2 * sampled->nr_slots; i++)
		writer_coverage(writer, &(struct sample_coverage){
			start_ns, end_ns, i / 2, i % 2, 2 * run_ns / sampled->nr_slots, run_ns
		});
	writer_reading(writer, sensor, start_ns, 50);
	writer_span(writer, &(struct capture_span){
		.name = name, .thread = threads[nr_cpus - 1].id, .start_ns = start_ns, .end_ns = end_ns,
	});
	writer_begin_commit(writer);
}

static void write_millisecond(struct counts *counts, uint64_t ms)
{
	uint64_t end_ns = (ms + 1) * MS;

	writer_interval(writer, end_ns);
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		write_point(counts, ms, cpu);
	write_samples(ms);
	if ((ms + 1) % FRAME_MS == 0)
		writer_span(writer, &(struct capture_span){
			.name = "frame",
			.thread = threads[0].id,
			.start_ns = end_ns - FRAME_MS * MS,
			.end_ns = end_ns,
		});
	if (end_ns % WRITER_BATCH_NS == 0)
		end_batch(end_ns);
}

int main(int argc, char **argv)
{
	struct capture_header header = {
		.host = "synthetic", .kernel = "", .events = "", .reports = "dcache",
		.interval_ns = MS, .stacks = true,
	};
	struct counts *counts;

	nr_cpus = argc >= 4 ? strtoul(argv[3], NULL, 10) : 0;
	if (nr_cpus < 2 || nr_cpus > MAX_CPUS)
		errx(2, "usage: synth-recording FILE SECONDS CPUS [NAME]");
	name = argv[4] ?: name;
	header.target = name;
	make_plans();
	writer = writer_create(argv[1], true, &header, &(struct writer_plans){ plan, sampled, NULL });
	if (!writer)
		errx(1, "%s", error_message());
	write_tables();
	counts = counts_new(plan);
	for (uint64_t ms = 0, end = 1000 * strtoull(argv[2], NULL, 10); ms < end; ms++)
		write_millisecond(counts, ms);
	free(counts);
	if (writer_close(writer, NULL))
		errx(1, "%s", error_message());
	return 0;
}
