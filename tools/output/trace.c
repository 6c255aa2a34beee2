// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a recording in the Trace Event Format, which Perfetto opens.
 *
 * A counter in this format holds its value until its next event and cannot be
 * absent. So it is written only when it changes, and goes to 0 both when its
 * process stops and when it has no value. A slice marks the second case.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "capture/input.h"
#include "json.h"
#include "trace.h"
#include "tracks.h"
#include "util/text.h"

/*
 * Made-up pids start above any real one. They stand for the board, for sums, and for a
 * process whose pid was reused.
 */
#define BOARD_PID	(1 << 22)

/* A period that was spent in one state is held here until it ends. */
struct period {
	enum activity activity;
	uint64_t start_ns;
};

struct process {
	int pid;
	uint64_t end_ns;
	struct period periods[2];
	/* The last value of each track, or NAN. NULL before its first point. */
	double *values;
	/* For each track, a period in which it alone has had no value. */
	struct period *blanks;
};

struct trace {
	FILE *file;
	struct capture *capture;
	struct tracks tracks;
	/*
	 * Each track's trace events start with the same JSON text, which is made once
	 * and kept here.
	 */
	char **heads;
	/* Indexed by the id of a task. */
	struct process *processes;
};

/* A viewer shows a name as it is, so control characters are made visible. */
static char *quote(const char *name)
{
	char *visible = text_escape(*name ? name : "(unnamed)");
	struct json_object *string = json_text(visible);
	char *quoted = xstrdup(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));

	json_object_put(string);
	free(visible);
	return quoted;
}

static void put_name(FILE *file, const char *name)
{
	char *quoted = quote(name);

	fprintf(file, "\"name\":%s", quoted);
	free(quoted);
}

static void put_time(FILE *file, const char *key, uint64_t ns)
{
	fprintf(file, "\"%s\":%llu.%03u,", key, (unsigned long long)ns / 1000,
		(unsigned int)(ns % 1000));
}

static void begin_event(FILE *file, char phase, int pid, int tid, uint64_t time_ns)
{
	fprintf(file, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,", phase, pid, tid);
	put_time(file, "ts", time_ns);
}

static void write_label(FILE *file, const char *kind, int pid, int tid, const char *name)
{
	begin_event(file, 'M', pid, tid, 0);
	fprintf(file, "\"name\":\"%s\",\"args\":{", kind);
	put_name(file, name);
	fputs("}}", file);
}

/* A period need not nest in a thread's slices. Periods of one name share a track. */
static void write_period(FILE *file, int pid, const char *name, uint64_t start_ns, uint64_t end_ns)
{
	static unsigned long id;

	id++;
	for (const char *phase = "be"; *phase; phase++) {
		begin_event(file, *phase, pid, pid, *phase == 'b' ? start_ns : end_ns);
		fprintf(file, "\"cat\":\"invpkg\",\"id2\":{\"local\":\"%#lx\"},", id);
		put_name(file, name);
		fputc('}', file);
	}
}

static int by_pid_then_id(const void *left, const void *right)
{
	const struct capture_task *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return a->id < b->id ? -1 : a->id > b->id;
}

static void assign_pids(struct trace *trace)
{
	unsigned int count = trace->capture->nr_tasks;
	struct capture_task *tasks = xcalloc(count, sizeof(*tasks));
	int taken = 0;

	memcpy(tasks, trace->capture->tasks, count * sizeof(*tasks));
	qsort(tasks + 1, count - 1, sizeof(*tasks), by_pid_then_id);
	for (const struct capture_task *task = tasks + 1; task < tasks + count; task++) {
		bool own = task->kind == TASK_PROCESS && task->pid > taken;

		trace->processes[task->id].pid = own ? task->pid : BOARD_PID + (int)task->id;
		taken = own ? task->pid : taken;
	}
	free(tasks);
}

static int tid_of(const struct trace *trace, const struct capture_task *task)
{
	int pid = trace->processes[task->process].pid;

	if (task->kind != TASK_THREAD || task->tid == task->pid)
		return pid;
	return pid == task->pid ? task->tid : BOARD_PID + (int)task->id;
}

static void write_labels(struct trace *trace)
{
	for (unsigned int id = 1; id < trace->capture->nr_tasks; id++) {
		const struct capture_task *task = &trace->capture->tasks[id];

		write_label(trace->file, task->kind == TASK_THREAD ? "thread_name" : "process_name",
			    trace->processes[task->process].pid, tid_of(trace, task), task->comm);
	}
}

static void set_counter(struct trace *trace, struct process *process, size_t track, uint64_t time_ns,
			double value)
{
	/* A process that never uses the GPU gets no tracks for it. */
	if (value == process->values[track] || (!value && isnan(process->values[track])))
		return;
	process->values[track] = value;
	begin_event(trace->file, 'C', process->pid, process->pid, time_ns);
	fprintf(trace->file, "%s%.6g}}", trace->heads[track], value);
}

static void set_activity(struct trace *trace, struct process *process, bool of_gpu, uint64_t time_ns,
			 enum activity activity)
{
	struct period *period = &process->periods[of_gpu];

	if (activity == period->activity)
		return;
	if (period->activity == ACTIVITY_SHARED)
		write_period(trace->file, process->pid, "GPU shared", period->start_ns, time_ns);
	if (period->activity == ACTIVITY_LOST)
		write_period(trace->file, process->pid, of_gpu ? "GPU not counted" : "CPU not counted",
			     period->start_ns, time_ns);
	*period = (struct period){ activity, time_ns };
}

static void set_blank(struct trace *trace, struct process *process, size_t index, uint64_t time_ns,
		      bool blank)
{
	const struct track *track = &trace->tracks.track[index];
	struct period *period = &process->blanks[index];
	char *name;

	if (blank == (period->activity == ACTIVITY_LOST))
		return;
	if (!blank) {
		name = xasprintf("not counted: %s: %s", track->chart, track->name);
		write_period(trace->file, process->pid, name, period->start_ns, time_ns);
		free(name);
	}
	*period = (struct period){ blank ? ACTIVITY_LOST : ACTIVITY_RUNNING, time_ns };
}

static void go_idle(struct trace *trace, struct process *process)
{
	for (size_t i = 0; i < trace->tracks.count; i++) {
		set_counter(trace, process, i, process->end_ns, 0);
		set_blank(trace, process, i, process->end_ns, false);
	}
	set_activity(trace, process, false, process->end_ns, ACTIVITY_IDLE);
	set_activity(trace, process, true, process->end_ns, ACTIVITY_IDLE);
}

/*
 * A missing value needs no slice of its own if the process was idle, or if one slice
 * already explains all such tracks.
 */
static bool should_have_value(const struct process *process, const struct track *track,
			      const struct counts *counts)
{
	if (track->of_gpu)
		return process->periods[true].activity == ACTIVITY_RUNNING;
	return process->periods[false].activity != ACTIVITY_LOST &&
	       counts_ran_on(counts, track->quantity.core);
}

/* The counter keeps the value, and a slice that bears the track's name marks its time. */
static void write_impossible(struct trace *trace, const struct process *process,
			     const struct track *track, const struct capture_point *point)
{
	char *name = xasprintf("cannot be true: %s: %s", track->chart, track->name);

	write_period(trace->file, process->pid, name, point->start_ns, point->end_ns);
	free(name);
}

static int visit_point(const struct capture_point *point, void *data)
{
	struct trace *trace = data;
	const struct tracks *tracks = &trace->tracks;
	struct process *process = &trace->processes[point->task->id];

	if (!process->values) {
		process->values = xcalloc(tracks->count + 1, sizeof(double));
		process->blanks = xcalloc(tracks->count, sizeof(*process->blanks));
		for (size_t i = 0; i < tracks->count; i++)
			process->values[i] = NAN;
	}
	if (process->end_ns < point->start_ns)
		go_idle(trace, process);
	process->end_ns = point->end_ns;
	set_activity(trace, process, false, point->start_ns, tracks_cpu_activity(tracks, point->counts));
	if (tracks_have_gpu(tracks))
		set_activity(trace, process, true, point->start_ns,
			     tracks_gpu_activity(tracks, point->counts));
	for (size_t i = 0; i < tracks->count; i++) {
		const struct track *track = &tracks->track[i];
		struct figure figure = quantity_read_rate(&track->quantity, point->counts, point->end_ns - point->start_ns);

		if (figure.impossible)
			write_impossible(trace, process, track, point);
		set_counter(trace, process, i, point->start_ns, figure.absent ? 0 : figure.value);
		set_blank(trace, process, i, point->start_ns,
			  figure.absent && should_have_value(process, track, point->counts));
	}
	return 0;
}

static int visit_span(const struct capture_span *span, void *data)
{
	struct trace *trace = data;
	const struct capture_task *thread = &trace->capture->tasks[span->thread];

	begin_event(trace->file, 'X', trace->processes[thread->process].pid, tid_of(trace, thread),
		    span->start_ns);
	put_time(trace->file, "dur", span->end_ns - span->start_ns);
	fputs("\"cat\":\"region\",", trace->file);
	put_name(trace->file, span->name);
	fputc('}', trace->file);
	return 0;
}

/* Jobs may wait side by side, so each wait is a period. Each queue has a name for its runs. */
static int visit_job(const struct capture_job *job, void *data)
{
	struct trace *trace = data;
	int pid = trace->processes[job->process].pid;
	char name[64];

	snprintf(name, sizeof(name), "GPU queue %u: waiting", job->queue);
	write_period(trace->file, pid, name, job->queued_ns, job->start_ns);
	snprintf(name, sizeof(name), "GPU queue %u: %s", job->queue, job->failed ? "failed job" : "job");
	write_period(trace->file, pid, name, job->start_ns, job->end_ns);
	return 0;
}

/* Perfetto names a track after the event and its argument, with a space between. */
static char *counter_head(const char *chart, const char *name)
{
	char *prefix = xasprintf("%s:", chart), *quoted[] = { quote(prefix), quote(name) };
	char *head = xasprintf("\"name\":%s,\"args\":{%s:", quoted[0], quoted[1]);

	free(quoted[0]);
	free(quoted[1]);
	free(prefix);
	return head;
}

static int visit_reading(unsigned int index, uint64_t time_ns, double value, void *data)
{
	struct trace *trace = data;

	if (!isfinite(value))
		return 0;
	begin_event(trace->file, 'C', BOARD_PID, BOARD_PID, time_ns);
	fprintf(trace->file, "%s%.10g}}", trace->heads[trace->tracks.count + index], value);
	return 0;
}

static void write_gaps(struct trace *trace, uint64_t from_ns, uint64_t to_ns)
{
	static const char *const names[NR_GAP_KINDS] = {
		[GAP_LOST_SAMPLES] = "samples lost", [GAP_THROTTLED] = "sampling throttled",
		[GAP_LOST_REGIONS] = "regions lost", [GAP_GPU_OFF] = "GPU powered off",
		[GAP_NOT_RECORDED] = "not recorded", [GAP_LOST_EXITS] = "exits lost",
		[GAP_MERGED_FULL] = "intervals merged: buffer full",
		[GAP_MERGED_LATE] = "intervals merged: cut late", [GAP_LOST_JOBS] = "GPU jobs lost",
	};

	for (unsigned int i = 0; i < trace->capture->nr_gaps; i++) {
		const struct capture_gap *gap = &trace->capture->gaps[i];

		if (gap->end_ns >= from_ns && gap->start_ns < to_ns)
			write_period(trace->file, BOARD_PID, names[gap->kind], gap->start_ns, gap->end_ns);
	}
}

/* Fills trace->heads for the tracks, then for the sensors. The list ends in NULL. */
static void make_heads(struct trace *trace)
{
	const struct capture *capture = trace->capture;
	char **head = xcalloc(trace->tracks.count + capture->nr_sensors + 1, sizeof(char *));

	trace->heads = head;
	for (size_t i = 0; i < trace->tracks.count; i++)
		*head++ = counter_head(trace->tracks.track[i].chart, trace->tracks.track[i].name);
	for (unsigned int i = 0; i < capture->nr_sensors; i++) {
		enum sensor_kind kind = capture->sensors[i].kind;
		char *chart = unit_heading(sensor_titles[kind], sensor_unit(kind));

		*head++ = counter_head(chart, capture->sensors[i].name);
		free(chart);
	}
}

static void end_trace(struct trace *trace)
{
	for (unsigned int id = 1; id < trace->capture->nr_tasks; id++) {
		if (trace->processes[id].values)
			go_idle(trace, &trace->processes[id]);
		free(trace->processes[id].values);
		free(trace->processes[id].blanks);
	}
	fputs("\n]}\n", trace->file);
	for (char **head = trace->heads; *head; head++)
		free(*head);
	free(trace->heads);
	free(trace->processes);
	tracks_free(&trace->tracks);
}

void trace_write(FILE *file, struct capture *capture, const struct capture_window *window,
		 uint64_t step_ns)
{
	struct capture_table *table = input_query(capture, window, BY_TOTAL);
	struct trace trace = { .file = file, .capture = capture };

	tracks_choose(&trace.tracks, table->total);
	make_heads(&trace);
	trace.processes = xcalloc(capture->nr_tasks, sizeof(*trace.processes));
	assign_pids(&trace);

	fprintf(file, "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,", BOARD_PID, BOARD_PID);
	fputs("\"ts\":0,\"name\":\"process_name\",\"args\":{\"name\":\"board\"}}", file);
	write_labels(&trace);
	write_gaps(&trace, table->from_ns, table->to_ns);
	if (capture_timeline(capture, window, BY_PROCESS, step_ns, visit_point, &trace) ||
	    capture_spans(capture, window, visit_span, &trace) ||
	    capture_jobs(capture, window, visit_job, &trace) ||
	    capture_readings(capture, window, visit_reading, &trace))
		fatal("%s", error_message());
	end_trace(&trace);
	capture_table_free(table);
}
