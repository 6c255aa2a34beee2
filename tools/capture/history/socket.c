// SPDX-License-Identifier: GPL-2.0
/* Binds and connects to the socket of a history. */
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "socket.h"

#define PATIENCE_MS	5000
#define BACKLOG		16

/* A socket's address is short, so it names the directory by a descriptor. */
static int open_socket(const char *path, bool serve)
{
	const char *slash = strrchr(path, '/');
	char *copy = xstrdup(path);
	int directory = open(dirname(copy), O_PATH | O_CLOEXEC), error = 0;
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct sockaddr *generic = (const struct sockaddr *)&address;

	if (snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s.socket",
		     directory, slash ? slash + 1 : path) >= (int)sizeof(address.sun_path))
		error = -ENAMETOOLONG;
	else if (serve ? fchmod(fd, 0600) || bind(fd, generic, sizeof(address)) || listen(fd, BACKLOG) :
			 connect(fd, generic, sizeof(address)))
		error = -errno;
	if (error && fd >= 0)
		close(fd);
	if (directory >= 0)
		close(directory);
	free(copy);
	return error ?: fd;
}

static void remove_socket(const char *path)
{
	char *name = xasprintf("%s.socket", path);
	struct stat status;

	if (!lstat(name, &status) && S_ISSOCK(status.st_mode))
		unlink(name);
	free(name);
}

int history_listen(const char *path)
{
	remove_socket(path);
	return open_socket(path, true);
}

void history_stop_listening(const char *path, int fd)
{
	if (fd < 0)
		return;
	remove_socket(path);
	close(fd);
}

void history_ask(const char *path)
{
	struct pollfd answer = { .fd = open_socket(path, false), .events = POLLIN };

	if (answer.fd < 0)
		return;
	if (!poll(&answer, 1, PATIENCE_MS))
		notice("the recorder does not answer, so the last moments may be missing");
	close(answer.fd);
}
