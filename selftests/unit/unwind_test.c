// SPDX-License-Identifier: GPL-2.0
/*
 * The unwinder, on this program's own stack: whole, cut short, damaged, and with damaged call
 * frame information. The C library's backtrace() gives the true frames. INVPKG_SEED picks other
 * damage. The locator is replaced by one that knows this process alone.
 */
#include <dlfcn.h>
#include <err.h>
#include <execinfo.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <ucontext.h>

#include "capture/sample/unwind.h"
#include "kselftest_harness.h"

#define MAX_DEPTH	512
#define LEVELS		12
#define ROOM		(1 << 16)

static struct symfile *program, *library;
static struct user_registers registers;
/* The copy of the stack ends at @fence, and the memory on both sides of its room faults. */
static uint8_t stack[ROOM], *fence;
static size_t stack_size;
static void *true_frames[MAX_DEPTH];
static int true_depth;

/* These are the frames that were found, the outermost first. */
static uint64_t found[MAX_DEPTH];
static unsigned int depth;
static bool truncated;

static struct link_map *file_at(uint64_t address)
{
	struct link_map *map;
	Dl_info info;

	return dladdr1((void *)(uintptr_t)address, &info, (void **)&map, RTLD_DL_LINKMAP) ? map : NULL;
}

bool locator_is_code(struct locator *locator, pid_t pid, uint64_t address)
{
	struct link_map *map = file_at(address);

	return map && (!*map->l_name || map == file_at((uintptr_t)gnu_get_libc_version()));
}

struct frame_rule locator_frame_rule(struct locator *locator, pid_t pid, uint64_t address)
{
	struct link_map *map = file_at(address);
	struct symfile *file = map && *map->l_name ? library : program;

	if (!map || !file || !locator_is_code(locator, pid, address))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	return symfile_frame_rule(file, address - map->l_addr);
}

unsigned int locator_stack(struct locator *locator, unsigned int caller, pid_t pid, uint64_t address)
{
	if (depth == MAX_DEPTH)
		errx(1, "more than %d frames", MAX_DEPTH);
	found[depth++] = address;
	return depth;
}

unsigned int locator_truncated(struct locator *locator)
{
	truncated = true;
	return 0;
}

static noinline void take_stack(void)
{
	ucontext_t context;
	const mcontext_t *m = &context.uc_mcontext;

	getcontext(&context);
#ifdef __x86_64__
	registers = (struct user_registers){ m->gregs[REG_RBP], m->gregs[REG_RSP], m->gregs[REG_RIP] };
#else
	registers = (struct user_registers){ m->regs[29], m->regs[30], m->sp, m->pc };
#endif
	/* The list of the environment lies just above the outermost frame. */
	stack_size = (uintptr_t)environ - registers.sp;
	if (stack_size > ROOM)
		errx(1, "the stack has %zu bytes", stack_size);
	memcpy(stack, (void *)(uintptr_t)registers.sp, stack_size);
	true_depth = backtrace(true_frames, MAX_DEPTH);
}

/* A frame whose size varies is found by the frame pointer, and the others by the stack pointer. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static noinline void descend(int levels)
{
	volatile char *frame = __builtin_alloca(levels + 1);

	*frame = 0;
	if (levels)
		descend(levels - 1);
	else
		take_stack();
	*frame = 1;
}

static unsigned int set_up(void)
{
	const char *path = file_at((uintptr_t)gnu_get_libc_version())->l_name;
	uint8_t *room = mmap(NULL, 3UL * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	program = symfile_open("/proc/self/exe", "");
	library = symfile_open(path, "");
	if (!program || !library || room == MAP_FAILED || mprotect(room + ROOM, ROOM, PROT_READ | PROT_WRITE))
		err(1, "cannot set up");
	fence = room + 2UL * ROOM;
	srandom(strtoul(getenv("INVPKG_SEED") ?: "1", NULL, 10));
	descend(LEVELS);
	return getenv("INVPKG_TEST_FULL") ? 3000 : 300;
}

static uint8_t *copy_stack(size_t size)
{
	return memcpy(fence - size, stack, size);
}

static void unwind_copy(struct user_registers from, size_t size)
{
	depth = 0;
	truncated = false;
	unwind(NULL, 0, &from, (struct stack_copy){ fence - size, size });
}

/* Whether the callers that were found are the innermost of the true ones. */
static bool callers_are_true(void)
{
	for (unsigned int i = 1; i < depth; i++)
		if ((int)i >= true_depth || found[depth - 1 - i] + 1 != (uintptr_t)true_frames[i])
			return false;
	return true;
}

/* Whatever was damaged, the sample keeps its own place, and has no caller outside the code. */
static bool is_plausible(uint64_t pc)
{
	for (unsigned int i = 0; i + 1 < depth; i++)
		if (!locator_is_code(NULL, 0, found[i]))
			return false;
	return depth && found[depth - 1] == pc;
}

TEST(a_stack_that_is_cut_anywhere_loses_only_its_outer_frames)
{
	set_up();
	ASSERT_LT(LEVELS + 3, true_depth);
	for (size_t size = 0; size <= stack_size; size += size + 3 > stack_size ? 1 : 3) {
		copy_stack(size);
		unwind_copy(registers, size);
		ASSERT_TRUE(callers_are_true() && truncated == ((int)depth < true_depth))
			TH_LOG("%zu bytes give %u of %d frames", size, depth, true_depth);
	}
	EXPECT_FALSE(truncated);
}

/* Plain random numbers would seldom pass for an address. */
static uint64_t wrong_word(void)
{
	uint64_t near = random() % 32 - 16;
	const uint64_t words[] = {
		0, near, registers.sp + near, registers.sp + stack_size + near,
		registers.sp + (random() % stack_size & ~7UL),
		(uintptr_t)true_frames[random() % true_depth] + near, (uint64_t)random() << 33 | random(),
	};

	return words[random() % ARRAY_SIZE(words)];
}

TEST(a_damaged_stack_is_not_read_past_its_ends)
{
	unsigned int rounds = 10 * set_up(), noticed = 0;

	for (unsigned int round = 0; round < rounds; round++) {
		uint64_t *words = (uint64_t *)copy_stack(stack_size);
		struct user_registers from = registers;

		for (long n = random() % 200; n; n--)
			words[random() % (stack_size / sizeof(*words))] = wrong_word();
		from.sp = random() % 8 ? from.sp : wrong_word();
		from.fp = random() % 4 ? from.fp : wrong_word();
		from.pc = random() % 4 ? from.pc : wrong_word();
		unwind_copy(from, stack_size);
		ASSERT_TRUE(is_plausible(from.pc))
			TH_LOG("round %u", round);
		noticed += truncated;
	}
	EXPECT_LT(rounds / 2, noticed);
}

TEST(a_frame_that_is_its_own_caller_ends_the_walk)
{
	uint64_t *words;

	set_up();
	program = NULL;
	words = (uint64_t *)copy_stack(stack_size);
	words[0] = registers.sp;
	words[1] = registers.pc + 1;
	unwind_copy((struct user_registers){ .fp = registers.sp, .sp = registers.sp, .pc = registers.pc },
		    stack_size);
	EXPECT_TRUE(truncated && depth == 2);
}

/* The index of the rules comes first, and the rules follow it to the end of its segment. */
static int find_rules(struct dl_phdr_info *info, size_t size, void *data)
{
	uint64_t *range = data;

	for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
		if (part->p_type == PT_GNU_EH_FRAME)
			range[0] = part->p_offset;
	for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
		if (part->p_type == PT_LOAD && range[0] - part->p_offset < part->p_filesz)
			range[1] = part->p_offset + part->p_filesz;
	return 1;
}

TEST(damaged_rules_do_no_harm)
{
	unsigned int rounds = set_up(), noticed = 0;
	int original = open("/proc/self/exe", O_RDONLY), copy = memfd_create("program", 0);
	char *path = xasprintf("/proc/self/fd/%d", copy);
	uint64_t range[2] = {};

	dl_iterate_phdr(find_rules, range);
	ASSERT_LT(range[0], range[1]);
	ASSERT_LT(0, sendfile(copy, original, NULL, INT32_MAX));
	copy_stack(stack_size);
	for (unsigned int round = 0; round < rounds; round++) {
		uint8_t rules[range[1] - range[0]];

		symfile_close(program);
		ASSERT_LT(0, pread(original, rules, sizeof(rules), (off_t)range[0]));
		for (long n = 1 + random() % (sizeof(rules) / 16); n; n--)
			rules[random() % sizeof(rules)] = random() % 2 ? random() : random() % 24;
		ASSERT_LT(0, pwrite(copy, rules, sizeof(rules), (off_t)range[0]));
		program = symfile_open(path, "");
		unwind_copy(registers, stack_size);
		ASSERT_TRUE(is_plausible(registers.pc))
			TH_LOG("round %u", round);
		noticed += truncated;
	}
	EXPECT_LT(0U, noticed);
	free(path);
}

TEST_HARNESS_MAIN
