/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process's command line as it was at exec. /proc has it only while the
 * process lives, which is too short a time for a reader to rely on.
 */
#ifndef INVPKG_STORE_COMMAND_H
#define INVPKG_STORE_COMMAND_H

#include <linux/refcount.h>

#include "uapi/invpkg.h"

/* It never changes, so a child shares its parent's until it runs exec. */
struct invpkg_command {
	refcount_t refs;
	char text[INVPKG_COMMAND_LEN];
};

/* From the probe of an exec: the running task's arguments, or NULL if they cannot be had. */
struct invpkg_command *invpkg_command_of_current(void);

/* These two accept NULL. The second must not be called under a raw spinlock. */
static inline struct invpkg_command *invpkg_command_get(struct invpkg_command *command)
{
	if (command)
		refcount_inc(&command->refs);
	return command;
}

void invpkg_command_put(struct invpkg_command *command);

int invpkg_commands_init(void);
void invpkg_commands_exit(void);

#endif /* INVPKG_STORE_COMMAND_H */
