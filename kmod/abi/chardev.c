// SPDX-License-Identifier: GPL-2.0
/* The file operations of /dev/invpkg: its text, its ioctls, and the session of a descriptor. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "chardev.h"
#include "count/self.h"
#include "gpu/gpu.h"
#include "session/replay.h"
#include "session_read.h"
#include "snapshot.h"
#include "store/removed_cgroups.h"
#include "text.h"
#include "timeline_read.h"
#include "util/ioctl.h"

#define FIRST_GPU_IOCTL 0x40

struct invpkg_file {
	/* First, since it is the seq_file's ->private. */
	struct invpkg_text text;
	/* This is set once, and the session then lives for as long as the file. */
	struct invpkg_session *session;
	/* Held over a read(), and over opening the session. */
	struct mutex lock;
};

static struct invpkg_file *state_of(const struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static struct invpkg_session *session_of(const struct file *file)
{
	/* Pairs with the store in open_session(). */
	return smp_load_acquire(&state_of(file)->session);
}

static int device_open(struct inode *inode, struct file *file)
{
	struct invpkg_file *state;

	/* misc_open() left its own pointer here. */
	file->private_data = NULL;
	state = __seq_open_private(file, &invpkg_text_ops, sizeof(*state));
	if (!state)
		return -ENOMEM;
	mutex_init(&state->lock);
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	struct invpkg_file *state = state_of(file);

	if (state->session)
		invpkg_session_close(state->session);
	invpkg_text_free(&state->text);
	return seq_release_private(inode, file);
}

static ssize_t device_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct invpkg_file *state = state_of(file);
	ssize_t result = -EPERM;

	if (mutex_lock_killable(&state->lock))
		return -EINTR;
	/* The text may have been gathered for another user. Only a read from the start drops it. */
	if (!*position || !state->text.owner.caller || invpkg_may_inherit(file, &state->text.owner))
		result = seq_read(file, buffer, size, position);
	mutex_unlock(&state->lock);
	return result;
}

static loff_t device_llseek(struct file *file, loff_t offset, int whence)
{
	struct invpkg_file *state = state_of(file);
	loff_t result;

	if (mutex_lock_killable(&state->lock))
		return -EINTR;
	result = seq_lseek(file, offset, whence);
	mutex_unlock(&state->lock);
	return result;
}

static int get_info(const struct invpkg_viewer *viewer, unsigned int cmd, void __user *arg)
{
	struct invpkg_info *info = kmalloc(sizeof(*info), GFP_KERNEL);
	int err;

	if (!info)
		return -ENOMEM;
	invpkg_snapshot_info(info, viewer);
	err = invpkg_copy_out(cmd, arg, info, sizeof(*info));
	kfree(info);
	return err;
}

static int get_removed_cgroup(const struct invpkg_viewer *viewer, unsigned int cmd, void __user *arg)
{
	struct invpkg_removed_cgroup cgroup;

	return invpkg_copy_in(&cgroup, sizeof(cgroup), cmd, arg) ?:
	       invpkg_removed_cgroup_find(viewer, &cgroup) ?:
	       invpkg_copy_out(cmd, arg, &cgroup, sizeof(cgroup));
}

static int read_store(const struct invpkg_viewer *viewer, unsigned int cmd, void __user *arg)
{
	struct invpkg_rows rows = {};
	u32 known = INVPKG_READ_THREADS;
	struct invpkg_read read;
	int err = invpkg_copy_in(&read, sizeof(read), cmd, arg);

	if (err)
		return err;
	if (read.flags & INVPKG_READ_EXITED)
		known |= INVPKG_READ_EXITED | INVPKG_READ_SINCE;
	if (read.flags & ~known || read.pid < 0)
		return -EINVAL;
	err = invpkg_snapshot(&rows, viewer, &read, NULL);
	if (!err) {
		err = invpkg_rows_to_user(&rows, &read);
		err = invpkg_copy_out(cmd, arg, &read, sizeof(read)) ?: err;
	}
	invpkg_rows_free(&rows);
	return err;
}

static noinline int read_session(struct file *file, unsigned int cmd, void __user *arg)
{
	struct invpkg_session *session = session_of(file);
	struct invpkg_read read;
	int err = invpkg_copy_in(&read, sizeof(read), cmd, arg);

	if (err)
		return err;
	if (!session || read.pid ||
	    read.flags & ~(INVPKG_READ_THREADS | INVPKG_READ_CHANGES | INVPKG_READ_SETTLE))
		return -EINVAL;
	if (!invpkg_may_inherit(file, &session->owner))
		return -EPERM;
	return invpkg_session_read(session, &read, cmd, arg);
}

static int use_timeline(struct file *file, unsigned int cmd, void __user *arg)
{
	struct invpkg_session *session = session_of(file);
	struct invpkg_timeline_start start;
	struct invpkg_read read;
	int err;

	if (!session)
		return -EINVAL;
	if (!invpkg_may_inherit(file, &session->owner))
		return -EPERM;
	if (_IOC_NR(cmd) == _IOC_NR(INVPKG_IOC_TIMELINE_START))
		return invpkg_copy_in(&start, sizeof(start), cmd, arg) ?:
		       invpkg_replay_start(session, &start) ?:
		       invpkg_copy_out(cmd, arg, &start, sizeof(start));
	err = invpkg_copy_in(&read, sizeof(read), cmd, arg);
	if (err)
		return err;
	if (read.pid || read.flags & ~(INVPKG_READ_THREADS | INVPKG_READ_SETTLE | INVPKG_READ_PARTIAL |
				       INVPKG_READ_OMIT_SOLE))
		return -EINVAL;
	return invpkg_timeline_read(session, &read, cmd, arg);
}

static int read_self(struct file *file, unsigned int cmd, void __user *arg)
{
	struct invpkg_session *session = session_of(file);

	if (unlikely(!session || session->target != INVPKG_TARGET_SELF))
		return -EINVAL;
	return invpkg_self_read(&session->plan, cmd, arg);
}

static int open_session(struct invpkg_file *state, const struct invpkg_viewer *viewer,
			struct invpkg_session_open *open, unsigned int cmd, void __user *arg)
{
	size_t size = open->nr_events * sizeof(struct invpkg_event);
	struct invpkg_event *events = memdup_user(u64_to_user_ptr(open->events), size);
	struct invpkg_session *session;
	int err;

	if (IS_ERR(events))
		return PTR_ERR(events);
	session = invpkg_session_open(viewer, open, events);
	err = invpkg_copy_out(cmd, arg, open, sizeof(*open));
	if (IS_ERR(session)) {
		err = PTR_ERR(session);
	} else if (err || copy_to_user(u64_to_user_ptr(open->events), events, size)) {
		invpkg_session_close(session);
		err = -EFAULT;
	} else {
		/* Other threads may use the descriptor as soon as they see the session. */
		smp_store_release(&state->session, session);
	}
	kfree(events);
	return err;
}

static int become_session(struct file *file, const struct invpkg_viewer *viewer, unsigned int cmd,
			  void __user *arg)
{
	struct invpkg_file *state = state_of(file);
	struct invpkg_session_open open;
	int err = invpkg_copy_in(&open, sizeof(open), cmd, arg);

	if (err)
		return err;
	if (open.nr_events > INVPKG_MAX_EVENTS)
		return -E2BIG;
	if (mutex_lock_killable(&state->lock))
		return -EINTR;
	err = state->session ? -EEXIST : open_session(state, viewer, &open, cmd, arg);
	mutex_unlock(&state->lock);
	return err;
}

static noinline long ioctl_as_viewer(struct file *file, unsigned int cmd, void __user *arg)
{
	struct invpkg_viewer viewer;

	if (_IOC_TYPE(cmd) != INVPKG_IOC_TYPE)
		return -ENOTTY;
	invpkg_viewer_init(&viewer, file);
	switch (INVPKG_IOC_ANY_SIZE(cmd)) {
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_INFO):
		return get_info(&viewer, cmd, arg);
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_READ):
		return read_store(&viewer, cmd, arg);
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_SESSION_OPEN):
		return become_session(file, &viewer, cmd, arg);
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_TIMELINE_START):
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_TIMELINE_READ):
		return use_timeline(file, cmd, arg);
	case INVPKG_IOC_ANY_SIZE(INVPKG_IOC_CGROUP_PATH):
		return get_removed_cgroup(&viewer, cmd, arg);
	}
	if (_IOC_NR(cmd) < FIRST_GPU_IOCTL)
		return -ENOTTY;
	return invpkg_gpu_ioctl(cmd, arg, viewer.privileged);
}

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	/* The calls that are made most need no viewer. */
	if (INVPKG_IOC_ANY_SIZE(cmd) == INVPKG_IOC_ANY_SIZE(INVPKG_IOC_SELF_READ))
		return read_self(file, cmd, (void __user *)arg);
	if (INVPKG_IOC_ANY_SIZE(cmd) == INVPKG_IOC_ANY_SIZE(INVPKG_IOC_SESSION_READ))
		return read_session(file, cmd, (void __user *)arg);
	return ioctl_as_viewer(file, cmd, (void __user *)arg);
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct invpkg_session *session = session_of(file);
	struct invpkg_viewer viewer;

	if (!session || session->target != INVPKG_TARGET_SELF)
		return -EINVAL;
	invpkg_viewer_init(&viewer, file);
	return viewer.privileged ? invpkg_self_mmap(&session->plan, vma) : -EPERM;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct invpkg_session *session = session_of(file);

	if (!session)
		return EPOLLIN | EPOLLRDNORM;
	poll_wait(file, &session->wait, table);
	return invpkg_session_poll(session);
}

static const struct file_operations device_ops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.llseek = device_llseek,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "invpkg",
	.fops = &device_ops,
	.mode = 0600,
};

int invpkg_chardev_init(void)
{
	return misc_register(&device);
}

void invpkg_chardev_exit(void)
{
	misc_deregister(&device);
}
