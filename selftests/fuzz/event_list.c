// SPDX-License-Identifier: GPL-2.0
/* The text of -e, and the same text as a key in a stored result. */
#include "metrics.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct plan *asked = fuzz_plan(), *stored = fuzz_plan();

	if (!plan_add_events(asked, text) && !plan_pack(asked))
		fuzz_use(asked);
	if (plan_add_slot(stored, text, size % 3) >= 0 && !plan_bind(stored))
		fuzz_use(stored);
	plan_free(asked);
	plan_free(stored);
	free(text);
	return 0;
}
