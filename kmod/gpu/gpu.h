/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module sees of GPUs. */
#ifndef INVPKG_GPU_H
#define INVPKG_GPU_H

#include <linux/err.h>
#include <linux/string.h>
#include <linux/types.h>

#include "uapi/invpkg_gpu.h"
#include "util/compat.h"
#include "util/ioctl.h"

struct invpkg_process;
struct invpkg_gpu_mark;
struct invpkg_gpu_package;
struct invpkg_gpu_session;

#ifdef INVPKG_HAVE_DRM

int invpkg_gpu_init(void);
/* Drops every reference to a process. */
void invpkg_gpu_exit(void);

/* Sleeps for the self-check. With -ENODEV, INVPKG_IOC_GPU_INFO has the cause. */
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
void invpkg_gpu_block_deny(void *block, u64 life_ns);

/* Whether every job since @since_ns has been seen, of the process that has @package or none. */
bool invpkg_gpu_jobs_counted(const struct invpkg_gpu_package *package, u64 since_ns);

/* Differs from an earlier value if the package has changed since. 0 for NULL. */
u64 invpkg_gpu_version(const struct invpkg_gpu_package *package);

/* A baseline, for kfree(). NULL for a NULL package, or ERR_PTR(). May sleep. */
struct invpkg_gpu_mark *invpkg_gpu_mark(const struct invpkg_gpu_package *package);

/* The whole GPU's account, for privileged readers only. */
struct invpkg_gpu_package *invpkg_gpu_shared(void);

void invpkg_gpu_package_free(struct invpkg_gpu_package *package);

long invpkg_gpu_ioctl(unsigned int cmd, void __user *arg, bool privileged);

#else

static inline int invpkg_gpu_init(void) { return 0; }
static inline void invpkg_gpu_exit(void) {}
static inline void invpkg_gpu_session_close(struct invpkg_gpu_session *session) {}
static inline void invpkg_gpu_sync(void) {}
static inline void invpkg_gpu_adopt(struct invpkg_gpu_package *package, pid_t tid) {}
static inline bool invpkg_gpu_pending(struct invpkg_process *process) { return false; }
static inline size_t invpkg_gpu_block_size(const struct invpkg_gpu_package *package) { return 0; }
static inline u64 invpkg_gpu_version(const struct invpkg_gpu_package *package) { return 0; }
static inline struct invpkg_gpu_package *invpkg_gpu_shared(void) { return NULL; }
static inline const struct invpkg_gpu_package *invpkg_gpu_hidden(void) { return NULL; }
static inline void invpkg_gpu_block_deny(void *block, u64 life_ns) {}
static inline void invpkg_gpu_package_free(struct invpkg_gpu_package *package) {}

static inline bool invpkg_gpu_jobs_counted(const struct invpkg_gpu_package *package, u64 since_ns)
{
	return false;
}

static inline struct invpkg_gpu_session *invpkg_gpu_session_open(bool exclusive)
{
	return ERR_PTR(-ENODEV);
}

static inline void invpkg_gpu_block_fill(const struct invpkg_gpu_package *package,
					 const struct invpkg_gpu_mark *since, bool privileged,
					 void *block, size_t size)
{
}

static inline struct invpkg_gpu_mark *invpkg_gpu_mark(const struct invpkg_gpu_package *package)
{
	return NULL;
}

static inline long invpkg_gpu_ioctl(unsigned int cmd, void __user *arg, bool privileged)
{
	static const struct invpkg_gpu_info info = {
		.absent = INVPKG_GPU_ABSENT_NO_DRM,
		.reason = "the kernel has no DRM scheduler",
	};

	if (_IOC_NR(cmd) != _IOC_NR(INVPKG_IOC_GPU_INFO))
		return -ENOTTY;
	return invpkg_copy_out(cmd, arg, &info, sizeof(info));
}

#endif /* INVPKG_HAVE_DRM */
#endif /* INVPKG_GPU_H */
