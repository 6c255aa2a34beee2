// SPDX-License-Identifier: GPL-2.0
/*
 * changing-code MODE: runs code whose name is hard to find.
 *
 *   spin        20 million instructions in hot()
 *   calls       a million calls of a function in the C library
 *   seccomp     system calls under a long filter, which has no symbol
 *   bpf NAME... loads each as a long BPF program, runs it, and unloads it
 *   hold NAME   loads such a program, prints its id, and waits
 *   run ID      runs a program that is loaded
 *   orphan      spins in hot() for ever, after the first thread has ended
 *   sibling     prints the id of a thread; at SIGUSR1 another thread maps this
 *               program a second time, and the first runs hot() there and ends
 */
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/spin.h"

/* The idle threads of the sibling mode, which a recorder must also watch. */
#define RESTING_THREADS	200

/*
 * Both kinds of program run 10 million instructions in all. They are long, so that few
 * samples fall between two runs. A filter skips twice FILTER_JITTER instructions in a
 * random half of its runs, which keeps the runs out of step with the sampling period.
 */
#define FILTER_LENGTH	4000
#define FILTER_JITTER	96
#define FILTERS		5
#define LENGTH		(FILTERS * FILTER_LENGTH)
#define RUNS		500

static __attribute__((noinline)) void hot(void)
{
	spin(20000000);
}

/* Under its own name, the compiler would call it once. */
int getpagesize_again(void) asm("getpagesize");

static void call_library(void)
{
	for (int i = 0; i < 1000000; i++)
		getpagesize_again();
}

static void run_seccomp(void)
{
	enum { SIZE = FILTER_LENGTH + FILTER_JITTER };
	static struct sock_filter filter[SIZE] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 1, 2 * FILTER_JITTER, 0),
	};

	for (int i = 2; i < SIZE - 1; i++)
		filter[i] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_ADD, 1);
	filter[SIZE - 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	for (int i = 0; i < FILTERS; i++)
		if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ SIZE, filter }))
			err(1, "seccomp");
	for (int i = 0; i < RUNS; i++)
		syscall(SYS_getppid, random());
}

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = (int)syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "bpf");
	return result;
}

static int load_bpf(const char *name)
{
	static struct bpf_insn code[LENGTH] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K } };
	static union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER, .insn_cnt = LENGTH };

	for (int i = 1; i < LENGTH - 1; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_ADD, .imm = 1 };
	code[LENGTH - 1].code = BPF_JMP | BPF_EXIT;
	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t)"GPL";
	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", name);
	return bpf(BPF_PROG_LOAD, &attr);
}

static void run_bpf(int fd)
{
	static union bpf_attr attr;
	static char packet[64];

	attr.test.prog_fd = fd;
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = RUNS;
	bpf(BPF_PROG_TEST_RUN, &attr);
	close(fd);
}

static void hold_bpf(const char *name)
{
	static struct bpf_prog_info info;
	static union bpf_attr attr;

	attr.info.bpf_fd = load_bpf(name);
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	dprintf(STDOUT_FILENO, "%u\n", info.id);
	pause();
}

static void run_loaded_bpf(const char *id)
{
	static union bpf_attr attr;

	attr.prog_id = strtoul(id, NULL, 10);
	run_bpf(bpf(BPF_PROG_GET_FD_BY_ID, &attr));
}

static void *spin_for_ever(void *unused)
{
	for (;;)
		hot();
	return unused;
}

static pthread_barrier_t mapped;
static void (*hot_copy)(void);

static void *run_copy(void *unused)
{
	dprintf(STDOUT_FILENO, "%d\n", gettid());
	pthread_barrier_wait(&mapped);
	hot_copy();
	return unused;
}

static void *rest(void *unused)
{
	pause();
	return NULL;
}

static void map_for_sibling(void)
{
	/* The program headers follow the file's header, and code is as far in as in the file. */
	uintptr_t offset = (uintptr_t)hot - (getauxval(AT_PHDR) - sizeof(ElfW(Ehdr)));
	pthread_t thread;
	sigset_t signals;
	char *copy;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	pthread_barrier_init(&mapped, NULL, 2);
	for (int i = 0; i < RESTING_THREADS; i++)
		pthread_create(&thread, NULL, rest, NULL);
	pthread_create(&thread, NULL, run_copy, NULL);
	while (sigwaitinfo(&signals, NULL) < 0)
		;
	copy = mmap(NULL, offset + 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE,
		    open("/proc/self/exe", O_RDONLY | O_CLOEXEC), 0);
	if (copy == MAP_FAILED)
		err(1, "mmap");
	hot_copy = (void (*)(void))(copy + offset);
	pthread_barrier_wait(&mapped);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (!strcmp(mode, "spin")) {
		hot();
	} else if (!strcmp(mode, "calls")) {
		call_library();
	} else if (!strcmp(mode, "seccomp")) {
		run_seccomp();
	} else if (!strcmp(mode, "bpf")) {
		for (int i = 2; i < argc; i++)
			run_bpf(load_bpf(argv[i]));
	} else if (!strcmp(mode, "hold") && argc == 3) {
		hold_bpf(argv[2]);
	} else if (!strcmp(mode, "run") && argc == 3) {
		run_loaded_bpf(argv[2]);
	} else if (!strcmp(mode, "orphan")) {
		pthread_create(&thread, NULL, spin_for_ever, NULL);
		syscall(SYS_exit, 0);
	} else if (!strcmp(mode, "sibling")) {
		map_for_sibling();
	} else {
		errx(2, "usage: changing-code spin|calls|seccomp|bpf|hold|run|orphan|sibling");
	}
	return 0;
}
