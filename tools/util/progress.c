// SPDX-License-Identifier: GPL-2.0
/* Draws and clears the line that shows progress. */
#include <stdlib.h>
#include <unistd.h>

#include "lib/clock.h"
#include "number.h"
#include "progress.h"
#include "text.h"

#define PROGRESS_DELAY_NS	(500 * NSEC_PER_MSEC)
#define PROGRESS_PERIOD_NS	(100 * NSEC_PER_MSEC)
#define CLEAR_LINE		"\r\033[K"

static uint64_t progress_due_ns;
static bool progress_shown;

void progress(const char *what, uint64_t done, uint64_t total)
{
	char number[NUMBER_LEN], *safe;
	uint64_t now = now_ns();

	if (!progress_due_ns)
		progress_due_ns = isatty(STDERR_FILENO) ? now + PROGRESS_DELAY_NS : UINT64_MAX;
	if (now < progress_due_ns)
		return;
	progress_due_ns = now + PROGRESS_PERIOD_NS;
	progress_shown = true;

	safe = text_escape(what);
	if (total)
		fprintf(stderr, CLEAR_LINE "%s: %.0f%%", safe, 100.0 * (double)done / (double)total);
	else
		fprintf(stderr, CLEAR_LINE "%s: %s", safe, text_count(number, done));
	free(safe);
}

void progress_end(void)
{
	if (progress_shown)
		fputs(CLEAR_LINE, stderr);
	progress_shown = false;
	progress_due_ns = 0;
}
