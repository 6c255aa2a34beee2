// SPDX-License-Identifier: GPL-2.0
/*
 * Neither the kernel's memory nor access to the registers gets out.
 *
 * board: --icount --idle --kmemleak
 * board-all: --no-pmu --icount --idle --kmemleak
 */
#include <linux/netlink.h>
#include <sys/mman.h>

#include "cpu/fixture.h"
#include "lib/genl.h"

MODULE_FIXTURE(leaks, KNOWN_BASE);

static uint64_t register_access(void)
{
	uint64_t bits = 0;

#ifdef __aarch64__
	asm volatile("mrs %0, pmuserenr_el0" : "=r" (bits));
#endif
	return bits;
}

TEST_F(leaks, registers_are_open_only_to_the_thread_that_mapped)
{
	struct dev_session session;
	void *page;
	pid_t pid;

	pin_to_cpu(0);
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_SELF, 0, "instructions"));
	EXPECT_EQ(0, register_access());
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
				   session.fd, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 2UL * getpagesize(), PROT_READ, MAP_SHARED, session.fd, 0));
	page = map_self_page(session.fd);
	if (!page) {
		EXPECT_EQ(0, register_access());
		return;
	}
	EXPECT_EQ(-1, mprotect(page, getpagesize(), PROT_READ | PROT_WRITE));
	EXPECT_TRUE(eventually(register_access() == INVPKG_SELF_GRANT));

	pid = fork_child();
	if (!pid)
		_exit(!!register_access());
	EXPECT_EQ(0, wait_child(pid));

	munmap(page, getpagesize());
	dev_session_close(&session);
	EXPECT_EQ(0, register_access());
}

TEST_F(leaks, registers_close_at_exec)
{
	pid_t pid = fork_child();

	if (!pid) {
		struct dev_session session;

		must(!dev_session_open(&session, INVPKG_TARGET_SELF, 0, "instructions"));
		map_self_page(session.fd);
		must(!fcntl(session.fd, F_SETFD, 0));
		become_user(UID_USER);
		execl("/proc/self/exe", "leak_test", "--register-access", NULL);
		_exit(127);
	}
	EXPECT_EQ(0, wait_child(pid));
}

#define UNWRITTEN	0xa5

/* Looks for kernel addresses, the slab allocator's poison, and bytes left as we set them. */
static void expect_clean(struct __test_metadata *_metadata, const void *data, size_t size)
{
	for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint32_t)) {
		uint64_t word;

		memcpy(&word, (const char *)data + at, sizeof(word));
		ASSERT_FALSE((word >> 48 == 0xffff && (word >> 32 & 0x7000) == 0 && (uint32_t)word) ||
			     (uint32_t)word == 0x6b6b6b6b || (uint32_t)word == 0x5a5a5a5a ||
			     (uint32_t)word == UNWRITTEN * 0x01010101U) {
			TH_LOG("%#" PRIx64 " at %zu", word, at);
		}
	}
}

static void expect_clean_rows(struct __test_metadata *_metadata, int fd, unsigned long command)
{
	struct reading reading = { .room = 1 << 20 };

	reading.rows = memset(malloc(reading.room), UNWRITTEN, reading.room);
	ASSERT_EQ(0, dev_read(fd, command, 0, INVPKG_READ_THREADS, &reading));
	ASSERT_LT(0, reading.size);
	expect_clean(_metadata, reading.rows, reading.size);
	for_each_row(row, &reading)
		for (size_t i = strlen(row->comm); i < sizeof(row->comm); i++)
			ASSERT_EQ(0, row->comm[i]);
}

TEST_F(leaks, nothing_of_the_kernels_leaks)
{
	static struct bare_socket bare;
	struct dev_session all, own;
	struct invpkg_self_values values;
	struct invpkg_info info;
	void *page;

	ASSERT_EQ(0, dev_session_open(&all, INVPKG_TARGET_ALL, 0, "cycles,r3f"));
	ASSERT_EQ(0, dev_session_open(&own, INVPKG_TARGET_SELF, 0, "cycles"));
	spawn_and_reap(3);
	expect_clean(_metadata, all.events, sizeof(all.events));
	expect_clean_rows(_metadata, dev_open(), INVPKG_IOC_READ);
	expect_clean_rows(_metadata, all.fd, INVPKG_IOC_SESSION_READ);

	ASSERT_EQ(0, ioctl(all.fd, INVPKG_IOC_INFO, memset(&info, UNWRITTEN, sizeof(info))));
	expect_clean(_metadata, &info, sizeof(info));
	ASSERT_EQ(0, ioctl(own.fd, INVPKG_IOC_SELF_READ, memset(&values, UNWRITTEN, sizeof(values))));
	for (int i = 1; i < INVPKG_MAX_COUNTERS; i++)
		EXPECT_EQ(0, values.value[i]);

	page = map_self_page(own.fd);
	for (int i = sizeof(struct invpkg_self_page); page && i < getpagesize(); i++)
		ASSERT_EQ(0, ((char *)page)[i]);

	bare_open(&bare);
	ASSERT_EQ(0, bare_request(&bare, INVPKG_CMD_PACKAGE_GET, NLM_F_DUMP, NULL, 0));
	expect_clean(_metadata, bare.replies, bare.size);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--register-access"))
		return !!register_access();
	return test_harness_run(argc, argv);
}
