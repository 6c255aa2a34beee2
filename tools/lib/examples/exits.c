// SPDX-License-Identifier: LGPL-2.1-or-later
/* Waits for one process to exit, and prints how often it was switched out. Run as root. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include <invpkg.h>

int main(void)
{
	struct invpkg_watch *watch = NULL;
	const struct invpkg_row *row;
	int err = invpkg_watch_open(&watch);

	if (!err) {
		while ((err = invpkg_watch_next(watch, &row)) == -EAGAIN)
			poll(&(struct pollfd){ invpkg_watch_fd(watch), POLLIN, 0 }, 1, -1);
	}
	if (err)
		fprintf(stderr, "exits: %s\n", strerror(-err));
	else
		printf("%d exited after %" PRIu64 " switches\n", row->pid, (uint64_t)row->switches);
	invpkg_watch_close(watch);
	return !!err;
}
