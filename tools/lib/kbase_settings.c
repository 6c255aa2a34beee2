// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Changes kbase's settings, after starting a process that puts them back. That
 * one waits on a pipe from us, so it also acts if we are killed.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kbase_abi.h"
#include "kbase_settings.h"

#define LOCK_TRIES	100
#define LOCK_RETRY_US	10000
#define ROOT_CGROUP_PROCS "/sys/fs/cgroup/cgroup.procs"

enum { POWER, SERIALIZE, NR_SETTINGS };

struct setting {
	const char *path, *wanted;
	int fd;
	char old[32];
};

/* The file lists the choices, with the present one in brackets. */
static bool read_choice(struct setting *setting)
{
	char text[256] = "";

	return pread(setting->fd, text, sizeof(text) - 1, 0) > 0 &&
	       sscanf(text + strcspn(text, "["), "[%31[^]]", setting->old) == 1;
}

static bool write_choice(int fd, const char *choice)
{
	return pwrite(fd, choice, strlen(choice), 0) > 0;
}

/* The keeper of a run that was killed holds this lock until it has put the settings back. */
static bool lock(int fd)
{
	for (int tries = LOCK_TRIES; flock(fd, LOCK_EX | LOCK_NB); usleep(LOCK_RETRY_US))
		if (errno != EWOULDBLOCK || !--tries)
			return false;
	return true;
}

static bool differs(const struct setting *setting)
{
	return *setting->old && strcmp(setting->old, setting->wanted) != 0;
}

/*
 * This is the keeper's process. It has a session and a name of its own, so that a signal
 * to our process group, or to all who have our name, does not end it.
 */
static _Noreturn void keep(struct setting *all, int pipe)
{
	int fds[NR_SETTINGS + 1];
	char byte;

	setsid();
	prctl(PR_SET_NAME, "kbase-keeper");
	/* Any other descriptor could keep a pipe or the stream open after our end. */
	for (int i = 0; i <= NR_SETTINGS; i++)
		fds[i] = fcntl(i < NR_SETTINGS ? all[i].fd : pipe, F_DUPFD, NR_SETTINGS + 1);
	for (int i = 0; i <= NR_SETTINGS; i++)
		if (dup2(fds[i], i) < 0)
			close(i);
	closefrom(NR_SETTINGS + 1);
	while (read(NR_SETTINGS, &byte, 1) < 0 && errno == EINTR)
		;
	for (int i = 0; i < NR_SETTINGS; i++)
		if (differs(&all[i]))
			write_choice(i, all[i].old);
	_exit(0);
}

/* A service is ended by killing its whole cgroup. Where this fails, the keeper stays in ours. */
static void leave_cgroup(pid_t keeper)
{
	int fd = open(ROOT_CGROUP_PROCS, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	dprintf(fd, "%d", keeper);
	close(fd);
}

static bool start_keeper(struct kbase_settings *settings, struct setting *all)
{
	sigset_t every, before;
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	sigfillset(&every);
	sigprocmask(SIG_SETMASK, &every, &before);
	pid = fork();
	if (!pid)
		keep(all, ends[0]);
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[0]);
	if (pid < 0) {
		close(ends[1]);
		return false;
	}
	leave_cgroup(pid);
	*settings = (struct kbase_settings){ pid, ends[1] };
	return true;
}

static bool apply(const struct setting *setting)
{
	return *setting->old && (!differs(setting) || write_choice(setting->fd, setting->wanted));
}

void invpkg_kbase_settings_change(struct kbase_settings *settings, bool serialize,
				  struct kbase_state *state)
{
	struct setting all[NR_SETTINGS] = {
		[POWER] = { KBASE_SYSFS "/power_policy", "always_on", -1, "" },
		[SERIALIZE] = { KBASE_SYSFS "/scheduling/serialize_jobs", "full", -1, "" },
	};

	/* The stream has one reader at a time, so only one run at a time changes the settings. */
	if (!state->stream_error)
		all[POWER].fd = open(all[POWER].path, O_RDWR | O_CLOEXEC);
	if (all[POWER].fd < 0) {
		/* Root may have chosen that policy for good. If a run has, it holds the lock. */
		all[POWER].fd = open(all[POWER].path, O_RDONLY | O_CLOEXEC);
		state->stays_on = read_choice(&all[POWER]) && !differs(&all[POWER]) &&
				  !flock(all[POWER].fd, LOCK_SH | LOCK_NB);
	} else if (lock(all[POWER].fd) && read_choice(&all[POWER])) {
		if (serialize) {
			all[SERIALIZE].fd = open(all[SERIALIZE].path, O_RDWR | O_CLOEXEC);
			read_choice(&all[SERIALIZE]);
		}
		if (start_keeper(settings, all)) {
			state->stays_on = apply(&all[POWER]);
			state->serialized = apply(&all[SERIALIZE]);
		}
		if (state->stays_on && differs(&all[POWER]))
			snprintf(state->old_policy, sizeof(state->old_policy), "%s", all[POWER].old);
	}
	for (int i = 0; i < NR_SETTINGS; i++)
		if (all[i].fd >= 0)
			close(all[i].fd);
}

void invpkg_kbase_settings_restore(struct kbase_settings *settings)
{
	if (!settings->keeper)
		return;
	close(settings->fd);
	while (waitpid(settings->keeper, NULL, 0) < 0 && errno == EINTR)
		;
}
