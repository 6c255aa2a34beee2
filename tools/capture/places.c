// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common.h"
#include "index.h"
#include "places.h"
#include "spaces.h"
#include "symbols.h"

#define elf_header_t	ElfW(Ehdr)

struct module {
	char *path, *build_id;
	/* NULL if it could not be read. */
	struct symfile *file;
	/* In the recording, once it has been sampled. */
	unsigned int id;
	/* An earlier module that stands for this one, or 0. */
	unsigned int same_as;
};

struct location {
	uint64_t offset;
	unsigned int module, id;
};

struct places {
	struct writer *writer;
	struct kallsyms kernel;
	/* Locations in the kernel, by address, that wait for its symbols. */
	struct location *unnamed;
	unsigned int nr_unnamed;
	/* A module's number is that of its key, and its index plus one. */
	struct names module_keys;
	struct module *modules;
	struct spaces spaces;
	struct location *locations;
	unsigned int nr_modules, nr_locations;
	struct index location_of, function_of, stack_of, frame_of;
};

struct places *places_new(struct writer *writer)
{
	struct places *places = xcalloc(1, sizeof(*places));

	places->writer = writer;
	kallsyms_open(&places->kernel, "/proc/kallsyms");
	return places;
}

/* Every process of our own word size has the vDSO that we have. */
static struct symfile *open_vdso(const struct mapping *mapping)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const elf_header_t *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct symfile *file = NULL;
	char path[32];
	int fd;

	if (!image || (mapping->start > UINT32_MAX) != (sizeof(image) > 4))
		return NULL;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd < 0)
		return NULL;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) > 0)
		file = symfile_open(path, "", 0);
	close(fd);
	return file;
}

static struct symfile *open_mapped(pid_t pid, const struct mapping *mapping)
{
	/* The second serves a process in a container, and the third a deleted file. */
	char *paths[3] = {
		xstrdup(mapping->path),
		xasprintf("/proc/%d/root%s", pid, mapping->path),
		xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
			  mapping->end),
	};
	struct symfile *file = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		file = file ?: symfile_open(paths[i], mapping->build_id, mapping->inode);
		free(paths[i]);
	}
	return file;
}

static bool is_file(const char *path)
{
	return path[0] == '/';
}

/* Files are opened at once, since a short-lived program may soon be deleted. */
static unsigned int find_module(struct places *places, pid_t pid, const struct mapping *mapping)
{
	bool vdso = !strcmp(mapping->path, "[vdso]");
	char *key = xasprintf("%s %" PRIu64 " %s", mapping->build_id,
			      vdso ? mapping->start > UINT32_MAX : mapping->inode, mapping->path);
	unsigned int number = names_add(&places->module_keys, key);
	struct module *module;

	free(key);
	if (number <= places->nr_modules)
		return number;
	module = ARRAY_APPEND(places->modules, places->nr_modules);
	module->path = xstrdup(mapping->path);
	if (vdso)
		module->file = open_vdso(mapping);
	else if (is_file(mapping->path))
		module->file = open_mapped(pid, mapping);
	module->build_id = xstrdup(module->file ? symfile_build_id(module->file) : mapping->build_id);

	/* A file may be known by its inode in one process and by its build id in the next. */
	for (unsigned int i = 0; *module->build_id && i + 1 < number; i++) {
		if (!strcmp(places->modules[i].build_id, module->build_id) &&
		    !strcmp(places->modules[i].path, module->path)) {
			module->same_as = i + 1;
			break;
		}
	}
	return number;
}

static unsigned int named_module(struct places *places, const char *name)
{
	return find_module(places, 0, &(struct mapping){ .path = name, .build_id = "" });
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
		area.module = find_module(places, pid, mapping);
		area.module = places->modules[area.module - 1].same_as ?: area.module;
	}
	spaces_map(&places->spaces, pid, &area);
}

void places_read_maps(struct places *places, pid_t pid)
{
	char *path = xasprintf("/proc/%d/maps", pid), *line = NULL;
	FILE *maps = fopen(path, "re");
	size_t room = 0;

	while (maps && getline(&line, &room, maps) > 0) {
		struct mapping mapping = { .build_id = "" };
		char access[5];
		int name = 0;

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
}

void places_forget(struct places *places, pid_t pid)
{
	spaces_forget(&places->spaces, pid);
}

void places_fork(struct places *places, pid_t parent, pid_t child)
{
	spaces_fork(&places->spaces, parent, child);
}

static unsigned int find_function(struct places *places, unsigned int module,
				  const struct symbol *symbol)
{
	unsigned int id = index_get(&places->function_of, module, symbol->start);

	if (!id) {
		id = writer_function(places->writer, module, symbol->name);
		index_set(&places->function_of, module, symbol->start, id);
	}
	return id;
}

static unsigned int module_id(struct places *places, unsigned int number)
{
	struct module *module = &places->modules[number - 1];

	if (!module->id)
		module->id = writer_module(places->writer, module->path, module->build_id);
	return module->id;
}

static unsigned int add_location(struct places *places, unsigned int number, uint64_t offset)
{
	struct symfile *file = places->modules[number - 1].file;
	const struct symbol *symbol = file ? symfile_symbol(file, offset) : NULL;
	unsigned int module = module_id(places, number);
	unsigned int id = writer_location(places->writer, module, offset,
					  symbol ? find_function(places, module, symbol) : 0);

	if (file)
		*ARRAY_APPEND(places->locations, places->nr_locations) =
			(struct location){ offset, number, id };
	return id;
}

/* The address stays out of the file, which would otherwise give away the kernel's base. */
static unsigned int kernel_location(struct places *places, uint64_t address)
{
	unsigned int id = index_get(&places->location_of, 0, address);

	if (!id) {
		id = add_location(places, named_module(places, "[kernel]"), 0);
		index_set(&places->location_of, 0, address, id);
		*ARRAY_APPEND(places->unnamed, places->nr_unnamed) = (struct location){ address, 0, id };
	}
	return id;
}

static void name_kernel_locations(struct places *places)
{
	for (unsigned int i = 0; i < places->nr_unnamed; i++) {
		const struct location *location = &places->unnamed[i];
		const struct symbol *symbol = symbols_find(&places->kernel.symbols, location->offset);
		unsigned int module;

		if (!symbol)
			continue;
		module = module_id(places, named_module(places, symbol->module ?: "[kernel]"));
		writer_relocate(places->writer, location->id, module,
				find_function(places, module, symbol));
	}
	places->nr_unnamed = 0;
}

void places_catch_up(struct places *places)
{
	if (places->nr_unnamed && !kallsyms_read(&places->kernel) && places->kernel.symbols.count)
		name_kernel_locations(places);
}

static void finish_kernel(struct places *places)
{
	unsigned int count = places->nr_unnamed;

	if (!count)
		return;
	sort_by_key(places->unnamed, count, sizeof(*places->unnamed));
	kallsyms_read_range(&places->kernel, places->unnamed->offset,
			    places->unnamed[count - 1].offset);
	name_kernel_locations(places);
	if (!places->kernel.symbols.count)
		writer_note(places->writer, "Kernel functions have no names: /proc/kallsyms hides its addresses (kernel.kptr_restrict).");
}

/* Returns the module's number. */
static unsigned int find_offset(struct places *places, pid_t pid, uint64_t address, uint64_t *offset)
{
	const struct area *area = spaces_find(&places->spaces, pid, address);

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
	unsigned int module = find_offset(places, pid, address, &offset);
	unsigned int kind = index_get(&places->frame_of, module, offset);

	if (kind == UNKNOWN) {
		struct symfile *file = places->modules[module - 1].file;

		kind = file && symfile_is_frameless(file, offset) ? FRAMELESS : FRAMED;
		index_set(&places->frame_of, module, offset, kind);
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

unsigned int places_stack(struct places *places, unsigned int caller, pid_t pid, uint64_t address)
{
	unsigned int location = pid ? user_location(places, pid, address) :
				      kernel_location(places, address);
	unsigned int id = index_get(&places->stack_of, caller, location);

	if (!id) {
		id = writer_stack(places->writer, caller, location);
		index_set(&places->stack_of, caller, location, id);
	}
	return id;
}

static void write_lines(struct places *places)
{
	for (unsigned int i = 0; i < places->nr_locations; i++) {
		const struct location *location = &places->locations[i];
		unsigned int line;
		char *source = symfile_line(places->modules[location->module - 1].file,
					    location->offset, &line);

		if (source)
			writer_line(places->writer, location->id, source, line);
		free(source);
		progress("finding source lines", i, places->nr_locations);
	}
	progress_end();
}

void places_finish(struct places *places)
{
	bool resolved = true;

	finish_kernel(places);
	write_lines(places);
	for (unsigned int i = 0; i < places->nr_modules; i++) {
		struct module *module = &places->modules[i];

		resolved &= !module->id || module->file || !is_file(module->path);
		symfile_close(module->file);
		free(module->path);
		free(module->build_id);
	}
	writer_meta(places->writer, "resolved", resolved ? "1" : "0");
	spaces_free(&places->spaces);
	kallsyms_close(&places->kernel);
	free(places->unnamed);
	names_free(&places->module_keys);
	index_free(&places->location_of);
	index_free(&places->function_of);
	index_free(&places->stack_of);
	index_free(&places->frame_of);
	free(places->modules);
	free(places->locations);
	free(places);
}
