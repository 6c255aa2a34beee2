// SPDX-License-Identifier: GPL-2.0
/* Follows the kernel's modules through /proc/modules and /sys/module. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "kernel_modules.h"

/* A number that changes with any load or unload, and is cheaper to get than the list. */
static uint64_t read_digest(const char *root)
{
	char *path = xasprintf("%s/sys/module", root);
	DIR *directory = opendir(path);
	const struct dirent *entry;
	uint64_t digest = 0;

	while (directory && (entry = readdir(directory)))
		digest = digest * 0x100000001b3ULL + entry->d_ino;
	if (directory)
		closedir(directory);
	free(path);
	return digest;
}

static uint64_t read_inode(const char *root, const char *name)
{
	char *path = xasprintf("%s/sys/module/%s", root, name);
	struct stat status;
	int error = stat(path, &status);

	free(path);
	return error ? 0 : status.st_ino;
}

/* @line is of /proc/modules: "NAME SIZE USERS DEPENDENTS STATE BASE". */
static void see_module(struct kernel_modules *modules, const char *line)
{
	struct kernel_module seen = { .present = true, .fresh = true };
	char name[64], state[16];

	if (sscanf(line, "%63s %" SCNu64 " %*s %*s %15s %" SCNx64, name, &seen.size, state,
		   &seen.base) != 4)
		return;
	seen.loading = !strcmp(state, "Loading");
	seen.inode = read_inode(modules->root, name);
	if (!seen.inode)
		return;
	for (size_t i = 0; i < modules->count; i++) {
		struct kernel_module *module = &modules->list[i];

		if (module->inode == seen.inode && module->loading == seen.loading && !module->gone_ns) {
			module->present = true;
			return;
		}
	}
	seen.name = xasprintf("[%s]", name);
	seen.from_ns = now_ns();
	*ARRAY_APPEND(modules->list, modules->count) = seen;
}

static void read_list(struct kernel_modules *modules)
{
	char *path = xasprintf("%s/proc/modules", modules->root), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t room = 0;

	for (size_t i = 0; i < modules->count; i++)
		modules->list[i].present = false;
	while (file && getline(&line, &room, file) > 0)
		see_module(modules, line);
	for (size_t i = 0; i < modules->count; i++)
		if (!modules->list[i].present && !modules->list[i].gone_ns)
			modules->list[i].gone_ns = now_ns();
	if (file)
		fclose(file);
	free(line);
	free(path);
}

static void free_module(struct kernel_module *module)
{
	symbols_free(&module->symbols);
	free(module->name);
}

bool kernel_modules_look(struct kernel_modules *modules, uint64_t oldest_ns)
{
	uint64_t start_ns = now_ns(), digest = read_digest(modules->root);
	bool stale = digest != modules->digest, fresh = false;
	size_t kept = 0;

	for (size_t i = 0; i < modules->count; i++)
		stale |= modules->list[i].present && modules->list[i].loading;
	if (stale)
		read_list(modules);
	modules->digest = digest;
	for (size_t i = 0; i < modules->count; i++) {
		struct kernel_module *module = &modules->list[i];

		if (module->present && !module->fresh)
			module->until_ns = start_ns;
		fresh |= module->present && module->fresh;
		if (module->present || module->gone_ns > oldest_ns)
			modules->list[kept++] = *module;
		else
			free_module(module);
	}
	modules->count = kept;
	return fresh;
}

struct kernel_module *kernel_modules_fresh(struct kernel_modules *modules, const char *name)
{
	for (size_t i = 0; i < modules->count; i++)
		if (modules->list[i].present && modules->list[i].fresh &&
		    !strcmp(modules->list[i].name, name))
			return &modules->list[i];
	return NULL;
}

/*
 * The kernel gives no sizes. A function reaches the next one where both are in
 * one block of memory, as all of a module's code is once it has loaded. Any
 * other may end with its page. The next page is then a guard, where nothing
 * runs, so that one is safe to take too.
 */
static void limit_functions(struct kernel_module *module)
{
	struct symbols *symbols = &module->symbols;
	uint64_t page = getpagesize(), last = 0;

	for (size_t i = 0; i < symbols->count; i++)
		last = MAX(last, symbols->list[i].start);
	for (size_t i = 0; i < symbols->count; i++) {
		uint64_t start = module->loading ? symbols->list[i].start : last;

		symbols->list[i].end = (start & ~(page - 1)) + 2 * page;
	}
}

void kernel_modules_settle(struct kernel_modules *modules)
{
	for (size_t i = 0; i < modules->count; i++) {
		struct kernel_module *module = &modules->list[i];

		if (!module->fresh)
			continue;
		limit_functions(module);
		symbols_finish(&module->symbols);
		module->fresh = false;
	}
}

void kernel_modules_free(struct kernel_modules *modules)
{
	for (size_t i = 0; i < modules->count; i++)
		free_module(&modules->list[i]);
	free(modules->list);
}
