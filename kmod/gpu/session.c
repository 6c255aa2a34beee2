// SPDX-License-Identifier: GPL-2.0
/* GPU sessions: the sampler runs while any is open and the driver is bound. */
#include <linux/platform_device.h>
#include <linux/slab.h>

#include "device.h"
#include "driver.h"
#include "gate.h"
#include "gpu/panfrost/mali.h"
#include "hold.h"
#include "hook.h"
#include "store/package.h"

struct invpkg_gpu_session {
	bool exclusive;
};

/* Covers the variables below. Nests in a device's lock, and holds up an unbind. */
static DEFINE_MUTEX(lock);
static unsigned int nr_sessions, nr_exclusive;
static struct mali_sampler *sampler;

/* The first countable GPU. We hold no reference: it is forgotten as its driver leaves. */
static struct {
	struct device *dev;
	bool described;
	struct mali_features features;
	/* It has passed the self-check. */
	bool proven;
	struct invpkg_gpu_check check;
} gpu;

static enum invpkg_gpu_absence absence_of(int err)
{
	if (err == -EBUSY)
		return INVPKG_GPU_ABSENT_PROFILER;
	return err == -ETIME ? INVPKG_GPU_ABSENT_DUMP_HUNG : INVPKG_GPU_ABSENT_SELF_CHECK;
}

/* The self-check may end at any time while the sampler runs. Returns its error, or 0. */
static int take_verdict(void)
{
	int verdict = sampler ? invpkg_mali_verdict(sampler, &gpu.check) : MALI_UNCHECKED;

	if (verdict == MALI_UNCHECKED)
		return 0;
	gpu.proven = !verdict;
	if (verdict)
		gpu.check.absent = absence_of(verdict);
	return verdict;
}

static void stop_sampler(void)
{
	take_verdict();
	if (sampler)
		invpkg_mali_stop(sampler);
	sampler = NULL;
}

static int on_bus(struct notifier_block *block, unsigned long event, void *data)
{
	struct device *dev = data;

	if (event == BUS_NOTIFY_BOUND_DRIVER)
		invpkg_driver_bound(dev);
	else if (event == BUS_NOTIFY_UNBIND_DRIVER)
		invpkg_driver_leaving(dev);
	else
		return NOTIFY_DONE;
	if (!invpkg_gpu_is_countable(dev))
		return NOTIFY_DONE;
	mutex_lock(&lock);
	if (event == BUS_NOTIFY_BOUND_DRIVER && !gpu.dev) {
		gpu.dev = dev;
	} else if (event == BUS_NOTIFY_UNBIND_DRIVER && gpu.dev == dev) {
		invpkg_jobs_set_unbound(nr_sessions);
		stop_sampler();
		memset(&gpu, 0, sizeof(gpu));
	}
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

static struct notifier_block bus_notifier = { .notifier_call = on_bus };

static int replay_bind(struct device *dev, void *data)
{
	device_lock(dev);
	on_bus(&bus_notifier, BUS_NOTIFY_BOUND_DRIVER, dev);
	device_unlock(dev);
	return 0;
}

/* Fills @info with what is known without a self-check. */
static int survey(struct invpkg_gpu_info *info)
{
	struct mali_parameter parameter;
	int err = gpu.described ? 0 : invpkg_mali_describe(gpu.dev, &gpu.features);

	lockdep_assert_held(&lock);
	if (err == -ENOMEM)
		return err;
	gpu.described = !err;
	invpkg_gpu_set_names(&gpu.features.info, gpu.dev);
	invpkg_mali_read_clock(gpu.dev, &gpu.features.info);
	*info = gpu.features.info;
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

static void add_failed_check(struct invpkg_gpu_info *info)
{
	for (unsigned int i = 0; i < gpu.check.nr_steps && !info->absent; i++) {
		const struct invpkg_gpu_step *step = &gpu.check.steps[i];

		if (step->verdict == INVPKG_GPU_STEP_FAILED)
			invpkg_gpu_set_absent(info, gpu.check.absent,
					      "the self-check failed at step \"%s\": %s",
					      step->name, step->detail);
	}
}

/* Returns 0 if the sampler is running and can count, and -ENODEV if the info ioctl knows why. */
static int start_sampler(enum mali_check_time when)
{
	struct mali_sampler *started;
	struct invpkg_gpu_info info;
	int err = gpu.dev ? survey(&info) : -ENODEV;

	if (err || info.absent)
		return err ?: -ENODEV;
	if (sampler)
		return take_verdict() ? -ENODEV : 0;
	started = invpkg_mali_start(gpu.dev, &gpu.features, gpu.proven ? MALI_CHECK_NEVER : when);
	if (IS_ERR(started))
		return PTR_ERR(started);
	sampler = started;
	err = take_verdict();
	if (err) {
		stop_sampler();
		return err == -ENOMEM || err == -EINTR ? err : -ENODEV;
	}
	invpkg_jobs_set_unbound(false);
	return 0;
}

/* Returns 0 if the caller may count the GPU, and -ENODEV if the info ioctl knows why not. */
static int check_permission(struct invpkg_gpu_node *node)
{
	*node = (struct invpkg_gpu_node){};
	if (mutex_lock_killable(&lock))
		return -EINTR;
	if (gpu.dev)
		invpkg_mali_find_node(gpu.dev, node);
	mutex_unlock(&lock);
	return node->number && invpkg_gpu_may_use(node) ? 0 : -ENODEV;
}

/* Follows every change to the sessions. */
static void settle_sampler(void)
{
	if (nr_sessions) {
		invpkg_gate_set_exclusive(nr_exclusive);
		return;
	}
	stop_sampler();
	invpkg_jobs_set_unbound(false);
}

struct invpkg_gpu_session *invpkg_gpu_session_open(bool exclusive)
{
	struct invpkg_gpu_session *session = kmalloc(sizeof(*session), GFP_KERNEL);
	struct invpkg_gpu_node node;
	int err = session ? check_permission(&node) : -ENOMEM;

	err = err ?: mutex_lock_killable(&lock);
	if (err)
		goto fail;
	err = start_sampler(MALI_CHECK_WHEN_FREE);
	if (!err) {
		session->exclusive = exclusive;
		nr_sessions++;
		nr_exclusive += exclusive;
		settle_sampler();
	}
	mutex_unlock(&lock);
	if (!err)
		return session;
fail:
	kfree(session);
	return ERR_PTR(err);
}

void invpkg_gpu_session_close(struct invpkg_gpu_session *session)
{
	mutex_lock(&lock);
	nr_sessions--;
	nr_exclusive -= session->exclusive;
	settle_sampler();
	mutex_unlock(&lock);
	kfree(session);
}

void invpkg_gpu_sync(void)
{
	invpkg_gate_sync();
}

bool invpkg_gpu_pending(struct invpkg_process *process)
{
	struct invpkg_gpu_package *package = READ_ONCE(process->gpu);
	bool has_jobs;

	if (!package || !invpkg_gpu_package_awaited(package, &has_jobs))
		return false;
	return has_jobs || invpkg_gate_hurry(package);
}

/* Also copies the last self-check to @check, unless that is NULL. */
static int get_info(struct invpkg_gpu_info *info, struct invpkg_gpu_check *check)
{
	struct invpkg_gpu_node node;
	bool denied = check_permission(&node);
	int err = mutex_lock_killable(&lock);
	bool bound;

	if (err)
		return err;
	memset(info, 0, sizeof(*info));
	bound = gpu.dev;
	if (bound)
		err = survey(info);
	if (denied && node.number && !info->absent)
		invpkg_gpu_set_absent(info, INVPKG_GPU_ABSENT_NO_ACCESS,
				      "no permission to open the GPU's render node, %s",
				      node.path);
	take_verdict();
	add_failed_check(info);
	if (sampler)
		info->flags |= INVPKG_GPU_INFO_SESSION;
	if (sampler && nr_exclusive)
		info->flags |= INVPKG_GPU_INFO_EXCLUSIVE;
	if (check)
		*check = gpu.check;
	mutex_unlock(&lock);

	if (!bound)
		invpkg_gpu_explain_absence(info);
	if (invpkg_driver_may_be_followed())
		info->flags |= INVPKG_GPU_INFO_JOBS;
	return err;
}

/* Only with privilege may the check hold other clients' jobs, or be repeated once it has passed. */
static int run_check(bool privileged)
{
	struct invpkg_gpu_node node;
	int err = check_permission(&node) ?: mutex_lock_killable(&lock);

	if (err)
		return err == -ENODEV ? 0 : err;
	if (!sampler && (privileged || !gpu.proven)) {
		gpu.proven = false;
		gpu.check.nr_steps = 0;
	}
	err = start_sampler(privileged ? MALI_CHECK_NOW : MALI_CHECK_WHEN_FREE);
	if (!err && !gpu.proven)
		err = -EBUSY;
	settle_sampler();
	mutex_unlock(&lock);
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

int invpkg_gpu_init(void)
{
	int err = invpkg_gpu_accounts_init();

	if (err)
		return err;
	err = invpkg_holds_init();
	if (err)
		goto exit_accounts;
	err = invpkg_jobs_init();
	if (err)
		goto exit_holds;
	err = bus_register_notifier(&platform_bus_type, &bus_notifier);
	if (err)
		goto exit_jobs;
	bus_for_each_dev(&platform_bus_type, NULL, NULL, replay_bind);
	return 0;

exit_jobs:
	invpkg_jobs_exit();
exit_holds:
	invpkg_holds_exit();
exit_accounts:
	invpkg_gpu_accounts_exit();
	return err;
}

void invpkg_gpu_exit(void)
{
	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
	invpkg_hook_exit();
	invpkg_jobs_exit();
	invpkg_holds_exit();
	invpkg_gpu_accounts_exit();
}
