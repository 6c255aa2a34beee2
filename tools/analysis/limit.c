// SPDX-License-Identifier: GPL-2.0
/* Holds the figures of a comparison against limits, and says in a sentence how each did. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "limit.h"
#include "metrics/failure.h"
#include "words.h"

struct limit limit_parse(const char *option, const char *text, int direction)
{
	/* An event's name may hold an equals sign too. */
	const char *equals = strrchr(text, '=');
	struct limit limit = { .direction = direction };
	char *end = NULL;

	if (equals && equals != text)
		limit.percent = strtod(equals + 1, &end);
	if (!end || end == equals + 1 || end[*end == '%'] || !isfinite(limit.percent))
		usage_error("%s takes FIGURE=PERCENT, as in instructions=2.5, not '%s'", option, text);
	/* People write the limit on a fall with either sign. */
	if (direction < 0)
		limit.percent = fabs(limit.percent);
	if (limit.percent < 0)
		usage_error("%s limits a rise, so its percentage cannot be negative", option);
	limit.figure = xasprintf("%.*s", (int)(equals - text), text);
	return limit;
}

/* Takes @text over. */
static void add_check(struct comparison *comparison, bool passed, char *text)
{
	*ARRAY_APPEND(comparison->checks, comparison->nr_checks) = (struct check){ passed, text };
}

/* Returns why @change cannot be held against any limit, or NULL. */
static const char *find_unsound(const struct change *change)
{
	const struct measure *a = &change->side[BEFORE], *b = &change->side[AFTER];

	if (change->verdict == VERDICT_WITHHELD && change->doubt == DOUBT_FAILURE)
		return "a run went wrong";
	if (a->text || b->text)
		return "it is a word, not a number";
	if (change->verdict == VERDICT_ABSENT)
		return a->absent ?: b->absent ?: "it is absent";
	if (a->coverage == 0 || b->coverage == 0)
		return "it was not counted";
	return a->impossible || b->impossible ? "it cannot be true" : NULL;
}

/* A GPU's amounts are never scaled, so a fall in coverage would hide a rise in work. */
static double whole_value(const struct change *change, int side)
{
	double value = change_value(change, side);

	return change->of_gpu && change->amount ? value / change->side[side].coverage : value;
}

static char *describe_move(double before, double after)
{
	if (before == after)
		return xstrdup("did not move");
	if (before == 0)
		return xasprintf("%s from 0", after > 0 ? "rose" : "fell");
	return xasprintf("%s by %.1f%%", after > before ? "rose" : "fell",
			 100 * fabs((after - before) / before));
}

static void check_number(const struct limit *limit, struct comparison *comparison,
			 const struct change *change, const char *name)
{
	double before = whole_value(change, BEFORE), after = whole_value(change, AFTER);
	double excess = limit->direction * (after - before) - limit->percent / 100 * fabs(before);
	/* The last term keeps rounding from failing a figure that is exactly at its limit. */
	bool passed = excess <= change_margin(comparison, change) + 1e-12 * fabs(before);
	char *move = describe_move(before, after), *text;

	text = xasprintf("%s%s %s (%s to %s); it may %s by %g%%.", name, basis_suffixes[change->basis],
			 move, words_number(before, change->unit).text,
			 words_number(after, change->unit).text,
			 limit->direction > 0 ? "rise" : "fall", limit->percent);
	if (passed && excess > 1e-12 * fabs(before))
		append(&text, " ", "The excess is within the spread.");
	if (!passed && change->verdict == VERDICT_WITHHELD)
		append(&text, " ", "The %s may be the cause.", doubt_names[change->doubt]);
	add_check(comparison, passed, text);
	free(move);
}

static void check_change(const struct limit *limit, struct comparison *comparison,
			 const struct change *change)
{
	const char *unsound = find_unsound(change);
	char *name = xstrdup(change->name);

	if (change->core_type)
		append(&name, " on ", "%s", change->core_type);
	if (unsound)
		add_check(comparison, false, xasprintf("%s cannot be judged: %s.", name, unsound));
	else
		check_number(limit, comparison, change, name);
	free(name);
}

void limit_check(const struct limit *limit, struct comparison *comparison)
{
	struct nearest nearest = { .typed = limit->figure };
	size_t nr_before = comparison->nr_checks;

	for (size_t i = 0; i < comparison->nr_changes; i++) {
		const struct change *change = &comparison->changes[i];

		/* A function is listed only if it changed, so it would fail whenever it did not. */
		if (change->kind == CHANGE_FUNCTION)
			continue;
		if (strcasecmp(change->name, limit->figure) == 0)
			check_change(limit, comparison, change);
		nearest_offer(&nearest, "", change->name);
	}
	if (comparison->nr_checks > nr_before)
		return;
	failure_unknown("figure", &nearest);
	add_check(comparison, false, xasprintf("%s is not in both results: %s", limit->figure,
					       error_message()));
}

bool gate_passed(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_checks; i++)
		if (!comparison->checks[i].passed)
			return false;
	return true;
}
