// SPDX-License-Identifier: GPL-2.0
/* invpkg compare: what changed between two results. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/limit.h"
#include "analysis/words.h"
#include "commands.h"
#include "capture/input.h"
#include "options.h"
#include "output/comparison.h"
#include "output/html/html.h"
#include "output/markdown.h"
#include "util/progress.h"

#define EXIT_GATE_FAILED	3

enum {
	OPTION_HTML = 0x200,
	OPTION_MARKDOWN,
	OPTION_PER,
	OPTION_IGNORE_FAILURE,
	OPTION_FAIL_ABOVE,
	OPTION_FAIL_BELOW,
};

struct compare_options {
	struct output output;
	struct selection selection;
	const char *names[NR_SIDES], *symbols;
	/* This is NR_BASES unless the user chose a basis. */
	enum basis basis;
	struct limit *limits;
	size_t nr_limits;
	bool html, markdown, ignore_failure;
};

static enum basis parse_basis(const char *text)
{
	for (int basis = 0; basis < NR_BASES; basis++)
		if (strcasecmp(text, basis_names[basis]) == 0)
			return basis;
	usage_error("--per takes run, second or frame, not '%s'", text);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct compare_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->output;
		state->child_inputs[1] = &options->selection;
		state->child_inputs[2] = &options->symbols;
		return 0;
	case OPTION_HTML:
		options->html = true;
		return 0;
	case OPTION_MARKDOWN:
		options->markdown = true;
		return 0;
	case OPTION_FAIL_ABOVE:
		*ARRAY_APPEND(options->limits, options->nr_limits) = limit_parse("--fail-above", argument, 1);
		return 0;
	case OPTION_FAIL_BELOW:
		*ARRAY_APPEND(options->limits, options->nr_limits) = limit_parse("--fail-below", argument, -1);
		return 0;
	case OPTION_IGNORE_FAILURE:
		options->ignore_failure = true;
		return 0;
	case OPTION_PER:
		options->basis = parse_basis(argument);
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num >= NR_SIDES)
			usage_error("compare takes two files, and '%s' is a third", argument);
		options->names[state->arg_num] = argument;
		return 0;
	case ARGP_KEY_END:
		if (!options->names[AFTER])
			usage_error("name two recordings, or two results of 'invpkg stat --json'");
		if (options->html + options->markdown + (options->output.format != OUTPUT_TABLE) > 1)
			usage_error("choose one of --html, --markdown, --json and --csv");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "html", .key = OPTION_HTML, .doc = "Write one self-contained page" },
		{ .name = "markdown", .key = OPTION_MARKDOWN, .doc = "Write a comment for a pull request" },
		{ .name = "fail-above", .key = OPTION_FAIL_ABOVE, .arg = "FIGURE=PERCENT",
		  .doc = "Exit with 3 if the figure rose by more" },
		{ .name = "fail-below", .key = OPTION_FAIL_BELOW, .arg = "FIGURE=PERCENT",
		  .doc = "Exit with 3 if the figure fell by more" },
		{ .name = "per", .key = OPTION_PER, .arg = "BASIS",
		  .doc = "Judge amounts per run, second or frame" },
		{ .name = "ignore-failure", .key = OPTION_IGNORE_FAILURE,
		  .doc = "Give verdicts although a run failed" },
		{}
	},
	.parser = parse_option,
	.args_doc = "A B",
	.doc = "Say what changed between two recordings, windows (game.db@1s-2s) or results of stat --json.",
	.children = (const struct argp_child[]){
		{ .argp = &output_argp }, { .argp = &reports_argp }, { .argp = &symbols_argp }, {}
	},
};

static void open_sides(struct compare_options *options, struct side sides[NR_SIDES])
{
	char *mismatch;

	for (int i = 0; i < NR_SIDES; i++) {
		side_open(&sides[i], options->names[i], options->selection.reports);
		if (sides[i].capture)
			sides[i].capture->symbols = options->symbols;
		sides[i].ignore_failure = options->ignore_failure;
		input_protect(sides[i].path, options->output.path);
		if (options->basis == PER_FRAME && !sides[i].framed)
			fatal("%s has too few regions named \"frame\"", options->names[i]);
	}
	mismatch = sides_mismatch(&sides[BEFORE], &sides[AFTER]);
	if (mismatch)
		fatal("cannot compare: %s", mismatch);
	if (options->basis == NR_BASES)
		options->basis = sides_basis(&sides[BEFORE], &sides[AFTER]);
}

/* A build's log must name what failed, wherever the comparison itself went. */
static void log_failures(const struct compare_options *options, const struct comparison *comparison)
{
	if (options->output.format == OUTPUT_TABLE && !options->output.path && isatty(STDOUT_FILENO) &&
	    !options->html && !options->markdown)
		return;
	for (size_t i = 0; i < comparison->nr_checks; i++) {
		char *text = words_check(&comparison->checks[i]);

		if (!comparison->checks[i].passed)
			notice("%s", text);
		free(text);
	}
}

int cmd_compare(int argc, char **argv)
{
	struct compare_options options = { .basis = NR_BASES };
	struct comparison *comparison;
	struct side sides[NR_SIDES];
	int status;

	parse_options(&argp, argc, argv, &options);
	open_sides(&options, sides);
	comparison = comparison_new(&sides[BEFORE], &sides[AFTER], options.basis);
	progress_end();
	for (size_t i = 0; i < options.nr_limits; i++) {
		limit_check(&options.limits[i], comparison);
		free(options.limits[i].figure);
	}
	free(options.limits);
	status = gate_passed(comparison) ? EXIT_SUCCESS : EXIT_GATE_FAILED;

	options.output.no_pager |= options.html;
	output_open_paged(&options.output);
	if (options.html)
		html_comparison(options.output.file, comparison);
	else if (options.markdown)
		markdown_comparison(options.output.file, comparison);
	else
		comparison_print(&options.output, comparison);
	output_close(&options.output);
	log_failures(&options, comparison);

	comparison_free(comparison);
	side_close(&sides[BEFORE]);
	side_close(&sides[AFTER]);
	return status;
}
