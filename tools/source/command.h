/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a process's command line. */
#ifndef SOURCE_COMMAND_H
#define SOURCE_COMMAND_H

#include "source.h"

/* Call it from source_config.changed. Returns untrusted text to free(), or NULL if there is none. */
char *task_command(const struct task *task);

#endif
