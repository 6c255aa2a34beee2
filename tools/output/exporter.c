// SPDX-License-Identifier: GPL-2.0
/* The Prometheus exporter: sums the counts of all processes by name, once or as a service. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exporter.h"
#include "prometheus.h"
#include "source/cgroups.h"
#include "source/source.h"
#include "util/text.h"

struct exporter {
	const struct exporter_config *config;
	struct host host;
	struct target target;
	struct source *source;
	struct label_sums sums;
	/* Whether it has tried to write its file, and the errno of the last try or 0. */
	bool started;
	int write_error;
};

static const char *name_of(const struct exporter *exporter, const struct invpkg_row *row)
{
	if (row->kind != INVPKG_ROW_PROCESS)
		return row->kind == INVPKG_ROW_EXITED ? "(exited)" : LABEL_OTHER;
	/* Workers rename themselves for each job, and would use up the limit on names. */
	if (row->flags & INVPKG_ROW_KERNEL)
		return "(kernel)";
	if (exporter->config->by_cgroup)
		return cgroup_path(row->cgroup);
	/* To Prometheus, an empty label is no label. */
	return row->comm[0] ? row->comm : "(unnamed)";
}

static void add_gain(struct task *task, const struct counts *gain, void *data)
{
	const struct invpkg_row *row = &task->row;
	struct exporter *exporter = data;
	/* Two names that read alike must be one series. */
	char *name = text_escape(name_of(exporter, row));

	label_sums_add(&exporter->sums, name, gain,
		       row->kind == INVPKG_ROW_PROCESS && row->flags & INVPKG_ROW_FINAL);
	free(name);
}

static void begin(struct exporter *exporter, bool from_load)
{
	struct source_config config = { .from_load = from_load, .changed = add_gain, .data = exporter };

	exporter->source = source_open(&exporter->host, &exporter->target, &config);
	label_sums_init(&exporter->sums, exporter->source->plan, exporter->config->max_names);
	if (exporter->source->exits_error)
		fatal("cannot follow the processes that exit: %s",
		      strerror(exporter->source->exits_error));
}

static void end(struct exporter *exporter)
{
	label_sums_free(&exporter->sums);
	source_close(exporter->source);
}

static void update_sums(struct exporter *exporter)
{
	label_sums_settle(&exporter->sums, source_read(exporter->source));
}

static void write_sums(struct exporter *exporter, FILE *file)
{
	prometheus_write(file, &exporter->sums, exporter->config->by_cgroup ? "cgroup" : "comm",
			 exporter->source->lost_exits);
}

static void open_host(struct exporter *exporter)
{
	host_open(&exporter->host);
	if (!(exporter->host.info.flags & INVPKG_INFO_PRIVILEGED))
		fatal("--prometheus needs CAP_PERFMON, to see every process and its exit");
}

void exporter_print(const struct exporter_config *config, FILE *file)
{
	struct exporter exporter = { .config = config, .target.all = true };

	open_host(&exporter);
	begin(&exporter, true);
	update_sums(&exporter);
	write_sums(&exporter, file);
	end(&exporter);
	host_close(&exporter.host);
}

/* A collector must never see half a file. It reads only names that end in ".prom". */
static int replace(struct exporter *exporter, const char *path)
{
	char *temporary = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC), error = fd < 0 ? errno : 0;
	mode_t mask = umask(0);
	FILE *file;

	umask(mask);
	if (!error) {
		file = fdopen(fd, "w");
		if (!file)
			fatal("out of memory");
		write_sums(exporter, file);
		if (fflush(file) || ferror(file) || fchmod(fd, 0666 & ~mask))
			error = errno ?: EIO;
		if (fclose(file) || (!error && rename(temporary, path)))
			error = errno;
		if (error)
			unlink(temporary);
	}
	free(temporary);
	return error;
}

/*
 * The sums are only in memory, so a fault of the disk is waited out, and told
 * once. At the start, any fault but a lack of room is a mistake in @path.
 */
static void publish(struct exporter *exporter, const char *path)
{
	int error = replace(exporter, path);

	if (error && !exporter->started && error != ENOSPC && error != EDQUOT)
		fatal("cannot write beside %s: %s", path, strerror(error));
	if (error && error != exporter->write_error)
		notice("cannot write %s: %s; still counting", path, strerror(error));
	if (!error && exporter->write_error)
		notice("%s is current again", path);
	exporter->write_error = error;
	exporter->started = true;
}

/* Renaming would destroy a device, a link or somebody's data. */
static void check_replaceable(const char *path)
{
	static const char ours[] = "# HELP invpkg_";
	char start[sizeof(ours)] = "";
	struct stat status;
	FILE *file;

	if (lstat(path, &status))
		return;
	file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	if (!file || (fgets(start, sizeof(start), file) && strcmp(start, ours) != 0))
		fatal("%s exists, and is not a file that this exporter wrote", path);
	fclose(file);
}

void exporter_serve(const struct exporter_config *config, const char *path)
{
	struct exporter exporter = { .config = config, .target.all = true };
	bool stop = false;

	/* A limit on file size is then an error, like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	check_replaceable(path);
	open_host(&exporter);
	target_prepare(&exporter.target);
	begin(&exporter, false);
	for (;;) {
		if (host_refresh(&exporter.host)) {
			notice("the base set or the cores changed, so the counters start again");
			end(&exporter);
			begin(&exporter, false);
		}
		update_sums(&exporter);
		publish(&exporter, path);
		if (stop)
			break;
		stop = source_wait(exporter.source, NULL, 0,
				   now_ns() + config->interval_ns) == TARGET_ENDED;
	}
	end(&exporter);
	host_close(&exporter.host);
}
