// SPDX-License-Identifier: GPL-2.0
/* Chooses a pager as git does, and runs it. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pager.h"

/* A shell exits with this status if it cannot find the command. */
#define EXIT_NOT_FOUND	127

static bool is_taller_than_terminal(const char *text, size_t size)
{
	struct winsize terminal = {};
	size_t lines = 0;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	return terminal.ws_row && lines >= terminal.ws_row;
}

/* Returns whether the pager could be run. */
static bool run_pager(const char *command, const char *text, size_t size)
{
	FILE *pipe;
	int status;

	/* This leaves the text on the screen after the pager has ended. */
	setenv("LESS", "FRX", 0);
	/* NOLINTNEXTLINE(cert-env33-c): the variable holds a shell command, as it does for git */
	pipe = popen(command, "we");
	if (!pipe)
		return false;
	/* The user may leave the pager early, or press Ctrl-C in it. We still wait for its end. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	fwrite(text, 1, size, pipe);
	status = pclose(pipe);
	signal(SIGINT, SIG_DFL);
	return !WIFEXITED(status) || WEXITSTATUS(status) != EXIT_NOT_FOUND;
}

void pager_show(const char *text, size_t size)
{
	const char *command = getenv("INVPKG_PAGER") ?: getenv("PAGER") ?: "less 2> /dev/null";
	bool dumb = !strcmp(getenv("TERM") ?: "dumb", "dumb");

	if (dumb || !*command || !is_taller_than_terminal(text, size) ||
	    !run_pager(command, text, size))
		fwrite(text, 1, size, stdout);
}
