// SPDX-License-Identifier: GPL-2.0
/* A result of "stat --json", compared with itself and its first run, in every format. */
#include <stdlib.h>

#include "output/comparison.h"
#include "output/html/html.h"

static void compare(struct side *before, struct side *after, enum basis basis)
{
	static struct output output = { .path = "/dev/null" };
	struct comparison *comparison = comparison_new(before, after, basis);

	output_open(&output);
	/* CSV is left out: it puts its warnings on standard error. */
	for (output.format = OUTPUT_TABLE; output.format <= OUTPUT_JSON; output.format++)
		comparison_print(&output, comparison);
	html_comparison(output.file, comparison);
	comparison_free(comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct side side = { .label = "fuzz" }, first;
	FILE *file = fmemopen((void *)data, size, "r");
	char *fault = side_read_json(&side, file, NULL);

	fclose(file);
	if (!fault) {
		first = side;
		first.sum = side.runs[0];
		first.nr_runs = 1;
		if (sides_mismatch(&first, &side))
			abort();
		compare(&first, &side, size % 2 ? PER_RUN : PER_SECOND);
	}
	free(fault);
	side_close(&side);
	return 0;
}
