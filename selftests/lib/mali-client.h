/* SPDX-License-Identifier: GPL-2.0 */
/* A panfrost client that builds its own jobs. A failing system call exits. */
#ifndef SELFTESTS_MALI_CLIENT_H
#define SELFTESTS_MALI_CLIENT_H

#include <stdbool.h>
#include <stddef.h>

#include "board/qemu/mali-test.h"

/* panfrost WARNs when one file has four jobs on the GPU. */
#define GPU_MAX_DEPTH	3
#define GPU_MAX_CHAIN	16
#define GPU_MAX_PASSES	16
#define GPU_CANARY_SIZE	16384

struct gpu_buffer {
	uint32_t handle;
	uint64_t address;	/* on the GPU */
	void *data;
	size_t size;
};

struct gpu_job {
	struct mali_job_header header;
	union {
		uint32_t payload[56];
		struct mali_work work;
	};
};

struct gpu_client {
	int fd;
	bool valhall;
	struct gpu_buffer canary;
	struct gpu_buffer chains[GPU_MAX_DEPTH];
	unsigned long submitted;
};

/* A chain of equal jobs. Each takes @us and has these costs. */
struct gpu_pass {
	unsigned int slot;	/* 0 is the fragment queue */
	unsigned int chain;	/* 0 means 1 */
	uint64_t us;
	bool hangs;
	bool null;		/* plain NULL jobs, as any real Mali runs them */
	uint64_t cost[MALI_COSTS];
};

/* Frames of passes. */
struct gpu_load {
	struct gpu_pass passes[GPU_MAX_PASSES];
	unsigned int nr_passes;
	unsigned long frames;	/* 0 for no limit */
	double seconds;		/* likewise */
	double rate;		/* frames a second; 0 for flat out */
	unsigned int depth;	/* passes in flight; 0 means 1 */
	bool (*stop)(void);	/* optional; asked before each frame */
};

struct gpu_result {
	unsigned long frames;
	unsigned long missed;	/* ticks of @rate at which a frame was still running */
	double seconds;
};

struct gpu_buffer gpu_buffer_create(int fd, size_t size);

/* Names @fd's address space after this process, in a buffer of known bytes. */
struct gpu_buffer gpu_canary_create(int fd, size_t size);
bool gpu_canary_intact(const struct gpu_buffer *canary);

/* The canary lands at 32 MiB, where every client has its first buffer. */
void gpu_client_open(struct gpu_client *client, size_t canary_size);
void gpu_client_close(struct gpu_client *client);

/* Returns a blank job at position @index of a chain in @buffer. */
struct gpu_job *gpu_job_add(const struct gpu_client *client, const struct gpu_buffer *buffer,
			    unsigned int index, enum mali_job_type type);
void gpu_submit(const struct gpu_client *client, const struct gpu_buffer *buffer,
		uint64_t address, unsigned int slot);
void gpu_wait(const struct gpu_client *client, const struct gpu_buffer *buffer);

/* Submits @pass once fewer than @depth are in flight. */
void gpu_pass_submit(struct gpu_client *client, const struct gpu_pass *pass, unsigned int depth);
void gpu_client_finish(struct gpu_client *client);

/* A pass of @us that keeps every unit busy, each to its own degree. */
struct gpu_pass gpu_pass_typical(unsigned int slot, uint64_t us);

struct gpu_result gpu_load_run(struct gpu_client *client, const struct gpu_load *load);

/* Creates the file @ready, then waits for the file @go. Either may be NULL. */
void gpu_rendezvous(const char *ready, const char *go);

#endif
