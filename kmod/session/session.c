// SPDX-License-Identifier: GPL-2.0
/* Opens and closes sessions. */
#include <linux/slab.h>

#include "account.h"
#include "cgroup.h"
#include "claim.h"
#include "count/cpu.h"
#include "count/cpu_sums.h"
#include "count/rotation.h"
#include "count/self.h"
#include "gpu/gpu.h"
#include "quota.h"
#include "replay.h"
#include "target.h"

#define SESSION_FLAGS	(INVPKG_SESSION_NO_INHERIT | INVPKG_SESSION_NO_ROTATE | \
			 INVPKG_SESSION_TIMELINE | INVPKG_SESSION_CHILDREN | INVPKG_SESSION_PER_CPU | \
			 INVPKG_SESSION_GPU | INVPKG_SESSION_GPU_EXCLUSIVE)
#define RESERVE		(IS_ENABLED(CONFIG_PREEMPT_RT) ? 128 : 4)

static struct workqueue_struct *free_queue;

static bool names_cpus(const struct invpkg_session_open *open)
{
	return memchr_inv(open->cpus, 0, sizeof(open->cpus));
}

static bool flags_agree(const struct invpkg_session_open *open)
{
	u32 flags = open->flags;

	if (flags & INVPKG_SESSION_CHILDREN && open->target != INVPKG_TARGET_PROCESS)
		return false;
	if (flags & INVPKG_SESSION_PER_CPU && flags & INVPKG_SESSION_TIMELINE)
		return false;
	if (flags & INVPKG_SESSION_GPU ? names_cpus(open) : flags & INVPKG_SESSION_GPU_EXCLUSIVE)
		return false;
	if (open->target == INVPKG_TARGET_SELF)
		return !(flags & (INVPKG_SESSION_TIMELINE | INVPKG_SESSION_PER_CPU)) && !names_cpus(open);
	return true;
}

static int check_request(const struct invpkg_viewer *viewer, const struct invpkg_session_open *open)
{
	bool names_pid = open->target == INVPKG_TARGET_PROCESS ||
			 open->target == INVPKG_TARGET_THREAD;
	bool cgroup = open->target == INVPKG_TARGET_CGROUP;

	if (open->flags & ~SESSION_FLAGS || open->reserved || open->target > INVPKG_TARGET_CGROUP ||
	    open->pid < 0 || !flags_agree(open))
		return -EINVAL;
	if (open->target != INVPKG_TARGET_EXEC && !cgroup && names_pid != !!open->pid)
		return -EINVAL;
	if (open->target != INVPKG_TARGET_SELF && open->actions)
		return -EINVAL;
	if (cgroup && open->flags & INVPKG_SESSION_NO_INHERIT)
		return -EINVAL;
	if (open->target == INVPKG_TARGET_SELF && open->nr_events > INVPKG_MAX_COUNTERS)
		return -E2BIG;
	if ((open->flags & INVPKG_SESSION_GPU_EXCLUSIVE || open->target == INVPKG_TARGET_ALL ||
	     cgroup) && !viewer->privileged)
		return -EPERM;
	return 0;
}

static int choose_cpus(struct invpkg_session *session, const struct invpkg_session_open *open)
{
	for (unsigned int cpu = 0; cpu < INVPKG_MAX_CPUS; cpu++) {
		if (!(open->cpus[cpu / 64] & BIT_ULL(cpu % 64)))
			continue;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
			return -EINVAL;
		cpumask_set_cpu(cpu, &session->cpus);
	}
	session->plan.cpus = &session->cpus;
	return 0;
}

static int parse_events(struct invpkg_session_open *open, struct invpkg_event *events)
{
	for (unsigned int i = 0; i < open->nr_events; i++) {
		int err = invpkg_event_parse(&events[i]);

		if (err) {
			open->bad_event = i;
			return err;
		}
	}
	return 0;
}

/* A grace period after the members left their threads, no probe can still reach them. */
static void session_free(struct work_struct *work)
{
	struct invpkg_session *session = container_of(to_rcu_work(work), struct invpkg_session,
						      free_work);

	invpkg_cgroup_free(session);
	invpkg_accounts_free(session);
	invpkg_replay_free(session);
	invpkg_pool_destroy(&session->account_pool);
	invpkg_pool_destroy(&session->member_pool);
	for (int t = 0; t < INVPKG_MAX_CORE_TYPES; t++)
		kfree(session->plan.layout[t].rounds);
	free_percpu(session->plan.cpu_sums);
	free_page((unsigned long)session->plan.page);
	invpkg_viewer_release(&session->owner);
	put_pid(session->opener);
	kfree(session->shared_mark);
	kfree(session);
}

static struct invpkg_session *session_alloc(const struct invpkg_viewer *viewer,
					    const struct invpkg_session_open *open)
{
	struct invpkg_session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return NULL;
	invpkg_viewer_hold(&session->owner, viewer);
	session->plan.owner = &session->owner;
	session->opener = get_pid(task_tgid(current));
	session->opened_ns = ktime_get_ns();
	session->plan.nr_events = open->nr_events;
	session->target = open->target;
	session->plan.actions = open->actions;
	/* A child may be born into another cgroup than its parent's. */
	session->inherits = open->target != INVPKG_TARGET_SELF &&
			    open->target != INVPKG_TARGET_CGROUP &&
			    !(open->flags & INVPKG_SESSION_NO_INHERIT);
	session->spawns = open->target == INVPKG_TARGET_EXEC && !open->pid;
	INIT_LIST_HEAD(&session->accounts);
	INIT_LIST_HEAD(&session->node);
	mutex_init(&session->read_lock);
	init_waitqueue_head(&session->wait);
	INIT_RCU_WORK(&session->free_work, session_free);
	return session;
}

static int start_gpu(struct invpkg_session *session, u32 flags)
{
	struct invpkg_gpu_session *gpu;
	struct invpkg_gpu_mark *mark;

	if (!(flags & INVPKG_SESSION_GPU))
		return 0;
	gpu = invpkg_gpu_session_open(flags & INVPKG_SESSION_GPU_EXCLUSIVE);
	if (IS_ERR(gpu))
		return PTR_ERR(gpu);
	session->gpu = gpu;
	session->plan.measures_gpu = true;
	invpkg_gpu_sync();
	mark = invpkg_gpu_mark(invpkg_gpu_shared());
	if (IS_ERR(mark))
		return PTR_ERR(mark);
	session->shared_mark = mark;
	return 0;
}

static int size_members(struct invpkg_session *session, u32 flags)
{
	unsigned int reserve = session->inherits || session->cgroup ? RESERVE : 0;
	size_t size;

	for (unsigned int t = 0; t < invpkg_max_types; t++) {
		struct invpkg_layout *layout = &session->plan.layout[t];

		layout->offset = session->plan.nr_words;
		session->plan.nr_words += INVPKG_TYPE_WORDS(layout->nr_rounds);
		session->plan.rotates |= layout->nr_rounds > 1;
	}
	if (flags & INVPKG_SESSION_PER_CPU && invpkg_cpu_sums_create(&session->plan))
		return -ENOMEM;
	size = session->plan.nr_words * sizeof(u64);
	session->plan.track_offset = sizeof(struct invpkg_member) + size +
				     ALIGN(invpkg_rotation_size(&session->plan), sizeof(u64)) +
				     invpkg_cpu_sums_member_size(&session->plan);
	return invpkg_pool_init(&session->member_pool, NULL,
				session->plan.track_offset + invpkg_member_replay_size(session),
				reserve) ?:
	       invpkg_pool_init(&session->account_pool, NULL,
				sizeof(struct invpkg_account) + size +
				invpkg_account_replay_size(session), reserve) ?:
	       invpkg_accounts_init(session);
}

static int start_counting(struct invpkg_session *session, struct invpkg_session_open *open,
			  struct invpkg_event *events)
{
	struct invpkg_quota *quota = invpkg_quota_get(session->owner.caller->uid);
	struct invpkg_target_set target;
	int err;

	if (IS_ERR(quota))
		return PTR_ERR(quota);
	session->quota = quota;
	err = invpkg_target_find(&target, session, open) ?:
	      invpkg_claim_counters(session, events, open) ?:
	      size_members(session, open->flags);
	if (err)
		return err;
	list_add(&session->node, &invpkg_sessions);
	invpkg_update_counters();
	err = invpkg_target_attach(&target, session);
	invpkg_cpus_refresh();
	return err ?: invpkg_target_confirm(&target, session);
}

struct invpkg_session *invpkg_session_open(const struct invpkg_viewer *viewer,
					   struct invpkg_session_open *open,
					   struct invpkg_event *events)
{
	struct invpkg_session *session;
	int err;

	open->bad_event = -1;
	open->holder_pid = -1;
	open->holder_uid = 0;
	err = check_request(viewer, open) ?: parse_events(open, events);
	if (err)
		return ERR_PTR(err);
	session = session_alloc(viewer, open);
	if (!session)
		return ERR_PTR(-ENOMEM);

	if (open->target == INVPKG_TARGET_SELF)
		err = invpkg_self_create(&session->plan);
	else if (open->target == INVPKG_TARGET_CGROUP)
		err = invpkg_cgroup_create(session, open->cgroup_fd);
	if (!err && names_cpus(open))
		err = choose_cpus(session, open);
	err = err ?: start_gpu(session, open->flags);
	if (!err && open->flags & INVPKG_SESSION_TIMELINE)
		err = invpkg_replay_create(session);
	if (!err) {
		invpkg_config_lock();
		err = start_counting(session, open, events);
		invpkg_config_unlock();
	}
	if (err) {
		invpkg_session_close(session);
		return ERR_PTR(err);
	}
	for (int t = 0; t < INVPKG_MAX_CORE_TYPES; t++)
		open->rounds[t] = session->plan.layout[t].nr_rounds;
	return session;
}

/* Also undoes an open that got only part of the way. */
void invpkg_session_close(struct invpkg_session *session)
{
	invpkg_config_lock();
	list_del(&session->node);
	invpkg_cgroup_detach(session);
	invpkg_accounts_detach(session);
	invpkg_cpus_refresh();
	invpkg_update_counters();
	invpkg_replay_close(session);
	if (session->quota)
		invpkg_quota_put(session->quota);
	invpkg_config_unlock();

	invpkg_self_stop(&session->plan);
	if (session->gpu)
		invpkg_gpu_session_close(session->gpu);
	queue_rcu_work(free_queue, &session->free_work);
}

int invpkg_sessions_init(void)
{
	int err;

	free_queue = alloc_workqueue("invpkg_free", WQ_UNBOUND, 0);
	if (!free_queue)
		return -ENOMEM;
	err = invpkg_cgroups_init();
	if (err)
		destroy_workqueue(free_queue);
	return err;
}

void invpkg_sessions_exit(void)
{
	invpkg_cgroups_exit();
	rcu_barrier();
	destroy_workqueue(free_queue);
}
