// SPDX-License-Identifier: GPL-2.0
/*
 * synth-history FILE [WORD=VALUE...]: one run of the history's recorder, on a made-up
 * machine and with made-up clocks. In each second, the process "worker" runs for
 * 0.25 s and makes 1000 cycles, and a new "cc" runs for 0.01 s and makes 7.
 *
 *	date=SECONDS, uptime=SECONDS, boot=ID	the clocks at the start
 *	seconds=N	how long to record
 *	stride=N	take a step only every N seconds, with the counts of all of them
 *	scale=N		multiply the worker's counts
 *	busy=N		add that many busy processes, with counts of a true size
 *	event=NAME	count this in place of cache-misses
 *	jump=SECONDS	half way through, set the date forward or back by this much
 *	sleep=SECONDS	half way through, suspend for this long
 *	full=1		for the second third of the time, no file can grow
 *	crash=1		end as if by a loss of power
 *	max=MB, sysfs=DIRECTORY
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture/history/recorder.h"

#define MAX_BUSY	64

static char **arguments;

static const char *word(const char *name, const char *otherwise)
{
	for (char **at = arguments; *at; at++)
		if (!strncmp(*at, name, strlen(name)) && (*at)[strlen(name)] == '=')
			return *at + strlen(name) + 1;
	return otherwise;
}

static int64_t number(const char *name, const char *otherwise)
{
	return strtoll(word(name, otherwise), NULL, 10);
}

static struct plan *make_plan(void)
{
	static const char *const keys[] = {
		"task-clock", "cycles", "instructions", NULL, "branch-misses",
		"context-switches", "cpu-migrations", "page-faults",
	};
	struct machine machine = {};
	struct plan *plan;

	machine_add_core(&machine, "a76");
	plan = plan_new(&machine);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		plan_add_slot(plan, keys[i] ?: word("event", "cache-misses"), GROUP_ALWAYS);
	if (plan_bind(plan))
		fatal("%s", error_message());
	return plan;
}

static void gain(struct history_recorder *recorder, struct task *task, struct counts *counts, uint64_t run_ns,
		 uint64_t cycles)
{
	const uint64_t values[] = { run_ns, cycles, 2 * cycles, cycles / 100, cycles / 200 };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		counts->cells[i] = (struct cell){ .value = values[i], .counted = run_ns, .run = run_ns };
	counts->cells[ARRAY_SIZE(values)].value = 100;
	recorder_gain(task, counts, recorder);
}

static void work(struct history_recorder *recorder, struct counts *counts, const struct history_clock *now,
		 int64_t stride)
{
	static struct task worker = { .row = { .pid = 100, .comm = "worker" }, .command = "worker --fast" };
	static struct task busy[MAX_BUSY];
	static int last_pid = 1000;
	struct task cc = {
		.row = {
			.pid = ++last_pid, .comm = "cc", .flags = INVPKG_ROW_FINAL, .exit_status = 3 << 8,
			.start_ns = now->monotonic_ns - SECOND_NS / 2, .end_ns = now->monotonic_ns,
		},
		.command = "cc -c \033[7m<b>.c",
	};
	int64_t scale = stride * number("scale", "1"), nr_busy = number("busy", "0");

	gain(recorder, &worker, counts, scale * SECOND_NS / 4, scale * 1000);
	if (!nr_busy)
		gain(recorder, &cc, counts, stride * SECOND_NS / 100, stride * 7);
	for (int i = 0; i < nr_busy && i < MAX_BUSY; i++) {
		busy[i].row = (struct invpkg_row){ .pid = 200 + i, .comm = "busy" };
		busy[i].command = "busy";
		gain(recorder, &busy[i], counts, stride * (200000000 + random() % 1000000),
		     stride * (400000000 + random() % 1000000));
	}
}

static void limit_files(bool full)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ full ? 4096 : RLIM_INFINITY, RLIM_INFINITY });
}

static void advance(struct history_clock *now, int64_t awake, int64_t asleep)
{
	now->monotonic_ns += awake * SECOND_NS;
	now->boot_ns += (awake + asleep) * SECOND_NS;
	now->date_ns += (awake + asleep) * SECOND_NS;
}

int main(int argc, char **argv)
{
	struct recorder_config config = { .path = argv[1], .gpu = "" };
	struct history_clock now = {};
	int64_t seconds, stride;
	struct history_recorder *recorder;
	struct counts *counts;
	struct plan *plan;

	if (argc < 2)
		usage_error("name a file");
	signal(SIGXFSZ, SIG_IGN);
	arguments = argv + 2;
	seconds = number("seconds", "60");
	stride = number("stride", "1");
	config.max_size = number("max", "256") * 1000000;
	config.sysfs = word("sysfs", "/nonexistent");
	snprintf(now.boot_id, sizeof(now.boot_id), "%s", word("boot", "first"));
	advance(&now, number("uptime", "10"), 0);
	now.date_ns = number("date", "0") * SECOND_NS;
	plan = make_plan();
	counts = counts_new(plan);

	recorder = recorder_open(&config, &now);
	if (!recorder)
		fatal("%s", error_message());
	recorder_start(recorder, plan, &now);
	for (int64_t second = stride; second <= seconds; second += stride) {
		advance(&now, stride, second == seconds / 2 ? number("sleep", "0") : 0);
		if (second == seconds / 2)
			now.date_ns += number("jump", "0") * SECOND_NS;
		work(recorder, counts, &now, stride);
		recorder_step(recorder, &now, 0);
		/* Real time would pass here, in which the last commit ends. */
		if (second % (number("busy", "0") ? 600 : 30) == 0)
			recorder_flush(recorder);
		if (number("full", "0"))
			limit_files(second * 3 / seconds == 1);
	}
	if (number("crash", "0"))
		_exit(0);
	recorder_stop(recorder);
	recorder_close(recorder);
	free(counts);
	plan_free(plan);
	return 0;
}
