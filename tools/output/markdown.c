// SPDX-License-Identifier: GPL-2.0
/* Writes a comparison in GitHub's and GitLab's Markdown: the answer, then the rest folded away. */
#include <stdlib.h>
#include <string.h>

#include "analysis/limit.h"
#include "analysis/words.h"
#include "markdown.h"
#include "util/text.h"

/* Writes @before and @after as they are, and @text so that it can be no markup. */
static void put(FILE *file, const char *before, const char *text, const char *after)
{
	char *visible = text_escape(text);

	fputs(before, file);
	for (const char *at = visible; *at; at++) {
		if (strchr("\\`*_[]<>|~&#$", *at))
			fputc('\\', file);
		fputc(*at, file);
		/* A word joiner keeps a name from mentioning somebody, and an address from linking. */
		if (*at == '@' || (*at == ':' && at[1] == '/'))
			fputs("&#8288;", file);
	}
	fputs(after, file);
	free(visible);
}

static void put_sentences(FILE *file, const char *before, const struct sentences *sentences)
{
	for (size_t i = 0; i < sentences->count; i++)
		put(file, before, sentences->text[i], "\n");
}

static void begin_table(FILE *file, const char *heading)
{
	put(file, "\n| ", heading, " | A | B | Change | Verdict |\n|---|--:|--:|--:|---|\n");
}

static void put_change(FILE *file, const struct change *change)
{
	char *label = words_label(change);

	put(file, "| ", label, "");
	for (int side = 0; side < NR_SIDES; side++)
		put(file, " | ", words_cell(change, side).text, "");
	put(file, " | ", words_relative(change, change->basis).text, "");
	put(file, " | ", words_verdict(change).text, " |\n");
	free(label);
}

static void put_all_changes(FILE *file, const struct comparison *comparison)
{
	const char *section = NULL;

	fputs("\n<details><summary>All figures</summary>\n", file);
	for (size_t i = 0; i < comparison->nr_changes; i++) {
		const struct change *change = &comparison->changes[i];

		if (!change->section)
			continue;
		if (change->section != section)
			begin_table(file, change->section);
		section = change->section;
		put_change(file, change);
	}
	fputs("\n</details>\n", file);
}

void markdown_comparison(FILE *file, const struct comparison *comparison)
{
	fprintf(file, "### invpkg compare%s\n\n",
		!comparison->nr_checks ? "" : gate_passed(comparison) ? ": passed" : ": failed");
	for (size_t i = 0; i < comparison->nr_checks; i++)
		put(file, comparison->checks[i].passed ? "- Passed: " : "- **Failed:** ",
		    comparison->checks[i].text, "\n");
	for (int side = 0; side < NR_SIDES; side++) {
		char *text = words_side(comparison->side[side]);

		put(file, side == BEFORE ? "- A: " : "- B: ", text, "\n");
		free(text);
	}
	put_sentences(file, "\n", &comparison->findings);
	put_sentences(file, "\n> ", &comparison->warnings);
	if (comparison->nr_movers)
		begin_table(file, "Moved most");
	for (size_t i = 0; i < comparison->nr_movers; i++)
		put_change(file, comparison->movers[i]);
	put_all_changes(file, comparison);
}
