// SPDX-License-Identifier: GPL-2.0
/* The stand-in's device: contexts, the GPU's description, and the settings in sysfs. */
#include <linux/debugfs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "standin.h"

#define REQUEST(direction, number, size)	_IOC(direction, 0x80, number, size)
#define BOTH					(_IOC_READ | _IOC_WRITE)
#define MONITOR_ONLY				2
#define JOB_DONE				1
#define DUMMY_CORES				10

struct settings settings;
DEFINE_SPINLOCK(standin_lock);
LIST_HEAD(contexts);

module_param_named(csf, settings.csf, bool, 0444);
module_param_named(csf_clock, settings.csf_clock, bool, 0644);
module_param_named(old, settings.old, bool, 0644);
module_param_named(stale, settings.stale, bool, 0644);
module_param_named(frozen, settings.frozen, bool, 0644);
module_param_named(incoherent, settings.incoherent, bool, 0644);
module_param_named(dump_us, settings.dump_us, uint, 0644);
module_param_named(drop_packet, settings.drop_packet, uint, 0644);
module_param_named(bad_packet, settings.bad_packet, uint, 0644);
module_param_named(failed_sample, settings.failed_sample, uint, 0644);
module_param_named(bad_sample, settings.bad_sample, uint, 0644);
module_param_named(bad_list, settings.bad_list, uint, 0644);

static struct dentry *debug_root, *debug_contexts;
static struct platform_device *parent;

struct buffer {
	u64 address;
	u32 size, flags;
};

static int fill_buffer(void __user *argument, const void *data, u32 size)
{
	struct buffer buffer;

	if (copy_from_user(&buffer, argument, sizeof(buffer)))
		return -EFAULT;
	if (buffer.size < size)
		return buffer.size ? -EINVAL : size;
	return copy_to_user(u64_to_user_ptr(buffer.address), data, size) ? -EFAULT : size;
}

/* A key is a property's number and the logarithm of its size. */
static int get_properties(void __user *argument)
{
	const struct __packed {
		u32 slices_key;
		u8 slices;
		u32 cores_key;
		u64 cores;
		u32 l2_key, l2;
		u32 id_key;
		u64 id;
		u32 coherency_key, coherency;
	} properties = {
		15 << 2, 1,
		25 << 2 | 3, BIT(settings.csf ? DUMMY_CORES : NR_CORES) - 1,
		29 << 2 | 2, (settings.csf ? 6 : 7) << 24,
		55 << 2 | 3, settings.csf ? 0xa8020000 : 0x72120000,
		60 << 2 | 2, settings.incoherent || settings.csf ? 31 : 0,
	};

	return fill_buffer(argument, &properties, sizeof(properties));
}

static int get_release(void __user *argument)
{
	const char *text = settings.old ? "K:r32p1-01eac0(GPL)" : "K:r50p0-00eac0(GPL)";

	return fill_buffer(argument, text, strlen(text) + 1);
}

static int shake_hands(struct context *context, bool csf, void __user *argument)
{
	const u16 version[] = { csf ? 1 : 11, csf ? 30 : 46 };

	if (csf != settings.csf || context->shaken)
		return -EPERM;
	context->shaken = true;
	return copy_to_user(argument, version, sizeof(version)) ? -EFAULT : 0;
}

/* The stream hears of a context with no tgid, and before debugfs does. */
static int make_context(struct context *context, u32 __user *argument)
{
	static u32 next_id;
	char name[32];
	u32 flags;

	if (!context->shaken || context->made)
		return -EPERM;
	if (get_user(flags, argument))
		return -EFAULT;
	context->monitor = flags & MONITOR_ONLY;
	context->tgid = current->tgid;
	spin_lock_irq(&standin_lock);
	context->id = next_id++;
	list_add(&context->link, &contexts);
	stream_tell(MESSAGE_NEW_CTX, ADDRESS(context), context->id, 0);
	spin_unlock_irq(&standin_lock);
	snprintf(name, sizeof(name), "%d_%u", context->tgid, context->id);
	context->directory = debugfs_create_dir(name, debug_contexts);
	context->made = true;
	return 0;
}

/* Memory and queues are only pretended, as jobs are read from the caller's own pages. */
static long work_ioctl(struct context *context, unsigned int request, void __user *argument)
{
	switch (request) {
	case REQUEST(_IOC_WRITE, 2, 16):
		return settings.csf ? -ENOTTY : gpu_submit(context, argument);
	case REQUEST(_IOC_WRITE, 32, 16):
		return gpu_inject(context, argument);
	case REQUEST(_IOC_WRITE, 37, 8):
		return settings.csf ? gpu_start_group(context) : -ENOTTY;
	case REQUEST(_IOC_WRITE, 43, 8):
		gpu_stop(context);
		return 0;
	case REQUEST(BOTH, 5, 32):
	case REQUEST(_IOC_WRITE, 36, 16):
	case REQUEST(BOTH, 39, 16):
	case REQUEST(_IOC_WRITE, 41, 8):
	case REQUEST(BOTH, 42, 32):
		return 0;
	default:
		return -ENOTTY;
	}
}

static long device_ioctl(struct file *file, unsigned int request, unsigned long word)
{
	struct context *context = file->private_data;
	void __user *argument = (void __user *)word;

	switch (request) {
	case REQUEST(BOTH, 0, 4):
	case REQUEST(BOTH, 52, 4):
		return shake_hands(context, _IOC_NR(request), argument);
	case REQUEST(_IOC_WRITE, 1, 4):
		return make_context(context, argument);
	}
	if (!context->made)
		return -EPERM;

	switch (request) {
	case REQUEST(_IOC_WRITE, 3, 16):
		return get_properties(argument);
	case REQUEST(_IOC_WRITE, 13, 16):
		return get_release(argument);
	case REQUEST(_IOC_READ, 17, 4):
		return put_user(context->id, (u32 __user *)argument);
	case REQUEST(_IOC_WRITE, 18, 4):
		return stream_acquire(argument);
	case REQUEST(_IOC_NONE, 19, 0):
		stream_flush();
		return 0;
	case REQUEST(BOTH, 56, 16):
		return settings.old ? -ENOTTY : counters_list(argument);
	case REQUEST(BOTH, 57, 16):
		return settings.old ? -ENOTTY : counters_setup(argument);
	default:
		return context->monitor ? -EPERM : work_ioctl(context, request, argument);
	}
}

static ssize_t device_read(struct file *file, char __user *to, size_t size, loff_t *offset)
{
	struct context *context = file->private_data;
	const u32 event[6] = { JOB_DONE };

	if (size < sizeof(event))
		return -ENOBUFS;
	if (wait_event_interruptible(context->ended, READ_ONCE(context->nr_ended)))
		return -ERESTARTSYS;
	spin_lock_irq(&standin_lock);
	context->nr_ended--;
	spin_unlock_irq(&standin_lock);
	return copy_to_user(to, event, sizeof(event)) ? -EFAULT : sizeof(event);
}

static int device_mmap(struct file *file, struct vm_area_struct *area)
{
	int err = 0;

	for (unsigned long at = area->vm_start; !err && at < area->vm_end; at += PAGE_SIZE) {
		struct page *page = alloc_page(GFP_KERNEL | __GFP_ZERO);

		if (!page)
			return -ENOMEM;
		err = vm_insert_page(area, at, page);
		put_page(page);
	}
	return err;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct context *context = kzalloc(sizeof(*context), GFP_KERNEL);

	if (!context)
		return -ENOMEM;
	init_waitqueue_head(&context->ended);
	file->private_data = context;
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	struct context *context = file->private_data;

	if (context->made) {
		gpu_stop(context);
		debugfs_remove(context->directory);
		spin_lock_irq(&standin_lock);
		list_del(&context->link);
		stream_tell(MESSAGE_DEL_CTX, ADDRESS(context));
		spin_unlock_irq(&standin_lock);
		stream_flush();
	}
	kfree(context);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.mmap = device_mmap,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "mali0",
	.fops = &device_operations,
	.mode = 0666,
};

static ssize_t show_choice(char *text, const char *const *choices, int count, int chosen)
{
	int size = 0;

	for (int i = 0; i < count; i++)
		size += sysfs_emit_at(text, size, i == chosen ? "[%s] " : "%s ", choices[i]);
	return size + sysfs_emit_at(text, size, "\n");
}

static const char *const policies[] = { "coarse_demand", "always_on" };
static const char *const serializations[] = { "none", "intra-slot", "inter-slot", "full" };

static ssize_t power_policy_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	return show_choice(text, policies, ARRAY_SIZE(policies), settings.always_on);
}

static ssize_t power_policy_store(struct device *dev, struct device_attribute *attribute,
				  const char *text, size_t size)
{
	int choice = sysfs_match_string(policies, text);

	if (choice < 0)
		return choice;
	settings.always_on = choice;
	return size;
}

static ssize_t serialize_jobs_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	return show_choice(text, serializations, ARRAY_SIZE(serializations), settings.serialize);
}

static ssize_t serialize_jobs_store(struct device *dev, struct device_attribute *attribute,
				    const char *text, size_t size)
{
	int choice = sysfs_match_string(serializations, text);

	if (choice < 0)
		return choice;
	settings.serialize = choice;
	return size;
}

static DEVICE_ATTR_RW(power_policy);
static DEVICE_ATTR_RW(serialize_jobs);

static const struct attribute_group scheduling = {
	.name = "scheduling",
	.attrs = (struct attribute *[]){ &dev_attr_serialize_jobs.attr, NULL },
};

static int write_quirk(void *data, u64 value)
{
	gpu_reset();
	return 0;
}

/* As in kbase, a write to this file resets the GPU. */
DEFINE_DEBUGFS_ATTRIBUTE(quirk_operations, NULL, write_quirk, "%llu\n");

static int __init standin_init(void)
{
	int err;

	parent = platform_device_register_simple("kbase-standin", PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(parent))
		return PTR_ERR(parent);
	debug_root = debugfs_create_dir("mali0", NULL);
	debug_contexts = debugfs_create_dir("ctx", debug_root);
	debugfs_create_file_unsafe("quirks_sc", 0200, debug_root, NULL, &quirk_operations);
	gpu_init(debug_root);
	device.parent = &parent->dev;
	err = device_create_file(&parent->dev, &dev_attr_power_policy);
	if (!err && !settings.csf)
		err = sysfs_create_group(&parent->dev.kobj, &scheduling);
	err = err ?: misc_register(&device);
	if (err) {
		debugfs_remove(debug_root);
		platform_device_unregister(parent);
	}
	return err;
}

static void __exit standin_exit(void)
{
	misc_deregister(&device);
	debugfs_remove(debug_root);
	gpu_exit();
	platform_device_unregister(parent);
}

module_init(standin_init);
module_exit(standin_exit);
MODULE_DESCRIPTION("A stand-in for kbase, for invpkg's tests");
MODULE_LICENSE("GPL");
