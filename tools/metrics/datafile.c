// SPDX-License-Identifier: GPL-2.0
/* Lists and reads the files of tables and reports, from disk or from the built-in copies. */
#include <dirent.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "datafile.h"
#include "failure.h"
#include "scanner.h"

#ifndef INVPKG_SYSCONFDIR
#define INVPKG_SYSCONFDIR "/etc"
#endif

struct listing {
	struct arena **arena;
	const char *suffix;
	struct datafile *files;
	unsigned int nr;
};

char *datafile_name(struct arena **arena, const char *path)
{
	const char *base = basename(path), *dot = strrchr(base, '.');

	return lower_case(arena_strndup(arena, base, dot ? (size_t)(dot - base) : strlen(base)));
}

static void offer(struct listing *list, const char *path, const char *text)
{
	const char *base = basename(path), *suffix = strrchr(base, '.');

	if (base[0] == '.' || !suffix || strcasecmp(suffix, list->suffix))
		return;
	for (unsigned int i = 0; i < list->nr; i++)
		if (!strcasecmp(basename(list->files[i].path), base))
			return;
	*arena_push(list->arena, list->files, list->nr) = (struct datafile){ path, text, !!text };
}

/* @path is a directory of files, or one file. */
static int offer_path(struct listing *list, const char *path)
{
	struct dirent **names;
	int nr = scandir(path, &names, NULL, alphasort);

	if (nr < 0 && errno != ENOTDIR)
		return -errno;
	if (nr < 0) {
		offer(list, path, NULL);
		return 0;
	}
	for (int i = 0; i < nr; i++) {
		offer(list, arena_printf(list->arena, "%s/%s", path, names[i]->d_name), NULL);
		free(names[i]);
	}
	free(names);
	return 0;
}

static int offer_named_paths(struct listing *list, const char *variable)
{
	char *rest = arena_strdup(list->arena, variable), *path;

	while ((path = strsep(&rest, ":"))) {
		int ret = *path ? offer_path(list, path) : 0;

		if (ret)
			return failure("INVPKG_DATA: %s: %s", path, strerror(-ret));
	}
	return 0;
}

/* It is no fault if one of the usual directories does not exist. */
static void offer_usual_paths(struct listing *list)
{
	const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	if (config && *config)
		offer_path(list, arena_printf(list->arena, "%s/invpkg", config));
	else if (home)
		offer_path(list, arena_printf(list->arena, "%s/.config/invpkg", home));
	offer_path(list, INVPKG_SYSCONFDIR "/invpkg");
}

int datafile_list(struct arena **arena, const char *suffix, struct datafile **files)
{
	struct listing list = { .arena = arena, .suffix = suffix };
	int ret = offer_named_paths(&list, getenv("INVPKG_DATA") ?: "");

	if (ret)
		return ret;
	offer_usual_paths(&list);
	for (const struct datafile *file = builtin_datafiles; file->path; file++)
		offer(&list, file->path, file->text);
	*files = list.files;
	return (int)list.nr;
}

static int decode(struct arena **arena, struct datafile *file, char *bytes, size_t size)
{
	bool wide = size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
	const char *encoding = wide ? "UTF-16" : "UTF-8";
	iconv_t converter = iconv_open("UTF-8", encoding);
	size_t room = 2 * size, converted;
	char *text = arena_alloc(arena, room + 1), *end = text;

	if ((intptr_t)converter == -1)
		return failure("%s: cannot read %s here; save it as UTF-8", file->path, encoding);
	converted = iconv(converter, &bytes, &size, &end, &room);
	iconv_close(converter);
	if (converted == (size_t)-1 || text + strlen(text) != end) {
		unsigned int line = 1;

		for (; *text; text++)
			line += *text == '\n';
		return failure("%s:%u: not %s text", file->path, line, encoding);
	}
	file->text = text;
	return 0;
}

int datafile_read(struct arena **arena, struct datafile *file)
{
	FILE *stream;
	char *bytes;
	size_t size;
	int error;

	if (file->text)
		return 0;
	stream = fopen(file->path, "re");
	if (!stream)
		return failure("%s: %s", file->path, strerror(errno));
	bytes = arena_alloc(arena, DATAFILE_MAX_SIZE + 1);
	size = fread(bytes, 1, DATAFILE_MAX_SIZE + 1, stream);
	error = ferror(stream) ? errno : 0;
	fclose(stream);
	if (error)
		return failure("%s: %s", file->path, strerror(error));
	if (size > DATAFILE_MAX_SIZE)
		return failure("%s: larger than %lu KiB", file->path, DATAFILE_MAX_SIZE / 1024);
	return decode(arena, file, bytes, size);
}
