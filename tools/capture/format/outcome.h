/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a run went wrong, in the same words for stat, a recording and a saved
 * result. A run that crashed, failed or was partly hidden from us did less
 * counted work, and would otherwise pass for a faster one.
 */
#ifndef CAPTURE_OUTCOME_H
#define CAPTURE_OUTCOME_H

#include <stdbool.h>

/* A shell gives this plus the number of the signal that ended a command. */
#define STATUS_SIGNALLED	128

/* How a file names the target of -a. */
#define TARGET_TEXT_SYSTEM	"the whole system"

/* Whether a file's target, in words, is a command rather than what ran already. */
bool target_text_is_command(const char *target);

/* What is known so far about how one run ended. The caller zeroes it first. */
struct outcome {
	/* The command's exit status, as a shell gives it. */
	int exit_status;
	/* The INVPKG_ROW_* flags of all its tasks together. */
	unsigned int flags;

	/* private: */
	/* Clauses on the first process that crashed, and the first that was denied. */
	char *crash, *denial;
};

/* @status is as wait() gives it, or 0 while the process runs. */
void outcome_add_process(struct outcome *outcome, const char *comm, int pid, unsigned int flags,
			 int status);

/*
 * Returns what went wrong, as an untrusted clause to be freed, or NULL if
 * nothing did. It leaves @outcome zeroed for the next run.
 */
char *outcome_take(struct outcome *outcome);

/*
 * Returns a sentence, to be freed, on the runs whose entry in @failures is not NULL.
 * Returns NULL if there are none.
 */
char *outcome_describe(char *const *failures, unsigned int nr_runs);

#endif
