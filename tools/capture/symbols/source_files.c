// SPDX-License-Identifier: GPL-2.0
/* Reads each source file once, and keeps its lines. */
#include <stdio.h>
#include <sys/stat.h>

#include "capture/format/common.h"
#include "source_files.h"

/* The path comes from a recording, and may lead to anything. */
#define MAX_FILE_SIZE	(32 << 20)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct source_file {
	char *text, **lines;
	size_t nr_lines;
};

static void split_lines(struct source_file *file)
{
	char *rest = file->text;

	if (!strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		rest += strlen(BYTE_ORDER_MARK);
	while (rest) {
		char *line = strsep(&rest, "\n");

		line[strcspn(line, "\r")] = '\0';
		for (char *tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		*ARRAY_APPEND(file->lines, file->nr_lines) = line + strspn(line, " ");
	}
}

static void read_file(struct source_files *files, struct source_file *file, const char *path)
{
	struct stat status;
	FILE *stream;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE)
		return;
	stream = fopen(path, "re");
	if (!stream)
		return;
	file->text = xcalloc(status.st_size + 1, 1);
	if (fread(file->text, 1, status.st_size, stream))
		split_lines(file);
	fclose(stream);
	if (status.st_mtime > files->newest_time) {
		files->newest = path;
		files->newest_time = status.st_mtime;
	}
}

const char *source_files_line(struct source_files *files, const char *path, unsigned int line)
{
	unsigned int number = names_add(&files->paths, path);
	const struct source_file *file;

	if (number > files->count)
		read_file(files, ARRAY_APPEND(files->files, files->count), names_text(&files->paths, number));
	file = &files->files[number - 1];
	return line && line <= file->nr_lines ? file->lines[line - 1] : NULL;
}

void source_files_free(struct source_files *files)
{
	for (unsigned int i = 0; i < files->count; i++) {
		free(files->files[i].text);
		free(files->files[i].lines);
	}
	free(files->files);
	names_free(&files->paths);
}
