// SPDX-License-Identifier: GPL-2.0
/* The text of /proc/kallsyms. */
#include <stdio.h>

#include "capture/format/common.h"
#include "kallsyms.h"

void kallsyms_read(const char *path, kallsyms_fn *visit, void *data)
{
	FILE *file = fopen(path, "re");
	char line[1024], buffer[65536];

	if (!file)
		return;
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	/* "ffff800080010000 T name", then a tab and "[module]" if it is in one. */
	while (fgets_unlocked(line, sizeof(line), file)) {
		char *type = strchr(line, ' '), *rest, *name;
		uint64_t address;

		if (!type || !type[1] || !strchr("tTwW", type[1]) || type[2] != ' ' || type[3] == '$')
			continue;
		address = strtoull(line, NULL, 16);
		if (!address)
			break;
		rest = type + 3;
		*strchrnul(rest, '\n') = '\0';
		name = strsep(&rest, "\t");
		visit(address, name, rest, data);
	}
	fclose(file);
}
