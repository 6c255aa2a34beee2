// SPDX-License-Identifier: GPL-2.0
/* Parses the text of /proc/kallsyms. */
#include "capture/format/common.h"
#include "kallsyms.h"

void kallsyms_read(FILE *file, kallsyms_fn *visit, void *data)
{
	char line[1024];

	/* "ffff800080010000 T name", then a tab and "[module]" if it is in one. */
	while (file && fgets_unlocked(line, sizeof(line), file)) {
		char *type = strchr(line, ' '), *rest, *name;
		uint64_t address;
		bool last;

		if (!type || !type[1] || type[2] != ' ' || type[3] == '$')
			continue;
		/* Some kernels list this one as data. */
		last = !strcmp(type + 3, KALLSYMS_END "\n");
		if (!last && !strchr("tTwW", type[1]))
			continue;
		address = strtoull(line, NULL, 16);
		if (!address)
			break;
		rest = type + 3;
		*strchrnul(rest, '\n') = '\0';
		name = strsep(&rest, "\t");
		visit(address, name, rest, data);
		if (last)
			break;
	}
}
