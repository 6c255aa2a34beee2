// SPDX-License-Identifier: GPL-2.0
/* Chooses the parts to merge and to drop, and replaces them so that no crash loses any. */
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "merge.h"
#include "thin.h"

/* Parts that start in one multiple of @span_ns become one, once all of that span is @age_ns old. */
static const struct level {
	int64_t age_ns, span_ns, step_ns;
} levels[] = {
	{ 7 * DAY_NS, 7 * DAY_NS, 15 * MINUTE_NS },
	{ DAY_NS, DAY_NS, MINUTE_NS },
	{ 6 * HOUR_NS, 3 * HOUR_NS, MINUTE_NS },
};

/* A merge holds the tasks of all its inputs in memory. */
#define MAX_INPUTS	64
#define MAX_INPUT_SIZE	(64 << 20)

static int sync_directory(const char *path)
{
	char *copy = xstrdup(path);
	int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int error = fd < 0 || fsync(fd) ? -errno : 0;

	if (fd >= 0)
		close(fd);
	free(copy);
	return error;
}

static void remove_file(const char *path)
{
	char *journal = file_journal(path);

	unlink(journal);
	unlink(path);
	free(journal);
}

/*
 * The result takes the name of the last input, and says which others it stands for.
 * From that moment readers pass over those, whether or not we live to remove them.
 */
static int replace_inputs(const char *path, struct merge *merge)
{
	const char *last = merge->inputs[merge->nr_inputs - 1].part->path;
	char *temporary = xasprintf("%s.merging", path);
	int error;

	remove_file(temporary);
	error = merge_write(merge, temporary);
	if (!error && rename(temporary, last))
		error = error_set(-errno, "cannot replace %s: %m", last);
	if (!error && !sync_directory(path))
		for (unsigned int i = 0; i + 1 < merge->nr_inputs; i++)
			remove_file(merge->inputs[i].part->path);
	remove_file(temporary);
	free(temporary);
	return error;
}

static int merge_parts(const char *path, const struct part *first, unsigned int count,
		       int64_t step_ns)
{
	struct merge_input inputs[MAX_INPUTS];
	struct merge merge = {
		.inputs = inputs,
		.from_ns = first->start_ns - DAY_NS,
		.to_ns = first[count - 1].end_ns + DAY_NS,
		.step_ns = step_ns,
		.sensor_step_ns = step_ns,
		.brief_ns = step_ns / 10,
		.is_part = true,
	};
	int error = 0;

	for (const struct part *part = first; part < first + count && !error; part++) {
		struct capture *capture = capture_open(part->path, NULL);

		if (capture)
			inputs[merge.nr_inputs++] = (struct merge_input){ part, capture };
		else
			error = -EBADMSG;
	}
	error = error ?: replace_inputs(path, &merge);
	if (error)
		notice("cannot thin the history: %s", error_message());
	while (merge.nr_inputs)
		capture_close(inputs[--merge.nr_inputs].capture);
	return error;
}

static bool is_closed(const struct part *part)
{
	return part_is_usable(part) && !part->newest;
}

static int64_t span_start(const struct part *part, const struct level *level)
{
	return part->start_ns - (part->start_ns % level->span_ns + level->span_ns) % level->span_ns;
}

/* Merges what is due at @first, and returns the number of parts that this dealt with. */
static unsigned int thin_by_age(const char *path, const struct part *first, const struct part *end,
				int64_t now_ns)
{
	const struct level *level = levels;
	int64_t step_ns = first->step_ns;
	uint64_t size = first->size;
	unsigned int count = 1;

	while (level < levels + ARRAY_SIZE(levels) &&
	       span_start(first, level) + level->span_ns + level->age_ns > now_ns)
		level++;
	if (level == levels + ARRAY_SIZE(levels) || !is_closed(first))
		return 1;
	for (const struct part *next = first + 1; next < end && count < MAX_INPUTS; next++, count++) {
		size += next->size;
		if (!is_closed(next) || size > MAX_INPUT_SIZE ||
		    span_start(next, level) != span_start(first, level))
			break;
		step_ns = MAX(step_ns, next->step_ns);
	}
	if (count > 1 || step_ns < level->step_ns)
		merge_parts(path, first, count, MAX(step_ns, level->step_ns));
	return count;
}

static bool is_fine(const struct part *part)
{
	return is_closed(part) && part->step_ns < levels[ARRAY_SIZE(levels) - 1].step_ns;
}

/* Detail may take two thirds of the room, so that a busy hour does not push out a month. */
static void thin_by_size(const char *path, const struct parts *parts, uint64_t max_size)
{
	uint64_t size = 0;

	for (unsigned int i = parts->count; i--;) {
		const struct part *part = &parts->list[i];

		size += is_fine(part) ? part->size : 0;
		if (is_fine(part) && size > max_size / 3 * 2)
			merge_parts(path, part, 1, levels[ARRAY_SIZE(levels) - 1].step_ns);
	}
}

/* A file that only has a name like a part's is somebody else's. */
static void drop(const struct parts *parts, uint64_t max_size)
{
	uint64_t size = 0;

	for (unsigned int i = parts->count; i--;) {
		const struct part *part = &parts->list[i];

		if (part->newest || part->error == -EINVAL)
			continue;
		size += part->superseded ? 0 : part->size;
		if (part->superseded || size > max_size)
			remove_file(part->path);
	}
}

static void reload(struct parts *parts, const char *path, const struct history_clock *now)
{
	if (parts_are_current(parts, path))
		return;
	parts_free(parts);
	parts_load(parts, path, now);
}

void history_thin(const char *path, uint64_t max_size, const struct history_clock *now)
{
	struct parts parts;

	parts_load(&parts, path, now);
	drop(&parts, UINT64_MAX);
	reload(&parts, path, now);
	for (unsigned int i = 0; i < parts.count;)
		i += thin_by_age(path, &parts.list[i], parts.list + parts.count, now->date_ns);
	reload(&parts, path, now);
	thin_by_size(path, &parts, max_size);
	reload(&parts, path, now);
	drop(&parts, max_size);
	parts_free(&parts);
}
