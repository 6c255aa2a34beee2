// SPDX-License-Identifier: GPL-2.0
/*
 * Names the code that a process makes at run time. By perf's convention its compiler lists
 * that in /tmp/perf-PID.map, as lines of "START SIZE NAME" with the numbers in hex.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/format/common.h"
#include "locator_private.h"

/* A file's times and a process's start are each rounded to a tick. */
#define CLOCK_SLACK_NS		(20 * NSEC_PER_MSEC)
#define START_TIME_FIELD	22

struct jit_location {
	uint64_t address;
	unsigned int id;
	/* The map has no times, so an address that it gives two names gets neither. */
	bool ambiguous;
	char *name;
};

struct jit_process {
	/* Its /tmp, or -1 once it has ended, and its pid as it sees that itself. */
	int directory;
	pid_t own_pid;
	/* Anyone can write to /tmp, and an earlier process with this pid may have. */
	uid_t owner;
	uint64_t born_ns;
	struct jit_location *locations;
	size_t nr_locations;
};

/* Returns the last line of /proc/PID/NAME that starts with @prefix, or NULL. free() it. */
static char *proc_line(pid_t pid, const char *name, const char *prefix)
{
	char *path = xasprintf("/proc/%d/%s", pid, name), *line = NULL, *found = NULL;
	FILE *file = fopen(path, "re");
	size_t room = 0;

	while (file && getline(&line, &room, file) > 0) {
		if (strncmp(line, prefix, strlen(prefix)) != 0)
			continue;
		free(found);
		found = xstrdup(line);
	}
	if (file)
		fclose(file);
	free(line);
	free(path);
	return found;
}

static void read_identity(struct jit_process *process, pid_t pid)
{
	char *pids = proc_line(pid, "status", "NSpid:\t"), *uids = proc_line(pid, "status", "Uid:\t");
	char *stat = proc_line(pid, "stat", ""), *field = stat ? strrchr(stat, ')') : NULL;

	if (pids)
		process->own_pid = (pid_t)strtol(strrchr(pids, '\t'), NULL, 10);
	if (uids)
		process->owner = strtoul(strrchr(uids, '\t'), NULL, 10);
	/* The name, which ends at the bracket, is the second field. */
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (field)
		process->born_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME) +
				   strtoull(field, NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	free(pids);
	free(uids);
	free(stat);
}

/* Returns the process's number. */
static unsigned int find_process(struct jit *jit, pid_t pid)
{
	unsigned int number = index_get(&jit->process_of, 0, pid);
	struct jit_process *process;
	char *path;

	if (number && jit->processes[number - 1].directory >= 0)
		return number;
	path = xasprintf("/proc/%d/root/tmp", pid);
	process = ARRAY_APPEND(jit->processes, jit->nr_processes);
	*process = (struct jit_process){
		.directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC),
		.own_pid = pid,
		.owner = geteuid(),
		.born_ns = clock_ns(CLOCK_REALTIME) - (now_ns() - jit->start_ns),
	};
	if (process->directory >= 0)
		read_identity(process, pid);
	else
		process->directory = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	free(path);
	index_set(&jit->process_of, 0, pid, jit->nr_processes);
	return jit->nr_processes;
}

unsigned int jit_location(struct locator *locator, pid_t pid, unsigned int module, uint64_t address)
{
	struct jit *jit = &locator->jit;
	unsigned int number = find_process(jit, pid), id = index_get(&jit->location_of, number, address);
	struct jit_process *process = &jit->processes[number - 1];

	if (id)
		return id;
	id = writer_location(locator->writer, module, address, 0);
	index_set(&jit->location_of, number, address, id);
	*ARRAY_APPEND(process->locations, process->nr_locations) = (struct jit_location){
		.address = address, .id = id,
	};
	return id;
}

static FILE *open_map(const struct jit_process *process)
{
	struct stat status;
	char name[32];
	int fd;

	snprintf(name, sizeof(name), "perf-%d.map", process->own_pid);
	/* Merely opening a device can have effects. */
	if (fstatat(process->directory, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode))
		return NULL;
	fd = openat(process->directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && (!status.st_uid || status.st_uid == process->owner) &&
	    timespec_ns(&status.st_mtim) + CLOCK_SLACK_NS >= process->born_ns)
		return fdopen(fd, "r");
	close(fd);
	return NULL;
}

static void take_line(struct jit_process *process, char *line)
{
	struct jit_location *location = process->locations, *end = location + process->nr_locations;
	uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
	char *name = line + strspn(line, " \t");

	name[strcspn(name, "\r\n")] = '\0';
	if (!start || name == line || !*name)
		return;
	location += count_up_to(location, process->nr_locations, sizeof(*location), start - 1);
	for (; location < end && location->address - start < size; location++) {
		if (location->name)
			location->ambiguous |= strcmp(location->name, name) != 0;
		else
			location->name = xstrdup(name);
	}
}

static void write_name(struct locator *locator, const struct jit_location *location)
{
	struct jit *jit = &locator->jit;
	unsigned int number = names_add(&jit->names, location->name);
	unsigned int function = index_get(&jit->function_of, 0, number);

	if (!jit->module)
		jit->module = writer_module(locator->writer, "[jit]", "");
	if (!function) {
		function = writer_function(locator->writer, jit->module, location->name);
		index_set(&jit->function_of, 0, number, function);
	}
	writer_relocate(locator->writer, location->id, jit->module, function);
}

static void finish_process(struct locator *locator, struct jit_process *process)
{
	FILE *map = process->directory >= 0 ? open_map(process) : NULL;
	/* A longer line comes in pieces, of which the first names the code and the rest is skipped. */
	char line[4096];

	sort_by_key(process->locations, process->nr_locations, sizeof(*process->locations));
	for (bool starts = true, ends; map && fgets(line, sizeof(line), map); starts = ends) {
		ends = strchr(line, '\n');
		if (starts)
			take_line(process, line);
	}
	for (size_t i = 0; i < process->nr_locations; i++) {
		if (process->locations[i].name && !process->locations[i].ambiguous)
			write_name(locator, &process->locations[i]);
		free(process->locations[i].name);
	}
	if (map)
		fclose(map);
	if (process->directory >= 0)
		close(process->directory);
	free(process->locations);
	*process = (struct jit_process){ .directory = -1 };
}

void jit_forget(struct locator *locator, pid_t pid)
{
	unsigned int number = index_get(&locator->jit.process_of, 0, pid);

	if (number)
		finish_process(locator, &locator->jit.processes[number - 1]);
}

void jit_finish(struct locator *locator)
{
	struct jit *jit = &locator->jit;

	for (unsigned int i = 0; i < jit->nr_processes; i++)
		finish_process(locator, &jit->processes[i]);
	free(jit->processes);
	names_free(&jit->names);
	index_free(&jit->process_of);
	index_free(&jit->location_of);
	index_free(&jit->function_of);
}
