// SPDX-License-Identifier: GPL-2.0
/* Which name an address gets, in tables made by hand and in a make-believe /proc and /sys. */
#include <stdlib.h>
#include <unistd.h>

#include "kselftest_harness.h"

#include "capture/symbols/demangle.h"
#include "capture/symbols/kernel_code.h"
#include "capture/symbols/symbols.h"
#include "lib/process.h"
#include "util/util.h"

static const char *name_at(const struct symbols *symbols, uint64_t address)
{
	const struct symbol *symbol = symbols_find(symbols, address);

	return symbol ? symbol->name : "none";
}

TEST(the_innermost_function_names_an_address)
{
	struct symbols symbols = {};

	symbols_add(&symbols, "inner", 110, 10);
	symbols_add(&symbols, "__outer", 100, 100);
	symbols_add(&symbols, "outer", 100, 100);
	symbols_add(&symbols, "old", 100, 100)->weak = true;
	symbols_add(&symbols, "prologue", 100, 4);
	symbols_add_label(&symbols, "again", 150, 1000);
	symbols_add_label(&symbols, "bare", 300, 1000);
	symbols_add_label(&symbols, "mark", 400, 1000);
	symbols_add(&symbols, "last", 400, 10);
	symbols_finish(&symbols);

	EXPECT_STREQ("none", name_at(&symbols, 99));
	EXPECT_STREQ("prologue", name_at(&symbols, 103));
	EXPECT_STREQ("outer", name_at(&symbols, 104));
	EXPECT_STREQ("inner", name_at(&symbols, 119));
	EXPECT_STREQ("outer", name_at(&symbols, 120));
	EXPECT_STREQ("outer", name_at(&symbols, 199));
	EXPECT_STREQ("none", name_at(&symbols, 200));
	EXPECT_STREQ("bare", name_at(&symbols, 399));
	EXPECT_STREQ("last", name_at(&symbols, 400));
	EXPECT_STREQ("none", name_at(&symbols, 410));
	EXPECT_EQ(symbols_find(&symbols, 104)->key, symbols_find(&symbols, 199)->key);
	EXPECT_NE(symbols_find(&symbols, 103)->key, symbols_find(&symbols, 104)->key);
	symbols_free(&symbols);
}

TEST(rust_and_cplusplus_are_demangled)
{
	EXPECT_STREQ("game::step(int)", demangle("_ZN4game4stepEi"));
	EXPECT_STREQ("game::step(int)@plt", demangle("_ZN4game4stepEi@plt"));
	EXPECT_STREQ("game::step", demangle("_RNvCs9_4game4step"));
	EXPECT_STREQ("game::Map<u8>::draw", demangle("_ZN4game13Map$LT$u8$GT$4draw17hfedcba9876543210E"));
	EXPECT_STREQ("_Rubbish", demangle("_Rubbish"));
	EXPECT_STREQ("i", demangle("i"));
}

/* Each parameter is a pair of the one before, so the last has 2^34 parts. */
TEST(a_name_that_would_fill_the_memory_stays_mangled)
{
	char *name = xstrdup("_Z1f1PIiiE");

	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWX"; *digit; digit++) {
		append(&name, "", "S_IS%c_S%c_E", *digit, *digit);
		if (*digit == '0')
			EXPECT_STREQ("f(P<int, int>, P<P<int, int>, P<int, int> >)", demangle(name));
	}
	EXPECT_STREQ(name, demangle(name));
	free(name);
}

FIXTURE(kernel) {
	char root[32];
	struct kernel_code *code;
};

#define OWN_SYMBOLS "'1000 T _stext' '1000 T start' '1180 t $x' '1200 t next' junk '1300 D _etext' '2000 t boot' '2100 t reboot' '3000 D data'"

/* The only module has the function @name_work. Its old directory stays, so that its inode does. */
static void load(const char *name, const char *state)
{
	must(!run_shell("mkdir -p sys/module; mv sys/module $(mktemp -d old.XXXX); mkdir -p sys/module/%1$s\n"
			"echo '%1$s 8192 0 - %2$s 0x900000' > proc/modules\n"
			"printf '%%b\\n' " OWN_SYMBOLS " '900000 t %1$s_work\\t[%1$s]' '800000 t bpf_prog_idle\\t[bpf]' > proc/kallsyms",
			name, state));
}

FIXTURE_SETUP(kernel)
{
	strcpy(self->root, "/tmp/names-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->root));
	ASSERT_EQ(0, chdir(self->root));
	ASSERT_EQ(0, run_shell("mkdir proc"));
	load("first", "Live");
	self->code = kernel_code_open(self->root, false);
}

FIXTURE_TEARDOWN(kernel)
{
	kernel_code_close(self->code);
	run_shell("rm -r %s", self->root);
}

static const char *function_at(struct kernel_code *code, uint64_t address, uint64_t time_ns)
{
	return kernel_code_find(code, address, time_ns).name ?: "none";
}

/* A moment that the last look has passed. */
static uint64_t moment(struct kernel_code *code)
{
	uint64_t time_ns = now_ns();

	kernel_code_look(code, 0);
	return time_ns;
}

TEST_F(kernel, no_address_takes_the_nearest_name)
{
	uint64_t now = moment(self->code);

	EXPECT_STREQ("none", function_at(self->code, 0xfff, now));
	EXPECT_STREQ("start", function_at(self->code, 0x11ff, now));
	EXPECT_STREQ("next", function_at(self->code, 0x12ff, now));
	EXPECT_STREQ("none", function_at(self->code, 0x1300, now));
	EXPECT_STREQ("none", function_at(self->code, 0x2004, now));
	EXPECT_STREQ("none", function_at(self->code, 0x800100, now));
	EXPECT_STREQ("[first]", kernel_code_find(self->code, 0x900004, now).module);
	EXPECT_STREQ("none", function_at(self->code, 0x900000 + 2 * getpagesize(), now));
	EXPECT_EQ(UNNAMED_UNLISTED, kernel_code_find(self->code, 0x800100, now).why);
}

TEST_F(kernel, a_module_names_its_addresses_only_while_it_is_there)
{
	uint64_t before = moment(self->code), between, after;

	EXPECT_STREQ("first_work", function_at(self->code, 0x900004, before));
	load("second", "Live");
	between = moment(self->code);
	after = moment(self->code);
	EXPECT_STREQ("first_work", function_at(self->code, 0x900004, before));
	EXPECT_STREQ("none", function_at(self->code, 0x900004, between));
	EXPECT_EQ(UNNAMED_MODULE_CHANGE, kernel_code_find(self->code, 0x900004, between).why);
	EXPECT_EQ(UNNAMED_UNLISTED, kernel_code_find(self->code, 0x800100, between).why);
	EXPECT_STREQ("second_work", function_at(self->code, 0x900004, after));
}

TEST_F(kernel, a_module_that_goes_before_its_symbols_are_read_has_no_names)
{
	uint64_t before = moment(self->code);

	load("second", "Live");
	moment(self->code);
	EXPECT_STREQ("none", function_at(self->code, 0x900004, before));
	EXPECT_EQ(UNNAMED_MODULE_CHANGE, kernel_code_find(self->code, 0x900004, before).why);
}

TEST_F(kernel, a_rebuilt_module_is_read_again)
{
	load("first", "Live");
	ASSERT_EQ(0, run_shell("sed -i s/first_work/rebuilt/ proc/kallsyms"));
	moment(self->code);
	EXPECT_STREQ("rebuilt", function_at(self->code, 0x900004, moment(self->code)));
}

TEST_F(kernel, code_that_initialises_a_module_goes_when_it_is_done)
{
	load("second", "Loading");
	ASSERT_EQ(0, run_shell("printf 'a00000 t init\\t[second]\\n' >> proc/kallsyms"));
	moment(self->code);
	EXPECT_STREQ("init", function_at(self->code, 0xa00004, moment(self->code)));
	EXPECT_STREQ("none", function_at(self->code, 0x9f0000, moment(self->code)));
	ASSERT_EQ(0, run_shell("sed -i '$d' proc/kallsyms; sed -i s/Loading/Live/ proc/modules"));
	moment(self->code);
	EXPECT_STREQ("none", function_at(self->code, 0xa00004, moment(self->code)));
	EXPECT_STREQ("second_work", function_at(self->code, 0x900004, moment(self->code)));
}

TEST_F(kernel, a_bpf_program_has_a_size_and_an_end)
{
	kernel_code_bpf(self->code, 0x800000, 0x40, "bpf_prog_a");
	EXPECT_STREQ("bpf_prog_a", function_at(self->code, 0x80003f, 0));
	EXPECT_STREQ("none", function_at(self->code, 0x800040, 0));
	kernel_code_bpf(self->code, 0x800000, 0x40, NULL);
	EXPECT_STREQ("none", function_at(self->code, 0x800000, 0));
}

TEST_F(kernel, hidden_addresses_are_the_reason)
{
	ASSERT_EQ(0, run_shell("sed -i 's/^[0-9a-f]* /0 /' proc/kallsyms"));
	kernel_code_close(self->code);
	self->code = kernel_code_open(self->root, false);
	EXPECT_EQ(UNNAMED_HIDDEN, kernel_code_find(self->code, 0x1004, now_ns()).why);
}

TEST_HARNESS_MAIN
