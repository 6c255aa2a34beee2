// SPDX-License-Identifier: GPL-2.0
/* Keeps a table of the jobs that have not ended, and books each as it is queued and as it ends. */
#include <linux/hashtable.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "backend.h"
#include "count/member.h"
#include "driver.h"
#include "jobs.h"
#include "store/package.h"
#include "track.h"
#include "util/pool.h"

/* Nothing but the probe's type is taken from this header, which most kernels do not install. */
#ifdef INVPKG_SCHED_TRACE_H
#include INVPKG_SCHED_TRACE_H
#endif

/* A probe cannot allocate on PREEMPT_RT, so there these must last for a whole burst of jobs. */
#define SPARE_JOBS	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 256 : 16)
/* Ended jobs are kept for reuse, or the allocator would be the dearest part of a job. */
#define MAX_RECYCLED	32
/* What a measured job that cannot be followed is taken to cost in coverage. */
#define UNKNOWN_JOB_NS	NSEC_PER_MSEC
/* This is well within the time for which an exited process's last row waits for its jobs. */
#define SWEEP_PERIOD	HZ

static const struct invpkg_gpu_backend *backend;
static struct invpkg_pool pool;
static bool unbound;

/* Covers the table and the recycled jobs. */
static DEFINE_RAW_SPINLOCK(table_lock);
static DEFINE_HASHTABLE(table, 8);
static HLIST_HEAD(recycled);
static unsigned int nr_recycled, max_recycled = MAX_RECYCLED;

/* The task that is about to queue a job of the module's own, and where to describe that job. */
static struct task_struct *own_submitter;
static struct invpkg_own_job *own_job;

static struct invpkg_job *first_job(const struct hlist_head *list)
{
	return hlist_entry_safe(list->first, struct invpkg_job, hashed);
}

static void free_jobs(struct hlist_head *list)
{
	struct hlist_node *next;
	struct invpkg_job *job;

	hlist_for_each_entry_safe(job, next, list, hashed)
		invpkg_pool_put(&pool, job);
}

/* Returns a reference to an unsignalled fence in @bucket that only we hold, or NULL. */
static struct dma_fence *get_dropped(struct hlist_head *bucket)
{
	struct dma_fence *dropped = NULL;
	struct invpkg_job *job;

	raw_spin_lock_irq(&table_lock);
	hlist_for_each_entry(job, bucket, hashed) {
		if (kref_read(&job->finished->refcount) == 1 &&
		    !test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &job->finished->flags)) {
			dropped = dma_fence_get(job->finished);
			break;
		}
	}
	raw_spin_unlock_irq(&table_lock);
	return dropped;
}

/*
 * A driver that destroys a scheduler may free its jobs without signalling them.
 * Their fences are then ours alone, and we end them as cancelled.
 *
 * This repeats for as long as the table has jobs. When it stops it takes the
 * recycled jobs away, so that create() restarts it from its slow path.
 */
static void sweep(struct work_struct *work)
{
	struct dma_fence *dropped;
	HLIST_HEAD(spare);
	bool idle;

	for (size_t i = 0; i < HASH_SIZE(table); i++) {
		while (!hlist_empty(&table[i]) && (dropped = get_dropped(&table[i]))) {
			dma_fence_set_error(dropped, -ECANCELED);
			dma_fence_signal(dropped);
			dma_fence_put(dropped);
		}
	}
	raw_spin_lock_irq(&table_lock);
	idle = hash_empty(table);
	if (idle) {
		hlist_move_list(&recycled, &spare);
		nr_recycled = 0;
	}
	raw_spin_unlock_irq(&table_lock);
	free_jobs(&spare);
	if (!idle)
		queue_delayed_work(system_power_efficient_wq, to_delayed_work(work), SWEEP_PERIOD);
}

static DECLARE_DELAYED_WORK(sweep_work, sweep);

/* Puts a recycled job, or else @fresh, in the table. NULL if there is neither. */
static struct invpkg_job *insert(struct dma_fence *finished, struct invpkg_job *fresh)
{
	struct invpkg_job *job;
	unsigned long flags;

	raw_spin_lock_irqsave(&table_lock, flags);
	job = fresh ?: first_job(&recycled);
	if (job && !fresh) {
		__hlist_del(&job->hashed);
		nr_recycled--;
	}
	if (job) {
		job->finished = dma_fence_get(finished);
		hash_add(table, &job->hashed, (unsigned long)finished);
	}
	raw_spin_unlock_irqrestore(&table_lock, flags);
	return job;
}

static struct invpkg_job *create(struct drm_sched_job *sched_job)
{
	struct dma_fence *finished = &sched_job->s_fence->finished;
	struct invpkg_job *job = insert(finished, NULL);

	if (job)
		return job;
	job = invpkg_pool_get(&pool);
	if (!job)
		return NULL;
	insert(finished, job);
	queue_delayed_work(system_power_efficient_wq, &sweep_work, SWEEP_PERIOD);
	return job;
}

static void release(struct invpkg_job *job)
{
	struct dma_fence *finished = job->finished;
	unsigned long flags;
	bool keep;

	if (job->package)
		invpkg_process_put(job->package->process);
	raw_spin_lock_irqsave(&table_lock, flags);
	__hlist_del(&job->hashed);
	/* A recycled job is in the table a moment before it has its new package. */
	job->package = NULL;
	keep = nr_recycled < max_recycled;
	if (keep) {
		hlist_add_head(&job->hashed, &recycled);
		nr_recycled++;
	}
	raw_spin_unlock_irqrestore(&table_lock, flags);
	if (!keep)
		invpkg_pool_put(&pool, job);
	dma_fence_put(finished);
}

/* Older schedulers leave the error on the driver's fence. */
static bool has_failed(const struct invpkg_job *job)
{
	const struct drm_sched_fence *fence =
		container_of(job->finished, struct drm_sched_fence, finished);

	return fence->finished.error || (fence->parent && fence->parent->error);
}

static noinline void track(const struct invpkg_job *job, ktime_t when)
{
	const struct drm_sched_fence *fence =
		container_of(job->finished, struct drm_sched_fence, finished);
	bool ran = test_bit(DMA_FENCE_FLAG_TIMESTAMP_BIT, &fence->scheduled.flags);
	/*
	 * The scheduler signals a job's start after the driver has it, which may be after its end.
	 * It also rewrites that time to the previous job's end, which may be before this was queued.
	 */
	u64 started_ns = clamp_t(u64, ktime_to_ns(ran ? fence->scheduled.timestamp : when),
				 job->queued_ns, ktime_to_ns(when));

	invpkg_gpu_track_job(job->package, &(struct invpkg_gpu_job){
		.size = sizeof(struct invpkg_gpu_job),
		.kind = INVPKG_RECORD_GPU_JOB,
		.flags = has_failed(job) ? INVPKG_GPU_JOB_FAILED : 0,
		.context = fence->finished.context,
		.queued_ns = job->queued_ns,
		.started_ns = started_ns,
		.ended_ns = ktime_to_ns(when),
	});
}

static void end(struct invpkg_job *job, ktime_t when)
{
	u64 latency_ns = ktime_to_ns(when) - job->queued_ns;

	/* The backend hears first, so it knows of counts to come once the process has no jobs. */
	if (READ_ONCE(job->gated))
		backend->job_ended(job);
	else if (job->measured && READ_ONCE(unbound))
		invpkg_gpu_book_loss(job->package, latency_ns, INVPKG_GPU_LOST_UNBOUND);
	if (invpkg_gpu_followed() && job->package)
		track(job, when);
	if (job->package)
		invpkg_gpu_book_end(job->package, latency_ns, has_failed(job));
	release(job);
}

static void on_finished(struct dma_fence *fence, struct dma_fence_cb *callback)
{
	end(container_of(callback, struct invpkg_job, callback), fence->timestamp);
}

static void watch(struct invpkg_job *job)
{
	if (dma_fence_add_callback(job->finished, &job->callback, on_finished))
		end(job, ktime_get());
}

/* On PREEMPT_RT a fence's lock sleeps, which a probe may not, so a thread watches these. */
static LLIST_HEAD(unwatched);

static void watch_all(struct irq_work *work)
{
	struct invpkg_job *job, *next;

	llist_for_each_entry_safe(job, next, llist_del_all(&unwatched), unwatched)
		watch(job);
}

static DEFINE_IRQ_WORK(watch_work, watch_all);

static void follow(struct invpkg_job *job, struct invpkg_gpu_package *package, bool measured)
{
	job->measured = measured;
	job->tid = current->pid;
	WRITE_ONCE(job->package, package);
	job->queued_ns = ktime_get_ns();
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		watch(job);
	else if (llist_add(&job->unwatched, &unwatched))
		irq_work_queue(&watch_work);
}

static struct invpkg_job *find(const struct dma_fence *finished)
{
	struct invpkg_job *job;
	unsigned long flags;

	raw_spin_lock_irqsave(&table_lock, flags);
	hash_for_each_possible(table, job, hashed, (unsigned long)finished)
		if (job->finished == finished)
			break;
	raw_spin_unlock_irqrestore(&table_lock, flags);
	return job;
}

/* A job that is not in the table was queued before we loaded, or when memory was short. */
struct invpkg_job *invpkg_job_of(struct drm_sched_job *sched_job)
{
	struct invpkg_job *job = find(&sched_job->s_fence->finished);

	if (job)
		return job;
	job = create(sched_job);
	if (job)
		follow(job, NULL, false);
	return job;
}

bool invpkg_jobs_measure(const struct invpkg_gpu_package *package, pid_t tid)
{
	struct invpkg_job *job;
	bool any = false;

	for (size_t i = 0; i < HASH_SIZE(table); i++) {
		raw_spin_lock_irq(&table_lock);
		hlist_for_each_entry(job, &table[i], hashed) {
			if (READ_ONCE(job->package) != package || (tid && job->tid != tid))
				continue;
			WRITE_ONCE(job->measured, true);
			any = true;
		}
		raw_spin_unlock_irq(&table_lock);
	}
	return any;
}

void invpkg_jobs_catch_own(struct invpkg_own_job *own)
{
	own_job = own;
	WRITE_ONCE(own_submitter, own ? current : NULL);
}

/* Marks a job as ours in its fence's owner, a pointer that the scheduler never follows. */
static void tag_own(struct drm_sched_job *sched_job)
{
	sched_job->s_fence->owner = &own_job;
	own_job->sched = sched_job->sched;
	own_job->finished = dma_fence_get(&sched_job->s_fence->finished);
}

bool invpkg_job_is_own(const struct drm_sched_job *sched_job)
{
	return sched_job->s_fence->owner == &own_job;
}

/* Takes over the caller's reference to the process if it returns true. */
static bool book_submit(struct drm_sched_job *sched_job, struct invpkg_process *process,
			bool measured)
{
	struct invpkg_gpu_package *package = invpkg_gpu_package_of(process);
	struct invpkg_job *job;

	if (!package)
		return false;
	job = create(sched_job);
	invpkg_gpu_book_submit(package, job);
	if (!job) {
		if (measured)
			invpkg_gpu_book_loss(package, UNKNOWN_JOB_NS, INVPKG_GPU_LOST_NO_MEMORY);
		return false;
	}
	follow(job, package, measured);
	return true;
}

/* panthor's VM_BIND jobs and v3d's CPU jobs never reach the GPU. */
static bool runs_on_cpu(const struct drm_sched_job *sched_job)
{
	const char *name = sched_job->sched->name;

	return name && !strcmp(name, *name == 'v' ? "v3d_cpu" : "panthor-vm-bind");
}

/* Runs in the submitter, before the scheduler can see the job. */
static void on_queue(void *data, struct drm_sched_job *sched_job, struct drm_sched_entity *entity)
{
	struct invpkg_process *process;
	bool measured;

	if (unlikely(current == READ_ONCE(own_submitter))) {
		tag_own(sched_job);
		return;
	}
	if (runs_on_cpu(sched_job))
		return;
	invpkg_driver_saw_job();
	process = invpkg_process_get_current(&measured);
	if (process && !book_submit(sched_job, process, measured))
		invpkg_process_put(process);
}

/* Releasing a fence runs its driver's code, so a dropped one cannot wait for the next sweep. */
static int on_unload(struct notifier_block *block, unsigned long event, void *data)
{
	if (event == MODULE_STATE_GOING) {
		irq_work_sync(&watch_work);
		mod_delayed_work(system_power_efficient_wq, &sweep_work, 0);
		flush_delayed_work(&sweep_work);
	}
	return NOTIFY_OK;
}

static struct notifier_block unload_notifier = { .notifier_call = on_unload };

void invpkg_jobs_set_unbound(bool value)
{
	WRITE_ONCE(unbound, value);
}

/* Returns false if @bucket is empty. The job may be ending, but its memory stays. */
static bool forget_one(struct hlist_head *bucket)
{
	struct dma_fence *finished;
	struct invpkg_job *job;

	raw_spin_lock_irq(&table_lock);
	max_recycled = UINT_MAX;
	job = first_job(bucket);
	finished = job ? dma_fence_get(job->finished) : NULL;
	raw_spin_unlock_irq(&table_lock);

	/* A callback that has begun holds the fence's lock until it has released the job. */
	if (job && dma_fence_remove_callback(finished, &job->callback))
		release(job);
	dma_fence_put(finished);
	return job;
}

static void forget_all(void)
{
	for (size_t i = 0; i < HASH_SIZE(table); i++)
		while (forget_one(&table[i]))
			cond_resched();
	/* Callbacks run under a spinlock, so this outlasts the last of them. */
	synchronize_rcu();
	free_jobs(&recycled);
}

int invpkg_jobs_init(const struct invpkg_gpu_backend *gpu_backend)
{
	int err = invpkg_pool_init(&pool, NULL, gpu_backend->job_size, SPARE_JOBS);

	if (err)
		return err;
	backend = gpu_backend;
	invpkg_check_job_probe(on_queue);
	err = register_module_notifier(&unload_notifier) ?: invpkg_sched_probe_init(on_queue);
	if (err)
		invpkg_jobs_exit();
	return err;
}

void invpkg_jobs_exit(void)
{
	invpkg_sched_probe_exit();
	unregister_module_notifier(&unload_notifier);
	cancel_delayed_work_sync(&sweep_work);
	irq_work_sync(&watch_work);
	forget_all();
	invpkg_pool_destroy(&pool);
}
