// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libkmod.h>
#include <sys/syscall.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/module.h"
#include "lib/process.h"

int load_module(const char *parameters)
{
	struct kmod_module *module;
	struct kmod_ctx *kmod;
	int err;

	err = unload_module();
	if (err)
		return err;

	kmod = kmod_new(NULL, NULL);
	must(kmod && !kmod_module_new_from_name(kmod, "invpkg", &module));
	err = kmod_module_probe_insert_module(module, 0, parameters, NULL, NULL, NULL);
	kmod_module_unref(module);
	kmod_unref(kmod);
	return err;
}

static bool try_unload(void)
{
	return !syscall(SYS_delete_module, "invpkg", O_NONBLOCK) || errno == ENOENT;
}

int unload_module(void)
{
	return eventually(try_unload()) ? 0 : -EBUSY;
}

int set_base_events(const char *events)
{
	return put_file("/sys/module/invpkg/parameters/events", events);
}

bool debug_kernel(void)
{
	return !access("/sys/kernel/debug/kmemleak", F_OK);
}

bool kernel_is_5_10(void)
{
	struct utsname system;

	return !uname(&system) && !strncmp(system.release, "5.10.", 5);
}
