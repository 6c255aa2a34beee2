// SPDX-License-Identifier: GPL-2.0
/*
 * Counts a known frame, which a child process draws. The module's self-check runs no
 * shaders, so only this checks the tiler's, the cores' and the memory's counters.
 */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doctor_frame.h"
#include "source/host.h"
#include "source/source.h"
#include "util/text.h"

#define PIXELS		(FRAME_SIDE * FRAME_SIDE)
/* This is for Mesa to start and compile two shaders on the slowest board. */
#define PATIENCE_MS	60000
#define MESSAGE_LEN	128

static const struct expectation {
	/* A metric, or the first of two events that the GPU has. */
	const char *title, *name, *other_name;
	double least, most;
} expectations[] = {
	{ "triangles", "gpu.triangles", "gpu.ti_triangles", FRAME_TRIANGLES, FRAME_TRIANGLES },
	{ "pixels", "pixels", NULL, PIXELS, PIXELS },
	/* Warps that are not full count as full. */
	{ "fragments", "fragments", NULL, PIXELS, 2 * PIXELS },
	{ "tiler cycles", "tiler_cycles", NULL, 1, INFINITY },
	{ "core cycles", "execution_core_cycles", NULL, 1, INFINITY },
	{ "arithmetic cycles", "arithmetic_cycles", NULL, 1, INFINITY },
	/* The frame may be compressed, or found unchanged and not written at all. */
	{ "bytes read", "external_read_bytes", NULL, 1, INFINITY },
};

/* Each message from the child is why it cannot draw, or else an empty string. */
static void serve(int channel)
{
	const char *obstacle = frame_prepare() ?: "";
	char request;

	while (send(channel, obstacle, strlen(obstacle) + 1, MSG_NOSIGNAL) > 0 && !*obstacle &&
	       recv(channel, &request, 1, 0) == 1)
		frame_draw();
	_exit(0);
}

/* Returns false, with the reason in @message, unless the child has drawn. */
static bool await_frame(int channel, char message[MESSAGE_LEN])
{
	struct pollfd answer = { .fd = channel, .events = POLLIN };

	memset(message, 0, MESSAGE_LEN);
	if (poll(&answer, 1, PATIENCE_MS) != 1 || recv(channel, message, MESSAGE_LEN - 1, 0) <= 0)
		snprintf(message, MESSAGE_LEN, "Mesa crashed or hung");
	return !*message;
}

static struct figure read_figure(const struct expectation *expected, const struct counts *counts)
{
	const struct metric *metric = plan_find_metric(counts->plan, expected->name);
	const struct event *event = plan_find_event(counts->plan, expected->name);

	if (metric)
		return metric_evaluate(metric, counts, CORE_ALL);
	if (!event)
		return figure_absent("the gpu report lacks it");
	if (event->absent)
		event = plan_find_event(counts->plan, expected->other_name);
	return counts_read(counts, event, CORE_ALL);
}

static const char *judge(const struct counts *counts, char **detail)
{
	const char *status = "ok";

	for (size_t i = 0; i < ARRAY_SIZE(expectations); i++) {
		const struct expectation *expected = &expectations[i];
		struct figure figure = read_figure(expected, counts);

		if (figure.absent || figure.coverage < 1) {
			append(detail, "; ", "%s not fully counted: %s", expected->title,
			       figure.absent ?: "the GPU was shared, or counts were lost");
			return strcmp(status, "ok") ? status : "skipped";
		}
		append(detail, ", ", "%.0f %s", figure.value, expected->title);
		if (figure.impossible)
			append(detail, " ", "(%s)", figure.impossible);
		else if (figure.value < expected->least)
			append(detail, " ", "(should be at least %.0f)", expected->least);
		else if (figure.value > expected->most)
			append(detail, " ", "(should be at most %.0f)", expected->most);
		else
			continue;
		status = "failed";
	}
	return status;
}

static const char *count_frame(pid_t child, int channel, char **detail)
{
	struct target target = { .ids = { child }, .nr_ids = 1 };
	const char *status = "failed";
	char message[MESSAGE_LEN];
	struct source *source;
	struct plan *plan;
	struct host host;

	host_open(&host);
	plan = plan_new(&host.machine);
	if (plan_add_events(plan, "gpu.triangles,gpu.ti_triangles") || plan_add_reports(plan, "gpu") ||
	    plan_pack(plan))
		fatal("%s", error_message());
	target_prepare(&target);
	source = source_open(&host, &target, &(struct source_config){ .plan = plan });
	target_start(&target);
	send(channel, "", 1, MSG_NOSIGNAL);
	if (await_frame(channel, message)) {
		source_read(source);
		status = judge(source->total, detail);
	} else {
		*detail = xstrdup(message);
	}
	source_close(source);
	plan_free(plan);
	host_close(&host);
	return status;
}

const char *check_known_frame(char **detail)
{
	const char *status = "skipped";
	char message[MESSAGE_LEN];
	int channel[2];
	pid_t child;

	*detail = NULL;
	/* Mesa must not find our output in a buffer, and write it a second time as it exits. */
	fflush(NULL);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel))
		fatal("cannot make a socket pair: %m");
	child = fork();
	if (child < 0)
		fatal("cannot start a process: %m");
	close(channel[!!child]);
	if (!child)
		serve(channel[1]);
	if (await_frame(channel[0], message))
		status = count_frame(child, channel[0], detail);
	else
		*detail = xstrdup(message);
	close(channel[0]);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	return status;
}
