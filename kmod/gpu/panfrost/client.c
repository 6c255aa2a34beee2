// SPDX-License-Identifier: GPL-2.0
/*
 * A panfrost client inside the kernel. It goes through the driver's own tables
 * and links to no DRM symbol, so that the module loads without DRM.
 */
#include <linux/dma-resv.h>
#include <linux/file.h>
#include <linux/mount.h>
#include <linux/slab.h>
#include <drm/drm_device.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>
#include <drm/panfrost_drm.h>

#include "mali.h"

/* A client's addresses run from 32 MiB to 4 GiB. This leaves the last 2 MiB. */
#define FILLER_BYTES	(0U - SZ_32M - SZ_2M)
/* Time for the driver to notice a lost interrupt, or to reset after the job ahead. */
#define JOB_TIMEOUT	(3 * HZ / 2)

static_assert(sizeof(struct mali_job) == 128);
static_assert(MALI_QUEUES * MALI_MAX_CHAIN * sizeof(struct mali_job) <= MALI_DUMP_OFFSET);

static struct device *find_render_node(struct device *dev)
{
	struct device *node = NULL;
	char name[16];

	for (int minor = 128; minor < 192 && !node; minor++) {
		snprintf(name, sizeof(name), "renderD%d", minor);
		node = device_find_child_by_name(dev, name);
	}
	return node;
}

void invpkg_mali_find_node(struct device *dev, struct invpkg_gpu_node *node)
{
	struct device *found = find_render_node(dev);

	if (!found)
		return;
	node->number = found->devt;
	snprintf(node->path, sizeof(node->path), "/dev/dri/%s", dev_name(found));
	put_device(found);
}

/* A mount of our own, so that it does not matter what anyone's /dev holds. */
static struct file *open_node(struct device *node)
{
	struct file_system_type *type = get_fs_type("devtmpfs");
	struct vfsmount *mount;
	struct file *file;
	char path[32];

	if (!type)
		return ERR_PTR(-ENOENT);
	mount = vfs_kern_mount(type, SB_KERNMOUNT, type->name, NULL);
	if (IS_ERR(mount))
		return ERR_CAST(mount);
	snprintf(path, sizeof(path), "dri/%s", dev_name(node));
	file = file_open_root_mnt(mount, path, O_RDWR, 0);
	mntput(mount);
	if (IS_ERR(file))
		return file;
	if (S_ISCHR(file_inode(file)->i_mode) && file_inode(file)->i_rdev == node->devt)
		return file;
	__fput_sync(file);
	return ERR_PTR(-ENODEV);
}

int invpkg_mali_client_open(struct mali_client *client, struct device *dev)
{
	struct device *node = find_render_node(dev);
	struct file *file;

	if (!node)
		return -ENODEV;
	file = open_node(node);
	put_device(node);
	if (IS_ERR(file))
		return PTR_ERR(file);
	*client = (struct mali_client){ .file = file };
	return 0;
}

void invpkg_mali_client_close(struct mali_client *client)
{
	struct drm_gem_object *object = client->object;

	if (!client->file)
		return;
	/* Our jobs name no buffer, so only the file keeps their address space. */
	for (int i = 0; i < MALI_QUEUES; i++)
		if (client->chain[i].job.finished)
			dma_fence_wait(client->chain[i].job.finished, false);
	if (object) {
		dma_resv_lock(object->resv, NULL);
		object->funcs->vunmap(object, &client->map);
		dma_resv_unlock(object->resv);
	}
	for (int i = 0; i < MALI_QUEUES; i++)
		dma_fence_put(client->chain[i].job.finished);
	/* Close it now, because an unbind that waits for us frees the driver's state next. */
	__fput_sync(client->file);
	client->file = NULL;
}

/* The handlers take kernel pointers: the DRM core does the copying for user space. */
static int call(struct drm_file *file, unsigned int number, void *arg)
{
	struct drm_device *drm = file->minor->dev;

	if (number >= drm->driver->num_ioctls || !drm->driver->ioctls[number].func)
		return -EOPNOTSUPP;
	return drm->driver->ioctls[number].func(drm, arg, file);
}

/* Parameters are the device's, so a blank file will do. Closing a real one would wake the GPU. */
int invpkg_mali_read_params(struct device *dev, u64 *values, unsigned int count)
{
	struct drm_file *blank = kzalloc(sizeof(*blank), GFP_KERNEL);
	struct device *node = find_render_node(dev);
	int err = !blank ? -ENOMEM : !node ? -ENODEV : 0;

	if (!err)
		blank->minor = dev_get_drvdata(node);
	for (unsigned int i = 0; i < count && !err; i++) {
		struct drm_panfrost_get_param request = { .param = i };

		err = call(blank, DRM_PANFROST_GET_PARAM, &request);
		values[i] = request.value;
	}
	put_device(node);
	kfree(blank);
	return err;
}

/* The file is ours alone, so the handle keeps the object until it is closed. */
static int map_object(struct mali_client *client, u32 handle)
{
	struct drm_file *file = client->file->private_data;
	struct drm_gem_object *object = idr_find(&file->object_idr, handle);
	int err;

	if (!object || !object->funcs->vmap || !object->funcs->vunmap)
		return -EOPNOTSUPP;
	dma_resv_lock(object->resv, NULL);
	err = object->funcs->vmap(object, &client->map);
	dma_resv_unlock(object->resv);
	if (!err)
		client->object = object;
	return err;
}

int invpkg_mali_client_map(struct mali_client *client, size_t size, bool high)
{
	/* A heap has no pages until the GPU touches it. */
	struct drm_panfrost_create_bo filler = {
		.size = FILLER_BYTES,
		.flags = PANFROST_BO_NOEXEC | PANFROST_BO_HEAP,
	};
	struct drm_panfrost_create_bo buffer = { .size = size, .flags = PANFROST_BO_NOEXEC };
	struct drm_file *file = client->file->private_data;
	int err = 0;

	/* With 32 bits the filler would take nearly all of the device's mmap offsets. */
	if (high && IS_ENABLED(CONFIG_64BIT))
		err = call(file, DRM_PANFROST_CREATE_BO, &filler);
	err = err ?: call(file, DRM_PANFROST_CREATE_BO, &buffer);
	if (err)
		return err;
	client->address = buffer.offset;
	client->size = size;
	return map_object(client, buffer.handle);
}

static size_t chain_offset(unsigned int queue)
{
	return queue * MALI_MAX_CHAIN * sizeof(struct mali_job);
}

u64 invpkg_mali_chain_address(const struct mali_client *client, unsigned int queue)
{
	return client->address + chain_offset(queue);
}

static void write_chain(struct mali_client *client, unsigned int queue)
{
	struct mali_job *job = client->map.vaddr + chain_offset(queue);
	const struct mali_chain *chain = &client->chain[queue];
	u32 control = JOB_TYPE(chain->type) | (client->valhall ? 0 : JOB_64BIT);
	u64 address = invpkg_mali_chain_address(client, queue);

	for (unsigned int i = 1; i <= chain->length; i++, job++, address += sizeof(*job)) {
		*job = (struct mali_job){
			.control = cpu_to_le32(control | JOB_INDEX(i)),
			.dependency = cpu_to_le32(i - 1),
			.next = cpu_to_le64(i < chain->length ? address + sizeof(*job) : 0),
		};
		if (chain->type != MALI_JOB_WRITE_VALUE)
			continue;
		job->address = cpu_to_le64(address + offsetof(struct mali_job, target));
		job->value_type = cpu_to_le32(JOB_WRITES_ZERO);
		job->target = cpu_to_le64(U64_MAX);
	}
	/* The mapping may combine writes, and another CPU will start the job. */
	wmb();
}

int invpkg_mali_client_submit(struct mali_client *client, unsigned int queue,
			      enum mali_job_type type, unsigned int length)
{
	struct mali_chain *chain = &client->chain[queue];
	struct drm_panfrost_submit submit = {
		.jc = invpkg_mali_chain_address(client, queue),
		.requirements = queue ? 0 : PANFROST_JD_REQ_FS,
	};
	int err;

	if (chain->job.finished && !dma_fence_is_signaled(chain->job.finished))
		return -EINPROGRESS;
	dma_fence_put(chain->job.finished);
	*chain = (struct mali_chain){ .type = type, .length = length };
	write_chain(client, queue);

	invpkg_jobs_catch_own(&chain->job);
	err = call(client->file->private_data, DRM_PANFROST_SUBMIT, &submit);
	invpkg_jobs_catch_own(NULL);
	return err ?: chain->job.finished ? 0 : -EOPNOTSUPP;
}

int invpkg_mali_client_wait(struct mali_client *client, unsigned int queue)
{
	const struct mali_job *job = client->map.vaddr + chain_offset(queue);
	const struct mali_chain *chain = &client->chain[queue];

	if (dma_fence_wait_timeout(chain->job.finished, false, JOB_TIMEOUT) <= 0)
		return -EINPROGRESS;
	if (chain->job.finished->error == -ENOMEM)
		return -ENOMEM;
	for (unsigned int i = 0; i < chain->length; i++)
		if (le32_to_cpu(job[i].status) != JOB_DONE || job[i].target)
			return -ENOEXEC;
	return 0;
}

int invpkg_mali_client_finish(struct mali_client *client)
{
	/* A queue has no fence after a submission that failed. */
	for (int queue = 0; queue < MALI_QUEUES; queue++)
		if (client->chain[queue].job.finished &&
		    invpkg_mali_client_wait(client, queue) == -EINPROGRESS)
			return -EINPROGRESS;
	return 0;
}

int invpkg_mali_client_run(struct mali_client *client, unsigned int queue, enum mali_job_type type,
			   unsigned int length)
{
	return invpkg_mali_client_submit(client, queue, type, length) ?:
	       invpkg_mali_client_wait(client, queue);
}
