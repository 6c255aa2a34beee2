// SPDX-License-Identifier: GPL-2.0
/* Finds the location of an address in a process, from what that process has mapped. */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>

#include "capture/format/common.h"
#include "locator_private.h"
#include "util/progress.h"

/*
 * What we know of a process's areas after records were lost. KNOWN + N means that they are
 * right from N milliseconds after @lost_ns. A pid that has no entry is UNREAD.
 */
#define UNREAD		1
#define KNOWN		2
#define NEVER_KNOWN	UINT32_MAX

struct module {
	char *path, *build_id;
	/* NULL if it could not be opened. */
	struct symfile *file;
	/* The module's id in the recording, or 0 until it has a sample. */
	unsigned int id;
	/* Its symbols have been read, and the recording has its segments. */
	bool read;
	/* It is memory in which each process has code of its own making. */
	bool anonymous;
};

struct location {
	uint64_t offset;
	unsigned int module, id;
	/* Its function has been looked up, because its module was readable at its first sample. */
	bool looked_up;
};

struct locator *locator_new(struct writer *writer, struct kernel_code *kernel, bool stacks)
{
	struct locator *locator = xcalloc(1, sizeof(*locator));

	locator->writer = writer;
	locator->stacks = stacks;
	locator->jit.start_ns = now_ns();
	locator->kernel.code = kernel;
	held_files_init(&locator->held);
	return locator;
}

/* A file may be known by its inode in one process and by its build id in the next. */
static unsigned int find_build(const struct locator *locator, const char *path, const char *build_id)
{
	for (unsigned int i = 0; *build_id && i < locator->nr_modules; i++)
		if (!strcmp(locator->modules[i].build_id, build_id) &&
		    !strcmp(locator->modules[i].path, path))
			return i + 1;
	return 0;
}

static bool is_sound(const struct module *module)
{
	return module->file && !symfile_has_changed(module->file);
}

static bool is_anonymous(const char *path)
{
	static const char *const starts[] = { "[anon", "[heap]", "/memfd:", "/dev/zero", "/anon_hugepage" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (!strncmp(path, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* This takes over @file. */
static unsigned int add_module(struct locator *locator, const struct mapping *mapping,
			       struct symfile *file)
{
	const char *build_id = file ? symfile_header(file)->build_id : mapping->build_id;
	unsigned int number = find_build(locator, mapping->path, build_id);
	struct module *module;

	if (!number) {
		*ARRAY_APPEND(locator->modules, locator->nr_modules) = (struct module){
			.path = xstrdup(mapping->path), .build_id = xstrdup(build_id), .file = file,
			.anonymous = !file && !*build_id && is_anonymous(mapping->path),
		};
		return locator->nr_modules;
	}
	module = &locator->modules[number - 1];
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
static unsigned int find_module(struct locator *locator, const struct mapping *mapping)
{
	char *key = mapping_key(mapping);
	unsigned int key_number = names_add(&locator->module_keys, key);
	unsigned int number = index_get(&locator->module_of, 0, key_number);
	struct symfile *file;

	free(key);
	if (number && is_sound(&locator->modules[number - 1]))
		return number;
	file = mapping_open(&locator->held, mapping);
	if (number && !file && !locator->modules[number - 1].file)
		return number;
	number = add_module(locator, mapping, file);
	index_set(&locator->module_of, 0, key_number, number);
	return number;
}

static unsigned int named_module(struct locator *locator, const char *name)
{
	return find_module(locator, &(struct mapping){ .path = name, .build_id = "" });
}

void locator_hold(struct locator *locator, const struct mapping *mapping)
{
	mapping_hold(&locator->held, mapping);
}

static void add_area(struct locator *locator, pid_t pid, const struct mapping *mapping)
{
	struct area area = { mapping->start, mapping->end, mapping->offset, 0 };

	if (area.start >= area.end)
		return;
	if (!*mapping->path || !strcmp(mapping->path, "//anon")) {
		area.module = named_module(locator, "[anonymous]");
		area.offset = area.start;
	} else {
		area.module = find_module(locator, mapping);
	}
	spaces_map(&locator->spaces, pid, &area);
}

/* Returns whether the thread has any memory. */
static bool read_thread_maps(struct locator *locator, pid_t pid, pid_t tid)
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
		add_area(locator, pid, &mapping);
	}
	if (maps)
		fclose(maps);
	free(line);
	free(path);
	return found;
}

bool locator_read_maps(struct locator *locator, pid_t pid)
{
	glob_t threads = {};
	bool found = false;
	char pattern[48];

	if (read_thread_maps(locator, pid, pid))
		return true;
	/* The first thread may have ended before the others. */
	snprintf(pattern, sizeof(pattern), "/proc/%d/task/[0-9]*", pid);
	glob(pattern, GLOB_NOSORT, NULL, &threads);
	for (size_t i = 0; i < threads.gl_pathc && !found; i++)
		found = read_thread_maps(locator, pid, (pid_t)strtol(basename(threads.gl_pathv[i]), NULL, 10));
	globfree(&threads);
	return found;
}

void locator_lose_track(struct locator *locator, uint64_t until_ns)
{
	spaces_free(&locator->spaces);
	index_free(&locator->known);
	locator->lost_ns = until_ns;
}

/* A record from such a time is of no use, since a lost one may have undone it. */
static bool in_gap(const struct locator *locator)
{
	return locator->time_ns < locator->lost_ns;
}

static unsigned int get_known(const struct locator *locator, pid_t pid)
{
	return locator->lost_ns ? index_get(&locator->known, 0, pid) ?: UNREAD : KNOWN;
}

static void set_known(struct locator *locator, pid_t pid, unsigned int state)
{
	if (locator->lost_ns)
		index_set(&locator->known, 0, pid, state);
}

/* /proc shows a process as it is now, which says nothing of the samples that it has had so far. */
static bool knows_areas(struct locator *locator, pid_t pid)
{
	if (!locator->lost_ns || pid <= 0)
		return true;
	if (get_known(locator, pid) == UNREAD) {
		bool alive = locator_read_maps(locator, pid);
		uint64_t ms = howmany(now_ns() - locator->lost_ns, NSEC_PER_MSEC);

		set_known(locator, pid, alive ? MIN(KNOWN + ms, NEVER_KNOWN) : NEVER_KNOWN);
	}
	return locator->time_ns >= locator->lost_ns + (get_known(locator, pid) - KNOWN) * NSEC_PER_MSEC;
}

void locator_map(struct locator *locator, pid_t pid, const struct mapping *mapping)
{
	if (!in_gap(locator))
		add_area(locator, pid, mapping);
}

void locator_forget(struct locator *locator, pid_t pid)
{
	jit_forget(locator, pid);
	spaces_forget(&locator->spaces, pid);
	set_known(locator, pid, in_gap(locator) ? UNREAD : KNOWN);
}

void locator_fork(struct locator *locator, pid_t parent, pid_t child)
{
	if (knows_areas(locator, parent) && !in_gap(locator)) {
		spaces_fork(&locator->spaces, parent, child);
		set_known(locator, child, KNOWN);
	} else {
		spaces_forget(&locator->spaces, child);
		set_known(locator, child, UNREAD);
	}
}

static uint64_t address_of(const struct module *module, uint64_t offset)
{
	const struct symfile_header *header = module->file ? symfile_header(module->file) : NULL;

	return header ? segments_address(header->segments, header->nr_segments, offset) : 0;
}

/*
 * Load the module's symbols, and return whether that worked. Its segments go into the
 * recording, where a separate debug file will need them.
 */
static bool read_module(struct locator *locator, struct module *module)
{
	const struct symfile_header *header;

	if (!module->file || !symfile_load(module->file))
		return false;
	header = symfile_header(module->file);
	for (size_t i = 0; !module->read && i < header->nr_segments; i++)
		writer_segment(locator->writer, module->id, &header->segments[i]);
	module->read = true;
	return true;
}

/* The id of the function at an offset in a module that has been read, or 0. */
static unsigned int find_function(struct locator *locator, struct module *module, uint64_t offset)
{
	const struct symbol *symbol = symfile_symbol(module->file, address_of(module, offset));
	unsigned int id = symbol ? index_get(&locator->function_of, module->id, symbol->key) : 0;

	if (symbol && !id) {
		id = writer_function(locator->writer, module->id, symbol->name);
		index_set(&locator->function_of, module->id, symbol->key, id);
	}
	return id;
}

static unsigned int module_id(struct locator *locator, struct module *module)
{
	if (!module->id)
		module->id = writer_module(locator->writer, module->path, module->build_id);
	return module->id;
}

static unsigned int add_location(struct locator *locator, unsigned int number, uint64_t offset)
{
	struct module *module = &locator->modules[number - 1];
	struct location location = { .offset = offset, .module = number };

	module_id(locator, module);
	location.looked_up = read_module(locator, module);
	location.id = writer_location(locator->writer, module->id, offset,
				      location.looked_up ? find_function(locator, module, offset) : 0);
	if (module->file || *module->build_id)
		*ARRAY_APPEND(locator->locations, locator->nr_locations) = location;
	return location.id;
}

/* Returns the module's number. */
static unsigned int find_offset(struct locator *locator, pid_t pid, uint64_t address, uint64_t *offset)
{
	const struct area *area;

	*offset = 0;
	if (!knows_areas(locator, pid))
		return named_module(locator, "[lost]");
	area = spaces_find(&locator->spaces, pid, address);
	if (!area)
		return named_module(locator, "[unknown]");
	*offset = address - area->start + area->offset;
	return area->module;
}

bool locator_is_code(struct locator *locator, pid_t pid, uint64_t address)
{
	return knows_areas(locator, pid) && spaces_find(&locator->spaces, pid, address);
}

struct frame_rule locator_frame_rule(struct locator *locator, pid_t pid, uint64_t address)
{
	uint64_t offset;
	unsigned int number = find_offset(locator, pid, address, &offset);
	unsigned int known = index_get(&locator->rule_of, number, offset);
	struct module *module = &locator->modules[number - 1];
	struct frame_rule *rule;

	if (known)
		return locator->rules[known - 1];
	if (!module->file)
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	rule = ARRAY_APPEND(locator->rules, locator->nr_rules);
	*rule = symfile_frame_rule(module->file, address_of(module, offset));
	index_set(&locator->rule_of, number, offset, locator->nr_rules);
	return *rule;
}

unsigned int locator_truncated(struct locator *locator)
{
	struct writer *writer = locator->writer;
	unsigned int module, function;

	if (locator->truncated_stack)
		return locator->truncated_stack;
	module = writer_module(writer, TRUNCATED, "");
	function = writer_function(writer, module, TRUNCATED);
	locator->truncated_stack = writer_stack(writer, 0, writer_location(writer, module, 0, function));
	return locator->truncated_stack;
}

static unsigned int user_location(struct locator *locator, pid_t pid, uint64_t address)
{
	uint64_t offset;
	unsigned int module = find_offset(locator, pid, address, &offset);
	unsigned int id = index_get(&locator->location_of, module, offset);

	if (locator->modules[module - 1].anonymous)
		return jit_location(locator, pid, module_id(locator, &locator->modules[module - 1]), address);
	if (!id) {
		id = add_location(locator, module, offset);
		index_set(&locator->location_of, module, offset, id);
	}
	return id;
}

void locator_set_time(struct locator *locator, uint64_t time_ns)
{
	locator->time_ns = time_ns;
}

unsigned int locator_stack(struct locator *locator, unsigned int caller, pid_t pid, uint64_t address)
{
	unsigned int location = pid == LOCATOR_KERNEL ? kernel_location(locator, address) :
						       user_location(locator, pid, address);
	unsigned int id = index_get(&locator->stack_of, caller, location);

	if (!id) {
		id = writer_stack(locator->writer, caller, location);
		index_set(&locator->stack_of, caller, location, id);
	}
	return id;
}

/*
 * Write a location's source line and inlined functions, and its own function if the file
 * became readable only later.
 */
static void complete_location(struct locator *locator, const struct location *location)
{
	struct module *module = &locator->modules[location->module - 1];
	const char *inlined[MAX_INLINED];
	unsigned int line, count;
	uint64_t address;
	char *path;

	if (!read_module(locator, module))
		return;
	if (!location->looked_up)
		writer_relocate(locator->writer, location->id, module->id,
				find_function(locator, module, location->offset));
	address = address_of(module, location->offset);
	count = locator->stacks ? symfile_inlined(module->file, address, inlined) : 0;
	for (unsigned int depth = 0; depth < count; depth++)
		writer_inlined(locator->writer, location->id, depth, inlined[depth]);
	path = symfile_line(module->file, address, &line);
	if (path)
		writer_line(locator->writer, location->id, path, line);
	free(path);
}

void locator_finish(struct locator *locator)
{
	bool resolved = true;

	for (unsigned int i = 0; i < locator->nr_locations; i++) {
		complete_location(locator, &locator->locations[i]);
		progress("finding source lines", i, locator->nr_locations);
	}
	progress_end();
	for (unsigned int i = 0; i < locator->nr_modules; i++) {
		struct module *module = &locator->modules[i];

		resolved &= !module->id || is_sound(module) || module->path[0] != '/';
		symfile_close(module->file);
		free(module->path);
		free(module->build_id);
	}
	writer_meta(locator->writer, "resolved", resolved ? "1" : "0");
	jit_finish(locator);
	kernel_locations_free(&locator->kernel);
	held_files_free(&locator->held);
	spaces_free(&locator->spaces);
	names_free(&locator->module_keys);
	index_free(&locator->module_of);
	index_free(&locator->known);
	index_free(&locator->location_of);
	index_free(&locator->function_of);
	index_free(&locator->stack_of);
	index_free(&locator->rule_of);
	free(locator->rules);
	free(locator->modules);
	free(locator->locations);
	free(locator);
}
