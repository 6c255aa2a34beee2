// SPDX-License-Identifier: GPL-2.0
/*
 * The board's PMU model against the arithmetic of Documentation/board.rst, read
 * through stock perf. Every other test of modelled events rests on this one.
 *
 * board: --kernel 6.12 --cache-model --big-little
 */
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "lib/model_meter.h"
#include "lib/peer.h"
#include "lib/process.h"

#define A53		0
#define A72		2
#define ROUNDS		100000
/* Our own code around the loop, and what a timer interrupt evicts */
#define SLACK		(ROUNDS / 100)
#define PAGE		4096

#ifdef __aarch64__
/* One load a round, from @count addresses that are @stride apart, over and over. */
static void loads(const char *base, long stride, long count)
{
	for (long i = 0, left = ROUNDS; left; left--, i = i + 1 == count ? 0 : i + 1)
		asm volatile("ldr wzr, [%0]" : : "r" (base + i * stride));
}

static const char *memory(void)
{
	static char *base;

	if (!base) {
		base = mmap(NULL, 1 << 24, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		must(base != MAP_FAILED);
		madvise(base, 1 << 24, MADV_NOHUGEPAGE);
	}
	return base;
}

static void fit_l1(void)
{
	loads(memory(), 64, 64);
}

/* 64 KiB: twice L1, a quarter of L2, and 16 pages. */
static void fit_l2(void)
{
	loads(memory(), 64, 1024);
}

/* 1,024 pages, all in the same few sets. */
static void miss_all(void)
{
	loads(memory(), PAGE, 1024);
}

#define REPEAT(body) do {							\
	long left = ROUNDS, scratch = (long)&scratch;				\
										\
	asm volatile("1:" body "\n2: subs %0, %0, #1\nb.ne 1b"			\
		     : "+r" (left) : "r" (&scratch) : "x9", "v0", "cc", "memory");	\
} while (0)

static void alternate(void)
{
	REPEAT("tbz %0, #0, 2f\nnop");
}

static void mixed(void)
{
	REPEAT("add v0.4s, v0.4s, v0.4s\nfmov d0, #1.0\nfadd d0, d0, d0\nmrs x9, tpidr_el0\ndmb ish");
}

static void chase(void)
{
	REPEAT("ldr x9, [%1]\nldr x9, [x9]");
}

FIXTURE(model) {};

FIXTURE_VARIANT(model) {
	void (*work)(void);
	int cpu, event;
	double per_round;
};

FIXTURE_VARIANT_ADD(model, l1_hits) { fit_l1, A72, 0x42, 0 };
FIXTURE_VARIANT_ADD(model, l1_reads) { fit_l1, A72, 0x40, 1 };
FIXTURE_VARIANT_ADD(model, l1_misses) { fit_l2, A72, 0x42, 1 };
FIXTURE_VARIANT_ADD(model, l2_hits) { fit_l2, A72, 0x52, 0 };
FIXTURE_VARIANT_ADD(model, l2_misses) { miss_all, A53, 0x17, 1 };
FIXTURE_VARIANT_ADD(model, tlb_misses) { miss_all, A53, 0x05, 1 };
FIXTURE_VARIANT_ADD(model, load_stalls) { miss_all, A53, 0xe7, 10 + 30 + 2 + 30 };
FIXTURE_VARIANT_ADD(model, interlock) { chase, A53, 0xe5, 2 };
FIXTURE_VARIANT_ADD(model, instructions) { alternate, A53, 0x08, 3.5 };
FIXTURE_VARIANT_ADD(model, taken) { alternate, A53, 0x0c, 1.5 };
FIXTURE_VARIANT_ADD(model, mispredicts) { alternate, A72, 0x10, 1 };
FIXTURE_VARIANT_ADD(model, cycles) { alternate, A72, 0x11, 3.5 + 10 };
FIXTURE_VARIANT_ADD(model, simd) { mixed, A72, 0x74, 1 };
FIXTURE_VARIANT_ADD(model, floats) { mixed, A72, 0x75, 2 };
FIXTURE_VARIANT_ADD(model, system_registers) { mixed, A53, 0x3f0, 1 };
FIXTURE_VARIANT_ADD(model, barriers) { mixed, A53, 0x3f1, 1 };
FIXTURE_VARIANT_ADD(model, no_walk_event_on_a72) { miss_all, A72, 0x34, 0 };

FIXTURE_SETUP(model)
{
	pin_to_cpu(variant->cpu);
	/* Take the page faults and warm the caches. */
	variant->work();
}

FIXTURE_TEARDOWN(model)
{
}

TEST_F(model, agrees_with_arithmetic)
{
	struct perf_event_attr attr = peer_event(variant->cpu, variant->event);
	long expected = variant->per_round * ROUNDS, slack = SLACK + expected / 100, count;
	int fd;

	attr.exclude_kernel = 1;
	fd = peer_open(&attr, 0, -1, -1);
	variant->work();
	count = peer_read(fd);
	EXPECT_GE(count, expected - slack);
	EXPECT_LE(count, expected + slack);
	close(fd);
}

/* The meter counts the kernel too, so the least of several runs leaves out its interrupts. */
TEST(meter_counts_with_no_counter_enabled)
{
	long least = LONG_MAX;

	pin_to_cpu(A72);
	model_meter_choose(MODEL_L1_MISSES);
	for (int run = 0; run < 100; run++) {
		const char *base = memory();
		long before = model_meter_read();

		for (int line = 0; line < 1024; line++)
			asm volatile("ldr wzr, [%0]" : : "r" (base + line * MODEL_LINE_BYTES));
		least = MIN(least, (long)model_meter_read() - before);
	}
	EXPECT_EQ(1024, least);
}
#endif

TEST_HARNESS_MAIN
