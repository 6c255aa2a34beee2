// SPDX-License-Identifier: GPL-2.0
/* Runs the steps of a comparison in order, and frees its results. */
#include <stdlib.h>

#include "comparison.h"
#include "metrics/whole_gpu.h"

enum basis sides_basis(const struct side *before, const struct side *after)
{
	if (before->framed && after->framed)
		return PER_FRAME;
	return before->whole && after->whole ? PER_RUN : PER_SECOND;
}

static void side_to_whole_gpu(struct side *side)
{
	for (unsigned int i = 0; i < side->nr_runs; i++)
		counts_to_whole_gpu(side->runs[i].counts);
	counts_to_whole_gpu(side->sum.counts);
	if (side->framed)
		counts_to_whole_gpu(side->framed);
}

struct comparison *comparison_new(struct side *before, struct side *after, enum basis basis)
{
	struct comparison *comparison = xcalloc(1, sizeof(*comparison));
	char *unshared = sides_unshared_events(before, after);

	comparison->side[BEFORE] = before;
	comparison->side[AFTER] = after;
	comparison->basis = basis;
	if (counts_need_whole_gpu(before->sum.counts) || counts_need_whole_gpu(after->sum.counts)) {
		side_to_whole_gpu(before);
		side_to_whole_gpu(after);
		*ARRAY_APPEND(comparison->warnings.text, comparison->warnings.count) =
			xstrdup(WHOLE_GPU_NOTE);
	}
	list_changes(comparison);
	list_functions(comparison);
	judge_changes(comparison);
	find_stall(comparison);
	write_findings(comparison);
	if (unshared)
		*ARRAY_APPEND(comparison->warnings.text, comparison->warnings.count) = unshared;
	return comparison;
}

static void sentences_free(struct sentences *sentences)
{
	for (size_t i = 0; i < sentences->count; i++)
		free(sentences->text[i]);
	free(sentences->text);
}

void comparison_free(struct comparison *comparison)
{
	sentences_free(&comparison->findings);
	sentences_free(&comparison->warnings);
	for (int side = 0; side < NR_SIDES; side++)
		free(comparison->stall.side[side].stretches);
	for (size_t i = 0; i < comparison->nr_changes; i++)
		free(comparison->changes[i].title);
	free(comparison->changes);
	for (size_t i = 0; i < comparison->nr_checks; i++)
		free(comparison->checks[i].text);
	free(comparison->checks);
	free(comparison);
}
