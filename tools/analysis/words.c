// SPDX-License-Identifier: GPL-2.0
/* Puts the numbers, labels and verdicts of a comparison into words. */
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "util/text.h"
#include "words.h"

const char *const basis_names[NR_BASES] = { "run", "second", "frame" };
const char *const basis_suffixes[NR_BASES] = { "", " per second", " per frame" };
const char *const change_headings[NR_BASES] = { "change", "per second", "per frame" };

const char *const doubt_names[NR_DOUBTS] = {
	[DOUBT_COVERAGE] = "coverage",
	[DOUBT_GPU_CLOCK] = "GPU clock",
	[DOUBT_CPU_CLOCK] = "CPU clock",
	[DOUBT_CORE_TYPES] = "core types",
	[DOUBT_IMPOSSIBLE] = "cannot be true",
	[DOUBT_FAILURE] = "failed run",
};

const char *const verdict_names[] = {
	[VERDICT_ABSENT] = "absent",
	[VERDICT_SAME] = "same",
	[VERDICT_NOISE] = "within the spread",
	[VERDICT_WITHHELD] = "no verdict",
	[VERDICT_ROSE] = "rose",
	[VERDICT_FELL] = "fell",
	[VERDICT_CHANGED] = "changed",
};

static __printf(1, 2) struct words say(const char *format, ...)
{
	struct words words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof(words.text), format, arguments);
	va_end(arguments);
	return words;
}

/* Prints three significant digits of a number below 1000. */
static struct words digits(double value)
{
	if (value == floor(value) || fabs(value) >= 99.95)
		return say("%.0f", value);
	return say("%#.3g", value);
}

/* A unit that is a symbol follows the number, as in "500 MHz". A word goes in the title. */
static bool is_symbol(const char *unit)
{
	return *unit && strlen(unit) <= 2;
}

struct words words_number(double value, const char *unit)
{
	static const char *const prefixes[] = { "", " k", " M", " G", " T", " P", " E" };
	static const char *const times[] = { "ns", "us", "ms", "s" };
	bool is_time = strcmp(unit, "ns") == 0;
	size_t power = 0, end = is_time ? ARRAY_SIZE(times) : ARRAY_SIZE(prefixes);

	if (strcmp(unit, "%") == 0)
		return say("%s%%", digits(value).text);
	for (; fabs(value) >= 999.5 && power + 1 < end; power++)
		value /= 1000;
	if (is_time)
		return say("%s %s", digits(value).text, times[power]);
	if (!is_symbol(unit))
		return say("%s%s", digits(value).text, prefixes[power]);
	return say("%s%s%s", digits(value).text, power ? prefixes[power] : " ", unit);
}

struct words words_measure(const struct change *change, int side)
{
	const struct measure *measure = &change->side[side];
	const char *mark = measure->impossible ? "!" : "";

	if (measure->text)
		return say("%s%s", measure->text, mark);
	if (isnan(change_value(change, side)))
		return say("absent");
	return say("%s%s%s", measure->estimate ? "~" : "",
		   words_number(change_value(change, side), change->unit).text, mark);
}

struct words words_cell(const struct change *change, int side)
{
	const struct measure *measure = &change->side[side];
	/* As in stat, this is the standard error: that of the mean, or of taking turns. */
	double error = fmax(measure->stddev[change->basis] / sqrt(measure->nr_runs),
			    measure->error[change->basis] > 0 ? measure->error[change->basis] : NAN);
	double spread = 100 * error / fabs(change_value(change, side));

	return say("%s%s", words_measure(change, side).text,
		   isfinite(spread) ? say(" +-%.1f%%", spread).text : "");
}

char *words_label(const struct change *change)
{
	static const char *const per[NR_BASES] = { "", "/s", "/frame" };
	bool plain = is_symbol(change->unit) || strchr(change->unit, '/') ||
		     strcasestr(change->title, change->unit);

	if (plain)
		return xasprintf("%s%s", change->title, per[change->basis]);
	return xasprintf("%s, %s%s", change->title, change->unit, per[change->basis]);
}

char *words_side(const struct side *side)
{
	return xasprintf("%s, %s%s%s%s%s", side->label,
			 words_number((double)side->sum.elapsed_ns / side->nr_runs, "ns").text,
			 side->nr_runs > 1 ? say(", mean of %u runs", side->nr_runs).text : "",
			 side->framed ? say(", %llu frame%s", (unsigned long long)side->frames.count,
					    text_plural(side->frames.count)).text : "",
			 *side->target ? ": " : "", side->target);
}

char *words_check(const struct check *check)
{
	return xasprintf("%s: %s", check->passed ? "Passed" : "FAILED", check->text);
}

struct words words_relative(const struct change *change, enum basis basis)
{
	double relative = change_relative(change, basis);

	if (isnan(relative))
		return (struct words){};
	if (isinf(relative))
		return say("from 0");
	return say(fabs(relative) < 10 ? "%+.1f%%" : "%+.0f%%", 100 * relative);
}

struct words words_verdict(const struct change *change)
{
	const char *name = verdict_names[change->verdict];
	const char *absent = change->side[BEFORE].absent ?: change->side[AFTER].absent;
	int better = change->metric ? change->metric->better : 0;

	if (change->verdict == VERDICT_ABSENT && absent)
		return say("%s", absent);
	if (change->verdict == VERDICT_WITHHELD)
		return say("%s: %s", name, doubt_names[change->doubt]);
	if (better && (change->verdict == VERDICT_ROSE || change->verdict == VERDICT_FELL))
		return say("%s: %s", name,
			   (better > 0) == (change->verdict == VERDICT_ROSE) ? "better" : "worse");
	return say("%s", name);
}
