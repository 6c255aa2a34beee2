// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns the name of an event into a request for a thread that reads one sum over all core types. */
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event_table.h"
#include "private.h"
#include "self_private.h"

/* What was typed: one of the table's names, or a code. The other is -1. */
struct wanted {
	long name, code;
};

static struct wanted parse_name(const char *text, size_t length)
{
	char *end = NULL;
	long code;

	for (long i = 0; length < TABLE_NAME_LEN && invpkg_table_names[i].text[0]; i++) {
		const char *name = invpkg_table_names[i].text;

		if (!name[length] && !strncasecmp(name, text, length))
			return (struct wanted){ .name = i, .code = -1 };
	}
	code = length > 1 && (*text | ' ') == 'r' ? strtol(text + 1, &end, 16) : -1;
	return (struct wanted){ .name = -1, .code = end == text + length ? code : -1 };
}

static const struct table_event *find_event(uint32_t midr, struct wanted wanted)
{
	const struct table_event *event = invpkg_table_events;
	uint32_t core = midr >> 24 << 12 | (midr >> 4 & 0xfff);

	while (event->core != core && event->core != TABLE_END)
		event++;
	if (event->core == TABLE_END)
		event = invpkg_table_events;
	for (core = event->core; midr && event->core == core; event++) {
		if (event->name == wanted.name || event->code == wanted.code)
			return event;
	}
	return NULL;
}

/* Returns the caller's core type, unless that lacks the event and another has it. */
static unsigned int choose_home(const struct invpkg_info *info, const struct table_event **found)
{
	unsigned int cpu = sched_getcpu(), home = 0;

	for (unsigned int type = 0; cpu < INVPKG_MAX_CPUS && type < info->nr_core_types; type++) {
		if (info->core_types[type].cpus[cpu / 64] >> cpu % 64 & 1)
			home = type;
	}
	for (unsigned int type = 0; !found[home] && type < info->nr_core_types; type++) {
		if (found[type])
			home = type;
	}
	return home;
}

static int set_filter(struct invpkg_event *event, const char *filter, size_t length)
{
	bool user = false, kernel = false;

	for (size_t i = 1; i < length; i++) {
		user |= (filter[i] | ' ') == 'u';
		kernel |= (filter[i] | ' ') == 'k';
		if (!strchr("ukUK", filter[i]))
			return -ENOENT;
	}
	if (user != kernel)
		event->flags = user ? INVPKG_EVENT_EXCLUDE_KERNEL : INVPKG_EVENT_EXCLUDE_USER;
	return length == 1 ? -ENOENT : 0;
}

int invpkg_event_from_name(const struct invpkg_info *info, const char *text, size_t length,
			   struct invpkg_event *event)
{
	size_t name_length = (const char *)(memchr(text, ':', length) ?: text + length) - text;
	const struct table_event *found[INVPKG_MAX_CORE_TYPES] = {};
	struct wanted wanted = parse_name(text, name_length);
	/* The module parses the names that it knows, so that they mean what they do in the base set. */
	bool by_module = wanted.name < 0 || invpkg_table_names[wanted.name].generic;
	unsigned int home;

	snprintf(event->name, sizeof(event->name), "%.*s", (int)length, text);
	for (unsigned int type = 0; type < info->nr_core_types; type++)
		found[type] = find_event(info->core_types[type].midr, wanted);
	home = choose_home(info, found);

	for (unsigned int type = 0; type < info->nr_core_types; type++) {
		bool twin = info->core_types[type].midr == info->core_types[home].midr;
		bool adds = found[type] && found[home]->meaning && found[type]->meaning == found[home]->meaning;

		/* On such a core the event goes uncounted, which a read reports, and is not added. */
		if (found[type] ? !twin && !adds : !by_module || (wanted.code >= 0 && !twin))
			event->absent[type] = INVPKG_ABSENT_BY_CALLER;
		else if (!by_module)
			event->config[type] = found[type]->code;
	}
	if (by_module)
		return length < sizeof(event->name) ? 0 : -ENOENT;
	event->kind = INVPKG_EVENT_RAW;
	return set_filter(event, text + name_length, length - name_length);
}
