// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/process.h"

void give_up(const char *what, const char *file, int line)
{
	fprintf(stderr, "# %s:%d: cannot go on: %s (errno: %m)\n", file, line, what);
	_exit(EXIT_FAILURE);
}

void sleep_ms(unsigned int ms)
{
	usleep(ms * 1000);
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

bool full_size(void)
{
	return getenv("INVPKG_TEST_FULL");
}

bool board_has(const char *option)
{
	return strstr(getenv("INVPKG_BOARD") ?: "", option);
}

int cpu_count(void)
{
	return (int)sysconf(_SC_NPROCESSORS_CONF);
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(!sched_setaffinity(0, sizeof(set), &set));
}

void unpin(void)
{
	cpu_set_t set;

	memset(&set, 0xff, sizeof(set));
	must(!sched_setaffinity(0, sizeof(set), &set));
}

void become_user(uid_t uid)
{
	int death_signal;

	must(!prctl(PR_GET_PDEATHSIG, &death_signal));
	must(!setgroups(0, NULL));
	must(!setresgid(uid, uid, uid));
	must(!setresuid(uid, uid, uid));
	/* A change of user clears both. */
	must(!prctl(PR_SET_DUMPABLE, 1));
	must(!prctl(PR_SET_PDEATHSIG, death_signal));
}

pid_t fork_child(void)
{
	pid_t pid;

	fflush(NULL);
	pid = fork();
	must(pid >= 0);
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

int wait_child(pid_t pid)
{
	int status;

	must(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) > 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void kill_child(pid_t pid)
{
	must(pid > 0 && !kill(pid, SIGKILL));
	wait_child(pid);
}

int run_shell(const char *format, ...)
{
	char *command;
	va_list args;
	pid_t pid;

	va_start(args, format);
	must(vasprintf(&command, format, args) >= 0);
	va_end(args);

	pid = fork_child();
	if (!pid) {
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	free(command);
	return wait_child(pid);
}

int put_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

long long file_number(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	long long number = -1;
	char line[1024];

	if (!file)
		return -1;
	while (fgets(line, sizeof(line), file)) {
		const char *found = strstr(line, key);

		if (found) {
			found += strlen(key);
			number = strtoll(found + strspn(found, " \t:"), NULL, 10);
			break;
		}
	}
	fclose(file);
	return number;
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	must(memory != MAP_FAILED);
	return memory;
}

struct gate gate_new(void)
{
	struct gate gate = { eventfd(0, EFD_SEMAPHORE | EFD_CLOEXEC) };

	must(gate.fd >= 0);
	return gate;
}

void gate_open(struct gate gate)
{
	must(!eventfd_write(gate.fd, 1));
}

void gate_wait(struct gate gate)
{
	eventfd_t value;

	must(!TEMP_FAILURE_RETRY(eventfd_read(gate.fd, &value)));
}

void set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	must(!put_file(path, online ? "1" : "0"));
}

long long process_number(pid_t pid, const char *file, const char *key)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return file_number(path, key);
}

uint64_t test_seed(void)
{
	uint64_t seed = strtoull(getenv("INVPKG_TEST_SEED") ?: "1", NULL, 0);

	fprintf(stderr, "# INVPKG_TEST_SEED=%llu\n", (unsigned long long)seed);
	return seed;
}
