// SPDX-License-Identifier: GPL-2.0
/* The ioctls that describe the GPU and run its self-check. */
#include <linux/slab.h>

#include "device.h"
#include "driver.h"
#include "session.h"
#include "util/ioctl.h"

static struct invpkg_gpu_sessions *const all = &invpkg_gpu_sessions;

static void add_failed_check(struct invpkg_gpu_info *info, const struct invpkg_gpu_check *check)
{
	for (unsigned int i = 0; i < check->nr_steps && !info->absent; i++) {
		const struct invpkg_gpu_step *step = &check->steps[i];

		if (step->verdict == INVPKG_GPU_STEP_FAILED)
			invpkg_gpu_set_absent(info, check->absent,
					      "the self-check failed at step \"%s\": %s",
					      step->name, step->detail);
	}
}

/* Also copies the last self-check to @check, unless that is NULL. */
static int get_info(struct invpkg_gpu_info *info, struct invpkg_gpu_check *check)
{
	struct invpkg_gpu_node node;
	bool denied = invpkg_gpu_check_permission(&node);
	int err = mutex_lock_killable(&all->lock);
	bool bound;

	if (err)
		return err;
	memset(info, 0, sizeof(*info));
	bound = all->gpu.dev;
	if (bound)
		err = all->backend->describe(&all->gpu, info);
	if (denied && node.number && !info->absent)
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_NO_ACCESS,
				      "no permission to open the GPU's render node, %s",
				      node.path);
	add_failed_check(info, &all->gpu.check);
	if (info->flags & INVPKG_GPU_INFO_SESSION && all->nr_exclusive)
		info->flags |= INVPKG_GPU_INFO_EXCLUSIVE;
	if (check)
		*check = all->gpu.check;
	mutex_unlock(&all->lock);

	if (!all->backend)
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_NO_DRM,
				      "the kernel has no DRM scheduler");
	else if (!bound)
		invpkg_gpu_explain_absence(info, all->backend->driver);
	if (invpkg_driver_may_be_followed())
		info->flags |= INVPKG_GPU_INFO_JOBS;
	return err;
}

/* A GPU that cannot be checked is no error here, as get_info() then gives the cause. */
static int run_check(bool privileged)
{
	struct invpkg_gpu_node node;
	int err = invpkg_gpu_check_permission(&node) ?: mutex_lock_killable(&all->lock);

	if (!err) {
		if (all->gpu.dev)
			err = all->backend->check(&all->gpu, privileged);
		invpkg_gpu_sessions_settle();
		mutex_unlock(&all->lock);
	}
	return err == -ENODEV ? 0 : err;
}

static int check_ioctl(unsigned int cmd, void __user *arg, bool privileged)
{
	struct invpkg_gpu_check *check = kmalloc(sizeof(*check), GFP_KERNEL);
	struct invpkg_gpu_info info;
	int err = check ? invpkg_copy_in(check, sizeof(*check), cmd, arg) : -ENOMEM;
	u32 flags = err ? 0 : check->flags;

	if (!err && (flags & ~INVPKG_GPU_CHECK_RUN || check->reserved))
		err = -EINVAL;
	if (!err && flags & INVPKG_GPU_CHECK_RUN)
		err = run_check(privileged);
	err = err ?: get_info(&info, check);
	if (!err) {
		check->flags = flags;
		check->absent = info.absent;
		err = invpkg_copy_out(cmd, arg, check, sizeof(*check));
	}
	kfree(check);
	return err;
}

long invpkg_gpu_ioctl(unsigned int cmd, void __user *arg, bool privileged)
{
	struct invpkg_gpu_info info;

	switch (INVPKG_IOC_ANY_SIZE(cmd)) {
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_GPU_INFO):
		return get_info(&info, NULL) ?: invpkg_copy_out(cmd, arg, &info, sizeof(info));
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_GPU_CHECK):
		return check_ioctl(cmd, arg, privileged);
	default:
		return -ENOTTY;
	}
}
