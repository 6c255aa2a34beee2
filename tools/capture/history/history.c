// SPDX-License-Identifier: GPL-2.0
/* Opens the parts that a window needs, and merges that window into a temporary recording. */
#include <unistd.h>

#include "capture/read/private.h"
#include "history.h"
#include "merge.h"
#include "socket.h"
#include "util/number.h"

/* The recorder may rename or merge parts while we open them. */
#define MAX_TRIES	5
/* A timeline has about this many steps at most. */
#define MAX_STEPS	600
/* With more tasks than this to go through, those that lived under a second are summed. */
#define MAX_TASKS	20000

struct history {
	char *path;
	struct history_clock now;
	struct parts parts;
	/* For each part, its recording if a window has needed it. */
	struct capture **captures;
};

static void unload(struct history *history)
{
	for (unsigned int i = 0; i < history->parts.count; i++)
		capture_close(history->captures[i]);
	free(history->captures);
	parts_free(&history->parts);
}

static int load(struct history *history)
{
	int error = parts_load(&history->parts, history->path, &history->now);

	history->captures = xcalloc(history->parts.count + 1, sizeof(struct capture *));
	return error;
}

static bool has_usable(const struct parts *parts)
{
	for (unsigned int i = 0; i < parts->count; i++)
		if (part_is_usable(&parts->list[i]))
			return true;
	return false;
}

bool history_exists(const char *path)
{
	struct parts parts;
	bool found;

	if (!access(path, R_OK) && !capture_is_database(path))
		return false;
	found = !parts_load(&parts, path, &(struct history_clock){}) && has_usable(&parts);
	parts_free(&parts);
	return found;
}

struct history *history_open(const char *path, const struct history_clock *now)
{
	struct history *history = xcalloc(1, sizeof(*history));
	int error;

	history->path = xstrdup(path);
	history->now = *now;
	history_ask(path);
	error = load(history);
	if (!error && has_usable(&history->parts))
		return history;
	/* If there are files, the message is already the one about the last of them. */
	if (error == -ENOENT || (!error && !history->parts.count))
		error_set(-ENOENT, "there is no history in %s; \"systemctl enable --now invpkg-history\" or \"invpkg history --record\" keeps one",
			  path);
	else if (error == -EACCES || (!error && history->parts.list[0].error == -EACCES))
		error_set(-EACCES, "no permission to read %s: run it under sudo", path);
	history_close(history);
	return NULL;
}

void history_close(struct history *history)
{
	unload(history);
	free(history->path);
	free(history);
}

void history_missed(const struct history *history)
{
	int64_t from_ns = HISTORY_END, to_ns = HISTORY_START;
	char from[DATE_LEN], to[DATE_LEN];

	for (unsigned int i = 0; i < history->parts.count; i++) {
		const struct part *part = &history->parts.list[i];

		if (part_is_usable(part)) {
			from_ns = MIN(from_ns, part->start_ns);
			to_ns = MAX(to_ns, part->end_ns);
		}
	}
	fatal("nothing was recorded at that time; the history runs from %s to %s",
	      history_date_text(from, from_ns), history_date_text(to, to_ns));
}

/* Fills in @inputs, which has room for every part, and returns their number. */
static unsigned int open_parts(struct history *history, const struct merge *merge,
			       struct merge_input *inputs)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < history->parts.count; i++) {
		struct part *part = &history->parts.list[i];
		struct capture **capture = &history->captures[i];

		if (!part_is_usable(part) || part->end_ns <= merge->from_ns ||
		    part->start_ns >= merge->to_ns)
			continue;
		*capture = *capture ?: capture_open(part->path, NULL);
		if (*capture)
			inputs[count++] = (struct merge_input){ part, *capture };
		else
			part->error = -EBADMSG;
	}
	return count;
}

static struct merge_input *gather(struct history *history, struct merge *merge)
{
	for (unsigned int tries = 1;; tries++) {
		struct merge_input *inputs = xcalloc(history->parts.count + 1, sizeof(*inputs));

		merge->nr_inputs = open_parts(history, merge, inputs);
		if (tries == MAX_TRIES || parts_are_current(&history->parts, history->path))
			return inputs;
		free(inputs);
		unload(history);
		load(history);
	}
}

/* From a minute up, steps are whole minutes, for which the parts have ready sums. */
static void choose_steps(struct merge *merge, bool timeline)
{
	int64_t from_ns = MAX(merge->from_ns, merge->inputs[0].part->start_ns);
	int64_t to_ns = MIN(merge->to_ns, merge->inputs[merge->nr_inputs - 1].part->end_ns);
	int64_t step_ns = (to_ns - from_ns) / MAX_STEPS, unit_ns = SECOND_NS;
	size_t nr_tasks = 0;

	for (unsigned int i = 0; i < merge->nr_inputs; i++) {
		step_ns = MAX(step_ns, merge->inputs[i].part->step_ns);
		nr_tasks += merge->inputs[i].capture->nr_tasks;
	}
	if (step_ns > MINUTE_NS / 2)
		unit_ns = MINUTE_NS;
	merge->sensor_step_ns = (step_ns + unit_ns - 1) / unit_ns * unit_ns;
	merge->step_ns = timeline ? merge->sensor_step_ns : INT64_MAX;
	if (nr_tasks > MAX_TASKS && to_ns - from_ns > 10 * MINUTE_NS)
		merge->brief_ns = SECOND_NS;
}

static int merge_and_open(struct merge *merge, const char *reports, struct capture **capture)
{
	/* Memory spares the SD card, and has room when the disk has none. */
	const char *parent = getenv("TMPDIR");
	char *directory = xasprintf("%s/invpkg-XXXXXX", parent && *parent ? parent : "/dev/shm"), *path;
	int error = mkdtemp(directory) ? 0 : error_set(-errno, "cannot create %s: %m", directory);

	path = xasprintf("%s/history", directory);
	error = error ?: merge_write(merge, path);
	if (!error && merge->coarsest_ns) {
		*capture = capture_open(path, reports);
		error = *capture ? 0 : -EINVAL;
	}
	unlink(path);
	rmdir(directory);
	free(path);
	free(directory);
	return error;
}

static void add_notes(const struct history *history, const struct merge *merge,
		      struct capture *capture)
{
	char length[NUMBER_LEN];
	bool summed = false;

	if (merge->unrecorded_ns)
		reader_note(capture, "Nothing was recorded for %s of this time.",
			    text_duration(length, merge->unrecorded_ns));
	if (merge->coarsest_ns > SECOND_NS)
		reader_note(capture, "History of this age is kept in steps of %s.",
			    text_duration(length, merge->coarsest_ns));
	if (capture->nr_sensors && merge->sensor_step_ns > SECOND_NS)
		reader_note(capture, "Each reading of a sensor is its mean over %s.",
			    text_duration(length, merge->sensor_step_ns));
	for (unsigned int id = 1; id < capture->nr_tasks; id++)
		summed |= capture->tasks[id].nr_summed != 0;
	if (summed)
		reader_note(capture, "Short-lived processes are summed by name and cgroup, under one of their command lines.");
	for (unsigned int i = 0; i < history->parts.count; i++) {
		const struct part *part = &history->parts.list[i];

		if (part->error && part->size && !part->superseded)
			reader_note(capture, "%s cannot be read, and is left out.", part->path);
	}
}

static const char *describe(const struct merge *merge, struct capture *capture)
{
	char from[DATE_LEN];

	return reader_keep(capture->reader, xasprintf("%s from %s", capture->header.target,
						      history_date_text(from, merge->start_ns)));
}

int history_extract(struct history *history, int64_t from_ns, int64_t to_ns, const char *reports,
		    bool timeline, struct history_extract *extract)
{
	struct merge merge = {
		.from_ns = MAX(from_ns, HISTORY_START),
		/* The last interval ends when we ask for it, however short it then is. */
		.to_ns = to_ns >= history->now.date_ns ? HISTORY_END : to_ns,
	};
	struct merge_input *inputs = gather(history, &merge);
	int error = 0;

	*extract = (struct history_extract){};
	merge.inputs = inputs;
	if (merge.nr_inputs) {
		choose_steps(&merge, timeline);
		error = merge_and_open(&merge, reports, &extract->capture);
	}
	if (extract->capture) {
		extract->capture->header.target = describe(&merge, extract->capture);
		extract->from_ns = merge.start_ns;
		extract->to_ns = merge.end_ns;
		extract->recorded_ns = merge.end_ns - merge.start_ns - merge.unrecorded_ns;
		add_notes(history, &merge, extract->capture);
	}
	free(inputs);
	return error;
}
