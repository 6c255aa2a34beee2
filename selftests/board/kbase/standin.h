/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in for kbase, Arm's driver for Mali GPUs, with a small GPU of its own.
 * It has the ioctls and the stream that a profiler uses, with their traps.
 */
#ifndef KBASE_STANDIN_H
#define KBASE_STANDIN_H

#include <linux/fs.h>
#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#define NR_CORES	2
#define NS_PER_CYCLE	2
#define NR_JOB_SLOTS	3
#define NR_GROUP_SLOTS	8
#define NR_WORDS	69

enum unit { FRONT_END, TILER, MEMORY, SHADER, NR_UNITS };

/* The shader's counters are those of one core. On a job manager every core does the same. */
struct totals {
	u64 words[NR_UNITS][NR_WORDS];
	/* The GPU cleans its cache whenever a job starts or ends. */
	u64 cleans;
	/* The cycle counter, which only a dump has. */
	u64 cycles;
};

struct context {
	struct list_head link;
	u32 id;
	pid_t tgid;
	bool shaken, made, monitor;
	struct dentry *directory;
	/* The jobs that have ended and were not read. */
	unsigned int nr_ended;
	wait_queue_head_t ended;
};

/* A fault that is set to N strikes once, at its Nth opportunity. */
struct settings {
	bool csf, always_on, old, stale, frozen, incoherent;
	/* On CSF the cycle counter runs, as on silicon. That of kbase's dummy stands still. */
	bool csf_clock;
	unsigned int serialize, dump_us;
	unsigned int drop_packet, bad_packet, failed_sample, bad_sample, bad_list;
};

extern struct settings settings;
/* It covers all state of the GPU, the counters and the stream, and the list of contexts. */
extern spinlock_t standin_lock;
extern struct list_head contexts;

static inline bool strikes(unsigned int *fault)
{
	return *fault && !--*fault;
}

/* gpu.c. Only gpu_totals(), gpu_cycles() and gpu_tell_groups() are called with the lock held. */
void gpu_init(struct dentry *directory);
void gpu_exit(void);
int gpu_submit(struct context *context, void __user *argument);
int gpu_start_group(struct context *context);
void gpu_stop(struct context *context);
int gpu_inject(struct context *context, void __user *argument);
void gpu_reset(void);
const struct totals *gpu_totals(void);
u64 gpu_cycles(u64 dump_ns);
void gpu_tell_groups(void);
extern const u8 job_slot_names[NR_JOB_SLOTS];

/* counters.c */
int counters_list(void __user *argument);
int counters_setup(void __user *argument);

/* stream.c. The numbers are not kbase's, as a reader must learn them from the stream. */
enum message {
	MESSAGE_NOISE, MESSAGE_DEPROGRAM, MESSAGE_PROGRAM, MESSAGE_RESET, MESSAGE_NRET_CTX,
	MESSAGE_NRET_ATOM, MESSAGE_RET_ATOM, MESSAGE_RET_CTX, MESSAGE_NEW_LPU, MESSAGE_DEL_CTX,
	MESSAGE_NEW_CTX, NR_MESSAGES
};

int stream_acquire(void __user *argument);
void stream_flush(void);
void stream_tell_words(enum message message, const u64 *words);
/* The caller holds the lock. A string argument needs no word. */
#define stream_tell(message, ...) stream_tell_words(message, (const u64[5]) { __VA_ARGS__ })
#define ADDRESS(pointer)	((u64)(uintptr_t)(pointer))

#endif
