// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's only daemon. It mounts the disks, runs the script that the host
 * put in the initramfs, and hands back its output and status. It is C because
 * every process that a script would start costs boot time under emulation.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSLOG_CONSOLE_LEVEL	8
#define LEVEL_UP_TO_INFO	7
#define PIPE_BYTES		65536

enum port { PORT_STDOUT = 1, PORT_STDERR, PORT_STATUS };

static void mount_at(const char *source, const char *path, const char *type, int flags)
{
	mkdir(path, 0755);
	if (mount(source, path, type, flags, NULL))
		err(1, "mount %s", path);
}

/* Devices appear a moment after their driver has loaded. */
static const char *await(const char *path)
{
	while (access(path, F_OK))
		usleep(1000);
	return path;
}

static void load_modules(void)
{
	glob_t modules;

	if (glob("/modules/*.ko", 0, NULL, &modules))
		return;
	for (char **path = modules.gl_pathv; *path; path++) {
		int fd = open(*path, O_RDONLY);

		/* Some alternatives, such as an accelerated CRC, may not fit this CPU. */
		if (syscall(SYS_finit_module, fd, "", 0) && errno != ENODEV)
			err(1, "%s", *path);
		close(fd);
	}
	globfree(&modules);
}

static char *read_script(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size;

	if (!file || getdelim(&text, &size, 0, file) < 0)
		err(1, "%s", path);
	fclose(file);
	return text;
}

static void switch_root(void)
{
	mount_at(await("/dev/vda"), "/root", "ext4", MS_NOATIME);
	if (!getenv("BOARD_OWN_ROOT")) {
		mount_at(await("/dev/vdb"), "/root/usr/local", "ext4", MS_NOATIME);
		mount_at(await("/dev/vdc"), "/root/usr/local/lib/modules", "ext4", MS_NOATIME);
	}
	mount_at("/dev", "/root/dev", NULL, MS_MOVE);
	if (chdir("/root") || mount(".", "/", NULL, MS_MOVE, NULL) || chroot("."))
		err(1, "switch root");
}

static void mount_the_usual(void)
{
	mount_at("proc", "/proc", "proc", 0);
	mount_at("sysfs", "/sys", "sysfs", 0);
	mount_at("debugfs", "/sys/kernel/debug", "debugfs", 0);
	mount_at("cgroup2", "/sys/fs/cgroup", "cgroup2", 0);
	mount_at("devpts", "/dev/pts", "devpts", 0);
	mount_at("tmpfs", "/dev/shm", "tmpfs", 0);
	mount_at("tmpfs", "/run", "tmpfs", 0);
	mount_at("tmpfs", "/tmp", "tmpfs", 0);
	if (symlink("/proc/self/fd", "/dev/fd") || symlink("fd/0", "/dev/stdin") ||
	    symlink("fd/1", "/dev/stdout") || symlink("fd/2", "/dev/stderr"))
		err(1, "symlink");
}

static void start_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (ioctl(fd, SIOCSIFFLAGS, &request))
		err(1, "lo");
	close(fd);
}

static int open_port(enum port port)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/vport0p%d", port);
	/* Until the host has opened its end, the port refuses us. */
	while ((fd = open(path, O_WRONLY | O_CLOEXEC)) < 0)
		usleep(1000);
	return fd;
}

static pid_t spawn(const char *script, int out, int error)
{
	pid_t pid = fork();
	sigset_t none;

	if (pid)
		return pid;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	dup2(error, STDERR_FILENO);
	execl("/bin/sh", "sh", "-c", script, NULL);
	err(127, "/bin/sh");
}

/* Move all that the pipe holds now. */
static void relay(int pipe, int port)
{
	static char buffer[PIPE_BYTES];
	ssize_t left = read(pipe, buffer, sizeof(buffer)), sent;

	for (char *next = buffer; left > 0; next += sent, left -= sent) {
		sent = write(port, next, left);
		if (sent < 0)
			err(1, "write to the host");
	}
}

/* Reap orphans too. Returns the shell's form of the child's status, or -1. */
static int reap(int signals, pid_t child)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		return -1;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == child)
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return -1;
}

/* A port can be opened only once, so the script gets pipes. */
static int run(const char *script)
{
	int ports[] = { open_port(PORT_STDOUT), open_port(PORT_STDERR) };
	int pipes[2][2], status = -1;
	struct pollfd fds[3];
	sigset_t children;
	pid_t child;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, NULL);
	for (int i = 0; i < 2; i++) {
		if (pipe2(pipes[i], O_CLOEXEC) || fchmod(pipes[i][1], 0666))
			err(1, "pipe");
		fcntl(pipes[i][0], F_SETFL, O_NONBLOCK);
		fds[i] = (struct pollfd){ .fd = pipes[i][0], .events = POLLIN };
	}
	fds[2].fd = signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK);
	fds[2].events = POLLIN;

	child = spawn(script, pipes[0][1], pipes[1][1]);
	while (status < 0) {
		poll(fds, 3, -1);
		status = reap(fds[2].fd, child);
		for (int i = 0; i < 2; i++)
			relay(pipes[i][0], ports[i]);
	}
	return status;
}

/* A system with a root of its own boots as it would anywhere, and we go on beside it. */
static void hand_over_to_init(void)
{
	if (!fork())
		return;
	execl("/sbin/init", "init", NULL);
	err(1, "/sbin/init");
}

int main(void)
{
	const char *script = read_script("/script");
	int status;

	mount_at("devtmpfs", "/dev", "devtmpfs", 0);
	load_modules();
	switch_root();
	mount_the_usual();
	start_loopback();
	if (sethostname("board", 5))
		err(1, "sethostname");
	klogctl(SYSLOG_CONSOLE_LEVEL, NULL, LEVEL_UP_TO_INFO);
	if (getenv("BOARD_OWN_ROOT"))
		hand_over_to_init();

	status = run(script);
	sync();
	dprintf(open_port(PORT_STATUS), "%d\n", status);
	return reboot(RB_POWER_OFF);
}
