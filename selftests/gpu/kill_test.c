// SPDX-License-Identifier: GPL-2.0
/*
 * A client dies while the gate holds its job. The scheduler then looks at the
 * gate's fence with no lock, and to signal it at that moment crashes the kernel.
 *
 * The moment lasts a few instructions. A breakpoint in its middle wakes a thread
 * that keeps the dying client off its CPU, so these kernels are preemptible ones.
 * On a kernel where the client cannot be stopped there, the test fails.
 *
 * board: --kernel debug --icount --gpu t860
 * board-all: --kernel rt --icount --gpu t860
 */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "fixture.h"

#define TRACING		"/sys/kernel/tracing/"
#define VICTIM_CPU	1

#define seen(flag)	__atomic_load_n(&(flag), __ATOMIC_ACQUIRE)
#define set(flag)	__atomic_store_n(&(flag), true, __ATOMIC_RELEASE)

struct scene {
	struct gate submit;
	bool opened, closing, armed, stalled, resume;
};

static uint64_t kernel_symbol(const char *symbol)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[512], ending[64];

	must(file);
	snprintf(ending, sizeof(ending), " T %s\n", symbol);
	while (fgets(line, sizeof(line), file) && !strstr(line, ending))
		;
	must(strstr(line, ending));
	fclose(file);
	return strtoull(line, NULL, 16);
}

/* Closing waits for the held job, until a fatal signal makes it destroy the entity. */
static _Noreturn void be_victim(struct scene *scene)
{
	struct gpu_client client;

	/* On PREEMPT_RT a thread delivers the breakpoint's wake-up, and must outrank us. */
	pin_to_cpu(VICTIM_CPU);
	gpu_client_open(&client, GPU_CANARY_SIZE);
	set(scene->opened);
	gate_wait(scene->submit);
	gpu_pass_submit(&client, &(struct gpu_pass){ .slot = 1, .us = 100 }, 1);
	set(scene->closing);
	gpu_client_close(&client);
	_exit(1);
}

static _Noreturn void be_staller(struct scene *scene)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = kernel_symbol("dma_fence_remove_callback"),
		.bp_len = HW_BREAKPOINT_LEN_4,
		.sample_period = 1,
		.wakeup_events = 1,
	};
	/* A breakpoint in the kernel must belong to a CPU, not to a task. */
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, VICTIM_CPU, -1, 0);
	struct pollfd hit = { .fd = fd, .events = POLLIN };

	must(fd >= 0);
	must(mmap(NULL, 2UL * getpagesize(), PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED);
	pin_to_cpu(VICTIM_CPU);
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 2 }));
	set(scene->armed);
	must(poll(&hit, 1, -1) == 1 && hit.revents == POLLIN);
	set(scene->stalled);
	while (!seen(scene->resume))
		;
	_exit(0);
}

static void trace_holds(void)
{
	must(!run_shell("mountpoint -q " TRACING " || mount -t tracefs none " TRACING));
	must(!put_file(TRACING "events/dma_fence/filter", "driver == \"invpkg\""));
	must(!run_shell(": >" TRACING "trace"));
	must(!put_file(TRACING "events/dma_fence/enable", "1"));
}

static void stop_tracing(void)
{
	must(!put_file(TRACING "events/dma_fence/enable", "0"));
	must(!put_file(TRACING "events/dma_fence/filter", "0"));
}

static int traced(const char *event)
{
	FILE *file = fopen(TRACING "trace", "re");
	char line[512];
	int count = 0;

	must(file);
	while (fgets(line, sizeof(line), file))
		count += strstr(line, event) && strstr(line, "driver=invpkg");
	fclose(file);
	return count;
}

static char state_of(pid_t pid)
{
	char path[32], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	file = fopen(path, "re");
	must(file && fscanf(file, "%*d %*s %c", &state) == 1);
	fclose(file);
	return state;
}

TEST_F(gpu, a_dying_clients_hold_is_never_signalled)
{
	struct invpkg_session *session = gpu_session(INVPKG_SESSION_GPU_EXCLUSIVE);
	struct player *blocker = player_new(load_of(1, gpu_pass_typical(0, 100000)));
	struct scene *scene = shared_memory(sizeof(*scene));
	pid_t victim, staller;

	pin_to_cpu(0);
	scene->submit = gate_new();
	victim = fork_child();
	if (!victim)
		be_victim(scene);
	ASSERT_TRUE(eventually(seen(scene->opened)));
	staller = fork_child();
	if (!staller)
		be_staller(scene);
	ASSERT_TRUE(eventually(seen(scene->armed)));

	trace_holds();
	player_go(blocker);
	ASSERT_TRUE(eventually(tally_of(session, blocker->pid).block.busy_ns));
	gate_open(scene->submit);
	ASSERT_TRUE(eventually(seen(scene->closing) && state_of(victim) == 'D'));
	ASSERT_FALSE(seen(scene->stalled));
	ASSERT_EQ(0, kill(victim, SIGKILL));
	ASSERT_TRUE(eventually(seen(scene->stalled)));
	ASSERT_EQ('R', state_of(victim))
		TH_LOG("the client was not stopped in the middle of its death");
	ASSERT_FALSE(seen(blocker->done));

	/* The victim's turn comes now, and the gate lets go of its hold. */
	player_finish(blocker);
	sleep_ms(10);
	set(scene->resume);
	EXPECT_EQ(0, wait_child(staller));
	EXPECT_EQ(128 + SIGKILL, wait_child(victim));
	EXPECT_TRUE(player_end(blocker));
	stop_tracing();

	/* The blocker's job was held while the counters started. */
	EXPECT_EQ(2, traced("dma_fence_init"));
	EXPECT_EQ(1, traced("dma_fence_signaled"));
	EXPECT_EQ(2, traced("dma_fence_destroy"));
	EXPECT_TRUE(session_counts_exactly(session));
}

TEST_HARNESS_MAIN
