/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A comparison holds what differs between two sides. Nothing here prints.
 *
 *	mismatch.c	whether they can be compared at all
 *	change.c	the figures, side by side
 *	functions.c	the same for sampled functions
 *	verdict.c	whether a change means anything
 *	stall.c		whether and when the GPU's core stalled
 *	findings.c	the same in sentences
 */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "side.h"
#include "summary.h"

enum { BEFORE, AFTER, NR_SIDES };

/* An amount is divided by runs, seconds or frames. A ratio has only PER_RUN. */
enum basis { PER_RUN, PER_SECOND, PER_FRAME, NR_BASES };

/* One side's figure, on each basis and with its spread over the runs. */
struct measure {
	/* Why there is no value, or NULL. */
	const char *absent;
	/* For a metric that is a word, such as the unit that bounds the work. */
	const char *text;
	/* Why the value, or that of one of the runs, cannot be true; or NULL. */
	const char *impossible;
	bool estimate;
	double coverage;
	/* NAN where unknown. The standard deviation is that of one run. */
	double value[NR_BASES], stddev[NR_BASES];
	unsigned int nr_runs;
	/* The standard error that taking turns gives each value, or 0. */
	double error[NR_BASES];
};

enum verdict {
	VERDICT_ABSENT,
	VERDICT_SAME,
	VERDICT_NOISE,		/* within the spread of the repeats */
	VERDICT_WITHHELD,	/* see change.doubt */
	VERDICT_ROSE,
	VERDICT_FELL,
	VERDICT_CHANGED,	/* one word became another */
};

/* A doubt is something other than the program that could have moved a figure. */
enum doubt {
	DOUBT_COVERAGE,
	DOUBT_GPU_CLOCK,
	DOUBT_CPU_CLOCK,
	DOUBT_CORE_TYPES,
	NR_SIZED_DOUBTS,
	/* The rest have no size, and rule out a verdict however large the change is. */
	DOUBT_IMPOSSIBLE = NR_SIZED_DOUBTS,
	DOUBT_FAILURE,
	NR_DOUBTS
};

enum change_kind { CHANGE_METRIC, CHANGE_COUNT, CHANGE_TIME, CHANGE_LEVEL, CHANGE_FUNCTION };

struct change {
	enum change_kind kind;
	/* Its key in JSON, and its name for people. */
	const char *name;
	char *title;
	const char *unit;
	/* The core type that it is confined to, or NULL. */
	const char *core_type;
	/* At most one of these is set, and it belongs to the plan of the side before. */
	const struct metric *metric;
	const struct event *event;
	/* The heading that it stands under for people; NULL hides it from them. */
	const char *section;
	/* It adds up over time. */
	bool amount;
	/* It rests on cycles or on time, and so on a clock. */
	bool timed;
	/* It describes the GPU, rather than the CPU or the system. */
	bool of_gpu;
	struct measure side[NR_SIDES];

	/* The verdict judges the values on this basis. */
	enum basis basis;
	enum verdict verdict;
	enum doubt doubt;
};

enum stall_verdict {
	STALL_NOT_ASKED,	/* the core's cycles did not rise */
	STALL_WITHHELD,
	STALL_EXPLAINED,	/* stall.unit accounts for the rise */
	STALL_FOUND,
};

struct stall {
	enum stall_verdict verdict;
	/* The core's cycles, and the unit that accounts for most of their rise. */
	const struct change *core, *unit;
	/* A unit that this GPU does not count, or NULL. */
	const struct change *uncounted;
	/* Each side's stalls, if both are recordings. */
	bool located;
	struct stalls side[NR_SIDES];
	/* What the core waited for in the side after. */
	struct figure cause;
};

struct sentences {
	char **text;
	size_t count;
};

/* How one figure did against a limit of limit.h. */
struct check {
	bool passed;
	char *text;
};

#define MAX_MOVERS	5

struct comparison {
	struct side *side[NR_SIDES];
	enum basis basis;
	struct change *changes;
	size_t nr_changes;
	const struct change *movers[MAX_MOVERS];
	size_t nr_movers;
	struct stall stall;
	struct sentences findings, warnings;
	struct check *checks;
	size_t nr_checks;
};

/* Why the sides cannot be compared, to be freed; or NULL. */
char *sides_mismatch(const struct side *before, const struct side *after);

/* A sentence on the events that only one side has, to be freed; or NULL. */
char *sides_unshared_events(const struct side *before, const struct side *after);
/* Chooses frames if both sides have them, else runs if both are whole, else seconds. */
enum basis sides_basis(const struct side *before, const struct side *after);

struct comparison *comparison_new(struct side *before, struct side *after, enum basis basis);
void comparison_free(struct comparison *comparison);

/* After over before, less 1: infinite if it rose from 0, and NAN if unknown. */
double change_relative(const struct change *change, enum basis basis);

static inline double change_value(const struct change *change, int side)
{
	return change->side[side].value[change->basis];
}

/* The steps of comparison_new(), in order. */
void list_changes(struct comparison *comparison);
void list_functions(struct comparison *comparison);
void judge_changes(struct comparison *comparison);
void find_stall(struct comparison *comparison);
void write_findings(struct comparison *comparison);

/* Appends a copy of @model with no values yet. It lasts until the next call. */
struct change *add_change(struct comparison *comparison, const struct change *model,
			  const char *title);

/* Whether @event counts cycles or time, as far as its name and unit tell. */
bool event_counts_time(const struct event *event);

/* How far apart chance alone could put the two values, by their spread and their errors. */
double change_margin(const struct comparison *comparison, const struct change *change);
/* By how much @doubt alone could move a figure, as the logarithm of a ratio. */
double doubt_size(const struct comparison *comparison, const struct change *change,
		  enum doubt doubt);

/* What an amount of @side is divided by for @basis, or NAN. */
double side_divisor(const struct side *side, enum basis basis);

static inline const struct capture_window *side_window(const struct side *side, enum basis basis)
{
	return basis == PER_FRAME ? &side->frames.window : &side->window;
}

#endif
