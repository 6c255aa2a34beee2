// SPDX-License-Identifier: GPL-2.0
/* How a typed name picks functions. tools/callers_test.sh checks the trees themselves. */
#include "analysis/call_tree.h"
#include "kselftest_harness.h"

TEST(a_name_may_leave_out_scopes_and_arguments)
{
	EXPECT_TRUE(function_is_named("find", "find"));
	EXPECT_TRUE(function_is_named("find.constprop.0", "find"));
	EXPECT_TRUE(function_is_named("std::map<int, int>::find(int const&) const", "find"));
	EXPECT_TRUE(function_is_named("void game::Map::find<int>(int)", "Map::find"));
	EXPECT_TRUE(function_is_named("game::find(int)", "game::find(int)"));
}

TEST(but_no_part_of_a_word_or_of_the_arguments_matches)
{
	EXPECT_FALSE(function_is_named("find_all", "find"));
	EXPECT_FALSE(function_is_named("refind", "find"));
	EXPECT_FALSE(function_is_named("find@plt", "find"));
	EXPECT_FALSE(function_is_named("apply<game::find<int> >(int)", "find"));
	EXPECT_FALSE(function_is_named("std::map<int, int>::find(int)", "map"));
	EXPECT_FALSE(function_is_named(NULL, "find"));
}

TEST_HARNESS_MAIN
