// SPDX-License-Identifier: GPL-2.0
/* Gives gpu/ its table of operations: starts and stops the sampler, and keeps its verdict. */
#include "backend.h"
#include "gate.h"
#include "gpu/device.h"
#include "hold.h"
#include "hook.h"
#include "mali.h"

/* The caller's lock, invpkg_gpu_sessions.lock, covers both of these. */
static struct mali_sampler *sampler;
static struct {
	/* The driver has been asked for @features. */
	bool described;
	struct mali_features features;
	/* The GPU has passed the self-check since its driver was bound. */
	bool proven;
} known;

static enum invpkg_gpu_absence absence_of(int err)
{
	if (err == -EBUSY)
		return INVPKG_GPU_ABSENT_PROFILER;
	return err == -ETIME ? INVPKG_GPU_ABSENT_DUMP_HUNG : INVPKG_GPU_ABSENT_SELF_CHECK;
}

/* The self-check may end at any time while the sampler runs. Returns its error, or 0. */
static int take_verdict(struct invpkg_gpu *gpu)
{
	int verdict = sampler ? invpkg_mali_verdict(sampler, &gpu->check) : MALI_UNCHECKED;

	if (verdict == MALI_UNCHECKED)
		return 0;
	known.proven = !verdict;
	if (verdict)
		gpu->check.absent = absence_of(verdict);
	return verdict;
}

static void stop(struct invpkg_gpu *gpu, bool unbinding)
{
	take_verdict(gpu);
	if (sampler)
		invpkg_mali_stop(sampler);
	sampler = NULL;
	if (unbinding)
		memset(&known, 0, sizeof(known));
}

/* Fills @info with what is known without a self-check. */
static int survey(struct invpkg_gpu *gpu, struct invpkg_gpu_info *info)
{
	struct mali_parameter parameter;
	int err = known.described ? 0 : invpkg_mali_describe(gpu->dev, &known.features);

	if (err == -ENOMEM)
		return err;
	known.described = !err;
	invpkg_gpu_set_names(&known.features.info, gpu->dev);
	invpkg_mali_read_clock(gpu->dev, &known.features.info);
	*info = known.features.info;
	if (err)
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_NO_NODE,
				      "panfrost has no render node to ask (error %d)", err);
	else if (sampler && invpkg_mali_has_hung(sampler))
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_DUMP_HUNG,
				      "a dump of the counters hung; close every GPU session to try again");
	if (info->absent)
		return 0;

	err = invpkg_mali_parameter_open(&parameter);
	if (!err && invpkg_mali_parameter_is_on(&parameter))
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_PROFILER,
				      "another profiler could take the counters: write N to /sys/module/panfrost/parameters/unstable_ioctls");
	invpkg_mali_parameter_close(&parameter);
	return err;
}

/* Returns 0 if the sampler is running and can count, and -ENODEV if the info ioctl knows why. */
static int start_sampler(struct invpkg_gpu *gpu, enum mali_check_time when)
{
	struct mali_sampler *started;
	struct invpkg_gpu_info info;
	int err = survey(gpu, &info);

	if (err || info.absent)
		return err ?: -ENODEV;
	if (sampler)
		return take_verdict(gpu) ? -ENODEV : 0;
	started = invpkg_mali_start(gpu->dev, &known.features,
				    known.proven ? MALI_CHECK_NEVER : when);
	if (IS_ERR(started))
		return PTR_ERR(started);
	sampler = started;
	err = take_verdict(gpu);
	if (err) {
		stop(gpu, false);
		return err == -ENOMEM || err == -EINTR ? err : -ENODEV;
	}
	invpkg_jobs_set_unbound(false);
	return 0;
}

static int start(struct invpkg_gpu *gpu)
{
	return start_sampler(gpu, MALI_CHECK_WHEN_FREE);
}

/* Only with privilege may the check hold other clients' jobs, or be repeated once it has passed. */
static int check(struct invpkg_gpu *gpu, bool privileged)
{
	int err;

	if (!sampler && (privileged || !known.proven)) {
		known.proven = false;
		gpu->check.nr_steps = 0;
	}
	err = start_sampler(gpu, privileged ? MALI_CHECK_NOW : MALI_CHECK_WHEN_FREE);
	return err ?: known.proven ? 0 : -EBUSY;
}

static int describe(struct invpkg_gpu *gpu, struct invpkg_gpu_info *info)
{
	int err = survey(gpu, info);

	take_verdict(gpu);
	if (sampler)
		info->flags |= INVPKG_GPU_INFO_SESSION;
	return err;
}

static void panfrost_exit(void)
{
	invpkg_hook_exit();
	invpkg_holds_exit();
}

static_assert(MALI_QUEUES <= INVPKG_GPU_MAX_QUEUES);

const struct invpkg_gpu_backend invpkg_panfrost = {
	.driver = "panfrost",
	.nr_queues = MALI_QUEUES,
	.nr_counters = BLOCK_WORDS,
	.job_size = sizeof(struct gate_job),
	.package_size = sizeof(struct gate_package),
	.init = invpkg_holds_init,
	.exit = panfrost_exit,
	.find_node = invpkg_mali_find_node,
	.describe = describe,
	.start = start,
	.check = check,
	.set_exclusive = invpkg_gate_set_exclusive,
	.stop = stop,
	.sync = invpkg_gate_sync,
	.adopt = invpkg_gate_adopt,
	.hurry = invpkg_gate_hurry,
	.job_ended = invpkg_gate_job_ended,
};
