// SPDX-License-Identifier: GPL-2.0
/* The GPU's part of sessions: the backend counts while any is open and its driver is bound. */
#include <linux/slab.h>

#include "jobs.h"
#include "session.h"
#include "store/package.h"

struct invpkg_gpu_session {
	bool exclusive;
};

struct invpkg_gpu_sessions invpkg_gpu_sessions = {
	.lock = __MUTEX_INITIALIZER(invpkg_gpu_sessions.lock),
};

static struct invpkg_gpu_sessions *const all = &invpkg_gpu_sessions;

void invpkg_gpu_sessions_bind(struct device *dev)
{
	mutex_lock(&all->lock);
	if (!all->gpu.dev)
		all->gpu.dev = dev;
	mutex_unlock(&all->lock);
}

void invpkg_gpu_sessions_unbind(struct device *dev)
{
	mutex_lock(&all->lock);
	if (all->gpu.dev == dev) {
		invpkg_jobs_set_unbound(all->nr_open);
		all->backend->stop(&all->gpu, true);
		memset(&all->gpu, 0, sizeof(all->gpu));
	}
	mutex_unlock(&all->lock);
}

int invpkg_gpu_check_permission(struct invpkg_gpu_node *node)
{
	*node = (struct invpkg_gpu_node){};
	if (mutex_lock_killable(&all->lock))
		return -EINTR;
	if (all->gpu.dev)
		all->backend->find_node(all->gpu.dev, node);
	mutex_unlock(&all->lock);
	return node->number && invpkg_gpu_may_use(node) ? 0 : -ENODEV;
}

void invpkg_gpu_sessions_settle(void)
{
	lockdep_assert_held(&all->lock);
	if (all->gpu.dev && all->nr_open)
		all->backend->set_exclusive(all->nr_exclusive);
	else if (all->gpu.dev)
		all->backend->stop(&all->gpu, false);
	if (!all->nr_open)
		invpkg_jobs_set_unbound(false);
}

struct invpkg_gpu_session *invpkg_gpu_session_open(bool exclusive)
{
	struct invpkg_gpu_session *session = kmalloc(sizeof(*session), GFP_KERNEL);
	struct invpkg_gpu_node node;
	int err = session ? invpkg_gpu_check_permission(&node) : -ENOMEM;

	err = err ?: mutex_lock_killable(&all->lock);
	if (err)
		goto fail;
	err = all->gpu.dev ? all->backend->start(&all->gpu) : -ENODEV;
	if (!err) {
		session->exclusive = exclusive;
		all->nr_open++;
		all->nr_exclusive += exclusive;
		invpkg_gpu_sessions_settle();
	}
	mutex_unlock(&all->lock);
	if (!err)
		return session;
fail:
	kfree(session);
	return ERR_PTR(err);
}

void invpkg_gpu_session_close(struct invpkg_gpu_session *session)
{
	mutex_lock(&all->lock);
	all->nr_open--;
	all->nr_exclusive -= session->exclusive;
	invpkg_gpu_sessions_settle();
	mutex_unlock(&all->lock);
	kfree(session);
}

void invpkg_gpu_sync(void)
{
	if (all->backend)
		all->backend->sync();
}

void invpkg_gpu_adopt(struct invpkg_gpu_package *package, pid_t tid)
{
	if (!package || !invpkg_jobs_measure(package, tid))
		return;
	invpkg_gpu_package_grow(package);
	all->backend->adopt();
}

bool invpkg_gpu_pending(struct invpkg_process *process)
{
	struct invpkg_gpu_package *package = READ_ONCE(process->gpu);
	bool has_jobs;

	if (!package || !invpkg_gpu_package_awaited(package, &has_jobs))
		return false;
	return has_jobs || all->backend->hurry(package);
}
