// SPDX-License-Identifier: GPL-2.0
/* invpkg history --record: reads the base set once a second, and gives it to the recorder. */
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/history/recorder.h"
#include "capture/history/socket.h"
#include "history.h"

#define DIRECTORY	"/var/lib/invpkg"

struct service {
	struct host host;
	struct target target;
	struct source *source;
	struct history_recorder *recorder;
	struct history_clock clock;
	int socket;
};

/* The counts are those of the reading's moment, and so the step must end there. */
static void read_counts(struct service *service)
{
	int64_t time_ns = (int64_t)source_read(service->source), late_ns;

	history_clock_read(&service->clock);
	late_ns = service->clock.monotonic_ns - time_ns;
	service->clock.monotonic_ns -= late_ns;
	service->clock.boot_ns -= late_ns;
	service->clock.date_ns -= late_ns;
}

static uint64_t step(struct service *service)
{
	read_counts(service);
	return recorder_step(service->recorder, &service->clock, service->source->lost_exits);
}

static void answer_readers(struct service *service)
{
	int fd = accept4(service->socket, NULL, NULL, SOCK_CLOEXEC);

	recorder_flush(service->recorder);
	if (fd >= 0)
		close(fd);
}

/* Returns true if the base set or the cores have changed, and false if we are to stop. */
static bool record_plan(struct service *service)
{
	struct source_config config = { .changed = recorder_gain, .data = service->recorder };
	struct pollfd reader = { .fd = service->socket, .events = POLLIN };
	enum target_event event;
	uint64_t deadline_ns;
	bool changed;

	service->source = source_open(&service->host, &service->target, &config);
	if (service->source->exits_error)
		fatal("cannot follow the processes that exit: %s",
		      strerror(service->source->exits_error));
	read_counts(service);
	recorder_start(service->recorder, service->source->plan, &service->clock);
	deadline_ns = service->clock.monotonic_ns + HISTORY_STEP_NS;
	do {
		event = source_wait(service->source, &reader, 1, deadline_ns);
		changed = event != TARGET_ENDED && host_refresh(&service->host);
		deadline_ns = step(service);
		if (event == TARGET_READY)
			answer_readers(service);
	} while (event != TARGET_ENDED && !changed);
	recorder_stop(service->recorder);
	source_close(service->source);
	return changed;
}

void history_record(const char *path, uint64_t max_size)
{
	struct service service = { .target.all = true };
	struct recorder_config config = {
		.path = path, .max_size = max_size, .sysfs = "/sys", .gpu = service.host.gpu.device,
	};

	/* A limit on file size is then an error, like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	host_open(&service.host);
	if (!(service.host.info.flags & INVPKG_INFO_PRIVILEGED))
		fatal("--record needs CAP_PERFMON, to see every process and its exit: run it under sudo");
	if (!strcmp(path, HISTORY_PATH))
		mkdir(DIRECTORY, 0700);
	target_prepare(&service.target);
	history_clock_read(&service.clock);
	service.recorder = recorder_open(&config, &service.clock);
	if (!service.recorder)
		fatal("%s", error_message());
	service.socket = history_listen(path);
	if (service.socket < 0)
		notice("cannot make a socket beside %s (%s), so readers will lag by up to %lld s", path,
		       strerror(-service.socket), HISTORY_COMMIT_NS / SECOND_NS);
	while (record_plan(&service))
		notice("the base set or the cores changed, and the history goes on with the new ones");
	history_stop_listening(path, service.socket);
	recorder_close(service.recorder);
	host_close(&service.host);
}
