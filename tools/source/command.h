/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a process's command line. */
#ifndef SOURCE_COMMAND_H
#define SOURCE_COMMAND_H

#include "source.h"

/* Call it from source_config.changed. Returns untrusted text to free(), or NULL if there is none. */
char *task_command(const struct task *task);

/* A row that has only its header and a command line, which is all that writers read. */
struct row_with_command {
	struct invpkg_row row;
	char command[INVPKG_COMMAND_LEN];
};

/* Fills @whole in, and returns its row. @command may be NULL. */
const struct invpkg_row *row_with_command(struct row_with_command *whole,
					  const struct invpkg_row *header, const char *command);

#endif
