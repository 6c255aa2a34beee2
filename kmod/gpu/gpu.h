/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module sees of GPUs. */
#ifndef INVPKG_GPU_H
#define INVPKG_GPU_H

#include <linux/err.h>
#include <linux/types.h>

#include "uapi/invpkg_gpu.h"

struct invpkg_process;
struct invpkg_gpu_backend;
struct invpkg_gpu_job_sums;
struct invpkg_gpu_mark;
struct invpkg_gpu_package;
struct invpkg_gpu_session;

/* @backend is NULL in a build without DRM. No job is then seen, and no session opens. */
int invpkg_gpu_init(const struct invpkg_gpu_backend *backend);
/* Drops every reference to a process. */
void invpkg_gpu_exit(void);

/* Opens a session's GPU part, and sleeps for the self-check. The info ioctl explains -ENODEV. */
struct invpkg_gpu_session *invpkg_gpu_session_open(bool exclusive);
void invpkg_gpu_session_close(struct invpkg_gpu_session *session);

/*
 * Bring the packages up to date, even in the middle of a job. Call it with no
 * lock held before reading a GPU session, and before taking its marks.
 */
void invpkg_gpu_sync(void);

/*
 * A GPU session has begun to follow @package's process, or only its thread @tid
 * if that is not 0: measure the jobs that it has queued already.
 */
void invpkg_gpu_adopt(struct invpkg_gpu_package *package, pid_t tid);

/*
 * Whether an exited process still has counts to come. It turns false by itself
 * within three seconds of the first call. Any context but under a raw lock.
 */
bool invpkg_gpu_pending(struct invpkg_process *process);

/*
 * A package's size can grow between these two calls; the block then leaves out
 * what does not fit. @privileged adds the counts of overlaps, which tell of
 * other processes. @since may be NULL. Neither call sleeps.
 */
size_t invpkg_gpu_block_size(const struct invpkg_gpu_package *package);
void invpkg_gpu_block_fill(const struct invpkg_gpu_package *package,
			   const struct invpkg_gpu_mark *since, bool privileged,
			   void *block, size_t size);

/*
 * The row of a process that the reader may not see takes its block from this
 * empty package. Denying the block then makes it read as unknown and not as 0.
 */
const struct invpkg_gpu_package *invpkg_gpu_hidden(void);
void invpkg_gpu_block_deny(void *block, u64 life_ns, enum invpkg_gpu_loss why);

/* Whether every job since @since_ns has been seen, of the process that has @package or none. */
bool invpkg_gpu_jobs_counted(const struct invpkg_gpu_package *package, u64 since_ns);

/* Reads the jobs of a process that has a package, less @since if that is set. Fit for a probe. */
void invpkg_gpu_job_sums_read(const struct invpkg_process *process,
			      const struct invpkg_gpu_mark *since, struct invpkg_gpu_job_sums *jobs);

/* Returns a number that changes whenever the package does, or 0 if @package is NULL. */
u64 invpkg_gpu_version(const struct invpkg_gpu_package *package);

/*
 * A mark is a copy of a package, to subtract later. The caller kfree()s it. This may
 * sleep, and returns NULL if @package is NULL, or an ERR_PTR().
 */
struct invpkg_gpu_mark *invpkg_gpu_mark(const struct invpkg_gpu_package *package);

/* The package of the whole GPU, for privileged readers only. */
struct invpkg_gpu_package *invpkg_gpu_shared(void);

void invpkg_gpu_package_free(struct invpkg_gpu_package *package);

long invpkg_gpu_ioctl(unsigned int cmd, void __user *arg, bool privileged);

#endif /* INVPKG_GPU_H */
