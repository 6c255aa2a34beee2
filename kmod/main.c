// SPDX-License-Identifier: GPL-2.0
/* Brings the module's parts up, connects them, and takes them down in reverse. */
#include <linux/module.h>

#include "abi/chardev.h"
#include "abi/netlink.h"
#include "abi/param.h"
#include "abi/rows.h"
#include "abi/subscriber.h"
#include "count/adopt.h"
#include "count/cpu.h"
#include "count/handover.h"
#include "count/hooks.h"
#include "count/self.h"
#include "count/stage.h"
#include "count/supply.h"
#include "count/wrap.h"
#include "count/yield.h"
#include "gpu/gpu.h"
#include "gpu/panfrost/backend.h"
#include "pmu/own.h"
#include "pmu/perf.h"
#include "session/account.h"
#include "session/cgroup.h"
#include "session/join.h"
#include "store/reaper.h"

static bool portable;
module_param(portable, bool, 0444);
MODULE_PARM_DESC(portable, "Read counters through the perf driver, not from their registers");

static const struct invpkg_store_ops store_ops __initconst = {
	.members_inherit = invpkg_members_inherit,
	.members_exec = invpkg_members_exec,
	.members_end = invpkg_members_end,
	.members_reap = invpkg_accounts_reap,
	.cgroups_meet = invpkg_cgroups_meet,
	.gpu_mark = invpkg_gpu_mark,
	.gpu_pending = invpkg_gpu_pending,
	.gpu_free = invpkg_gpu_package_free,
	.gpu_jobs = invpkg_gpu_job_sums_read,
	.before_reaping = invpkg_subscribers_send_stages,
	.process_ended = invpkg_subscribers_send,
};

/* What guards the counters is there before the first of them, and goes after the last. */
static int __init get_counters(void)
{
	int err = invpkg_wrap_init();

	if (err)
		return err;
	err = invpkg_yield_init();
	if (err)
		goto exit_wrap;
	err = invpkg_supply_init();
	if (err)
		goto exit_yield;
	err = invpkg_handover_init();
	if (!err)
		return 0;
	invpkg_supply_exit();
exit_yield:
	invpkg_yield_exit();
exit_wrap:
	invpkg_wrap_exit();
	return err;
}

static void put_counters(void)
{
	invpkg_handover_exit();
	invpkg_supply_exit();
	invpkg_yield_exit();
	invpkg_wrap_exit();
}

/* Everything that a probe can set going stops after the probes, and before the counters. */
static void stop_counting(void)
{
	invpkg_adopt_exit();
	invpkg_reaper_exit();
	invpkg_stages_exit();
	invpkg_self_exit();
	put_counters();
}

static int __init start_counting(void)
{
	int err;

	invpkg_clock_init();
	invpkg_self_init();
	err = invpkg_cpus_init() ?: get_counters();
	if (err)
		return err;
	err = invpkg_stages_init() ?: invpkg_hooks_init();
	if (err)
		goto stop;
	WRITE_ONCE(invpkg_store.loaded_ns, ktime_get_ns());
	err = invpkg_adopt();
	if (err)
		goto unhook;
	invpkg_cpus_start();
	return 0;
unhook:
	invpkg_hooks_exit();
stop:
	stop_counting();
	return err;
}

static int __init invpkg_init(void)
{
	int err;

	err = invpkg_perf_init();
	if (err)
		return err;
	err = invpkg_own_init();
	if (err)
		goto exit_perf;
	err = invpkg_types_init(portable) ?: invpkg_index_init();
	if (err)
		goto exit_own;
	err = invpkg_store_init(&store_ops);
	if (err)
		goto exit_index;
	err = invpkg_sessions_init();
	if (err)
		goto exit_store;
	err = start_counting();
	if (err)
		goto exit_sessions;
	err = invpkg_gpu_init(INVPKG_PANFROST);
	if (err)
		goto stop;
	err = invpkg_netlink_init();
	if (err)
		goto exit_gpu;
	err = invpkg_chardev_init();
	if (err)
		goto exit_netlink;
	invpkg_param_start();
	return 0;

exit_netlink:
	invpkg_netlink_exit();
exit_gpu:
	invpkg_gpu_exit();
stop:
	invpkg_hooks_exit();
	stop_counting();
exit_sessions:
	invpkg_sessions_exit();
exit_store:
	invpkg_store_exit();
exit_index:
	invpkg_index_exit();
exit_own:
	invpkg_own_exit();
exit_perf:
	invpkg_perf_exit();
	return err;
}

static void __exit invpkg_exit(void)
{
	invpkg_param_stop();
	invpkg_chardev_exit();
	invpkg_netlink_exit();
	invpkg_gpu_exit();
	invpkg_hooks_exit();
	stop_counting();
	invpkg_sessions_exit();
	invpkg_store_exit();
	invpkg_index_exit();
	invpkg_own_exit();
	invpkg_perf_exit();
}

module_init(invpkg_init);
module_exit(invpkg_exit);
MODULE_DESCRIPTION("CPU and Mali GPU counters for every process");
MODULE_LICENSE("GPL");
