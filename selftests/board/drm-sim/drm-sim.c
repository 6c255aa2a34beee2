// SPDX-License-Identifier: GPL-2.0
/*
 * A DRM driver for tests, on the kernel's job scheduler. It has no hardware: a
 * timer ends each job, in a hard interrupt. The parameter "shape" chooses which
 * real driver it takes after.
 *
 * v3d:     all files share a scheduler for each queue. fdinfo always has each
 *          queue's time, and no cycles.
 * panthor: each queue of each file has a scheduler, which dies with it. fdinfo
 *          has one engine, whose time and cycles the file "profiling" turns on.
 */
#include <linux/hrtimer.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_ioctl.h>
#include <drm/drm_print.h>
#include <drm/gpu_scheduler.h>

#include "drm-sim.h"

struct sim_queue {
	struct drm_gpu_scheduler sched;
	struct hrtimer timer;
	/* The jobs that the hardware has, of which the first is running. */
	struct list_head ring;
	/* The hardware refuses jobs. */
	bool dead;
	u64 context, seqno;
};

struct sim_file {
	/* This covers the entities, and the queues that are the file's own. */
	struct mutex lock;
	struct sim_queue *queues[SIM_QUEUES];
	struct drm_sched_entity entities[SIM_QUEUES];
	/* These count jobs that have not been freed. */
	atomic_t jobs[SIM_QUEUES];
	atomic64_t timed_us[SIM_QUEUES], cycles;
};

struct sim_job {
	struct drm_sched_job base;
	struct list_head link;
	struct dma_fence *done;
	struct sim_file *file;
	unsigned int queue, us, profiling;
};

static char *shape = "v3d";
module_param(shape, charp, 0444);
MODULE_PARM_DESC(shape, "v3d or panthor");

static const char *const v3d_names[SIM_QUEUES] = { "v3d_bin", "v3d_render", "v3d_cpu" };
static const char *const panthor_names[SIM_QUEUES] = {
	"panthor-queue", "panthor-queue", "panthor-vm-bind"
};

static bool like_panthor;
static unsigned int profiling;
static struct sim_queue *shared_queues[SIM_QUEUES];
static struct platform_device *device;
static struct drm_device *drm;
static DECLARE_WAIT_QUEUE_HEAD(job_freed);
/* This covers every queue's ring and its state. */
static DEFINE_SPINLOCK(ring_lock);
static DEFINE_SPINLOCK(fence_lock);

static const char *fence_name(struct dma_fence *fence)
{
	return KBUILD_MODNAME;
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
};

static void start_first_job(struct sim_queue *queue)
{
	struct sim_job *job = list_first_entry_or_null(&queue->ring, struct sim_job, link);

	lockdep_assert_held(&ring_lock);
	if (job && !queue->dead)
		hrtimer_start(&queue->timer, (u64)job->us * NSEC_PER_USEC, HRTIMER_MODE_REL);
}

static struct sim_job *take_first_job(struct sim_queue *queue)
{
	struct sim_job *job;

	guard(spinlock_irqsave)(&ring_lock);
	job = list_first_entry_or_null(&queue->ring, struct sim_job, link);
	if (job)
		list_del(&job->link);
	start_first_job(queue);
	return job;
}

/* The job may be freed as soon as its fence signals. */
static void end_job(struct sim_job *job, int error)
{
	struct dma_fence *done = dma_fence_get(job->done);

	if (error)
		dma_fence_set_error(done, error);
	dma_fence_signal(done);
	dma_fence_put(done);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct sim_job *job = take_first_job(container_of(timer, struct sim_queue, timer));

	if (job->profiling & SIM_PROFILE_TIME)
		atomic64_add(job->us, &job->file->timed_us[job->queue]);
	if (job->profiling & SIM_PROFILE_CYCLES)
		atomic64_add((u64)job->us * SIM_CYCLES_PER_US, &job->file->cycles);
	end_job(job, 0);
	return HRTIMER_NORESTART;
}

static struct dma_fence *run_job(struct drm_sched_job *base)
{
	struct sim_queue *queue = container_of(base->sched, struct sim_queue, sched);
	struct sim_job *job = container_of(base, struct sim_job, base);

	guard(spinlock_irqsave)(&ring_lock);
	if (queue->dead)
		return ERR_PTR(-ECANCELED);
	dma_fence_init(job->done, &fence_ops, &fence_lock, queue->context, ++queue->seqno);
	list_add_tail(&job->link, &queue->ring);
	if (list_is_singular(&queue->ring))
		start_first_job(queue);
	return dma_fence_get(job->done);
}

static void free_job(struct drm_sched_job *base)
{
	struct sim_job *job = container_of(base, struct sim_job, base);

	drm_sched_job_cleanup(base);
	if (job->done->ops)
		dma_fence_put(job->done);
	else
		kfree(job->done);
	atomic_dec(&job->file->jobs[job->queue]);
	wake_up_all(&job_freed);
	kfree(job);
}

static const struct drm_sched_backend_ops sched_ops = { .run_job = run_job, .free_job = free_job };

/* The allocations of this driver are small, and no test makes them fail. */
static struct sim_queue *queue_create(unsigned int index)
{
	struct sim_queue *queue = kzalloc(sizeof(*queue), GFP_KERNEL | __GFP_NOFAIL);
	const struct drm_sched_init_args args = {
		.ops = &sched_ops,
		.num_rqs = 1,
		.credit_limit = like_panthor ? SIM_RING_JOBS : 1,
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = (like_panthor ? panthor_names : v3d_names)[index],
		.dev = &device->dev,
	};

	INIT_LIST_HEAD(&queue->ring);
	queue->context = dma_fence_context_alloc(1);
	hrtimer_init(&queue->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	queue->timer.function = on_timer;
	WARN_ON(drm_sched_init(&queue->sched, &args));
	return queue;
}

static void queue_free(struct sim_queue *queue)
{
	hrtimer_cancel(&queue->timer);
	drm_sched_fini(&queue->sched);
	kfree(queue);
}

static void end_ring(struct sim_queue *queue, enum sim_ending ending)
{
	struct sim_job *job;

	scoped_guard(spinlock_irqsave, &ring_lock)
		queue->dead = true;
	hrtimer_cancel(&queue->timer);
	if (ending == SIM_DROP)
		drm_sched_wqueue_stop(&queue->sched);
	while ((job = take_first_job(queue))) {
		if (ending == SIM_DROP)
			dma_fence_remove_callback(job->done, &job->base.cb);
		else
			end_job(job, -ECANCELED);
	}
	if (ending == SIM_DROP) {
		struct drm_sched_job *base, *next;

		list_for_each_entry_safe(base, next, &queue->sched.pending_list, list)
			free_job(base);
		INIT_LIST_HEAD(&queue->sched.pending_list);
	}
}

static void open_queue(struct sim_file *file, unsigned int index)
{
	struct sim_queue *queue = like_panthor ? queue_create(index) : shared_queues[index];
	struct drm_gpu_scheduler *sched = &queue->sched;

	file->queues[index] = queue;
	WARN_ON(drm_sched_entity_init(&file->entities[index], 0, &sched, 1, NULL));
}

/* The scheduler kills the jobs that are still queued. A dropped ring must have taken them all. */
static void close_queue(struct sim_file *file, unsigned int index, enum sim_ending ending)
{
	if (ending == SIM_DROP)
		drm_sched_entity_flush(&file->entities[index], MAX_SCHEDULE_TIMEOUT);
	drm_sched_entity_fini(&file->entities[index]);
	if (like_panthor)
		end_ring(file->queues[index], ending);
	wait_event(job_freed, !atomic_read(&file->jobs[index]));
	if (like_panthor)
		queue_free(file->queues[index]);
}

static int sim_open(struct drm_device *dev, struct drm_file *drm_file)
{
	struct sim_file *file = kzalloc(sizeof(*file), GFP_KERNEL | __GFP_NOFAIL);

	mutex_init(&file->lock);
	for (unsigned int i = 0; i < SIM_QUEUES; i++)
		open_queue(file, i);
	drm_file->driver_priv = file;
	return 0;
}

static void sim_postclose(struct drm_device *dev, struct drm_file *drm_file)
{
	for (unsigned int i = 0; i < SIM_QUEUES; i++)
		close_queue(drm_file->driver_priv, i, SIM_CANCEL);
	kfree(drm_file->driver_priv);
}

static int sim_submit(struct drm_device *dev, void *data, struct drm_file *drm_file)
{
	struct sim_file *file = drm_file->driver_priv;
	const struct sim_submit *args = data;
	struct sim_job *job;

	if (args->queue >= SIM_QUEUES)
		return -EINVAL;
	job = kzalloc(sizeof(*job), GFP_KERNEL | __GFP_NOFAIL);
	job->done = kzalloc(sizeof(*job->done), GFP_KERNEL | __GFP_NOFAIL);
	job->file = file;
	job->queue = args->queue;
	job->us = args->us;
	if (!like_panthor)
		job->profiling = SIM_PROFILE_TIME;
	else if (args->queue != SIM_BIND_QUEUE)
		job->profiling = READ_ONCE(profiling);

	guard(mutex)(&file->lock);
	WARN_ON(drm_sched_job_init(&job->base, &file->entities[job->queue], 1, NULL,
				   drm_file->client_id));
	atomic_inc(&file->jobs[job->queue]);
	drm_sched_job_arm(&job->base);
	drm_sched_entity_push_job(&job->base);
	return 0;
}

static int sim_wait(struct drm_device *dev, void *data, struct drm_file *drm_file)
{
	struct sim_file *file = drm_file->driver_priv;

	for (unsigned int i = 0; i < SIM_QUEUES; i++)
		if (wait_event_interruptible(job_freed, !atomic_read(&file->jobs[i])))
			return -ERESTARTSYS;
	return 0;
}

static int sim_destroy(struct drm_device *dev, void *data, struct drm_file *drm_file)
{
	struct sim_file *file = drm_file->driver_priv;
	const struct sim_destroy *args = data;

	if (!like_panthor || args->queue >= SIM_QUEUES || args->ending > SIM_DROP)
		return -EINVAL;
	guard(mutex)(&file->lock);
	close_queue(file, args->queue, args->ending);
	open_queue(file, args->queue);
	return 0;
}

static void sim_show_fdinfo(struct drm_printer *p, struct drm_file *drm_file)
{
	struct sim_file *file = drm_file->driver_priv;
	unsigned int mask = READ_ONCE(profiling);
	u64 sum = 0;

	for (unsigned int i = 0; i < SIM_QUEUES; i++) {
		u64 ns = atomic64_read(&file->timed_us[i]) * NSEC_PER_USEC;

		if (!like_panthor)
			drm_printf(p, "drm-engine-%s: \t%llu ns\n", v3d_names[i] + strlen("v3d_"), ns);
		sum += ns;
	}
	if (like_panthor && mask & SIM_PROFILE_TIME)
		drm_printf(p, "drm-engine-panthor:\t%llu ns\n", sum);
	if (like_panthor && mask & SIM_PROFILE_CYCLES)
		drm_printf(p, "drm-cycles-panthor:\t%lld\n", (s64)atomic64_read(&file->cycles));
}

static ssize_t profiling_show(struct device *dev, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%u\n", READ_ONCE(profiling));
}

static ssize_t profiling_store(struct device *dev, struct device_attribute *attr, const char *text,
			       size_t size)
{
	return kstrtouint(text, 0, &profiling) ?: size;
}

static DEVICE_ATTR_RW(profiling);

static const struct drm_ioctl_desc sim_ioctls[] = {
	DRM_IOCTL_DEF_DRV(SIM_SUBMIT, sim_submit, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(SIM_WAIT, sim_wait, DRM_RENDER_ALLOW),
	DRM_IOCTL_DEF_DRV(SIM_DESTROY, sim_destroy, DRM_RENDER_ALLOW),
};

static const struct file_operations sim_fops = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	.unlocked_ioctl = drm_ioctl,
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

static struct drm_driver sim_driver = {
	.driver_features = DRIVER_RENDER,
	.open = sim_open,
	.postclose = sim_postclose,
	.show_fdinfo = sim_show_fdinfo,
	.ioctls = sim_ioctls,
	.num_ioctls = ARRAY_SIZE(sim_ioctls),
	.fops = &sim_fops,
	.desc = "A GPU for tests",
};

static const struct platform_device_id sim_ids[] = { { "drm-sim" }, {} };

/* It does nothing but give the device a driver with the real one's name. */
static struct platform_driver name_driver = { .id_table = sim_ids };

static void take_down(void)
{
	platform_driver_unregister(&name_driver);
	if (!IS_ERR(drm))
		drm_dev_put(drm);
	for (unsigned int i = 0; !like_panthor && i < SIM_QUEUES; i++)
		queue_free(shared_queues[i]);
	platform_device_unregister(device);
	/* Fences are freed after a grace period. */
	rcu_barrier();
}

static int __init sim_init(void)
{
	int err;

	like_panthor = !strcmp(shape, "panthor");
	if (!like_panthor && strcmp(shape, "v3d"))
		return -EINVAL;
	device = platform_device_register_simple("drm-sim", PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(device))
		return PTR_ERR(device);
	name_driver.driver.name = shape;
	err = platform_driver_register(&name_driver);
	if (err) {
		platform_device_unregister(device);
		return err;
	}
	for (unsigned int i = 0; !like_panthor && i < SIM_QUEUES; i++)
		shared_queues[i] = queue_create(i);
	sim_driver.name = shape;
	drm = drm_dev_alloc(&sim_driver, &device->dev);
	err = PTR_ERR_OR_ZERO(drm);
	if (!err && like_panthor)
		err = device_create_file(&device->dev, &dev_attr_profiling);
	if (!err)
		err = drm_dev_register(drm, 0);
	if (err)
		take_down();
	return err;
}

static void __exit sim_exit(void)
{
	drm_dev_unregister(drm);
	take_down();
}

module_init(sim_init);
module_exit(sim_exit);
MODULE_DESCRIPTION("A DRM driver for invpkg's tests");
MODULE_LICENSE("GPL");
