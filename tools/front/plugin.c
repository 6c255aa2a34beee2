// SPDX-License-Identifier: GPL-2.0
/*
 * Linking SQLite, libdw, ncurses, libnl and libkmod's libcrypto at start-up
 * costs more than all the rest of "invpkg stat -- true". So the executable has
 * these stand-ins for whatever needs one of them, and the real functions come
 * from a plugin when they are called. A static build leaves this file out.
 */
#include <dlfcn.h>
#include <invpkg.h>

#include "invpkg/cli.h"
#include "invpkg/target.h"

#define PLUGIN	"invpkg/commands.so"

static void *plugin_function(const char *name)
{
	/* Beside the executable, as in the build tree, or where it was installed. */
	void *plugin = dlopen("$ORIGIN/../lib/" PLUGIN, RTLD_LAZY) ?:
		       dlopen(INVPKG_LIBDIR "/" PLUGIN, RTLD_LAZY);
	void *function = plugin ? dlsym(plugin, name) : NULL;

	if (!function)
		fatal("the installation is incomplete: %s", dlerror());
	return function;
}

#define IN_PLUGIN(name)	((typeof(&(name)))plugin_function(#name))

/* The plugin has its own copy of target.c, and only that one knows what signals came. */
static int run_command(int (*command)(int argc, char **argv), int argc, char **argv)
{
	return IN_PLUGIN(target_exit)(command(argc, argv));
}

int cmd_compare(int argc, char **argv)
{
	return run_command(IN_PLUGIN(cmd_compare), argc, argv);
}

int cmd_doctor(int argc, char **argv)
{
	return run_command(IN_PLUGIN(cmd_doctor), argc, argv);
}

int cmd_export(int argc, char **argv)
{
	return run_command(IN_PLUGIN(cmd_export), argc, argv);
}

int cmd_record(int argc, char **argv)
{
	return run_command(IN_PLUGIN(cmd_record), argc, argv);
}

int cmd_report(int argc, char **argv)
{
	return run_command(IN_PLUGIN(cmd_report), argc, argv);
}

int cmd_top(int argc, char **argv)
{
	return run_command(IN_PLUGIN(cmd_top), argc, argv);
}

int cmd_watch(int argc, char **argv)
{
	return run_command(IN_PLUGIN(cmd_watch), argc, argv);
}

int invpkg_load(const char *options)
{
	return IN_PLUGIN(invpkg_load)(options);
}

int invpkg_diagnose(int load_error, invpkg_finding_fn *found, void *data)
{
	return IN_PLUGIN(invpkg_diagnose)(load_error, found, data);
}

int invpkg_dump(pid_t pid, unsigned int flags, struct invpkg_rows **rows)
{
	return IN_PLUGIN(invpkg_dump)(pid, flags, rows);
}
