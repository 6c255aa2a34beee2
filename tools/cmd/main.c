// SPDX-License-Identifier: GPL-2.0
/* Finds the subcommand that the first argument names, and runs it. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "output/output.h"
#include "source/target.h"
#include "util/util.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "stat",    cmd_stat,    "Count a command, a process or everything" },
	{ "ps",      cmd_ps,      "Show the counters of every process" },
	{ "top",     cmd_top,     "Show them live" },
	{ "watch",   cmd_watch,   "Print a line for each process as it exits" },
	{ "record",  cmd_record,  "Record timelines and samples to a file" },
	{ "report",  cmd_report,  "Explain a recording by thread, region, function or line" },
	{ "history", cmd_history, "Keep a history, or say who used the machine at some time" },
	{ "compare", cmd_compare, "Set two results side by side" },
	{ "export",  cmd_export,  "Write Prometheus text, a trace or folded stacks" },
	{ "list",    cmd_list,    "Show what can be counted" },
	{ "explain", cmd_explain, "Say what an event, a metric or a report means" },
	{ "doctor",  cmd_doctor,  "Say why counting does not work here" },
};

static void usage(FILE *file)
{
	fputs("Usage: invpkg COMMAND [OPTION...]\n"
	      "CPU and GPU performance counters for every process.\n\n", file);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(file, "  %-9s %s\n", commands[i].name, commands[i].summary);
	fputs("\n\"invpkg COMMAND --help\" lists a command's options. To begin:\n\n"
	      "  sudo invpkg stat -- ls\n", file);
}

static int run(const char *name, int argc, char **argv)
{
	static char title[32];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(name, commands[i].name) != 0)
			continue;
		snprintf(title, sizeof(title), "invpkg %s", name);
		argv[0] = title;
		return target_exit(commands[i].run(argc, argv));
	}
	usage_error("'%s' is not a command; \"invpkg --help\" lists them", name);
}

static bool is_option(const char *argument, const char *letter, const char *word)
{
	return !strcmp(argument, letter) || !strcmp(argument, word) || !strcmp(argument, word + 2);
}

int main(int argc, char **argv)
{
	bool help;

	/* Only for the width of characters: numbers look the same everywhere. */
	setlocale(LC_CTYPE, "");

	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	help = is_option(argv[1], "-h", "--help");
	if (help && argc > 2)
		return run(argv[2], 2, (char *[]){ NULL, "--help", NULL });
	if (!help && !is_option(argv[1], "-V", "--version"))
		return run(argv[1], argc - 1, argv + 1);

	if (help)
		usage(stdout);
	else
		puts("invpkg " INVPKG_VERSION);
	output_close(&(struct output){ .file = stdout });
	return EXIT_SUCCESS;
}
