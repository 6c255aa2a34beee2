/* SPDX-License-Identifier: GPL-2.0 */
/* What a source has to tell people of how it counted, beside the counts. */
#ifndef SOURCE_NOTES_H
#define SOURCE_NOTES_H

struct source;

/* @sentence may hold the names of processes, and so is untrusted text. */
typedef void source_note_fn(const char *sentence, void *data);

/* Call it after the last reading. */
void source_notes(struct source *source, source_note_fn *fn, void *data);

#endif
