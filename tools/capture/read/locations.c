// SPDX-License-Identifier: GPL-2.0
/* Loads the modules, functions, locations and stacks of the code that was sampled. */
#include "capture/symbols/demangle.h"
#include "capture/symbols/symfile.h"
#include "private.h"

static void load_modules(struct reader *reader)
{
	sqlite3_stmt *query = db_query(&reader->db,
				       "SELECT id, path, build_id FROM modules ORDER BY id", "");

	ARRAY_APPEND(reader->modules, reader->nr_modules);
	while (db_next(&reader->db, query))
		if (reader_next_id(reader, query, reader->nr_modules, "modules"))
			*ARRAY_APPEND(reader->modules, reader->nr_modules) = (struct stored_module){
				.path = reader_string(reader, query, 1),
				.build_id = reader_string(reader, query, 2),
			};
}

static void load_segments(struct reader *reader)
{
	sqlite3_stmt *query;
	size_t count = 0;

	/* Release 0.1 did not write them. */
	if (!db_number(&reader->db, "SELECT count(*) FROM sqlite_master WHERE name = 'segments'"))
		return;
	reader->has_segments = true;
	query = db_query(&reader->db,
		"SELECT module, file_offset, size, address FROM segments ORDER BY module, file_offset", "");
	while (db_next(&reader->db, query)) {
		uint64_t id = db_int(query, 0);

		if (!id || id >= reader->nr_modules) {
			db_damaged(&reader->db, "segments");
			continue;
		}
		if (!reader->modules[id].nr_segments++)
			reader->modules[id].first_segment = count;
		*ARRAY_APPEND(reader->segments, count) = (struct segment){
			db_int(query, 1), db_int(query, 2), db_int(query, 3)
		};
	}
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
				reader_keep(reader, xstrdup(demangle(db_text(query, 1))));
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
			.info = {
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

void reader_add_inlined(struct reader *reader, struct stored_location *location, const char *name)
{
	unsigned int number = names_add(&reader->inlined_names, name);
	unsigned int first = index_get(&reader->inlined_by_name, location->module, number), id;
	struct stored_location frame = reader->inlined[first].frame;

	if (!first) {
		frame.module = location->module;
		frame.function = reader->nr_functions++;
		frame.info.module = location->info.module;
		frame.info.function = reader_keep(reader, xstrdup(demangle(name)));
		frame.info.is_inlined = true;
		index_set(&reader->inlined_by_name, location->module, number, reader->nr_inlined);
	}
	/* Locations with the same chain share its entries, so the id tells chains apart. */
	id = index_get(&reader->inlined_by_outer, location->inlined, frame.function);
	if (!id) {
		id = reader->nr_inlined;
		*ARRAY_APPEND(reader->inlined, reader->nr_inlined) =
			(struct stored_inlined){ frame, location->inlined };
		index_set(&reader->inlined_by_outer, location->inlined, frame.function, id);
	}
	location->inlined = id;
	location->info.inlined = frame.info.function;
}

static void load_inlines(struct reader *reader)
{
	sqlite3_stmt *query;

	ARRAY_APPEND(reader->inlined, reader->nr_inlined);
	/* Release 0.1 did not write them. */
	if (!db_number(&reader->db, "SELECT count(*) FROM sqlite_master WHERE name = 'inlines'"))
		return;
	query = db_query(&reader->db, "SELECT location, name FROM inlines ORDER BY location, depth", "");
	while (db_next(&reader->db, query)) {
		uint64_t location = db_int(query, 0), name = db_int(query, 1);

		if (!location || location >= reader->nr_locations || !name || name >= reader->nr_names)
			db_damaged(&reader->db, "inlines");
		else
			reader_add_inlined(reader, &reader->locations[location], reader->names[name]);
	}
}

unsigned int reader_frames(const struct reader *reader, unsigned int stack,
			   const struct stored_location *frames[STACK_MAX_DEPTH])
{
	unsigned int depth = 0;

	for (; stack && depth < STACK_MAX_DEPTH; stack = reader->stacks[stack].caller) {
		const struct stored_location *location = &reader->locations[reader->stacks[stack].location];

		for (unsigned int id = location->inlined; id && depth + 1 < STACK_MAX_DEPTH;
		     id = reader->inlined[id].outer)
			frames[depth++] = &reader->inlined[id].frame;
		frames[depth++] = location;
	}
	return depth;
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

void reader_load_locations(struct capture *capture)
{
	struct reader *reader = capture->reader;

	if (reader->modules)
		return;
	load_modules(reader);
	load_segments(reader);
	load_locations(reader);
	load_inlines(reader);
	load_stacks(reader);
	if (!reader->db.error)
		reader_add_symbols(capture);
}
