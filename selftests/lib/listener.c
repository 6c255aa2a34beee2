// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>

#include "lib/listener.h"
#include "lib/process.h"

struct invpkg_watch *listener_open(void)
{
	struct invpkg_watch *watch;

	must(!invpkg_watch_open(&watch));
	return watch;
}

const struct invpkg_row *listener_next(struct invpkg_watch *watch, int timeout_ms)
{
	struct pollfd ready = { .fd = invpkg_watch_fd(watch), .events = POLLIN };
	const struct invpkg_row *row;
	int err;

	while ((err = invpkg_watch_next(watch, &row)) == -EAGAIN)
		if (!poll(&ready, 1, timeout_ms))
			return NULL;
	must(!err);
	return row;
}

const struct invpkg_row *listener_find(struct invpkg_watch *watch, pid_t pid)
{
	const struct invpkg_row *row;

	do {
		row = listener_next(watch, 60000);
		must(row);
	} while (row->pid != pid);
	return row;
}
