/* SPDX-License-Identifier: GPL-2.0 */
/* A recipe is a report as its file gives it, before it is fitted to any hardware. */
#ifndef METRICS_RECIPE_H
#define METRICS_RECIPE_H

#include "datafile.h"
#include "formula.h"
#include "report.h"

#define RECIPE_MAX_CHOICES	16
#define RECIPE_MAX_ALIASES	8

/* One way to compute a metric, or one case of a verdict. */
struct choice {
	const struct formula *formula;
	unsigned int line;
	const char *text, *verdict;
	/* The models that it is for, between spaces; NULL for all. */
	const char *models;
	const char *note;
	/* Replaces @note when the value passes @limit. */
	const char *above;
	unsigned int limit;
	bool estimate;
	/* A case that is passed over where its formula has no value. */
	bool optional;
};

/* What a metric's value keeps to whenever its counts are right. */
struct bounds {
	/* Infinite unless the file gives them. */
	double least, most;
	/* It is a part of the metric at this index of the same file, or else -1. */
	int whole;
	/* It counts cycles of the GPU's clock, or is a part of a metric that does. */
	bool gpu_clock;
	/* What to say of a value that breaks each of them. */
	const char *below, *above, *above_whole, *above_clock;
};

struct recipe_metric {
	struct metric metric;
	/* Its formulas see the first @index metrics of @owner. */
	const struct recipe *owner;
	unsigned int index, line;
	struct choice *choices;
	const char **aliases;
	unsigned int nr_choices, nr_aliases;
	/* NULL if any value can be true. */
	struct bounds *bounds;
	/* Added to the reason when no formula applies. */
	const char *otherwise;
	/* Why a formula that divides by this metric is absent while it is 0, or NULL. */
	const char *zero;
	/* Why it is absent while a divisor of its own formula is 0 and has no @zero; or NULL. */
	const char *empty;
	/* A "define": other formulas use it, and it is not shown. */
	bool hidden;
	/* Left out where the hardware cannot supply it. */
	bool optional;
};

struct recipe {
	const char *name, *path, *title, *help, *footer;
	/* The same as a metric's @empty, for those that have none. */
	const char *empty;
	struct recipe_metric *metrics;
	unsigned int nr_metrics;
	/* It takes no counter when anything else is asked for. */
	bool passive;
};

const struct recipe *recipe_parse(struct arena **arena, const struct datafile *file);
/* @name is a report's name, or a path if it has a slash or ends in ".report". */
const struct recipe *recipe_load(struct arena **arena, const char *name);
bool recipe_is_path(const char *name);
/* Look among the first @nr metrics. */
const struct recipe_metric *recipe_find(const struct recipe *recipe, unsigned int nr,
					const char *name);

#endif
