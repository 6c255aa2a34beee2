/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of "invpkg history" share. */
#ifndef CMD_HISTORY_H
#define CMD_HISTORY_H

#include "capture/history/history.h"
#include "report.h"

/* history_record.c: keeps the history until a signal says to stop. */
void history_record(const char *path, uint64_t max_size);

/* history_print.c: @job has the recording of @window. @before has none if there is nothing then. */
void history_print(struct report_job *job, const struct history_extract *window,
		   const struct history_extract *before);

#endif
