// SPDX-License-Identifier: GPL-2.0
/* What the library asks of the module for an event's name, on machines with two kinds of core. */
#include <errno.h>
#include <string.h>

#include "kselftest_harness.h"
#include "self_private.h"

#define A55	0x410fd050
#define A72	0x410fd080
#define A76	0x410fd0b0
#define UNKNOWN	0x510f8000

/* The caller is on the core type @home, and the machine also has @other. */
static struct invpkg_event ask(uint32_t other, uint32_t home, const char *name)
{
	struct invpkg_info info = { .nr_core_types = 2, .core_types = { { .midr = other }, { .midr = home } } };
	struct invpkg_event event = {};

	memset(info.core_types[1].cpus, 0xff, sizeof(info.core_types[1].cpus));
	if (invpkg_event_from_name(&info, name, strlen(name), &event))
		event.reserved = 1;
	return event;
}

#define EXPECT_COUNTED(event, on_other, on_home) do {		\
	struct invpkg_event got = event;			\
								\
	EXPECT_EQ(0, got.reserved);				\
	EXPECT_EQ(on_other, !got.absent[0]);			\
	EXPECT_EQ(on_home, !got.absent[1]);			\
} while (0)

TEST(names_become_arms_codes)
{
	struct invpkg_event event = ask(A55, A76, "ASE_SPEC:u");

	EXPECT_EQ(INVPKG_EVENT_RAW, event.kind);
	EXPECT_EQ(INVPKG_EVENT_EXCLUDE_KERNEL, event.flags);
	EXPECT_EQ(0x74, event.config[0]);
	EXPECT_EQ(0x74, event.config[1]);
	EXPECT_EQ(0x21, ask(A55, UNKNOWN, "br_retired").config[1]);
	EXPECT_EQ(INVPKG_EVENT_NAMED, ask(A55, A76, "cycles").kind);
}

TEST(an_event_is_added_only_where_it_means_the_same)
{
	EXPECT_COUNTED(ask(A55, A76, "l1d_cache_refill"), true, true);
	EXPECT_COUNTED(ask(A55, A76, "l2d_cache_refill"), false, true);
	EXPECT_COUNTED(ask(A55, A76, "r17"), false, true);
	EXPECT_COUNTED(ask(A76, A76, "l2d_cache_refill"), true, true);
	EXPECT_COUNTED(ask(A55, A72, "cache-misses"), false, true);
	EXPECT_COUNTED(ask(A55, UNKNOWN, "instructions"), true, true);
	EXPECT_COUNTED(ask(A55, A76, "stall_backend_ld"), true, false);
}

TEST_HARNESS_MAIN
