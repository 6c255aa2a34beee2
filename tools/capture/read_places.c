// SPDX-License-Identifier: GPL-2.0
/* The code that was sampled, with what this machine can add to its names. */
#include "reader.h"
#include "symbols.h"

static void load_modules(struct reader *reader)
{
	sqlite3_stmt *query = db_query(&reader->db,
				       "SELECT id, path, build_id FROM modules ORDER BY id", "");

	ARRAY_APPEND(reader->modules, reader->nr_modules);
	while (db_next(&reader->db, query))
		if (reader_next_id(reader, query, reader->nr_modules, "modules"))
			*ARRAY_APPEND(reader->modules, reader->nr_modules) = (struct stored_module){
				reader_string(reader, query, 1), reader_string(reader, query, 2)
			};
}

/* Returns the names by id. */
static const char **load_functions(struct reader *reader)
{
	sqlite3_stmt *query = db_query(&reader->db, "SELECT id, name FROM functions ORDER BY id", "");
	const char **names = NULL;

	ARRAY_APPEND(names, reader->nr_functions);
	while (db_next(&reader->db, query))
		if (reader_next_id(reader, query, reader->nr_functions, "functions"))
			*ARRAY_APPEND(names, reader->nr_functions) =
				reader_keep(reader, symbol_demangle(db_text(query, 1)));
	return names;
}

static void load_locations(struct reader *reader)
{
	const char **functions = load_functions(reader);
	sqlite3_stmt *query = db_query(&reader->db,
		"SELECT id, module, file_offset, function, file, line FROM locations ORDER BY id", "");

	ARRAY_APPEND(reader->locations, reader->nr_locations);
	while (db_next(&reader->db, query)) {
		uint64_t module = db_int(query, 1), function = db_int(query, 3);
		uint64_t file = db_int(query, 4);

		if (!module || module >= reader->nr_modules || function >= reader->nr_functions ||
		    file >= reader->nr_names)
			db_damaged(&reader->db, "locations");
		if (!reader_next_id(reader, query, reader->nr_locations, "locations"))
			continue;
		*ARRAY_APPEND(reader->locations, reader->nr_locations) = (struct stored_location){
			.place = {
				.module = reader->modules[module].path,
				.offset = db_int(query, 2),
				.function = functions[function],
				.file = reader->names[file],
				.line = db_int(query, 5),
			},
			.module = module,
			.function = function,
		};
	}
	free(functions);
}

static void load_stacks(struct reader *reader)
{
	sqlite3_stmt *query = db_query(&reader->db,
				       "SELECT id, caller, location FROM stacks ORDER BY id", "");

	ARRAY_APPEND(reader->stacks, reader->nr_stacks);
	while (db_next(&reader->db, query)) {
		uint64_t caller = db_int(query, 1), location = db_int(query, 2);

		if (caller >= reader->nr_stacks || !location || location >= reader->nr_locations)
			db_damaged(&reader->db, "stacks");
		if (reader_next_id(reader, query, reader->nr_stacks, "stacks"))
			*ARRAY_APPEND(reader->stacks, reader->nr_stacks) =
				(struct stored_stack){ caller, location };
	}
}

/* Only the same build will do: any other would give wrong names. */
static struct symfile *find_file(const struct capture *capture, const struct stored_module *module)
{
	const char *root = capture->symbols ?: "";
	char *paths[3] = {
		xstrdup(root),
		xasprintf("%s/%s", root, basename(module->path)),
		xasprintf("%s/%s", root, module->path),
	};
	struct symfile *file = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (!file && *module->build_id)
			file = symfile_open(paths[i], module->build_id, 0);
		free(paths[i]);
	}
	return file;
}

static void resolve(struct reader *reader, struct stored_location *location, struct symfile *file,
		    struct index *functions, struct names *names)
{
	struct capture_location *place = &location->place;
	const struct symbol *symbol = symfile_symbol(file, place->offset);
	unsigned int line, id;
	char *text;

	if (symbol) {
		/* Number them afresh, so that the known and the new parts of a function meet. */
		id = index_get(functions, location->module, symbol->start);
		if (!id) {
			id = location - reader->locations;
			index_set(functions, location->module, symbol->start, id);
			location->function = reader->nr_functions++;
			place->function = reader_keep(reader, symbol_demangle(symbol->name));
		}
		location->function = reader->locations[id].function;
		place->function = reader->locations[id].place.function;
	}
	text = place->file ? NULL : symfile_line(file, place->offset, &line);
	if (text) {
		place->file = names_text(names, names_add(names, text));
		place->line = line;
		free(text);
	}
}

static void resolve_here(struct capture *capture)
{
	struct reader *reader = capture->reader;
	struct symfile **files = xcalloc(reader->nr_modules, sizeof(struct symfile *));
	struct index functions = {};
	bool found = false;

	for (unsigned int i = 1; i < reader->nr_modules; i++) {
		files[i] = find_file(capture, &reader->modules[i]);
		found |= !!files[i];
	}
	if (capture->symbols && !found)
		reader_note(capture, "Nothing at %s has the build id of a recorded file%s.",
			    capture->symbols, SYMBOLS_AVAILABLE ? "" : ": this invpkg lacks libdw");
	for (unsigned int i = 1; i < reader->nr_locations; i++) {
		struct stored_location *location = &reader->locations[i];

		if (files[location->module])
			resolve(reader, location, files[location->module], &functions,
				&reader->files);
	}
	for (unsigned int i = 1; i < reader->nr_modules; i++)
		symfile_close(files[i]);
	free(files);
	index_free(&functions);
}

void reader_load_places(struct capture *capture)
{
	struct reader *reader = capture->reader;

	if (reader->modules)
		return;
	load_modules(reader);
	load_locations(reader);
	load_stacks(reader);
	if (!reader->db.error && (capture->symbols || !reader->resolved))
		resolve_here(capture);
}
