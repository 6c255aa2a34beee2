// SPDX-License-Identifier: GPL-2.0
/* Runs the measured command, and waits for its end, a signal or a deadline. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "descendants.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

/* This state is static because signals belong to the whole process, not to one target. */
static struct {
	int fd;
	int interrupted;
	/* The user pressed Ctrl-C while there was no command to answer it. */
	bool unanswered;
	/* These are as we found them, and the command gets them back. */
	sigset_t mask;
	struct sigaction child_action;
} signals = { .fd = -1 };

static void catch_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	if (signals.fd >= 0)
		return;
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGTERM);
	/* A blocked signal arrives even if it is ignored, which would defeat nohup. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	/* If SIGCHLD is ignored, the command's status is thrown away. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &signals.child_action);

	sigprocmask(SIG_BLOCK, &set, &signals.mask);
	signals.fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals.fd < 0)
		fatal("cannot catch signals: %m");
}

static const struct passwd *find_user(const char *name)
{
	const struct passwd *user = getpwnam(name);
	unsigned long uid;
	char *end;

	if (!user) {
		uid = strtoul(name, &end, 10);
		user = end > name && !*end && uid == (uid_t)uid ? getpwuid(uid) : NULL;
	}
	if (!user)
		usage_error("--user: there is no user '%s'", name);
	if (geteuid() && user->pw_uid != geteuid())
		usage_error("--user needs root: run it under sudo");
	return user;
}

static int become(const struct passwd *user)
{
	if (geteuid())
		return 0;
	return initgroups(user->pw_name, user->pw_gid) || setgid(user->pw_gid) ||
	       setuid(user->pw_uid) || setenv("HOME", user->pw_dir, 1) ||
	       setenv("USER", user->pw_name, 1) || setenv("LOGNAME", user->pw_name, 1);
}

/* The child waits for a byte on @channel. It answers with an errno, or by closing it at exec. */
static _Noreturn void run_child(const struct target *target, const struct passwd *user,
				int channel)
{
	char go;
	int err;

	if (read(channel, &go, 1) != 1)
		_exit(EXIT_CANNOT_RUN);
	sigaction(SIGCHLD, &signals.child_action, NULL);
	sigprocmask(SIG_SETMASK, &signals.mask, NULL);
	if (target->divert_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (!user || !become(user))
		execvp(target->argv[0], target->argv);
	err = errno;
	send(channel, &err, sizeof(err), MSG_NOSIGNAL);
	_exit(EXIT_CANNOT_RUN);
}

void target_prepare(struct target *target)
{
	const struct passwd *user = target->user ? find_user(target->user) : NULL;
	int channel[2];

	catch_signals();
	target->exit_status = 0;
	target->end_ns = 0;
	if (target->children)
		target_find_descendants(target);
	if (!target->argv)
		return;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel))
		fatal("cannot start %s: %m", target->argv[0]);
	target->child = fork();
	if (target->child < 0)
		fatal("cannot start %s: %m", target->argv[0]);
	if (!target->child) {
		close(channel[0]);
		run_child(target, user, channel[1]);
	}
	close(channel[1]);
	target->channel = channel[0];
}

void target_free(struct target *target)
{
	if (target->cgroup)
		close(target->cgroup_fd);
	free(target->descendants);
}

void target_start(struct target *target)
{
	sigset_t pending;
	int err;

	target->start_ns = now_ns();
	if (!target->argv)
		return;
	/* A Ctrl-C from before the fork has not reached the command. */
	if (!sigpending(&pending) && sigismember(&pending, SIGINT))
		kill(target->child, SIGINT);
	if (send(target->channel, "", 1, MSG_NOSIGNAL) != 1)
		fatal("cannot start %s: %m", target->argv[0]);
	if (read(target->channel, &err, sizeof(err)) == sizeof(err)) {
		notice("cannot run %s: %s", target->argv[0], strerror(err));
		exit(err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
	}
	close(target->channel);
}

static void *await_exit(void *data)
{
	struct target *target = data;
	siginfo_t info;

	waitid(P_PID, target->child, &info, WEXITED | WNOWAIT);
	target->exit_ns = now_ns();
	return NULL;
}

void target_time_exit(struct target *target)
{
	target->exit_timed = target->child;
	if (target->exit_timed)
		thread_start(&target->exit_timer, await_exit, target);
}

static bool reap(struct target *target)
{
	int status;

	if (!target->child || waitpid(target->child, &status, WNOHANG) != target->child)
		return false;
	if (target->exit_timed)
		pthread_join(target->exit_timer, NULL);
	target->end_ns = target->exit_timed ? target->exit_ns : 0;
	target->exit_timed = false;
	target->child = 0;
	target->exit_status = WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) :
						    WEXITSTATUS(status);
	return true;
}

/* Returns whether the wait is over. */
static bool take_signal(struct target *target, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	bool again = signals.interrupted;

	if (number == SIGCHLD)
		return reap(target);
	signals.interrupted = number;
	if (number == SIGINT && info->ssi_code == SI_KERNEL && !target->child)
		signals.unanswered = true;
	if (!target->child)
		return true;
	/* What the terminal sends has reached the command too. */
	if (info->ssi_code != SI_KERNEL || number == SIGHUP)
		kill(target->child, number);
	if (again && !reap(target))
		target->exit_status = EXIT_SIGNALLED + number;
	return again;
}

static bool take_signals(struct target *target)
{
	struct signalfd_siginfo info;

	while (read(signals.fd, &info, sizeof(info)) == sizeof(info)) {
		if (take_signal(target, &info))
			return true;
	}
	return false;
}

static int poll_until(struct pollfd *fds, unsigned int nr_fds, uint64_t deadline_ns)
{
	uint64_t now = now_ns(), left = deadline_ns > now ? deadline_ns - now : 0;
	struct timespec timeout = {
		.tv_sec = (time_t)(left / NSEC_PER_SEC),
		.tv_nsec = (long)(left % NSEC_PER_SEC),
	};
	int ready = ppoll(fds, nr_fds, deadline_ns == NO_DEADLINE ? NULL : &timeout, NULL);

	if (ready < 0 && errno != EINTR)
		fatal("cannot wait: %m");
	return ready;
}

enum target_event target_wait(struct target *target, struct pollfd *fds, unsigned int nr_fds,
			      uint64_t deadline_ns)
{
	struct pollfd all[nr_fds + 1];
	int ready;

	all[nr_fds] = (struct pollfd){ .fd = signals.fd, .events = POLLIN };
	for (unsigned int i = 0; i < nr_fds; i++)
		all[i] = fds[i];

	do {
		ready = poll_until(all, nr_fds + 1, deadline_ns);
		for (unsigned int i = 0; i < nr_fds; i++)
			fds[i].revents = all[i].revents;
		if (!ready)
			return TARGET_DEADLINE;
		if (ready > 0 && all[nr_fds].revents) {
			ready--;
			if (take_signals(target)) {
				target->end_ns = target->end_ns ?: now_ns();
				return TARGET_ENDED;
			}
		}
	} while (ready <= 0);
	return TARGET_READY;
}

int target_interrupted(void)
{
	return signals.interrupted;
}

int target_exit(int status)
{
	struct sigaction action;
	sigset_t set;

	if (signals.fd < 0)
		return status;
	/* Signals may have come while the results were written. */
	while (take_signals(&(struct target){}))
		;
	if (!signals.unanswered &&
	    (signals.interrupted != SIGINT || status != EXIT_SIGNALLED + SIGINT))
		return status;
	sigaction(SIGINT, NULL, &action);
	if (action.sa_handler == SIG_IGN)
		return status;

	fflush(NULL);
	signal(SIGINT, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(SIGINT);
	/* The first process of a pid namespace survives its own signal. */
	return EXIT_SIGNALLED + SIGINT;
}

static char *describe_tasks(const struct target *target)
{
	char *text = NULL;

	if (target->cgroup)
		return xasprintf("cgroup %s", target->cgroup);
	if (target->all)
		return xstrdup("the whole system");
	if (target->nr_ids)
		append(&text, "", "%s%s", target->threads ? "thread" : "process",
		       target->nr_ids == 1 ? "" : target->threads ? "s" : "es");
	for (unsigned int i = 0; i < target->nr_ids; i++)
		append(&text, i ? ", " : " ", "%d", target->ids[i]);
	if (target->children)
		append(&text, " ", "and descendants");
	/* A long command line is cut, as its start is enough to recognise it by. */
	for (char **arg = target->argv; !target->nr_ids && arg && *arg; arg++) {
		if (text && strlen(text) > 1000) {
			append(&text, " ", "...");
			break;
		}
		append(&text, " ", "%s", *arg);
	}
	return text ?: xstrdup("");
}

char *target_describe(const struct target *target)
{
	char *text = describe_tasks(target);

	if (target->cpu_list)
		append(&text, " ", "on CPU%s %s", strpbrk(target->cpu_list, ",-") ? "s" : "",
		       target->cpu_list);
	return text;
}
