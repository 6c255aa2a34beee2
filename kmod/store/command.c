// SPDX-License-Identifier: GPL-2.0
/* Copies a new program's arguments, and frees them with their last user. */
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "command.h"
#include "util/pool.h"

#define RESERVE (IS_ENABLED(CONFIG_PREEMPT_RT) ? 128 : 8)

static struct invpkg_pool pool;

struct invpkg_command *invpkg_command_of_current(void)
{
	const struct mm_struct *mm = current->mm;
	size_t size = min_t(size_t, mm->arg_end - mm->arg_start, INVPKG_COMMAND_LEN);
	struct invpkg_command *command = size ? invpkg_pool_get(&pool) : NULL;

	if (!command)
		return NULL;
	/* A probe cannot take a fault, but exec has only just written these pages. */
	if (copy_from_user_nofault(command->text, (const void __user *)mm->arg_start, size)) {
		invpkg_pool_put(&pool, command);
		return NULL;
	}
	for (size_t i = 0; i < size - 1; i++)
		if (!command->text[i])
			command->text[i] = ' ';
	command->text[size - 1] = 0;
	refcount_set(&command->refs, 1);
	return command;
}

void invpkg_command_put(struct invpkg_command *command)
{
	if (command && refcount_dec_and_test(&command->refs))
		invpkg_pool_put(&pool, command);
}

int invpkg_commands_init(void)
{
	/* A hardened kernel lets user memory be copied into kmalloc's caches, and not into ours. */
	return invpkg_pool_init(&pool, NULL, sizeof(struct invpkg_command), RESERVE);
}

void invpkg_commands_exit(void)
{
	invpkg_pool_destroy(&pool);
}
