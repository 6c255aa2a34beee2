// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finding, loading and unloading the module, as modprobe does. */
#include <errno.h>
#include <libkmod.h>
#include <stdio.h>
#include <string.h>

#include "private.h"

typedef int module_fn(struct kmod_module *module, void *data);

static int with_module(module_fn *fn, void *data)
{
	struct kmod_ctx *context = kmod_new(NULL, NULL);
	struct kmod_module *module;
	int err;

	if (!context)
		return -ENOMEM;
	kmod_set_log_fn(context, NULL, NULL);
	err = kmod_module_new_from_name(context, INVPKG_MODULE, &module);
	if (!err) {
		err = fn(module, data);
		kmod_module_unref(module);
	}
	kmod_unref(context);
	return err;
}

static int insert(struct kmod_module *module, void *options)
{
	int err;

	if (kmod_module_get_initstate(module) == KMOD_MODULE_LIVE)
		return 1;
	if (!kmod_module_get_path(module))
		return -ENOENT;
	err = kmod_module_probe_insert_module(module, 0, options, NULL, NULL, NULL);
	return err > 0 ? -ECANCELED : err;
}

int invpkg_load(const char *options)
{
	return with_module(insert, (void *)options);
}

static int take_out(struct kmod_module *module, void *unused __attribute__((unused)))
{
	return kmod_module_remove_module(module, 0);
}

int invpkg_unload(void)
{
	return with_module(take_out, NULL);
}

static int describe(struct kmod_module *module, void *data)
{
	const char *path = kmod_module_get_path(module);
	struct kmod_list *list = NULL, *item;
	struct invpkg_module_file *file = data;
	int err;

	if (!path)
		return -ENOENT;
	snprintf(file->path, sizeof(file->path), "%s", path);
	err = kmod_module_get_info(module, &list);
	if (err < 0)
		return err;
	kmod_list_foreach(item, list) {
		const char *key = kmod_module_info_get_key(item);
		const char *value = kmod_module_info_get_value(item);

		if (!strcmp(key, "vermagic"))
			snprintf(file->release, sizeof(file->release), "%.*s",
				 (int)strcspn(value, " "), value);
		else if (!strcmp(key, "sig_id"))
			file->is_signed = 1;
	}
	kmod_module_info_free_list(list);
	return 0;
}

int invpkg_find_module(struct invpkg_module_file *file)
{
	memset(file, 0, sizeof(*file));
	return with_module(describe, file);
}
