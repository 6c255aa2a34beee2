// SPDX-License-Identifier: GPL-2.0
/* The parser of fdinfo, on the forms that drivers print and on lines that it must pass over. */
#include "kselftest_harness.h"

#include "lib/drm_usage.h"

static struct drm_usage parse(const char *text)
{
	FILE *file = fmemopen((char *)text, strlen(text), "r");
	struct drm_usage usage;

	invpkg_drm_parse(file, &usage);
	fclose(file);
	return usage;
}

TEST(time_and_cycles_join_by_engine)
{
	struct drm_usage usage = parse("pos:\t0\ndrm-driver:\tpanfrost\ndrm-client-id:\t14\n"
				       "drm-engine-fragment:\t1800 ns\ndrm-cycles-fragment:\t1400\n"
				       "drm-maxfreq-fragment:\t800000000 Hz\n"
				       "drm-engine-vertex-tiler: \t70 ns\ndrm-cycles-vertex-tiler:\t50");

	EXPECT_EQ(14U, usage.client_id);
	ASSERT_EQ(2U, usage.nr_engines);
	EXPECT_EQ(1800U, usage.engines[0].busy[DRM_TIME]);
	EXPECT_EQ(1400U, usage.engines[0].busy[DRM_CYCLES]);
	EXPECT_STREQ("vertex-tiler", usage.engines[1].name);
	EXPECT_EQ(70U, usage.engines[1].busy[DRM_TIME]);
	EXPECT_EQ(50U, usage.engines[1].busy[DRM_CYCLES]);
}

TEST(a_capacity_is_no_engine_and_never_zero)
{
	struct drm_usage usage = parse("drm-engine-video:\t9 ns\ndrm-engine-capacity-video:\t2\n"
				       "drm-engine-copy:\t4 ns\ndrm-engine-capacity-copy:\t0\n");

	ASSERT_EQ(2U, usage.nr_engines);
	EXPECT_EQ(2U, usage.engines[0].capacity);
	EXPECT_EQ(1U, usage.engines[1].capacity);
	EXPECT_FALSE(usage.has[DRM_CYCLES]);
}

TEST(what_is_not_understood_is_not_a_figure)
{
	struct drm_usage usage = parse("drm-engine-a:\t5 ms\ndrm-engine-b:\t-5 ns\ndrm-engine-c:\n"
				       "drm-engine-d:\t99999999999999999999 ns\ndrm-engine-e\n\n:\n"
				       "drm-engine-cpu:\t7 ns\ndrm-total-cycles-f:\t8\n"
				       "drm-client-name:\tdrm-cycles-g: 1\n");

	EXPECT_EQ(0U, usage.nr_engines);
	EXPECT_FALSE(usage.has[DRM_TIME] || usage.has[DRM_CYCLES]);
}

TEST(engines_past_the_limit_are_left_out)
{
	char text[4096], *at = text;

	for (int i = 0; i < 40; i++)
		at += sprintf(at, "drm-engine-%02d%060d:\t1 ns\n", i, 0);
	EXPECT_EQ((unsigned int)DRM_MAX_ENGINES, parse(text).nr_engines);
}

TEST_HARNESS_MAIN
