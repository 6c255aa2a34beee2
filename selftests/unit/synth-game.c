// SPDX-License-Identifier: GPL-2.0
/*
 * synth-game FILE SCENE [SETTING=VALUE...]
 *
 * Writes the recording of a game on a Mali-G52 MP2 at 500 MHz: 60 frames of 20 ms,
 * each with a main pass of 7 ms that keeps the core active throughout. Scenes:
 *
 *	copies	two copy passes of 1 ms follow: 270 M core cycles in all
 *	stalls	none do, but in frames 20 to 39 the same pass takes 15 ms, as reads
 *		are slow: 287 M
 *	heavy	the main pass takes 10 ms because it does more of everything: 300 M
 *	gaps	as "copies", but the GPU is shared at 100-103 ms, loses its counts at
 *		200-202 ms and is off at 310-320 ms, and samples are lost at 500-501 ms
 *
 * Settings: gpu, core, reports, name, mhz, frames, coverage in percent, and draws.
 * With that, a frame has so many samples of 1000 cycles in draw(), and ten in update(),
 * and no other cycles.
 * For figures that cannot be true, max_hz is the GPU's highest clock, and core_percent
 * scales the core's cycles.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "capture/write/write.h"

#define MS		1000000ULL
#define FRAME_MS	20
#define CORES		2
#define BUS_BYTES	16

/* Cycles are per core. */
struct pass {
	uint64_t ms, core, arithmetic, load_store, texture, read_bytes, write_bytes, pixels;
};

static const struct pass main_pass = { 7, 3500000, 2520000, 735000, 1050000, 26880000, 13440000, 2150400 };
static const struct pass copy_pass = { 1, 500000, 50000, 0, 400000, 8601600, 8601600, 2150400 };
static const struct pass heavy_pass = { 10, 5000000, 3600000, 1050000, 1500000, 38400000, 19200000, 3072000 };

static char **arguments;
static struct writer *writer;
static struct plan *plan, *sampled;
static struct counts *counts;

static const char *setting(const char *key, const char *otherwise)
{
	for (char **argument = arguments + 3; *argument; argument++)
		if (strncmp(*argument, key, strlen(key)) == 0 && (*argument)[strlen(key)] == '=')
			return *argument + strlen(key) + 1;
	return otherwise;
}

static uint64_t number(const char *key, const char *otherwise)
{
	return strtoull(setting(key, otherwise), NULL, 10);
}

static bool scene_is(const char *scene)
{
	return strcmp(arguments[2], scene) == 0;
}

static void set(const char *key, uint64_t value)
{
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++)
		if (strcmp(plan->slots[slot].event->key, key) == 0)
			counts_cell(counts, slot, 0)->value = value;
}

/* Each kind of event ran for @run_ns, and was counted for @percent of that. */
static void set_times(enum event_kind kind, uint64_t run_ns, uint64_t percent, const char *reason)
{
	for (unsigned int slot = 0; slot < plan->nr_slots; slot++) {
		struct cell *cell = counts_cell(counts, slot, 0);

		if (plan->slots[slot].event->kind != kind)
			continue;
		cell->shared = reason ? 0 : cell->value * (100 - percent) / 100;
		cell->value = cell->value * percent / 100;
		cell->counted = run_ns * percent / 100;
		cell->run = run_ns;
		cell->reason = reason;
	}
}

/* The part of @total that falls in millisecond @ms of @pass; the parts add up exactly. */
static uint64_t part(uint64_t total, const struct pass *pass, uint64_t ms)
{
	return total * (ms + 1) / pass->ms - total * ms / pass->ms;
}

static void run_gpu(const struct pass *pass, uint64_t ms)
{
	set("gpu.gpu_active", 500000);
	set("gpu.js0_active", 500000);
	set("gpu.exec_core_active",
	    CORES * part(pass->core, pass, ms) * number("core_percent", "100") / 100);
	set("gpu.exec_instr_count", CORES * part(pass->arithmetic, pass, ms));
	set("gpu.ls_mem_read_full", CORES * part(pass->load_store, pass, ms));
	set("gpu.tex_filt_num_operations", CORES * part(pass->texture, pass, ms));
	set("gpu.l2_ext_read_beats", part(pass->read_bytes / BUS_BYTES, pass, ms));
	set(pass->core > 2 * pass->arithmetic && pass->ms > 1 ? "gpu.l2_ext_rresp_320_383" : "gpu.l2_ext_rresp_0_127",
	    part(pass->read_bytes / BUS_BYTES, pass, ms));
	set("gpu.busy_time", MS);
	set("gpu.clock_cycles", 1000 * number("mhz", "500"));
	set("gpu.l2_ext_write_beats", part(pass->write_bytes / BUS_BYTES, pass, ms));
	set("gpu.js0_tasks", part(pass->pixels / 1024, pass, ms));
	set("gpu.frag_warps", part(pass->pixels / 8, pass, ms));
	set("gpu.jobs", ms + 1 == pass->ms);
}

static void fill_gpu(uint64_t time_ms)
{
	uint64_t frame = time_ms / FRAME_MS, ms = time_ms % FRAME_MS;
	struct pass pass = scene_is("heavy") ? heavy_pass : main_pass;
	bool copies = scene_is("copies") || scene_is("gaps");

	if (scene_is("stalls") && frame >= 20 && frame < 40) {
		pass.ms = 15;
		pass.core = 7350000;
	}
	if (ms < pass.ms)
		run_gpu(&pass, ms);
	else if (copies && ms < pass.ms + 2)
		run_gpu(&copy_pass, 0);
	else
		return;
	if (scene_is("gaps") && time_ms >= 100 && time_ms < 103)
		set_times(EVENT_GPU, MS, 0, NULL);
	else if (scene_is("gaps") && time_ms >= 200 && time_ms < 202)
		set_times(EVENT_GPU, MS, 0, "the GPU was reset");
	else
		set_times(EVENT_GPU, MS, number("coverage", "100"), NULL);
}

/* The CPU runs for the first 3 ms of a frame: at an IPC of 2, then twice at 0.5. */
static void fill_cpu(uint64_t time_ms)
{
	uint64_t ms = time_ms % FRAME_MS;

	if (ms >= 3)
		return;
	set("task-clock", MS);
	set("cycles", ms ? 2000000 : 500000);
	if (sampled)
		set("cycles", ms ? 0 : 1000 * (10 + number("draws", "0")));
	set("instructions", 1000000);
	set_times(EVENT_CPU, MS, 100, NULL);
	set_times(EVENT_TASK_CLOCK, MS, 100, NULL);
}

static void make_plan(void)
{
	struct machine machine = {};

	if (machine_add_core(&machine, setting("core", "a76")) ||
	    machine_set_gpu(&machine, setting("gpu", "g52")))
		errx(1, "%s", error_message());
	machine.core_types[0].counters = 20;
	machine.gpu.cores = CORES;
	machine.gpu.l2_slices = 1;
	machine.gpu.bus_bytes = BUS_BYTES;
	plan = plan_new(&machine);
	if (plan_add_reports(plan, setting("reports", "gpu")) || plan_pack(plan))
		errx(1, "%s", error_message());
	counts = counts_new(plan);
	if (number("draws", "0")) {
		sampled = plan_new(&machine);
		plan_add_slot(sampled, "cycles", GROUP_ALWAYS);
	}
}

/* Stacks 1 and 2 are two places in update(), and stack 3 is in draw(). */
static void write_stacks(void)
{
	unsigned int module = writer_module(writer, "/bin/game", "");
	unsigned int update = writer_function(writer, module, "update");

	writer_stack(writer, 0, writer_location(writer, module, 0, update));
	writer_stack(writer, 0, writer_location(writer, module, 4, update));
	writer_stack(writer, 0, writer_location(writer, module, 8, writer_function(writer, module, "draw")));
	writer_period(writer, 0, 1000);
}

static void write_samples(unsigned int thread, uint64_t start_ns)
{
	for (uint64_t i = 0; i < 10 + number("draws", "0"); i++)
		writer_sample(writer, &(struct sample){
			.time_ns = start_ns + i, .thread = thread, .stack = i < 10 ? 1 + i % 2 : 3,
		});
	writer_coverage(writer, &(struct sample_coverage){ start_ns, start_ns + MS, 0, 0, 3 * MS, 3 * MS });
}

static void write_timeline(const char *name)
{
	struct capture_task process = { .pid = 100, .comm = name }, thread;
	unsigned int clock = writer_sensor(writer, &(struct capture_sensor){ SENSOR_GPU_FREQUENCY, "gpu" });
	unsigned int power = writer_sensor(writer, &(struct capture_sensor){ SENSOR_POWER, "vdd_gpu" });

	writer_task(writer, &process);
	thread = (struct capture_task){
		.process = process.id, .kind = TASK_THREAD, .pid = 100, .tid = 100, .comm = name,
	};
	writer_task(writer, &thread);
	for (uint64_t ms = 0, end = FRAME_MS * number("frames", "60"); ms < end; ms++) {
		uint64_t end_ns = (ms + 1) * MS;

		counts_init(counts, plan);
		fill_cpu(ms);
		fill_gpu(ms);
		writer_interval(writer, end_ns);
		writer_point(writer, process.id, counts);
		if (sampled && ms % FRAME_MS == 0)
			write_samples(thread.id, ms * MS);
		if (ms % 100 == 0) {
			writer_reading(writer, clock, ms * MS, 1e6 * (double)number("mhz", "500"));
			writer_reading(writer, power, ms * MS, 1.5);
		}
		if ((ms + 1) % FRAME_MS == 0)
			writer_span(writer, &(struct capture_span){
				.name = "frame", .thread = thread.id,
				.start_ns = end_ns - FRAME_MS * MS, .end_ns = end_ns,
			});
		if (end_ns % WRITER_BATCH_NS == 0)
			writer_begin_commit(writer);
	}
}

int main(int argc, char **argv)
{
	struct capture_header header = {
		.host = "synthetic", .kernel = "", .events = "", .interval_ns = MS,
	};

	if (argc < 3)
		errx(2, "usage: synth-game FILE SCENE [SETTING=VALUE...]");
	arguments = argv;
	header.target = setting("name", "game");
	header.reports = setting("reports", "gpu");
	make_plan();
	writer = writer_create(argv[1], true, &header, &(struct writer_plans){ plan, sampled, NULL });
	if (!writer)
		errx(1, "%s", error_message());
	if (sampled)
		write_stacks();
	writer_meta(writer, "gpu_max_hz", setting("max_hz", "0"));
	write_timeline(header.target);
	if (scene_is("gaps")) {
		writer_gap(writer, &(struct capture_gap){ GAP_GPU_OFF, 310 * MS, 320 * MS, 1 });
		writer_gap(writer, &(struct capture_gap){ GAP_LOST_SAMPLES, 500 * MS, 501 * MS, 7 });
	}
	if (writer_close(writer, NULL))
		errx(1, "%s", error_message());
	return 0;
}
