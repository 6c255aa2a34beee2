// SPDX-License-Identifier: GPL-2.0
/* Reads back the recorded clocks, temperatures and power. */
#include <math.h>

#include "private.h"

int capture_readings(struct capture *capture, const struct capture_window *window,
		     int (*visit)(unsigned int sensor, uint64_t time_ns, double value, void *data),
		     void *data)
{
	struct capture_window part = reader_window(window);
	struct db *db = &capture->reader->db;
	sqlite3_stmt *query = db_query(db,
		"SELECT sensor, time_ns, value FROM readings WHERE time_ns >= ? AND time_ns < ? ORDER BY rowid",
		"ll", part.from_ns, part.to_ns);
	int stop = 0;

	while (db_next(db, query)) {
		double value = sqlite3_column_double(query, 2);

		if (db_int(query, 0) >= capture->nr_sensors || !isfinite(value))
			db_damaged(db, "readings");
		else if (!stop)
			stop = visit(db_int(query, 0), db_int(query, 1), value, data);
	}
	return db->error ?: stop;
}

static int add_reading(unsigned int sensor, uint64_t time_ns, double value, void *data)
{
	struct capture_level *level = (struct capture_level *)data + sensor;

	(void)time_ns;
	level->min = level->readings ? MIN(level->min, value) : value;
	level->max = level->readings ? MAX(level->max, value) : value;
	level->readings++;
	level->mean += (value - level->mean) / (double)level->readings;
	return 0;
}

int capture_levels(struct capture *capture, const struct capture_window *window,
		   struct capture_level *levels)
{
	for (unsigned int i = 0; i < capture->nr_sensors; i++)
		levels[i] = (struct capture_level){};
	return capture_readings(capture, window, add_reading, levels);
}
