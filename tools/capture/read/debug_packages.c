// SPDX-License-Identifier: GPL-2.0
/* Says which package has the debug symbols of a file that a distribution ships. */
#include <glob.h>
#include <stdio.h>

#include "private.h"

#define PACKAGE_LISTS	"/var/lib/dpkg/info/*.list"

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Packages may still list a file under /lib or /bin, which lead to the same under /usr. */
static const char *without_usr(const char *path)
{
	return starts_with(path, "/usr/") ? path + strlen("/usr") : path;
}

static bool lists_file(const char *list, const char *path)
{
	FILE *file = fopen(list, "re");
	bool found = false;
	char *line = NULL;
	size_t room = 0;

	while (file && !found && getline(&line, &room, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		found = !strcmp(without_usr(line), without_usr(path));
	}
	if (file)
		fclose(file);
	free(line);
	return found;
}

/* Returns the Debian package on this machine that has @path, or NULL. free() it. */
static char *owning_package(const char *path)
{
	char *package = NULL;
	glob_t lists = {};

	glob(PACKAGE_LISTS, GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc && !package; i++) {
		if (!lists_file(lists.gl_pathv[i], path))
			continue;
		/* The list is NAME.list or NAME:ARCHITECTURE.list. */
		package = xstrdup(basename(lists.gl_pathv[i]));
		*(strchr(package, ':') ?: strrchr(package, '.')) = '\0';
	}
	globfree(&lists);
	return package;
}

/* The C library and Python keep packages of an older kind. */
static char *debug_package(const char *package)
{
	const char *python = package + (starts_with(package, "lib") ? strlen("lib") : 0);

	if (!strcmp(package, "libc6"))
		return xstrdup("libc6-dbg");
	if (starts_with(python, "python3."))
		return xasprintf("%.*s-dbg", (int)strcspn(python, "-"), python);
	return xasprintf("%s-dbgsym", package);
}

void reader_advise_package(struct capture *capture, struct stored_module *module)
{
	const char *path = without_usr(module->path);
	char *package, *debug;

	if (module->advised ||
	    !(starts_with(path, "/lib") || starts_with(path, "/bin/") || starts_with(path, "/sbin/")))
		return;
	module->advised = true;
	package = owning_package(module->path);
	if (!package) {
		reader_note(capture,
			    "To learn which debug package names the code in %s, run \"find-dbgsym-packages %s\" where it was recorded, or \"debuginfod-find debuginfo %s\" to fetch its symbols.",
			    basename(path), module->path, module->build_id);
		return;
	}
	debug = debug_package(package);
	reader_note(capture, "The package %s would name the code in %s. It can be installed after recording.",
		    debug, basename(path));
	free(debug);
	free(package);
}
