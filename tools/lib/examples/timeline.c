// SPDX-License-Identifier: LGPL-2.1-or-later
/* timeline COMMAND [ARG...]: prints how long a command ran in each 10 ms, once it has ended. */
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include <invpkg.h>

static void add_run_time(const struct invpkg_row *before, const struct invpkg_row *row,
			 void **cookie, void *data)
{
	for (unsigned int type = 0; type < row->nr_core_types; type++)
		*(uint64_t *)data += invpkg_row_counts(row, type)->run_ns;
	for (unsigned int type = 0; before && type < before->nr_core_types; type++)
		*(uint64_t *)data -= invpkg_row_counts(before, type)->run_ns;
}

static int print_intervals(struct invpkg_session *session, uint64_t origin_ns)
{
	const struct invpkg_interval *interval;

	do {
		uint64_t run_ns = 0;
		int err = invpkg_session_next_interval(session, INVPKG_READ_SETTLE | INVPKG_READ_PARTIAL,
						       add_run_time, &run_ns, &interval);

		if (err)
			return err;
		if (interval->start_ns)
			printf("until %" PRIu64 " us: ran for %" PRIu64 " us\n",
			       (uint64_t)(interval->end_ns - origin_ns) / 1000, run_ns / 1000);
	} while (!(interval->flags & INVPKG_INTERVAL_PARTIAL));
	return 0;
}

int main(int argc, char **argv, char **envp)
{
	struct invpkg_session_open request = {
		.target = INVPKG_TARGET_EXEC, .flags = INVPKG_SESSION_TIMELINE,
	};
	struct invpkg_timeline_start start = { .step_ns = 10000000, .size = 1 << 20 };
	struct invpkg_session *session = NULL;
	pid_t child;
	int err;

	if (argc < 2)
		return 2;
	err = invpkg_session_open(&request, sizeof(request), &session);
	if (!err)
		err = invpkg_session_start_timeline(session, &start, sizeof(start));
	if (!err)
		err = -posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, envp);
	if (!err) {
		waitpid(child, NULL, 0);
		err = print_intervals(session, start.origin_ns);
	}
	if (err)
		fprintf(stderr, "timeline: %s\n", strerror(-err));
	invpkg_session_close(session);
	return !!err;
}
