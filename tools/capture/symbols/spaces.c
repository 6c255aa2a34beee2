// SPDX-License-Identifier: GPL-2.0
/* Keeps a sorted list of the executable areas in each process's address space. */
#include "capture/format/common.h"
#include "spaces.h"

/* A process's areas, in order and without overlap. */
struct space {
	struct area *areas;
	size_t count;
};

static struct space *find_space(struct spaces *spaces, pid_t pid)
{
	unsigned int id = index_get(&spaces->index, 0, pid);

	if (!id) {
		ARRAY_APPEND(spaces->list, spaces->count);
		id = spaces->count;
		index_set(&spaces->index, 0, pid, id);
	}
	return &spaces->list[id - 1];
}

/* The kernel reports no unmapping: a new area just hides what was there. */
void spaces_map(struct spaces *spaces, pid_t pid, const struct area *area)
{
	struct space *space = find_space(spaces, pid);
	struct area *areas = xcalloc(space->count + 2, sizeof(*areas));
	size_t count = 0;

	for (size_t i = 0; i < space->count && space->areas[i].start < area->start; i++) {
		areas[count] = space->areas[i];
		areas[count++].end = MIN(space->areas[i].end, area->start);
	}
	if (area->module)
		areas[count++] = *area;
	for (size_t i = 0; i < space->count; i++) {
		struct area old = space->areas[i];

		if (old.end <= area->end)
			continue;
		if (old.start < area->end) {
			old.offset += area->end - old.start;
			old.start = area->end;
		}
		areas[count++] = old;
	}
	free(space->areas);
	*space = (struct space){ areas, count };
}

void spaces_forget(struct spaces *spaces, pid_t pid)
{
	struct space *space = find_space(spaces, pid);

	free(space->areas);
	*space = (struct space){};
}

void spaces_fork(struct spaces *spaces, pid_t parent, pid_t child)
{
	struct space from = *find_space(spaces, parent), *to = find_space(spaces, child);

	to->areas = xreallocarray(to->areas, from.count + 1, sizeof(*to->areas));
	to->count = from.count;
	if (from.count)
		memcpy(to->areas, from.areas, from.count * sizeof(*to->areas));
}

void spaces_free(struct spaces *spaces)
{
	for (unsigned int i = 0; i < spaces->count; i++)
		free(spaces->list[i].areas);
	free(spaces->list);
	index_free(&spaces->index);
	*spaces = (struct spaces){};
}

const struct area *spaces_find(struct spaces *spaces, pid_t pid, uint64_t address)
{
	const struct space *space = find_space(spaces, pid);
	size_t count = count_up_to(space->areas, space->count, sizeof(struct area), address);

	return count && address < space->areas[count - 1].end ? &space->areas[count - 1] : NULL;
}
