// SPDX-License-Identifier: GPL-2.0
/* Adds notes that say why some code is [unknown], and what to do about it. */
#include "capture/symbols/symfile.h"
#include "private.h"

/* A note names this many modules, and counts the rest. */
#define MAX_LISTED	3

enum cause {
	CAUSE_KERNEL,
	CAUSE_ANONYMOUS,
	CAUSE_UNMAPPED,
	CAUSE_LOST,
	CAUSE_NO_LIBDW,
	CAUSE_STRIPPED,
	CAUSE_STRIPPED_WITHOUT_ID,
	CAUSE_UNREAD,
	CAUSE_UNREAD_WITHOUT_ID,
	CAUSE_DEBUG_ONLY,
	NR_CAUSES
};

static const char *const explanations[NR_CAUSES] = {
	[CAUSE_KERNEL] = "The recorder had no symbol for it. Record again, as root.",
	[CAUSE_ANONYMOUS] = "It was made at run time, and no /tmp/perf-PID.map gave it one name. Have the runtime write that file, as with python3 -X perf or node --perf-basic-prof.",
	[CAUSE_UNMAPPED] = "It is in no mapping that was seen: in a virtual machine, in another pid namespace, or in a stack without frame pointers. Record where it runs, and with --call-graph dwarf.",
	[CAUSE_LOST] = "The kernel's buffer was full, and records of what programs had loaded were lost. Record with a larger -m or -c.",
	[CAUSE_NO_LIBDW] = "This invpkg lacks libdw. Report with one that has it.",
	[CAUSE_STRIPPED] = "No symbol covers it, as in a stripped file. Install debug symbols, or give them to report --symbols.",
	[CAUSE_STRIPPED_WITHOUT_ID] = "No symbol covers it, as in a stripped file, and there is no build id to match symbols by. Record it unstripped, or link it with --build-id.",
	[CAUSE_UNREAD] = "Its file could not be read: it was gone, changed or out of reach, as in a container that had ended. Give it, or its root directory, to report --symbols.",
	[CAUSE_UNREAD_WITHOUT_ID] = "Its file could not be read: it was gone, changed or out of reach, and no build id is known to find it by. Link it with --build-id, and record again.",
	[CAUSE_DEBUG_ONLY] = "Its debug file needs the program too. Put both in one directory, for report --symbols.",
};

static enum cause cause_of(const struct reader *reader, const struct stored_module *module)
{
	bool read = module->found || module->nr_segments || (!reader->has_segments && reader->resolved);

	if (!strcmp(module->path, "[kernel]"))
		return CAUSE_KERNEL;
	if (!strcmp(module->path, "[unknown]"))
		return CAUSE_UNMAPPED;
	if (!strcmp(module->path, "[lost]"))
		return CAUSE_LOST;
	if (module->path[0] != '/' && !*module->build_id && strcmp(module->path, "[vdso]") != 0)
		return CAUSE_ANONYMOUS;
	if (!SYMBOLS_AVAILABLE)
		return CAUSE_NO_LIBDW;
	if (module->found_debug_only)
		return CAUSE_DEBUG_ONLY;
	if (*module->build_id)
		return read ? CAUSE_STRIPPED : CAUSE_UNREAD;
	return read ? CAUSE_STRIPPED_WITHOUT_ID : CAUSE_UNREAD_WITHOUT_ID;
}

static void explain(struct capture *capture, enum cause cause)
{
	struct reader *reader = capture->reader;
	const char *explanation = explanations[cause];
	unsigned int count = 0;
	char *list = NULL;

	for (unsigned int id = 1; id < reader->nr_modules; id++) {
		struct stored_module *module = &reader->modules[id];

		if (!module->shows_unknown || module->explained || cause_of(reader, module) != cause)
			continue;
		module->explained = true;
		if (count++ < MAX_LISTED)
			append(&list, ", ", "%.200s", basename(module->path));
	}
	if (count > MAX_LISTED)
		append(&list, " and ", "%u more", count - MAX_LISTED);
	if (cause == CAUSE_KERNEL && reader->unnamed_kernel)
		explanation = reader->unnamed_kernel;
	if (count && cause == CAUSE_UNMAPPED)
		reader_note(capture, "Some code is [unknown]. %s", explanation);
	else if (count)
		reader_note(capture, "Code in %s is [unknown]. %s", list, explanation);
	free(list);
}

void reader_explain_unknown(struct capture *capture)
{
	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		explain(capture, cause);
}
