// SPDX-License-Identifier: GPL-2.0
/* An untrusted name, with the C library as the judge of UTF-8. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "output/csv.h"
#include "util/text.h"

static void check_utf8(const char *text)
{
	if (mbstowcs(NULL, text, 0) == (size_t)-1)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *name = strndup((const char *)data, size);
	char *safe = text_escape(name), *valid = text_utf8(name), *field;
	size_t length;
	struct csv csv = { .file = open_memstream(&field, &length) };

	setlocale(LC_CTYPE, "C.UTF-8");
	csv_text(&csv, name);
	fclose(csv.file);
	check_utf8(safe);
	check_utf8(valid);
	check_utf8(field);
	for (const char *at = safe; *at; at++) {
		if ((unsigned char)*at < ' ')
			abort();
	}
	if (strchr(field, '\033') || field[*field == '"'] == '=')
		abort();
	free(field);
	free(valid);
	free(safe);
	free(name);
	return 0;
}
