// SPDX-License-Identifier: GPL-2.0
/*
 * Who may see what, through the device, its mappings and netlink.
 *
 * board: --icount --idle --kmemleak
 */
#include <linux/capability.h>
#include <linux/netlink.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "cpu/fixture.h"
#include "lib/genl.h"

#define SETUID_COPY	"/tmp/invpkg-setuid"

MODULE_FIXTURE(rules, KNOWN_BASE);

/* As the packaged udev rule does for the members of a group. */
static void open_device_to_all(void)
{
	must(!chmod(INVPKG_DEVICE, 0666));
}

static void become_user_with(uid_t uid, int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { 0 };

	sets[CAP_TO_INDEX(capability)].permitted = CAP_TO_MASK(capability);
	sets[CAP_TO_INDEX(capability)].effective = CAP_TO_MASK(capability);
	must(!prctl(PR_SET_KEEPCAPS, 1));
	become_user(uid);
	must(!syscall(SYS_capset, &header, sets));
}

enum victim { SAME_USER, OTHER_USER, ROOT, SAVED_UID, OTHER_GROUP, CAPABLE, NOT_DUMPABLE };

static void become(enum victim victim)
{
	if (victim == SAVED_UID || victim == OTHER_GROUP) {
		must(!setresgid(UID_USER, UID_USER, victim == OTHER_GROUP ? UID_OTHER : UID_USER));
		must(!setresuid(UID_USER, UID_USER, victim == SAVED_UID ? UID_OTHER : UID_USER));
	} else if (victim == CAPABLE) {
		become_user_with(UID_USER, CAP_NET_RAW);
	} else if (victim != ROOT) {
		become_user(victim == OTHER_USER ? UID_OTHER : UID_USER);
	}
	must(!prctl(PR_SET_DUMPABLE, victim != NOT_DUMPABLE));
}

/* A death signal needs the parent's permission, so it ends when a pipe closes instead. */
static pid_t start_victim(enum victim victim)
{
	struct gate ready = gate_new();
	int leash[2];
	pid_t pid;

	must(!pipe(leash));
	pid = fork_child();
	if (!pid) {
		close(leash[1]);
		become(victim);
		gate_open(ready);
		_exit(read(leash[0], &pid, 1) != 0);
	}
	gate_wait(ready);
	return pid;
}

static bool in_text(int fd, pid_t pid)
{
	FILE *file = fdopen(fd, "r");
	bool found = false;
	char line[1024];

	while (fgets(line, sizeof(line), file))
		found |= strtol(line, NULL, 10) == pid;
	fclose(file);
	return found;
}

static int try_session(unsigned int target, pid_t pid)
{
	struct dev_session session;
	int err = dev_session_open(&session, target, pid, "instructions");

	dev_session_close(&session);
	return err;
}

static void expect_seen(struct __test_metadata *_metadata, pid_t pid, bool seen)
{
	struct reading reading = { 0 };
	int err = seen ? 0 : -EPERM;

	EXPECT_EQ(seen, in_text(dev_open(), pid));
	EXPECT_EQ(seen, !dev_read_base(pid, 0, &reading));
	ASSERT_EQ(0, dev_read_base(0, INVPKG_READ_THREADS, &reading));
	EXPECT_EQ(seen, !!dev_find(&reading, INVPKG_ROW_PROCESS, pid));
	EXPECT_EQ(seen, !!dev_find(&reading, INVPKG_ROW_THREAD, pid));
	EXPECT_EQ(err, try_session(INVPKG_TARGET_PROCESS, pid));
	EXPECT_EQ(err, try_session(INVPKG_TARGET_THREAD, pid));
	EXPECT_EQ(err, try_session(INVPKG_TARGET_EXEC, pid));
}

static void expect_netlink(struct __test_metadata *_metadata, int verdict)
{
	static struct bare_socket bare;

	bare_open(&bare);
	/* The family need not exist in another network namespace. */
	if (verdict && bare.family < 0)
		return;
	EXPECT_EQ(verdict, bare_request(&bare, INVPKG_CMD_INFO_GET, 0, NULL, 0));
	EXPECT_EQ(verdict, bare_request(&bare, INVPKG_CMD_PACKAGE_GET, NLM_F_DUMP, NULL, 0));
	EXPECT_EQ(verdict, bare_request(&bare, INVPKG_CMD_SUBSCRIBE, 0, NULL, 0));
}

static void expect_unprivileged(struct __test_metadata *_metadata)
{
	struct reading reading = { 0 };
	struct dev_session session;

	EXPECT_FALSE(dev_info().flags & INVPKG_INFO_PRIVILEGED);
	EXPECT_EQ(0, dev_info().nr_threads);
	ASSERT_EQ(0, dev_read_base(0, 0, &reading));
	for_each_row(row, &reading)
		EXPECT_EQ(INVPKG_ROW_PROCESS, row->kind);
	EXPECT_EQ(-EPERM, try_session(INVPKG_TARGET_ALL, 0));
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_SELF, 0, "instructions"));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, session.fd, 0));
	EXPECT_EQ(EPERM, errno);
	expect_netlink(_metadata, -EPERM);
}

TEST_F(rules, device_and_parameter_are_roots_alone)
{
	become_user(UID_USER);
	EXPECT_EQ(-1, open(INVPKG_DEVICE, O_RDONLY));
	EXPECT_EQ(EACCES, errno);
	EXPECT_EQ(-EACCES, set_base_events("none"));
}

TEST_F(rules, user_sees_only_its_own)
{
	pid_t victims[NOT_DUMPABLE + 1];

	for (enum victim i = SAME_USER; i <= NOT_DUMPABLE; i++)
		victims[i] = start_victim(i);
	open_device_to_all();
	become_user(UID_USER);

	for (enum victim i = SAME_USER; i <= NOT_DUMPABLE; i++)
		expect_seen(_metadata, victims[i], i == SAME_USER);
	expect_seen(_metadata, 2, false);
	expect_unprivileged(_metadata);
}

TEST_F(rules, cap_perfmon_sees_everything)
{
	pid_t other = start_victim(OTHER_USER), hidden = start_victim(NOT_DUMPABLE);

	open_device_to_all();
	become_user_with(UID_USER, CAP_PERFMON);
	expect_seen(_metadata, other, true);
	expect_seen(_metadata, hidden, true);
	EXPECT_EQ(0, try_session(INVPKG_TARGET_ALL, 0));
	expect_netlink(_metadata, 0);
}

TEST_F(rules, user_namespace_gives_no_privilege)
{
	pid_t other = start_victim(OTHER_USER), capable = start_victim(CAPABLE);
	pid_t hidden = start_victim(NOT_DUMPABLE);
	struct reading reading = { 0 };

	open_device_to_all();
	become_user(UID_USER);
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	ASSERT_EQ(0, put_file("/proc/self/uid_map", "0 1000 1"));

	expect_seen(_metadata, other, false);
	expect_seen(_metadata, capable, false);
	expect_seen(_metadata, hidden, false);
	expect_unprivileged(_metadata);
	ASSERT_EQ(0, dev_read_base(getpid(), 0, &reading));
	EXPECT_EQ(0, dev_row(&reading, INVPKG_ROW_PROCESS, getpid())->uid);
}

static void look_from_inside(struct __test_metadata *_metadata, pid_t outsider)
{
	const struct invpkg_row *row = NULL;
	struct invpkg_rows *rows = NULL;
	struct reading reading = { 0 };

	EXPECT_EQ(0, dev_read_base(0, 0, &reading));
	EXPECT_EQ(reading.size, dev_row(&reading, INVPKG_ROW_PROCESS, 1)->size);
	EXPECT_EQ(0, dev_row(&reading, INVPKG_ROW_PROCESS, 1)->ppid);
	EXPECT_EQ(-ESRCH, dev_read_base(outsider, 0, &reading));
	EXPECT_EQ(-ESRCH, try_session(INVPKG_TARGET_PROCESS, outsider));
	EXPECT_FALSE(in_text(dev_open(), outsider));
	EXPECT_EQ(0, invpkg_dump(0, 0, &rows));
	while ((row = invpkg_rows_next(rows, row)))
		EXPECT_EQ(1, row->pid);
}

TEST_F(rules, pids_are_those_of_the_readers_namespace)
{
	struct gate subscribed = gate_new(), outsider_gone = gate_new();
	pid_t outsider = start_victim(ROOT), init;
	struct reading reading = { 0 };

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	init = fork_child();
	if (!init) {
		struct invpkg_watch *watch = listener_open();
		const struct invpkg_row *row;

		look_from_inside(_metadata, outsider);
		gate_open(subscribed);
		/* The outsider's exit comes first, and must not be reported here. */
		gate_wait(outsider_gone);
		spawn_and_reap(1);
		row = listener_next(watch, 60000);
		_exit(!row || row->pid != 2 || row->ppid != 1);
	}
	gate_wait(subscribed);
	EXPECT_EQ(0, dev_read_base(init, 0, &reading));
	kill_child(outsider);
	gate_open(outsider_gone);
	EXPECT_EQ(0, wait_child(init));
}

TEST_F(rules, target_is_lost_at_a_setuid_exec)
{
	const struct invpkg_row *row;
	struct dev_session session;
	struct gate go = gate_new();
	int status;
	pid_t pid;

	ASSERT_EQ(0, run_shell("install -m 4755 /bin/dash " SETUID_COPY));
	open_device_to_all();
	become_user(UID_USER);
	pid = fork_child();
	if (!pid) {
		gate_wait(go);
		spin(MILLION);
		/* The slice in which privileges arrive is withheld, so end this one. */
		sleep_ms(10);
		execl(SETUID_COPY, "sh", "-p", "-c", "rm $0; kill -STOP $$", SETUID_COPY, NULL);
		_exit(127);
	}
	ASSERT_EQ(0, dev_session_open(&session, INVPKG_TARGET_PROCESS, pid, "instructions:u"));
	gate_open(go);
	ASSERT_EQ(pid, waitpid(pid, &status, WUNTRACED));
	ASSERT_TRUE(WIFSTOPPED(status));
	expect_seen(_metadata, pid, false);
	kill_child(pid);

	/* Neither the shell nor its child is in it. The loader alone runs more than this. */
	row = dev_row(dev_session_rows(&session), INVPKG_ROW_PROCESS, pid);
	EXPECT_TRUE(row->flags & INVPKG_ROW_DENIED);
	EXPECT_BETWEEN(MILLION, MILLION + 20000, tally_all(&session.reading, 0).value);
	EXPECT_EQ(1, dev_count_rows(&session.reading, INVPKG_ROW_PROCESS));
}

TEST_F(rules, descriptor_carries_no_privilege)
{
	pid_t other = start_victim(OTHER_USER);
	struct dev_session of_other, of_all, of_self;
	int fd = dev_open(), unused = dev_open();
	struct reading reading = { 0 };

	ASSERT_EQ(0, dev_session_open(&of_other, INVPKG_TARGET_PROCESS, other, "instructions"));
	ASSERT_EQ(0, dev_session_open(&of_all, INVPKG_TARGET_ALL, 0, "instructions"));
	ASSERT_EQ(0, dev_session_open(&of_self, INVPKG_TARGET_SELF, 0, "instructions"));
	become_user(UID_USER);

	dev_read(fd, INVPKG_IOC_READ, 0, 0, &reading);
	EXPECT_EQ(NULL, dev_find(&reading, INVPKG_ROW_PROCESS, other));
	EXPECT_FALSE(in_text(fd, other));
	dev_read(of_other.fd, INVPKG_IOC_SESSION_READ, 0, 0, &reading);
	EXPECT_EQ(0, reading.size);
	dev_read(of_all.fd, INVPKG_IOC_SESSION_READ, 0, 0, &reading);
	EXPECT_EQ(NULL, dev_find(&reading, INVPKG_ROW_PROCESS, 1));
	EXPECT_EQ(NULL, dev_find(&reading, INVPKG_ROW_IDLE, 0));
	EXPECT_EQ(-EPERM, try_ioctl(unused, INVPKG_IOC_SESSION_OPEN, &of_other.request));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, of_self.fd, 0));
}

/* A privileged program may be handed the descriptor as its standard input. */
TEST_F(rules, descriptor_gains_no_privilege)
{
	pid_t other = start_victim(OTHER_USER);
	int fd;

	open_device_to_all();
	ASSERT_EQ(0, seteuid(UID_USER));
	fd = dev_open();
	ASSERT_EQ(0, seteuid(0));
	EXPECT_FALSE(in_text(fd, other));
}

TEST_F(rules, session_does_not_follow_a_pid_to_its_next_owner)
{
	pid_t pid = start_victim(SAME_USER), watcher;
	struct gate opened = gate_new(), reused = gate_new();

	open_device_to_all();
	watcher = fork_child();
	if (!watcher) {
		struct dev_session session;

		become_user(UID_USER);
		must(!dev_session_open(&session, INVPKG_TARGET_PROCESS, pid, "instructions:u"));
		gate_open(opened);
		gate_wait(reused);
		EXPECT_BETWEEN(0, 5000, tally_all(dev_session_rows(&session), 0).value);
		EXPECT_EQ(1, dev_count_rows(&session.reading, INVPKG_ROW_PROCESS));
		expect_seen(_metadata, pid, false);
		_exit(0);
	}
	gate_wait(opened);
	kill_child(pid);
	next_pid_is(pid);
	EXPECT_EQ(pid, runner_start(0).pid);
	next_pid_is(watcher + 100);
	gate_open(reused);
	EXPECT_EQ(0, wait_child(watcher));
}

TEST_HARNESS_MAIN
