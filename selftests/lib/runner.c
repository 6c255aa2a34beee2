// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/process.h"
#include "lib/runner.h"
#include "lib/spin.h"

struct runner_job {
	uint64_t instructions;
	uint64_t passes;
};

/* Inline on Arm, so that a job has no more than a few instructions around it. */
static inline void stop_self(pid_t pid)
{
#ifdef __aarch64__
	register long x0 asm("x0") = pid;
	register long x1 asm("x1") = SIGSTOP;
	register long x8 asm("x8") = SYS_kill;

	asm volatile("svc #0" : "+r" (x0) : "r" (x1), "r" (x8) : "memory");
#elif defined(__arm__)
	register long r0 asm("r0") = pid;
	register long r1 asm("r1") = SIGSTOP;

	/* r7 may be the frame pointer, which a constraint cannot name. */
	asm volatile("mov ip, r7\nmov r7, %2\nsvc #0\nmov r7, ip"
		     : "+r" (r0) : "r" (r1), "i" (SYS_kill) : "ip", "memory");
#else
	kill(pid, SIGSTOP);
#endif
}

static inline void mix(uint64_t passes, uint64_t *word)
{
#ifdef __aarch64__
	asm volatile("1:\n"
		     ".rept %c2\n	ldr	x1, [%1]\n.endr\n"
		     ".rept %c3\n	str	xzr, [%1]\n.endr\n"
		     ".rept %c4\n	add	v0.4s, v0.4s, v0.4s\n.endr\n"
		     ".rept %c5\n	fneg	d1, d1\n.endr\n"
		     ".rept %c6\n	dmb	ish\n.endr\n"
		     ".rept %c7\n	dsb	ish\n.endr\n"
		     "	subs	%0, %0, #1\n"
		     "	b.ne	1b\n"
		     : "+r" (passes)
		     : "r" (word), "i" (MIX_LOADS), "i" (MIX_STORES), "i" (MIX_SIMD),
		       "i" (MIX_FLOATS), "i" (MIX_DMBS), "i" (MIX_DSBS)
		     : "x1", "v0", "v1", "cc", "memory");
#endif
}

static void serve(const struct runner_job *job)
{
	pid_t pid = getpid();
	uint64_t word;

	for (;;) {
		stop_self(pid);
		if (job->passes)
			mix(job->passes, &word);
		else
			spin(job->instructions);
	}
}

static void move_to_cpu(pid_t pid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	/* The task may have ended, or the CPU be offline. */
	sched_setaffinity(pid, sizeof(set), &set);
}

static pid_t fork_on(int cpu)
{
	pid_t pid = fork_child();

	if (!pid && cpu >= 0)
		pin_to_cpu(cpu);
	return pid;
}

struct runner runner_start(int cpu)
{
	struct runner runner = { .job = shared_memory(sizeof(*runner.job)) };

	runner.pid = fork_on(cpu);
	if (!runner.pid)
		serve(runner.job);
	runner_wait(runner);

	/* The first jobs take the page faults. */
	runner_mix(runner, 1);
	runner_wait(runner);
	runner_run(runner, 1000);
	return runner;
}

void runner_stop(struct runner runner)
{
	kill_child(runner.pid);
	munmap(runner.job, sizeof(*runner.job));
}

void runner_move(struct runner runner, int cpu)
{
	move_to_cpu(runner.pid, cpu);
}

void runner_spin(struct runner runner, uint64_t instructions)
{
	*runner.job = (struct runner_job){ .instructions = instructions };
	must(!kill(runner.pid, SIGCONT));
}

void runner_mix(struct runner runner, uint64_t passes)
{
	*runner.job = (struct runner_job){ .passes = passes };
	must(!kill(runner.pid, SIGCONT));
}

void runner_wait(struct runner runner)
{
	int status;

	must(waitpid(runner.pid, &status, WUNTRACED) > 0 && WIFSTOPPED(status));
}

int runner_done(struct runner runner)
{
	int status;

	return waitpid(runner.pid, &status, WUNTRACED | WNOHANG);
}

void runner_run(struct runner runner, uint64_t instructions)
{
	runner_spin(runner, instructions);
	runner_wait(runner);
}

pid_t start_hog(int cpu)
{
	pid_t pid = fork_on(cpu);

	if (pid)
		return pid;
	for (;;)
		spin(1000000);
}

/* Real-time priority makes each wake-up preempt the task under test. */
static pid_t fork_urgent(int cpu)
{
	struct sched_param priority = { .sched_priority = 1 };
	pid_t pid = fork_on(cpu);

	must(!pid || !sched_setscheduler(pid, SCHED_FIFO, &priority));
	return pid;
}

pid_t start_waker(int cpu, unsigned int period_us)
{
	pid_t pid = fork_urgent(cpu);

	if (pid)
		return pid;
	for (;;) {
		spin(5000);
		usleep(period_us);
	}
}

pid_t start_mover(pid_t target, unsigned int period_us)
{
	int cpus = cpu_count();
	pid_t pid = fork_urgent(-1);

	if (pid)
		return pid;
	for (int cpu = 0;; cpu = (cpu + 1) % cpus) {
		move_to_cpu(target, cpu);
		usleep(period_us);
	}
}

/* Tests and the benchmark are in directories beside workloads/. */
static char **loop_command(uint64_t instructions)
{
	static char path[PATH_MAX + 32], count[24];
	static char *command[3] = { path, count, NULL };
	char program[PATH_MAX] = "";

	if (!*path) {
		must(readlink("/proc/thread-self/exe", program, sizeof(program) - 1) > 0);
		snprintf(path, sizeof(path), "%s/../workloads/loop", dirname(program));
	}
	snprintf(count, sizeof(count), "%" PRIu64, instructions);
	return command;
}

void exec_loop(uint64_t instructions)
{
	char **command = loop_command(instructions);

	execv(command[0], command);
	perror(command[0]);
	_exit(127);
}

pid_t spawn_loop(uint64_t instructions)
{
	char **command = loop_command(instructions);
	pid_t pid = vfork(); /* NOLINT: copying our memory would cost more than the child */

	if (!pid) {
		execve(command[0], command, command + 2);
		_exit(127);
	}
	must(pid > 0);
	return pid;
}

pid_t start_loop(uint64_t instructions, int cpu)
{
	pid_t pid = fork_on(cpu);

	if (!pid)
		exec_loop(instructions);
	return pid;
}
