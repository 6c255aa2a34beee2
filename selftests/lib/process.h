/* SPDX-License-Identifier: GPL-2.0 */
/* Processes, CPUs and files, for tests. */
#ifndef SELFTESTS_PROCESS_H
#define SELFTESTS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define UID_USER	1000
#define UID_OTHER	1001

/*
 * For steps that only prepare a test: if @ok is false, says where and why, and
 * ends the process with a failure.
 */
#define must(ok)	((ok) ? (void)0 : give_up(#ok, __FILE__, __LINE__))
_Noreturn void give_up(const char *what, const char *file, int line);

/* Polls for at least a minute, and yields whether @condition came true. */
#define eventually(condition) ({				\
	int tries_ = 12000;					\
								\
	while (tries_ && !(condition)) {			\
		sleep_ms(5);					\
		tries_--;					\
	}							\
	tries_ > 0;						\
})

void sleep_ms(unsigned int ms);
uint64_t monotonic_ns(void);

/* Whether to run at full size: INVPKG_TEST_FULL is set. */
bool full_size(void);

/* Prints and returns the seed for random choices: INVPKG_TEST_SEED, or 1. */
uint64_t test_seed(void);

/* Whether this is the emulated board, started with @option. */
bool board_has(const char *option);

/* CPUs that are present, online or not. */
int cpu_count(void);
void pin_to_cpu(int cpu);
void unpin(void);
void set_cpu_online(int cpu, bool online);

/* Takes @uid as every user and group id, with no capabilities; stays dumpable. */
void become_user(uid_t uid);

/* fork(), but the child is killed if its parent ends first. */
pid_t fork_child(void);

/* The exit code of the child, or 128 plus the signal that ended it. */
int wait_child(pid_t pid);
void kill_child(pid_t pid);

/* Runs a shell command, and returns as wait_child() does. */
int run_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns 0 or a negative errno value. */
int put_file(const char *path, const char *text);

/* The number after the first @key in a text file, or -1. @key may be "". */
long long file_number(const char *path, const char *key);

/* The same, of a file in the directory of @pid in /proc. */
long long process_number(pid_t pid, const char *file, const char *key);

/* Zeroed memory that children share with their parent. */
void *shared_memory(size_t size);

/* A one-way signal between processes: each gate_open() lets one gate_wait() return. */
struct gate {
	int fd;
};

struct gate gate_new(void);
void gate_open(struct gate gate);
void gate_wait(struct gate gate);

#endif /* SELFTESTS_PROCESS_H */
