// SPDX-License-Identifier: GPL-2.0
/* Decides whether the caller has the use of a GPU's render node. */
#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/sched.h>

#include "permission.h"

static bool is_node(const struct inode *inode, const struct invpkg_gpu_node *node)
{
	return S_ISCHR(inode->i_mode) && inode->i_rdev == node->number;
}

/* Anybody can make a device node on a file system that does not honour them. */
static bool allows_devices(const struct vfsmount *mount)
{
	return !(mount->mnt_flags & MNT_NODEV) && !(mount->mnt_sb->s_iflags & SB_I_NODEV);
}

/* It asks as open() would, in the caller's own /dev. Really to open it would wake the GPU. */
static bool may_open(const struct invpkg_gpu_node *node)
{
	struct path path;
	bool allowed;

	if (kern_path(node->path, LOOKUP_FOLLOW, &path))
		return false;
	allowed = is_node(d_inode(path.dentry), node) && allows_devices(path.mnt) &&
		  !path_permission(&path, MAY_READ | MAY_WRITE);
	path_put(&path);
	return allowed;
}

/* An O_PATH descriptor needs no permission, and gives none. */
static int is_open_node(const void *node, struct file *file, unsigned int fd)
{
	return !(file->f_mode & FMODE_PATH) && is_node(file_inode(file), node);
}

bool invpkg_gpu_may_use(const struct invpkg_gpu_node *node)
{
	return may_open(node) || iterate_fd(current->files, 0, is_open_node, node);
}
