/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells which function of the kernel, a kernel module or a BPF program was at an address
 * at a given time.
 */
#ifndef CAPTURE_KERNEL_CODE_H
#define CAPTURE_KERNEL_CODE_H

#include <stdbool.h>
#include <stdint.h>

struct kernel_code;

/* Why an address has no name. */
enum unnamed {
	UNNAMED_USER_EVENT,
	UNNAMED_HIDDEN,
	UNNAMED_MODULE_CHANGE,
	UNNAMED_UNLISTED,
	NR_UNNAMED
};

struct kernel_function {
	/*
	 * A name in brackets, such as "[kernel]". The strings last until the next
	 * kernel_code_*() call.
	 */
	const char *module;
	/* If this is NULL, @why tells why. */
	const char *name;
	enum unnamed why;
	/* For the kernel's own code, which never changes, the function's start; else 0. */
	uint64_t start;
};

/*
 * Read the symbols, which is slow. @root is where proc and sys are: "" but in
 * tests. BPF programs are named only if the caller @follows_bpf, and so will
 * pass each load and unload on to kernel_code_bpf().
 */
struct kernel_code *kernel_code_open(const char *root, bool follows_bpf);
void kernel_code_close(struct kernel_code *code);

/*
 * Notice kernel modules that came or went. Call this after the samples were taken and
 * before looking them up. The caller promises to look up none from before @oldest_ns.
 */
void kernel_code_look(struct kernel_code *code, uint64_t oldest_ns);
/*
 * A BPF program was loaded or, if @name is NULL, unloaded. Calls of this and of
 * kernel_code_find() must come in order of time.
 */
void kernel_code_bpf(struct kernel_code *code, uint64_t start, uint64_t size, const char *name);
/* Some loads and unloads were missed, so no BPF program that we know can be trusted. */
void kernel_code_forget_bpf(struct kernel_code *code);

/* @time_ns is on CLOCK_MONOTONIC. */
struct kernel_function kernel_code_find(struct kernel_code *code, uint64_t address, uint64_t time_ns);

#endif
