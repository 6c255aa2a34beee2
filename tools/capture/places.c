// SPDX-License-Identifier: GPL-2.0
/* Locations in processes, by way of what each has mapped. */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>

#include "common.h"
#include "places_private.h"

struct module {
	char *path, *build_id;
	/* NULL if it could not be opened. */
	struct symfile *file;
	/* In the recording, once it has been sampled. */
	unsigned int id;
	/* Its symbols have been read, and the recording has its segments. */
	bool read;
};

struct location {
	uint64_t offset;
	unsigned int module, id;
	/* Its module had been read when it was first met. */
	bool looked_up;
};

struct places *places_new(struct writer *writer, struct kernel_code *kernel)
{
	struct places *places = xcalloc(1, sizeof(*places));

	places->writer = writer;
	places->kernel.code = kernel;
	held_files_init(&places->held);
	return places;
}

/* A file may be known by its inode in one process and by its build id in the next. */
static unsigned int find_build(const struct places *places, const char *path, const char *build_id)
{
	for (unsigned int i = 0; *build_id && i < places->nr_modules; i++)
		if (!strcmp(places->modules[i].build_id, build_id) &&
		    !strcmp(places->modules[i].path, path))
			return i + 1;
	return 0;
}

static bool is_sound(const struct module *module)
{
	return module->file && !symfile_has_changed(module->file);
}

/* This takes over @file. */
static unsigned int add_module(struct places *places, const struct mapping *mapping,
			       struct symfile *file)
{
	const char *build_id = file ? symfile_header(file)->build_id : mapping->build_id;
	unsigned int number = find_build(places, mapping->path, build_id);
	struct module *module;

	if (!number) {
		*ARRAY_APPEND(places->modules, places->nr_modules) = (struct module){
			.path = xstrdup(mapping->path), .build_id = xstrdup(build_id), .file = file,
		};
		return places->nr_modules;
	}
	module = &places->modules[number - 1];
	if (!file || is_sound(module)) {
		symfile_close(file);
	} else {
		symfile_close(module->file);
		module->file = file;
	}
	return number;
}

/*
 * Files are opened at once, since a short-lived program may soon be deleted.
 * One that could not be, or has been written over, is tried at each new mapping.
 */
static unsigned int find_module(struct places *places, const struct mapping *mapping)
{
	char *key = mapping_key(mapping);
	unsigned int key_number = names_add(&places->module_keys, key);
	unsigned int number = index_get(&places->module_of, 0, key_number);
	struct symfile *file;

	free(key);
	if (number && is_sound(&places->modules[number - 1]))
		return number;
	file = mapping_open(&places->held, mapping);
	if (number && !file && !places->modules[number - 1].file)
		return number;
	number = add_module(places, mapping, file);
	index_set(&places->module_of, 0, key_number, number);
	return number;
}

static unsigned int named_module(struct places *places, const char *name)
{
	return find_module(places, &(struct mapping){ .path = name, .build_id = "" });
}

void places_hold(struct places *places, const struct mapping *mapping)
{
	mapping_hold(&places->held, mapping);
}

void places_map(struct places *places, pid_t pid, const struct mapping *mapping)
{
	struct area area = { mapping->start, mapping->end, mapping->offset, 0 };

	if (area.start >= area.end)
		return;
	if (!*mapping->path || !strcmp(mapping->path, "//anon")) {
		area.module = named_module(places, "[anonymous]");
		area.offset = area.start;
	} else {
		area.module = find_module(places, mapping);
	}
	spaces_map(&places->spaces, pid, &area);
}

/* Returns whether the thread has any memory. */
static bool read_thread_maps(struct places *places, pid_t pid, pid_t tid)
{
	char *path = xasprintf("/proc/%d/task/%d/maps", pid, tid), *line = NULL;
	FILE *maps = fopen(path, "re");
	bool found = false;
	size_t room = 0;

	while (maps && getline(&line, &room, maps) > 0) {
		struct mapping mapping = { .build_id = "", .tid = tid, .time_ns = now_ns() };
		char access[5];
		int name = 0;

		found = true;
		line[strcspn(line, "\n")] = '\0';
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
			   &mapping.start, &mapping.end, access, &mapping.offset, &mapping.inode,
			   &name) != 5 || !strchr(access, 'x'))
			continue;
		mapping.path = line + name;
		places_map(places, pid, &mapping);
	}
	if (maps)
		fclose(maps);
	free(line);
	free(path);
	return found;
}

void places_read_maps(struct places *places, pid_t pid)
{
	glob_t threads = {};
	char pattern[48];

	if (read_thread_maps(places, pid, pid))
		return;
	/* The first thread may have ended before the others. */
	snprintf(pattern, sizeof(pattern), "/proc/%d/task/[0-9]*", pid);
	glob(pattern, GLOB_NOSORT, NULL, &threads);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		if (read_thread_maps(places, pid, (pid_t)strtol(basename(threads.gl_pathv[i]), NULL, 10)))
			break;
	globfree(&threads);
}

static void mark_known(struct places *places, pid_t pid)
{
	if (places->losses)
		index_set(&places->losses_of, 0, pid, places->losses);
}

static void regain_track(struct places *places, pid_t pid)
{
	if (index_get(&places->losses_of, 0, pid) == places->losses)
		return;
	mark_known(places, pid);
	places_read_maps(places, pid);
}

void places_lose_track(struct places *places)
{
	spaces_free(&places->spaces);
	places->losses++;
}

void places_forget(struct places *places, pid_t pid)
{
	spaces_forget(&places->spaces, pid);
	mark_known(places, pid);
}

void places_fork(struct places *places, pid_t parent, pid_t child)
{
	regain_track(places, parent);
	spaces_fork(&places->spaces, parent, child);
	mark_known(places, child);
}

static uint64_t address_of(const struct module *module, uint64_t offset)
{
	const struct symfile_header *header = module->file ? symfile_header(module->file) : NULL;

	return header ? segments_address(header->segments, header->nr_segments, offset) : 0;
}

/* Returns whether its symbols are at hand. A separate debug file will need its segments. */
static bool read_module(struct places *places, struct module *module)
{
	const struct symfile_header *header;

	if (!module->file || !symfile_load(module->file))
		return false;
	header = symfile_header(module->file);
	for (size_t i = 0; !module->read && i < header->nr_segments; i++)
		writer_segment(places->writer, module->id, &header->segments[i]);
	module->read = true;
	return true;
}

/* The id of the function at an offset in a module that has been read, or 0. */
static unsigned int find_function(struct places *places, struct module *module, uint64_t offset)
{
	const struct symbol *symbol = symfile_symbol(module->file, address_of(module, offset));
	unsigned int id = symbol ? index_get(&places->function_of, module->id, symbol->key) : 0;

	if (symbol && !id) {
		id = writer_function(places->writer, module->id, symbol->name);
		index_set(&places->function_of, module->id, symbol->key, id);
	}
	return id;
}

static unsigned int add_location(struct places *places, unsigned int number, uint64_t offset)
{
	struct module *module = &places->modules[number - 1];
	struct location location = { .offset = offset, .module = number };

	if (!module->id)
		module->id = writer_module(places->writer, module->path, module->build_id);
	location.looked_up = read_module(places, module);
	location.id = writer_location(places->writer, module->id, offset,
				      location.looked_up ? find_function(places, module, offset) : 0);
	if (module->file || *module->build_id)
		*ARRAY_APPEND(places->locations, places->nr_locations) = location;
	return location.id;
}

/* Returns the module's number. */
static unsigned int find_offset(struct places *places, pid_t pid, uint64_t address, uint64_t *offset)
{
	const struct area *area;

	regain_track(places, pid);
	area = spaces_find(&places->spaces, pid, address);
	*offset = 0;
	if (!area)
		return named_module(places, "[unknown]");
	*offset = address - area->start + area->offset;
	return area->module;
}

bool places_is_frameless(struct places *places, pid_t pid, uint64_t address)
{
	enum { UNKNOWN, FRAMED, FRAMELESS };
	uint64_t offset;
	unsigned int number = find_offset(places, pid, address, &offset);
	unsigned int kind = index_get(&places->frame_of, number, offset);

	if (kind == UNKNOWN) {
		struct module *module = &places->modules[number - 1];

		kind = module->file && symfile_is_frameless(module->file, address_of(module, offset)) ?
		       FRAMELESS : FRAMED;
		index_set(&places->frame_of, number, offset, kind);
	}
	return kind == FRAMELESS;
}

static unsigned int user_location(struct places *places, pid_t pid, uint64_t address)
{
	uint64_t offset;
	unsigned int module = find_offset(places, pid, address, &offset);
	unsigned int id = index_get(&places->location_of, module, offset);

	if (!id) {
		id = add_location(places, module, offset);
		index_set(&places->location_of, module, offset, id);
	}
	return id;
}

void places_set_time(struct places *places, uint64_t time_ns)
{
	places->time_ns = time_ns;
}

unsigned int places_stack(struct places *places, unsigned int caller, pid_t pid, uint64_t address)
{
	unsigned int location = pid == PLACES_KERNEL ? kernel_location(places, address) :
						       user_location(places, pid, address);
	unsigned int id = index_get(&places->stack_of, caller, location);

	if (!id) {
		id = writer_stack(places->writer, caller, location);
		index_set(&places->stack_of, caller, location, id);
	}
	return id;
}

/* Give it its line, and its function if its file was found only later. */
static void complete_location(struct places *places, const struct location *location)
{
	struct module *module = &places->modules[location->module - 1];
	unsigned int line;
	char *source;

	if (!read_module(places, module))
		return;
	if (!location->looked_up)
		writer_relocate(places->writer, location->id, module->id,
				find_function(places, module, location->offset));
	source = symfile_line(module->file, address_of(module, location->offset), &line);
	if (source)
		writer_line(places->writer, location->id, source, line);
	free(source);
}

void places_finish(struct places *places)
{
	bool resolved = true;

	for (unsigned int i = 0; i < places->nr_locations; i++) {
		complete_location(places, &places->locations[i]);
		progress("finding source lines", i, places->nr_locations);
	}
	progress_end();
	for (unsigned int i = 0; i < places->nr_modules; i++) {
		struct module *module = &places->modules[i];

		resolved &= !module->id || is_sound(module) || module->path[0] != '/';
		symfile_close(module->file);
		free(module->path);
		free(module->build_id);
	}
	writer_meta(places->writer, "resolved", resolved ? "1" : "0");
	kernel_places_free(&places->kernel);
	held_files_free(&places->held);
	spaces_free(&places->spaces);
	names_free(&places->module_keys);
	index_free(&places->module_of);
	index_free(&places->losses_of);
	index_free(&places->location_of);
	index_free(&places->function_of);
	index_free(&places->stack_of);
	index_free(&places->frame_of);
	free(places->modules);
	free(places->locations);
	free(places);
}
