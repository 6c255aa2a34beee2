// SPDX-License-Identifier: GPL-2.0
/*
 * The module keeps the paths of the last cgroups to be removed, for those who may see them.
 *
 * board: --kernel debug --icount --gpu t860
 */
#include <sys/stat.h>

#include "fixture.h"
#include "invpkg_uapi/invpkg_cgroup.h"

#define ROOT "/sys/fs/cgroup"

MODULE_FIXTURE(removed, KNOWN_BASE);

static struct invpkg_removed_cgroup answer;

static int ask(int fd, uint64_t id)
{
	answer = (struct invpkg_removed_cgroup){ .id = id };
	return try_ioctl(fd, INVPKG_IOC_CGROUP_PATH, &answer);
}

/* On a 64-bit kernel, a cgroup's id is its directory's inode number. */
static uint64_t make_and_remove(const char *path)
{
	struct stat status;

	must(!mkdir(path, 0755) && !stat(path, &status) && !rmdir(path));
	return status.st_ino;
}

TEST_F(removed, the_last_are_kept)
{
	uint64_t id = make_and_remove(ROOT "/first");
	int fd = dev_open();

	EXPECT_EQ(-ENOENT, ask(fd, 0));
	for (int i = 1; i < INVPKG_MAX_REMOVED_CGROUPS; i++)
		make_and_remove(ROOT "/other");
	EXPECT_EQ(0, ask(fd, id));
	EXPECT_STREQ("/first", answer.path);
	make_and_remove(ROOT "/other");
	EXPECT_EQ(-ENOENT, ask(fd, id));
}

TEST_F(removed, users_and_other_namespaces_are_refused)
{
	uint64_t id = make_and_remove(ROOT "/first");
	int fd = dev_open();

	ASSERT_EQ(0, mkdir(ROOT "/container", 0755));
	for (int contained = 0; contained < 2; contained++) {
		pid_t pid = fork_child();

		if (!pid && contained)
			must(!put_file(ROOT "/container/cgroup.procs", "0") && !unshare(CLONE_NEWCGROUP));
		else if (!pid)
			become_user(UID_USER);
		if (!pid)
			_exit(-ask(fd, id));
		EXPECT_EQ(EPERM, wait_child(pid));
	}
	EXPECT_TRUE(eventually(!rmdir(ROOT "/container")));
}

TEST_HARNESS_MAIN
