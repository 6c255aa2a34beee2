// SPDX-License-Identifier: GPL-2.0
/* Copies each ended process into the ring, and decides who may see it there. */
#include <linux/user_namespace.h>
#include <linux/vmalloc.h>

#include "pmu/core_type.h"
#include "recent.h"

static void *ring;
static size_t entry_size;
/* Where the next entry goes, and how many there are. */
static unsigned int head, count;

static struct invpkg_recent *entry_at(unsigned int position)
{
	return ring + position % INVPKG_MAX_RECENT * entry_size;
}

static struct invpkg_recent *push(void)
{
	count += count < INVPKG_MAX_RECENT;
	return entry_at(head++);
}

static void copy_pids(struct invpkg_recent *recent, const struct invpkg_process *process)
{
	const struct upid *own = &process->pid->numbers[process->pid->level];

	recent->pid[0] = pid_nr(process->pid);
	recent->ppid[0] = pid_nr(process->parent);
	recent->pid_ns = own->ns;
	if (own->ns == &init_pid_ns)
		return;
	recent->pid[1] = own->nr;
	recent->ppid[1] = pid_nr_ns(process->parent, own->ns);
}

/*
 * Adds a second entry, without the privileged past. Unprivileged viewers get it in place
 * of @whole.
 */
static void add_second(struct invpkg_recent *whole, const struct invpkg_process *process)
{
	const struct invpkg_thread *baseline = process->exited->baseline;
	struct invpkg_recent *second = memcpy(push(), whole, entry_size);

	whole->clearance = INVPKG_PRIVILEGED_ONLY;
	second->second = true;
	invpkg_soft_add(&second->soft, baseline, -1);
	for (unsigned int t = 0; t < invpkg_nr_types; t++) {
		invpkg_subtract_words(&second->tally[t], &baseline->tally[t], sizeof(second->tally[t]));
		second->withheld += baseline->tally[t].run;
	}
	if (second->has_gpu)
		invpkg_store.ops.gpu_jobs(process, process->gpu_baseline, &second->gpu);
}

void invpkg_recent_add(const struct invpkg_process *process, u64 end_ns)
{
	const struct invpkg_thread *sum = process->exited;
	struct invpkg_recent *recent = push();

	lockdep_assert_held(&invpkg_lock);
	recent->id = process->id;
	recent->start_ns = process->start_ns;
	recent->end_ns = end_ns;
	recent->identity = process->identity;
	recent->flags = process->flags;
	recent->second = false;
	recent->withheld = 0;
	copy_pids(recent, process);
	recent->soft = sum->soft;
	for (unsigned int t = 0; t < invpkg_store.nr_tallies; t++)
		recent->tally[t] = sum->tally[t];
	recent->has_gpu = process->gpu;
	if (recent->has_gpu)
		invpkg_store.ops.gpu_jobs(process, NULL, &recent->gpu);

	/* Any other user namespace may die, and its address then be given to a stranger's. */
	if (!process->cleared_at_exit || process->clearance.user_ns != &init_user_ns) {
		recent->clearance.user_ns = NULL;
		return;
	}
	recent->clearance = process->clearance;
	if (sum->baseline)
		add_second(recent, process);
}

const struct invpkg_recent *invpkg_recent_at(unsigned int index)
{
	lockdep_assert_held(&invpkg_lock);
	return index < count ? entry_at(head - count + index) : NULL;
}

unsigned int invpkg_recent_first_after(u64 time_ns)
{
	unsigned int index = count;

	while (index && invpkg_recent_at(index - 1)->end_ns > time_ns)
		index--;
	return index;
}

/*
 * The entry's namespace may have died, and the viewer's have taken its address. Then
 * the process is older than the first one in the viewer's namespace.
 */
static bool lived_in(const struct invpkg_recent *recent, const struct pid_namespace *pid_ns)
{
	bool inside;

	if (recent->pid_ns != pid_ns)
		return false;
	rcu_read_lock();
	inside = recent->start_ns >= READ_ONCE(pid_ns->child_reaper)->start_time;
	rcu_read_unlock();
	return inside;
}

int invpkg_recent_view(const struct invpkg_recent *recent, const struct invpkg_viewer *viewer)
{
	if (viewer->privileged ? recent->second : !invpkg_viewer_has(viewer, &recent->clearance))
		return -1;
	if (viewer->pid_ns == &init_pid_ns)
		return 0;
	return lived_in(recent, viewer->pid_ns) ? 1 : -1;
}

void invpkg_recent_clear(void)
{
	count = 0;
}

int invpkg_recent_init(void)
{
	const struct invpkg_recent *recent;

	BUILD_BUG_ON_NOT_POWER_OF_2(INVPKG_MAX_RECENT);
	entry_size = struct_size(recent, tally, invpkg_store.nr_tallies);
	ring = vzalloc(array_size(INVPKG_MAX_RECENT, entry_size));
	return ring ? 0 : -ENOMEM;
}

void invpkg_recent_exit(void)
{
	vfree(ring);
}
