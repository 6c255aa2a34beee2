// SPDX-License-Identifier: GPL-2.0
/* The library's parser of netlink packages, on good and on damaged messages. */
#include <errno.h>
#include <stdlib.h>

#include <netlink/msg.h>

#include "kselftest_harness.h"
#include "lib/package.h"
#include "uapi/invpkg_netlink.h"

FIXTURE(package) {
	struct nl_msg *message;
	struct invpkg_rows *rows;
	uint64_t lost;
};

FIXTURE_SETUP(package)
{
	self->message = nlmsg_alloc();
	ASSERT_EQ(0, invpkg_rows_reset(&self->rows));
}

FIXTURE_TEARDOWN(package)
{
	nlmsg_free(self->message);
	invpkg_rows_free(self->rows);
}

static void put_counts(struct nl_msg *message, unsigned int nr_events, uint64_t first)
{
	struct nlattr *nest = nla_nest_start(message, INVPKG_A_COUNTS);

	nla_put_u64(message, INVPKG_A_COUNTS_RUN_NS, first++);
	for (unsigned int i = 0; i < nr_events; i++) {
		nla_put_flag(message, INVPKG_A_COUNTS_PAD);
		nla_put_u64(message, INVPKG_A_COUNTS_VALUE, first++);
		nla_put_u64(message, INVPKG_A_COUNTS_COUNTED_NS, first++);
	}
	nla_nest_end(message, nest);
}

static void put_package(struct nl_msg *message)
{
	struct invpkg_gpu_block gpu = { .header_size = sizeof(gpu), .jobs = 9 };

	nla_put_u32(message, INVPKG_A_KIND, INVPKG_ROW_THREAD);
	nla_put_u32(message, INVPKG_A_FLAGS, INVPKG_ROW_FINAL);
	nla_put_u64(message, INVPKG_A_ID, 1ULL << 40);
	nla_put_u32(message, INVPKG_A_PID, 12);
	nla_put_string(message, INVPKG_A_COMM, "longer than a comm can be");
	nla_put(message, INVPKG_A_GPU, sizeof(gpu), &gpu);
	nla_put_u32(message, INVPKG_A_MAX + 1, 0);
	put_counts(message, 2, 100);
	put_counts(message, 2, 200);
	nla_put_u64(message, INVPKG_A_LOST, 5);
}

static int parse(struct _test_data_package *self)
{
	struct nlmsghdr *header = nlmsg_hdr(self->message);

	return invpkg_parse_package(nlmsg_attrdata(header, 0), nlmsg_attrlen(header, 0), self->rows,
				    &self->lost);
}

TEST_F(package, becomes_a_row)
{
	const struct invpkg_row *row;

	put_package(self->message);
	ASSERT_EQ(0, parse(self));
	row = invpkg_rows_next(self->rows, NULL);
	ASSERT_NE(NULL, row);
	EXPECT_EQ(INVPKG_ROW_THREAD, row->kind);
	EXPECT_EQ(INVPKG_ROW_FINAL, row->flags);
	EXPECT_EQ(1ULL << 40, row->id);
	EXPECT_EQ(12, row->pid);
	EXPECT_STREQ("longer than a c", row->comm);
	EXPECT_EQ(100, invpkg_row_counts(row, 0)->run_ns);
	EXPECT_EQ(203, invpkg_row_counts(row, 1)->event[1].value);
	EXPECT_EQ(204, invpkg_row_counts(row, 1)->event[1].counted_ns);
	EXPECT_EQ(9, invpkg_row_gpu(row)->jobs);
	EXPECT_EQ(5, self->lost);
	EXPECT_EQ(NULL, invpkg_rows_next(self->rows, row));
}

TEST_F(package, a_lost_count_alone_is_no_row)
{
	nla_put_u64(self->message, INVPKG_A_LOST, 7);
	EXPECT_EQ(0, parse(self));
	EXPECT_EQ(7, self->lost);
	EXPECT_EQ(NULL, invpkg_rows_next(self->rows, NULL));
}

TEST_F(package, uneven_core_types_are_refused)
{
	put_package(self->message);
	put_counts(self->message, 3, 0);
	EXPECT_EQ(-EBADMSG, parse(self));
	EXPECT_EQ(NULL, invpkg_rows_next(self->rows, NULL));
}

TEST_F(package, damage_never_gives_a_row_that_overruns)
{
	put_package(self->message);
	srand48(1);
	for (int i = 0; i < 20000; i++) {
		struct nlmsghdr *header = nlmsg_hdr(self->message);
		char *byte = (char *)nlmsg_data(header) + lrand48() % nlmsg_datalen(header);
		const struct invpkg_row *row;
		char saved = *byte;

		*byte = (char)lrand48();
		invpkg_rows_reset(&self->rows);
		parse(self);
		*byte = saved;
		row = invpkg_rows_next(self->rows, NULL);
		if (row)
			ASSERT_LE(row->counts_offset +
				  row->nr_core_types * INVPKG_COUNTS_SIZE(row->nr_events), row->size);
	}
}

TEST_HARNESS_MAIN
