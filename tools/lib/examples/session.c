// SPDX-License-Identifier: LGPL-2.1-or-later
/* session COMMAND [ARG...]: prints the user instructions of each process of a command. */
#include <inttypes.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include <invpkg.h>

static void print_process(const struct invpkg_row *row)
{
	uint64_t instructions = 0;
	bool exact = true;

	for (unsigned int type = 0; type < row->nr_core_types; type++) {
		const struct invpkg_counts *counts = invpkg_row_counts(row, type);

		instructions += counts->event[0].value;
		exact &= counts->event[0].counted_ns == counts->run_ns;
	}
	printf("%d: %s%" PRIu64 " instructions\n", row->pid, exact ? "" : "at least ", instructions);
}

int main(int argc, char **argv, char **envp)
{
	struct invpkg_event event = { .kind = INVPKG_EVENT_NAMED, .name = "instructions:u" };
	/* With no pid, the session follows what we spawn, from its exec. */
	struct invpkg_session_open request = {
		.events = (uintptr_t)&event, .nr_events = 1, .target = INVPKG_TARGET_EXEC,
	};
	struct invpkg_session *session = NULL;
	const struct invpkg_row *row = NULL;
	pid_t child;
	int err;

	if (argc < 2)
		return 2;
	err = invpkg_session_open(&request, sizeof(request), &session);
	if (!err)
		err = -posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, envp);
	if (!err) {
		waitpid(child, NULL, 0);
		err = invpkg_session_update(session, INVPKG_READ_SETTLE, NULL, NULL);
	}
	while (!err && (row = invpkg_session_next(session, row))) {
		if (row->kind == INVPKG_ROW_PROCESS)
			print_process(row);
	}
	if (err)
		fprintf(stderr, "session: %s\n", strerror(-err));
	invpkg_session_close(session);
	return !!err;
}
