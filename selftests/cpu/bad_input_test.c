// SPDX-License-Identifier: GPL-2.0
/*
 * Wrong sizes, flags, padding and pointers are refused, and nothing else suffers.
 * INVPKG_TEST_SEED chooses the random cases.
 *
 * board: --icount --idle --kmemleak
 */
#include <linux/netlink.h>
#include <sys/mman.h>

#include "cpu/fixture.h"
#include "invpkg_uapi/invpkg_timeline.h"
#include "lib/genl.h"

#define RESIZED(command, size) \
	_IOC(_IOC_DIR(command), _IOC_TYPE(command), _IOC_NR(command), size)

MODULE_FIXTURE(bad, KNOWN_BASE);

static char rows[1 << 18];

static struct invpkg_read good_read(void)
{
	return (struct invpkg_read){ .rows = (uintptr_t)rows, .size = sizeof(rows) };
}

/* @size bytes that end where an unmapped page begins. */
static void *before_a_hole(size_t size)
{
	size_t page = getpagesize(), length = (size + page - 1) / page * page;
	char *area = shared_memory(length + page);

	must(!mprotect(area + length, page, PROT_NONE));
	return area + length - size;
}

TEST_F(bad, arguments_may_grow_with_zeros_only)
{
	struct {
		struct invpkg_read read;
		uint64_t newer;
	} longer = { good_read(), 0 };
	const unsigned long command = RESIZED(INVPKG_IOC_READ, sizeof(longer));
	int fd = dev_open();

	EXPECT_EQ(0, try_ioctl(fd, command, &longer));
	longer.newer = 1;
	EXPECT_EQ(-E2BIG, try_ioctl(fd, command, &longer));

	/* An older program's shorter structure: not a byte past it is touched. */
	EXPECT_EQ(0, try_ioctl(fd, RESIZED(INVPKG_IOC_INFO, 40), before_a_hole(40)));
	EXPECT_EQ(-ENOTTY, try_ioctl(fd, _IOWR(INVPKG_IOC_TYPE, 0x3f, uint64_t), &longer));
	EXPECT_EQ(-ENOTTY, try_ioctl(fd, _IOWR('T', 1, struct invpkg_read), &longer));
}

TEST_F(bad, pointers)
{
	struct invpkg_read request = good_read();
	struct dev_session session;
	int fd = dev_open();

	EXPECT_EQ(-EFAULT, try_ioctl(fd, INVPKG_IOC_INFO, NULL));
	EXPECT_EQ(-EFAULT, try_ioctl(fd, INVPKG_IOC_READ, before_a_hole(8)));
	EXPECT_EQ(-EFAULT, try_ioctl(fd, INVPKG_IOC_SESSION_OPEN, (void *)-4096L));
	EXPECT_EQ(-1, read(fd, before_a_hole(0), 100));
	EXPECT_EQ(EFAULT, errno);
	request.rows = (uintptr_t)before_a_hole(200);
	EXPECT_EQ(-EFAULT, try_ioctl(fd, INVPKG_IOC_READ, &request));

	request.size = 200;
	EXPECT_EQ(-ENOSPC, try_ioctl(fd, INVPKG_IOC_READ, &request));
	EXPECT_LT(200, request.size);

	/* The events can be read but not updated, so the session must be undone. */
	dev_session_prepare(&session, INVPKG_TARGET_SELF, 0, "r40");
	session.request.events = (uintptr_t)memcpy(shared_memory(4096), session.events, 4096);
	ASSERT_EQ(0, mprotect((void *)(uintptr_t)session.request.events, 4096, PROT_READ));
	EXPECT_EQ(-EFAULT, try_ioctl(fd, INVPKG_IOC_SESSION_OPEN, &session.request));
	session.request.events = (uintptr_t)session.events;
	EXPECT_EQ(0, try_ioctl(fd, INVPKG_IOC_SESSION_OPEN, &session.request));
}

#define EXPECT_REFUSED(error, change) do {					\
	dev_session_prepare(&s, INVPKG_TARGET_THREAD, getpid(), "cycles,r40");	\
	change;									\
	EXPECT_EQ(-(error), dev_session_start(&s)) {				\
		TH_LOG("after %s", #change);					\
	}									\
} while (0)

TEST_F(bad, session_requests)
{
	struct dev_session s;

	for (int bit = 4; bit < 32; bit++) {
		if (!(1U << bit & (INVPKG_SESSION_TIMELINE | INVPKG_SESSION_CHILDREN | INVPKG_SESSION_PER_CPU)))
			EXPECT_REFUSED(EINVAL, s.request.flags = 1U << bit);
	}
	EXPECT_REFUSED(EINVAL, s.request.reserved = 1);
	EXPECT_REFUSED(EINVAL, s.request.actions = 1);
	EXPECT_REFUSED(EINVAL, s.request.target = INVPKG_TARGET_CGROUP + 1);
	EXPECT_REFUSED(EINVAL, s.request.target = INVPKG_TARGET_SELF);
	EXPECT_REFUSED(EINVAL, s.request.target = INVPKG_TARGET_ALL);
	EXPECT_REFUSED(EINVAL, s.request.flags = INVPKG_SESSION_PER_CPU | INVPKG_SESSION_TIMELINE);
	EXPECT_REFUSED(EINVAL, s.request.cpus[0] = 1; s.request.flags = INVPKG_SESSION_GPU);
	EXPECT_REFUSED(EINVAL, s.request.cpus[ARRAY_SIZE(s.request.cpus) - 1] = 1ULL << 63);
	EXPECT_REFUSED(EINVAL, s.request.target = INVPKG_TARGET_THREAD;
		       s.request.flags = INVPKG_SESSION_CHILDREN);
	EXPECT_REFUSED(EBADF, s.request.target = INVPKG_TARGET_CGROUP; s.request.cgroup_fd = 0);
	EXPECT_REFUSED(ESRCH, s.request.pid = 1 << 30);
	EXPECT_REFUSED(E2BIG, s.request.nr_events = INVPKG_MAX_EVENTS + 1);
	EXPECT_REFUSED(E2BIG, s.request.nr_events = UINT32_MAX);
	EXPECT_REFUSED(EFAULT, s.request.events = 0);

	EXPECT_REFUSED(EINVAL, s.events[1].reserved = 1);
	EXPECT_EQ(1, s.request.bad_event);
	EXPECT_REFUSED(EINVAL, s.events[1].kind = INVPKG_EVENT_CACHE + 1);
	EXPECT_REFUSED(EINVAL, s.events[1].flags = 1 << 2);
	EXPECT_REFUSED(EINVAL, s.events[1].flags =
		       INVPKG_EVENT_EXCLUDE_USER | INVPKG_EVENT_EXCLUDE_KERNEL);
	EXPECT_REFUSED(EINVAL, s.events[1].absent[0] = INVPKG_ABSENT_NO_PMU);
	EXPECT_REFUSED(EINVAL, memset(s.events[1].name, 'r', INVPKG_NAME_LEN));
	EXPECT_REFUSED(ENOENT, s.events[0].name[0] = 'x');
	EXPECT_EQ(0, s.request.bad_event);
}

TEST_F(bad, calls_out_of_place)
{
	struct invpkg_read request = good_read();
	struct invpkg_self_values values;
	struct dev_session session;
	int fd = dev_open();

	EXPECT_GT(0, try_ioctl(fd, INVPKG_IOC_SESSION_READ, &request));
	EXPECT_GT(0, try_ioctl(fd, INVPKG_IOC_SELF_READ, &values));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0));

	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_EXEC, 0, "cycles"));
	EXPECT_EQ(-EEXIST, try_ioctl(session.fd, INVPKG_IOC_SESSION_OPEN, &session.request));
	EXPECT_GT(0, try_ioctl(session.fd, INVPKG_IOC_SELF_READ, &values));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, session.fd, 0));

	request.pid = 1;
	EXPECT_EQ(-EINVAL, try_ioctl(session.fd, INVPKG_IOC_SESSION_READ, &request));
	request.pid = 0;
	for (int bit = 1; bit < 32; bit++) {
		request.flags = 1U << bit;
		if (request.flags != INVPKG_READ_EXITED)
			EXPECT_EQ(-EINVAL, try_ioctl(fd, INVPKG_IOC_READ, &request));
		if (bit > 2)
			EXPECT_EQ(-EINVAL, try_ioctl(session.fd, INVPKG_IOC_SESSION_READ, &request));
	}
}

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

/* One time in @rarely, the limit is @large instead. */
static unsigned int mostly_below(unsigned int small, unsigned int rarely, unsigned int large)
{
	if (below(rarely))
		return below(small);
	return below(large);
}

/* Small values and single bits get further than random bytes do. */
static void spoil(void *data, size_t size)
{
	for (unsigned int left = size ? below(3) : 0; left; left--) {
		unsigned char values[] = { 0, 1, 2, 3, 0xff, 1 << below(8), below(256) };

		((unsigned char *)data)[below(size)] = values[below(sizeof(values))];
	}
}

static void random_session(struct dev_session *session, pid_t target)
{
	static const char *const names[] = {
		"cycles", "instructions:u", "r40", "r41:k", "r42", "r43", "r50:u", "r70", "r3f",
		"branch-misses", "L1-dcache-loads", "rffff", "r1e",
	};
	unsigned int kind = below(INVPKG_TARGET_ALL + 1);
	unsigned int count = mostly_below(8, 8, INVPKG_MAX_EVENTS + 1);

	dev_session_prepare(session, kind, kind < INVPKG_TARGET_SELF ? target : 0, "");
	for (unsigned int i = 0; i < count; i++) {
		snprintf(session->events[i].name, INVPKG_NAME_LEN, "%s",
			 names[below(ARRAY_SIZE(names))]);
		session->events[i].group = below(4);
	}
	session->request.nr_events = count;
	session->request.flags = below(4);
	session->request.spare_counters = below(3);
	if (!below(3))
		spoil(session->events, count * sizeof(*session->events));
	/* The pointer stays: a wrong one would have the kernel write over this program. */
	if (!below(3))
		spoil(&session->request.nr_events,
		      offsetof(struct invpkg_session_open, cpus[1]) - sizeof(uint64_t));
}

static void expect_sound_rows(struct __test_metadata *_metadata, struct dev_session *session)
{
	size_t size = 0;

	for_each_row(row, dev_session_rows(session)) {
		ASSERT_EQ(0, row->size % 8);
		ASSERT_EQ(session->request.nr_events, row->nr_events);
		ASSERT_LE(row->counts_offset + row->nr_core_types * INVPKG_COUNTS_SIZE(row->nr_events),
			  row->size);
		for (unsigned int i = 0; i < row->nr_events; i++) {
			struct tally tally = tally_row(row, i);

			ASSERT_LE(tally.counted_ns, tally.run_ns);
			/*
			 * With --icount, no event comes more often than once a nanosecond. But the
			 * emulator may run the other CPU between a reading of the clock and a counter's.
			 */
			ASSERT_GE(tally.run_ns + 10 * MILLION, tally.value);
		}
		size += row->size;
	}
	EXPECT_EQ(session->reading.size, size);
}

TEST_F(bad, random_sessions)
{
	struct runner runner = runner_start(0);
	int free_counters = unused_counters(), accepted = 0;
	const int cases = test_size(60, 2000);
	static struct dev_session sessions[3];

	srandom(test_seed());
	for (size_t i = 0; i < ARRAY_SIZE(sessions); i++)
		sessions[i].fd = -1;
	for (int i = 0; i < cases; i++) {
		struct dev_session *session = &sessions[below(ARRAY_SIZE(sessions))];

		dev_session_close(session);
		random_session(session, runner.pid);
		if (dev_session_start(session))
			continue;
		accepted++;
		EXPECT_HONEST(100000, base_count_of(runner, 100000));
		expect_sound_rows(_metadata, session);
	}
	EXPECT_BETWEEN(cases / 10, cases - 1, accepted);

	for (size_t i = 0; i < ARRAY_SIZE(sessions); i++)
		dev_session_close(&sessions[i]);
	EXPECT_EQ(free_counters, unused_counters());
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
}

/* Every number and size, with the argument against an unmapped page. */
TEST_F(bad, random_ioctls)
{
	const size_t most = 2048;
	char *end = (char *)before_a_hole(most) + most;
	struct runner runner = runner_start(0);

	srandom(test_seed());
	for (int i = 0; i < test_size(300, 20000); i++) {
		unsigned int size = mostly_below(64, 4, most), number = below(6);
		int fd = dev_open(), err;

		spoil(memset(end - size, 0, size), size);
		err = try_ioctl(fd, _IOC(below(4) ? 3 - !(number % 4) : below(4), INVPKG_IOC_TYPE,
					 number, size), end - size);
		/* Only a pointer inside the argument can be at fault. */
		if (err == -EFAULT) {
			EXPECT_TRUE(number == _IOC_NR(INVPKG_IOC_READ) ||
				    number == _IOC_NR(INVPKG_IOC_SESSION_OPEN));
		}
		EXPECT_NE(-ENOMEM, err);
		close(fd);
	}
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
}

struct attribute {
	struct nlattr header;
	uint32_t value[3];
};

static int dump_with(struct bare_socket *bare, int type, size_t size)
{
	struct attribute attribute = { { NLA_HDRLEN + size, type }, { getpid() } };

	return bare_request(bare, INVPKG_CMD_PACKAGE_GET, NLM_F_DUMP, &attribute,
			    NLA_ALIGN(NLA_HDRLEN + size));
}

TEST_F(bad, netlink_requests)
{
	static struct bare_socket bare;

	bare_open(&bare);
	EXPECT_EQ(0, dump_with(&bare, INVPKG_A_PID, 4));
	EXPECT_GT(0, dump_with(&bare, INVPKG_A_PID, 2));
	EXPECT_GT(0, dump_with(&bare, INVPKG_A_THREADS, 4));
	EXPECT_GT(0, dump_with(&bare, INVPKG_A_UID, 4));
	EXPECT_GT(0, dump_with(&bare, INVPKG_A_MAX + 1, 4));
	EXPECT_EQ(-EOPNOTSUPP, bare_request(&bare, INVPKG_CMD_PACKAGE_NTF, 0, NULL, 0));
	EXPECT_EQ(-EOPNOTSUPP, bare_request(&bare, INVPKG_CMD_MAX + 1, 0, NULL, 0));
	EXPECT_EQ(-EOPNOTSUPP, bare_request(&bare, INVPKG_CMD_SUBSCRIBE, NLM_F_DUMP, NULL, 0));
}

TEST_F(bad, random_netlink_requests)
{
	struct runner runner = runner_start(0);
	const int cases = test_size(300, 20000);
	static struct bare_socket bare;
	int accepted = 0;

	srandom(test_seed());
	bare_open(&bare);
	for (int i = 0; i < cases; i++) {
		struct attribute attribute = {
			{ NLA_HDRLEN + 4, below(2) ? INVPKG_A_PID : below(INVPKG_A_MAX + 2) },
			{ runner.pid },
		};
		int command = (int)below(INVPKG_CMD_MAX + 2);
		bool dump = (command == INVPKG_CMD_PACKAGE_GET) == !!below(8);

		spoil(&attribute, sizeof(attribute));
		accepted += !bare_request(&bare, command, dump ? NLM_F_DUMP : 0, &attribute,
					  below(2) ? 8 * below(2) : below(sizeof(attribute) + 1));
	}
	EXPECT_BETWEEN(cases / 50, cases / 2, accepted);
	EXPECT_EQ(0, dump_with(&bare, INVPKG_A_PID, 4));
	EXPECT_EXACT(MILLION, base_count_of(runner, MILLION));
}

TEST_HARNESS_MAIN
