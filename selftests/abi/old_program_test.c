// SPDX-License-Identifier: GPL-2.0
/*
 * A program that was built against release 0.1 runs on today's module and shared
 * library. The folder 0.1 has that release's headers, and never changes.
 *
 * board: --kernel 6.12 --icount --gpu g52
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "0.1/invpkg.h"

#include "kselftest_harness.h"
#include "lib/module.h"
#include "lib/process.h"
#include "lib/spin.h"

#define WORK		1000000
/* The calls around the work, and the dynamic linker that binds them, are counted too. */
#define AROUND		20000
#define STATUS		42
#define NAME		"old program"
/* In every Mali's front end, this counter is the number of jobs on the fragment queue. */
#define JS0_JOBS	8

FIXTURE(old_program) {
	struct invpkg *device;
};

FIXTURE_SETUP(old_program)
{
	ASSERT_EQ(0, load_module("events=cycles,instructions:u"));
	ASSERT_EQ(0, invpkg_open(&self->device));
}

FIXTURE_TEARDOWN(old_program)
{
	/* Whatever the test left open would hold the module. */
	closefrom(3);
	unload_module();
}

/* A child that does WORK instructions once @gate opens, and exits with STATUS. */
static pid_t start_worker(struct gate gate)
{
	pid_t pid = fork_child();

	if (!pid) {
		must(!prctl(PR_SET_NAME, NAME));
		gate_wait(gate);
		spin(WORK);
		_exit(STATUS);
	}
	return pid;
}

static bool shows_the_work(const struct invpkg_row *row, unsigned int event)
{
	const struct invpkg_counts *counts = invpkg_row_counts(row, 0);

	return counts->event[event].counted_ns == counts->run_ns &&
	       counts->event[event].value >= WORK && counts->event[event].value < WORK + AROUND;
}

static bool is_finished_worker(const struct invpkg_row *row, pid_t pid)
{
	return row->kind == INVPKG_ROW_PROCESS && row->pid == pid && row->flags & INVPKG_ROW_FINAL &&
	       WEXITSTATUS(row->exit_status) == STATUS && !strcmp(row->comm, NAME);
}

TEST(every_function_is_exported_under_its_version)
{
	static const char *const names[] = {
		"absence_text", "check_gpu", "close", "diagnose", "dump", "get_gpu_info",
		"get_info", "gpu_loss_text", "load", "open", "read", "region_begin", "region_end",
		"region_print", "rows_free", "rows_next", "rows_time_ns", "self_close",
		"self_is_direct", "self_missed_ns", "self_open", "self_read", "session_close",
		"session_cookie", "session_fd", "session_next", "session_open", "session_time_ns",
		"session_update", "unload", "watch_close", "watch_fd", "watch_lost", "watch_next",
		"watch_open", "watch_stop",
	};
	Dl_info place;

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		char symbol[64];

		snprintf(symbol, sizeof(symbol), "invpkg_%s", names[i]);
		EXPECT_NE(NULL, dlvsym(RTLD_DEFAULT, symbol, "INVPKG_0"))
			TH_LOG("%s is missing", symbol);
	}
	ASSERT_NE(0, dladdr(invpkg_open, &place));
	EXPECT_NE(NULL, strstr(place.dli_fname, "libinvpkg.so.0"));
}

TEST_F(old_program, learns_the_machine)
{
	struct invpkg_gpu_info gpu;
	struct invpkg_info info;

	ASSERT_EQ(0, invpkg_get_info(self->device, &info, sizeof(info)));
	EXPECT_EQ(1, info.nr_core_types);
	EXPECT_EQ(0x410fd0b0, info.core_types[0].midr);
	EXPECT_EQ(2, info.nr_events);
	EXPECT_STREQ("instructions:u", info.events[1].name);
	ASSERT_EQ(0, invpkg_get_gpu_info(self->device, &gpu, sizeof(gpu)));
	EXPECT_EQ(0x7212, gpu.product_id);
	EXPECT_STREQ("panfrost", gpu.driver);
}

TEST_F(old_program, reads_by_library_ioctl_and_netlink)
{
	static uint64_t buffer[512];
	struct invpkg_read request = { .rows = (uintptr_t)buffer, .size = sizeof(buffer) };
	struct gate done = gate_new();
	struct invpkg_rows *rows = NULL;
	pid_t pid = fork_child();

	if (!pid) {
		spin(WORK);
		gate_open(done);
		pause();
	}
	gate_wait(done);
	ASSERT_EQ(0, invpkg_read(self->device, pid, 0, &rows));
	EXPECT_TRUE(shows_the_work(invpkg_rows_next(rows, NULL), 1));
	ASSERT_EQ(0, invpkg_dump(pid, 0, &rows));
	EXPECT_TRUE(shows_the_work(invpkg_rows_next(rows, NULL), 1));
	request.pid = pid;
	ASSERT_EQ(0, ioctl(open(INVPKG_DEVICE, O_RDONLY), INVPKG_IOC_READ, &request));
	EXPECT_TRUE(shows_the_work((struct invpkg_row *)buffer, 1));
	invpkg_rows_free(rows);
	kill_child(pid);
}

TEST_F(old_program, follows_a_process_to_its_exit)
{
	struct invpkg_event event = { .kind = INVPKG_EVENT_NAMED, .name = "instructions:u" };
	struct gate gate = gate_new();
	struct invpkg_session_open request = {
		.events = (uintptr_t)&event, .nr_events = 1,
		.target = INVPKG_TARGET_PROCESS, .pid = start_worker(gate),
	};
	struct invpkg_session *session;
	struct invpkg_watch *watch;
	const struct invpkg_row *row;

	ASSERT_EQ(0, invpkg_watch_open(&watch));
	ASSERT_EQ(0, invpkg_session_open(&request, sizeof(request), &session));
	gate_open(gate);
	ASSERT_EQ(STATUS, wait_child(request.pid));
	ASSERT_EQ(0, invpkg_session_update(session, INVPKG_READ_SETTLE, NULL, NULL));
	row = invpkg_session_next(session, NULL);
	EXPECT_TRUE(is_finished_worker(row, request.pid));
	EXPECT_TRUE(shows_the_work(row, 0));
	ASSERT_TRUE(eventually(!invpkg_watch_next(watch, &row) && row->pid == request.pid));
	EXPECT_TRUE(is_finished_worker(row, request.pid));
	EXPECT_TRUE(shows_the_work(row, 1));
}

TEST_F(old_program, reads_its_own_counters)
{
	struct invpkg_self *counters;
	uint64_t before, after;

	ASSERT_EQ(0, invpkg_self_open("instructions:u", &counters));
	EXPECT_EQ(1, invpkg_self_is_direct(counters));
	ASSERT_EQ(0, invpkg_self_read(counters, &before));
	spin(WORK);
	ASSERT_EQ(0, invpkg_self_read(counters, &after));
	EXPECT_GE(after - before, WORK);
	EXPECT_LT(after - before, WORK + AROUND);
	invpkg_self_close(counters);
}

TEST_F(old_program, counts_the_gpu)
{
	struct invpkg_session_open request = {
		.target = INVPKG_TARGET_EXEC, .flags = INVPKG_SESSION_GPU,
	};
	const struct invpkg_gpu_block *gpu = NULL;
	struct invpkg_session *session;

	ASSERT_EQ(0, invpkg_session_open(&request, sizeof(request), &session));
	ASSERT_EQ(0, run_shell("exec gpu-jobs --frames 3 --slot 0 --us 2000 >/dev/null"));
	ASSERT_EQ(0, invpkg_session_update(session, INVPKG_READ_SETTLE, NULL, NULL));
	for (const struct invpkg_row *row = NULL; (row = invpkg_session_next(session, row));) {
		if (row->kind == INVPKG_ROW_PROCESS && !strcmp(row->comm, "gpu-jobs"))
			gpu = invpkg_row_gpu(row);
	}
	ASSERT_NE(NULL, gpu);
	EXPECT_EQ(3, gpu->jobs);
	EXPECT_GE(gpu->busy_ns, 3 * 2000000);
	EXPECT_EQ(gpu->busy_ns, gpu->counted_ns);
	ASSERT_NE(0, gpu->own_offset);
	EXPECT_EQ(3, invpkg_gpu_counters(gpu, gpu->own_offset, INVPKG_GPU_FRONT_END)[JS0_JOBS]);
}

TEST_HARNESS_MAIN
