// SPDX-License-Identifier: GPL-2.0
/*
 * The names and lines that files on this machine can add to a recording. Only
 * a file with the recorded build id is used: any other would give wrong names.
 */
#include <dirent.h>
#include <unistd.h>

#include "capture/symbols/demangle.h"
#include "capture/symbols/symfile.h"
#include "private.h"

#define DEBUG_DIRECTORY	"/usr/lib/debug"

struct search {
	struct capture *capture;
	/* The files directly in the directory of --symbols: each build id's number, and the path. */
	struct names build_ids;
	struct listed_file {
		unsigned int build_id;
		char *path;
	} *listed;
	size_t nr_listed;
	/* For each location, the next in its module, or 0. */
	unsigned int *next;
	/* From a module and a symbol's key to the first location that was given its name. */
	struct index functions;
};

/* One module, and the files that have its build id. */
struct matches {
	struct stored_module *module;
	struct symfile **files;
	size_t count;
};

static void list_directory(struct search *search, const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;

	while (directory && (entry = readdir(directory))) {
		char *name = xasprintf("%s/%s", path, entry->d_name);
		struct symfile *file = symfile_open(name, name);

		if (file)
			*ARRAY_APPEND(search->listed, search->nr_listed) = (struct listed_file){
				names_add(&search->build_ids, symfile_header(file)->build_id), name
			};
		else
			free(name);
		symfile_close(file);
	}
	if (directory)
		closedir(directory);
}

static __printf(2, 3) void try_path(struct matches *matches, const char *format, ...)
{
	struct symfile *file;
	va_list args;
	char *path;

	va_start(args, format);
	path = xvasprintf(format, args);
	va_end(args);
	file = symfile_open(path, path);
	if (file && !strcmp(symfile_header(file)->build_id, matches->module->build_id))
		*ARRAY_APPEND(matches->files, matches->count) = file;
	else
		symfile_close(file);
	free(path);
}

static void try_build_id(struct matches *matches, const char *root, const char *directory)
{
	const char *id = matches->module->build_id;

	try_path(matches, "%s%s/.build-id/%.2s/%s.debug", root, directory, id, id + strnlen(id, 2));
}

static void try_root(struct matches *matches, const char *root)
{
	const char *path = matches->module->path, *name = basename(path);

	try_build_id(matches, root, DEBUG_DIRECTORY);
	if (path[0] != '/')
		return;
	try_path(matches, "%s%s", root, path);
	try_path(matches, "%s%s.debug", root, path);
	try_path(matches, "%s%.*s.debug/%s.debug", root, (int)(name - path), path, name);
	try_path(matches, "%s%.*s.debug/%s", root, (int)(name - path), path, name);
	try_path(matches, "%s" DEBUG_DIRECTORY "%s", root, path);
	try_path(matches, "%s" DEBUG_DIRECTORY "%s.debug", root, path);
}

static void try_given(struct search *search, struct matches *matches)
{
	unsigned int build_id = names_add(&search->build_ids, matches->module->build_id);
	const char *given = search->capture->symbols;

	try_path(matches, "%s", given);
	for (size_t i = 0; i < search->nr_listed; i++)
		if (search->listed[i].build_id == build_id)
			try_path(matches, "%s", search->listed[i].path);
	try_build_id(matches, given, "");
	try_root(matches, given);
}

static void set_function(struct search *search, struct stored_location *location,
			 const struct symbol *symbol)
{
	struct reader *reader = search->capture->reader;
	unsigned int first = index_get(&search->functions, location->module, symbol->key);

	/*
	 * Functions get new ids, so that recorded and newly found locations of one
	 * function share a row.
	 */
	if (first) {
		location->function = reader->locations[first].function;
		location->info.function = reader->locations[first].info.function;
		return;
	}
	index_set(&search->functions, location->module, symbol->key, location - reader->locations);
	location->function = reader->nr_functions++;
	location->info.function = reader_keep(reader, xstrdup(demangle(symbol->name)));
}

static void set_line(struct reader *reader, struct capture_location *info, struct symfile *file,
		     uint64_t address)
{
	unsigned int line;
	char *path = symfile_line(file, address, &line);

	if (!path)
		return;
	info->file = names_text(&reader->files, names_add(&reader->files, path));
	info->line = line;
	free(path);
}

static void set_inlined(struct reader *reader, struct stored_location *location, struct symfile *file,
			uint64_t address)
{
	const char *names[MAX_INLINED];
	unsigned int count = symfile_inlined(file, address, names);

	for (unsigned int i = 0; i < count; i++)
		reader_add_inlined(reader, location, names[i]);
}

/* Only the first unstripped file replaces recorded names, so that each function has one name. */
static void use_files(struct search *search, const struct matches *matches, unsigned int first)
{
	struct reader *reader = search->capture->reader;
	struct stored_module *module = matches->module;
	const struct segment *segments = NULL;
	size_t count = module->nr_segments;
	bool renamed = false;

	if (count)
		segments = &reader->segments[module->first_segment];
	for (size_t i = 0; !count && i < matches->count; i++) {
		segments = symfile_header(matches->files[i])->segments;
		count = symfile_header(matches->files[i])->nr_segments;
	}
	module->found = count && matches->count;
	module->found_debug_only = !count && matches->count;
	for (size_t i = 0; i < matches->count; i++) {
		struct symfile *file = matches->files[i];
		bool renames = !renamed && symfile_load(file) && !symfile_is_stripped(file);

		renamed |= renames;
		for (unsigned int id = first; id; id = search->next[id]) {
			struct stored_location *location = &reader->locations[id];
			uint64_t address = segments_address(segments, count, location->info.offset);
			const struct symbol *symbol;

			symbol = renames || !location->function ? symfile_symbol(file, address) : NULL;
			if (symbol)
				set_function(search, location, symbol);
			if (location->info.file)
				continue;
			set_line(reader, &location->info, file, address);
			if (search->capture->header.stacks && !location->inlined)
				set_inlined(reader, location, file, address);
		}
	}
}

/* Returns whether --symbols had a file for the module, whose locations start at @first. */
static bool complete_module(struct search *search, struct stored_module *module, unsigned int first)
{
	const struct reader *reader = search->capture->reader;
	struct matches matches = { .module = module };
	bool lacks_function = false, lacks_line = false, given;

	for (unsigned int id = first; id; id = search->next[id]) {
		lacks_function |= !reader->locations[id].function;
		lacks_line |= !reader->locations[id].info.file;
	}
	if (search->capture->symbols)
		try_given(search, &matches);
	given = matches.count;
	/* Where the recorder read the file, only a debug file that came later has more lines. */
	if (lacks_function || (lacks_line && !reader->resolved) || (given && !module->nr_segments))
		try_root(&matches, "");
	else if (lacks_line)
		try_build_id(&matches, "", DEBUG_DIRECTORY);
	use_files(search, &matches, first);
	for (size_t i = 0; i < matches.count; i++)
		symfile_close(matches.files[i]);
	free(matches.files);
	return given;
}

void reader_add_symbols(struct capture *capture)
{
	struct reader *reader = capture->reader;
	unsigned int *firsts = xcalloc(reader->nr_modules, sizeof(*firsts));
	struct search search = {
		.capture = capture,
		.next = xcalloc(reader->nr_locations, sizeof(*search.next)),
	};
	bool given = false;

	for (unsigned int id = reader->nr_locations - 1; id; id--) {
		search.next[id] = firsts[reader->locations[id].module];
		firsts[reader->locations[id].module] = id;
	}
	if (capture->symbols)
		list_directory(&search, capture->symbols);
	for (unsigned int id = 1; id < reader->nr_modules; id++)
		if (*reader->modules[id].build_id)
			given |= complete_module(&search, &reader->modules[id], firsts[id]);
	if (capture->symbols && access(capture->symbols, R_OK))
		reader_note(capture, "No symbols come from %s: %m.", capture->symbols);
	else if (capture->symbols && !given)
		reader_note(capture, "Nothing at %s has the build id of a recorded file%s.",
			    capture->symbols, SYMBOLS_AVAILABLE ? "" : ": this invpkg lacks libdw");
	for (size_t i = 0; i < search.nr_listed; i++)
		free(search.listed[i].path);
	free(search.listed);
	free(search.next);
	names_free(&search.build_ids);
	index_free(&search.functions);
	free(firsts);
}
