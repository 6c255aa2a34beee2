// SPDX-License-Identifier: GPL-2.0
/* Takes a command line from the module, or from /proc for a process that is older than that. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"

static char *read_command(pid_t pid)
{
	char *path = xasprintf("/proc/%d/cmdline", pid), text[INVPKG_COMMAND_LEN];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);

	if (fd >= 0)
		close(fd);
	free(path);
	while (size > 0 && !text[size - 1])
		size--;
	if (size <= 0)
		return NULL;
	text[size] = '\0';
	while (size--)
		if (!text[size])
			text[size] = ' ';
	return xstrdup(text);
}

char *task_command(const struct task *task)
{
	const struct invpkg_row *row = &task->row;

	if (task->command)
		return xstrdup(task->command);
	/* After a process or its stage has ended, its pid stands for another program. */
	if (row->kind != INVPKG_ROW_PROCESS || row->end_ns ||
	    row->flags & (INVPKG_ROW_FINAL | INVPKG_ROW_KERNEL))
		return NULL;
	return read_command(row->pid);
}

const struct invpkg_row *row_with_command(struct row_with_command *whole,
					  const struct invpkg_row *header, const char *command)
{
	whole->row = *header;
	whole->row.counts_offset = sizeof(*header);
	whole->row.command_offset = command ? sizeof(*header) : 0;
	snprintf(whole->command, sizeof(whole->command), "%s", command ?: "");
	return (const void *)whole;
}
