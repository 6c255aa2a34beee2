// SPDX-License-Identifier: GPL-2.0
/* Tells a run that went wrong from one that did not, and says how. */
#include <signal.h>
#include <sys/wait.h>

#include "common.h"
#include "outcome.h"
#include "uapi/invpkg.h"

bool target_text_is_command(const char *target)
{
	static const char *const others[] = { "pid ", "process ", "processes ", "thread ",
					      "threads ", "all processes", TARGET_TEXT_SYSTEM };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (strncmp(target, others[i], strlen(others[i])) == 0)
			return false;
	return true;
}

/* Sound programs end their children with the other signals, as in "yes | head". */
static bool is_crash(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

void outcome_add_process(struct outcome *outcome, const char *comm, int pid, unsigned int flags,
			 int status)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	outcome->flags |= flags;
	if (!outcome->crash && is_crash(signal))
		outcome->crash = xasprintf("%s (pid %d) crashed with signal %d (%s)", comm, pid,
					   signal, strsignal(signal));
	if (!outcome->denial && flags & INVPKG_ROW_DENIED)
		outcome->denial = xasprintf("%s (pid %d)", comm, pid);
}

char *outcome_take(struct outcome *outcome)
{
	int status = outcome->exit_status;
	char *text = outcome->crash;

	if (status)
		append(&text, "; ", "the command failed with status %d", status);
	if (status > STATUS_SIGNALLED && status < STATUS_SIGNALLED + NSIG && !outcome->crash)
		append(&text, " ", "(signal %d, %s)", status - STATUS_SIGNALLED,
		       strsignal(status - STATUS_SIGNALLED));
	if (outcome->flags & INVPKG_ROW_DENIED)
		append(&text, "; ", "%s gained privileges, and counting it was denied",
		       outcome->denial ?: "a process");
	if (outcome->flags & INVPKG_ROW_INCOMPLETE)
		append(&text, "; ", "the module ran out of memory and missed a thread or a child");
	free(outcome->denial);
	*outcome = (struct outcome){};
	return text;
}

char *outcome_describe(char *const *failures, unsigned int nr_runs)
{
	unsigned int first = 0, count = 0;

	for (unsigned int i = 0; i < nr_runs; i++)
		if (failures[i] && !count++)
			first = i;
	if (!count)
		return NULL;
	if (nr_runs == 1)
		return xasprintf("The run went wrong: %s.", failures[0]);
	return xasprintf("%u of %u runs went wrong. In run %u, %s.", count, nr_runs, first + 1,
			 failures[first]);
}
