// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/process.h"

int dev_open(void)
{
	int fd = open(INVPKG_DEVICE, O_RDONLY | O_CLOEXEC);

	must(fd >= 0);
	return fd;
}

struct invpkg_info dev_info(void)
{
	struct invpkg_info info;
	int fd = dev_open();

	must(!ioctl(fd, INVPKG_IOC_INFO, &info));
	close(fd);
	return info;
}

int dev_core_type(int cpu)
{
	struct invpkg_info info = dev_info();
	unsigned int type = 0;

	while (type < info.nr_core_types && !(info.core_types[type].cpus[cpu / 64] >> cpu % 64 & 1))
		type++;
	must(type < info.nr_core_types);
	return (int)type;
}

int dev_read(int fd, unsigned long command, pid_t pid, unsigned int flags, struct reading *reading)
{
	reading->size = 0;
	for (;;) {
		struct invpkg_read request = {
			.rows = (uintptr_t)reading->rows,
			.size = reading->room,
			.flags = flags,
			.pid = pid,
		};

		if (!ioctl(fd, command, &request)) {
			reading->size = request.size;
			reading->time_ns = request.time_ns;
			return 0;
		}
		if (errno != ENOSPC)
			return -errno;

		must(request.size > reading->room);
		free(reading->rows);
		reading->room = 2 * request.size;
		reading->rows = calloc(1, reading->room);
		must(reading->rows);
	}
}

int dev_read_base(pid_t pid, unsigned int flags, struct reading *reading)
{
	int fd = dev_open();
	int err = dev_read(fd, INVPKG_IOC_READ, pid, flags, reading);

	close(fd);
	return err;
}

void dev_session_prepare(struct dev_session *session, unsigned int target, pid_t pid,
			 const char *events)
{
	unsigned int count = 0, groups = 0, group = 0;

	memset(session, 0, sizeof(*session));
	while (*events) {
		int length = (int)strcspn(events, ",{}");

		if (length) {
			snprintf(session->events[count].name, INVPKG_NAME_LEN, "%.*s", length, events);
			session->events[count++].group = group;
		} else if (*events != ',') {
			group = *events == '{' ? ++groups : 0;
		}
		events += length ?: 1;
	}
	session->fd = -1;
	session->request.events = (uintptr_t)session->events;
	session->request.nr_events = count;
	session->request.target = target;
	session->request.pid = pid;
}

int dev_session_start(struct dev_session *session)
{
	int err;

	session->fd = dev_open();
	err = ioctl(session->fd, INVPKG_IOC_SESSION_OPEN, &session->request) ? -errno : 0;
	if (err)
		dev_session_close(session);
	return err;
}

int dev_session_open(struct dev_session *session, unsigned int target, pid_t pid,
		     const char *events)
{
	dev_session_prepare(session, target, pid, events);
	return dev_session_start(session);
}

void dev_session_close(struct dev_session *session)
{
	close(session->fd);
	free(session->reading.rows);
	session->fd = -1;
	session->reading = (struct reading){ 0 };
}

const struct reading *dev_session_rows(struct dev_session *session)
{
	must(!dev_read(session->fd, INVPKG_IOC_SESSION_READ, 0,
		       INVPKG_READ_THREADS | INVPKG_READ_SETTLE, &session->reading));
	return &session->reading;
}

const struct invpkg_row *dev_find(const struct reading *reading, unsigned int kind, pid_t id)
{
	for_each_row(row, reading)
		if (row->kind == kind && (kind == INVPKG_ROW_THREAD ? row->tid : row->pid) == id)
			return row;
	return NULL;
}

const struct invpkg_row *dev_row(const struct reading *reading, unsigned int kind, pid_t id)
{
	const struct invpkg_row *row = dev_find(reading, kind, id);

	if (!row)
		fprintf(stderr, "# no row of kind %u for %d\n", kind, id);
	must(row);
	return row;
}

unsigned int dev_count_rows(const struct reading *reading, unsigned int kind)
{
	unsigned int count = 0;

	for_each_row(row, reading)
		count += row->kind == kind;
	return count;
}

static void add_row(struct tally *tally, const struct invpkg_row *row, unsigned int event)
{
	for (unsigned int type = 0; type < row->nr_core_types; type++) {
		const struct invpkg_counts *counts = invpkg_row_counts(row, type);

		tally->run_ns += counts->run_ns;
		if (event < row->nr_events) {
			tally->value += counts->event[event].value;
			tally->counted_ns += counts->event[event].counted_ns;
		}
	}
}

struct tally tally_row(const struct invpkg_row *row, unsigned int event)
{
	struct tally tally = { 0 };

	add_row(&tally, row, event);
	return tally;
}

struct tally tally_all(const struct reading *reading, unsigned int event)
{
	struct tally tally = { 0 };

	for_each_row(row, reading)
		if (row->kind != INVPKG_ROW_THREAD)
			add_row(&tally, row, event);
	return tally;
}

struct tally tally_process(pid_t pid, unsigned int event)
{
	struct reading reading = { 0 };
	struct tally tally;

	must(!dev_read_base(pid, 0, &reading));
	tally = tally_row(dev_row(&reading, INVPKG_ROW_PROCESS, pid), event);
	free(reading.rows);
	return tally;
}
