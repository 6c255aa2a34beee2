/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording holds, for its writer and its readers alike. The file's
 * layout is in Documentation/recording.rst.
 *
 * Times are nanoseconds from the start of the recording. Every string may hold
 * any bytes. A function that can fail returns a negative errno value or NULL,
 * and leaves a sentence for the user in error_message(). Running out of memory
 * ends the program.
 */
#ifndef CAPTURE_RECORDING_H
#define CAPTURE_RECORDING_H

#include "metrics/metrics.h"

/* The numbers in these enums are stored in files. */
enum task_kind {
	TASK_PROCESS,
	TASK_THREAD,
	TASK_IDLE,
	TASK_EXITED,		/* the sum of processes that ended too fast to list */
	TASK_UNTRACKED,		/* the sum of threads that had no package */
	TASK_GPU_SHARED,	/* GPU overlaps, each once: it is in totals and has no row */
	TASK_OUTSIDE,		/* the sum of processes outside the recorder's pid namespace */
	NR_TASK_KINDS
};

enum sensor_kind {
	SENSOR_CPU_FREQUENCY,	/* Hz */
	SENSOR_GPU_FREQUENCY,	/* Hz */
	SENSOR_TEMPERATURE,	/* degrees Celsius */
	SENSOR_POWER,		/* W */
	SENSOR_VOLTAGE,		/* V */
	SENSOR_CURRENT,		/* A */
	SENSOR_FREQUENCY,	/* Hz, of another device, such as the memory bus */
	NR_SENSOR_KINDS
};

enum gap_kind {
	GAP_LOST_SAMPLES,	/* the kernel's buffer was full */
	GAP_THROTTLED,		/* the kernel paused sampling */
	GAP_LOST_REGIONS,	/* a thread's buffer was full */
	GAP_GPU_OFF,		/* the GPU was powered off */
	GAP_MERGED_FULL,	/* several intervals in one: the module's buffer was full */
	GAP_MERGED_LATE,	/* several intervals in one: a cut came a whole step late */
	GAP_LOST_JOBS,		/* GPU jobs have no record: the module's buffer was full */
	GAP_NOT_RECORDED,	/* a history's recorder was not running, or could not write */
	GAP_LOST_EXITS,		/* the last counts of processes came too fast */
	NR_GAP_KINDS
};

struct capture_task {
	/* From 1, without holes. A thread's is above its process's. */
	unsigned int id;
	/* The id of a thread's process; any other task's own id. */
	unsigned int process;
	enum task_kind kind;
	int pid, tid, ppid;
	unsigned int uid;
	uint64_t cgroup;
	/* The last name that it had. */
	const char *comm;
	/* A process's command line and the path of its cgroup, or NULL where unknown. */
	const char *command, *cgroup_path;
	/* In a history, a TASK_EXITED is the sum of this many processes with that name and cgroup. */
	uint64_t nr_summed;
	/* How many of a process's threads outlived the recording. Only the reader sets this. */
	unsigned int nr_threads;
	/* INVPKG_ROW_*. */
	unsigned int flags;
	int exit_status;
	bool exited;
	/* @start_ns is 0 if it is older than the recording; @end_ns needs @exited. */
	uint64_t start_ns, end_ns;
};

struct capture_sensor {
	enum sensor_kind kind;
	const char *name;
};

struct capture_gap {
	enum gap_kind kind;
	uint64_t start_ns, end_ns;
	/* How many were lost, or how many pauses there were. */
	uint64_t count;
};

/* A location is an address in a program, with what is known about the code there. */
struct capture_location {
	/* A path, or a name in brackets such as "[kernel]". */
	const char *module;
	/* The offset in the module's file. */
	uint64_t offset;
	/* These three are NULL or 0 where unknown. */
	const char *function;
	const char *file;
	unsigned int line;
	/* In a recording with stacks, the innermost function that is inlined there, or NULL. */
	const char *inlined;
	/* It is a frame of a stack that stands for an inlined function, and has no line. */
	bool is_inlined;
};

/* This function and module stand for the callers that unwinding did not reach. */
#define TRUNCATED	"[truncated]"

/* One pass of a thread through a region. */
struct capture_span {
	const char *name;
	unsigned int thread;
	/* How many regions were open around it. */
	unsigned int depth;
	uint64_t start_ns, end_ns;
	/* The thread or the recording ended inside it. */
	bool unfinished;
	/* A span around it has the same name, and so includes it. */
	bool recursive;
	/* One for each slot of the regions' plan, or NULL if it was not counted. */
	const uint64_t *values;
};

struct capture_job {
	unsigned int process;
	/* A process's queues are numbered from 0. The jobs of one never run at the same time. */
	unsigned int queue;
	uint64_t queued_ns, start_ns, end_ns;
	bool failed;
};

/* What is known when a recording starts. No string is NULL. */
struct capture_header {
	/* The command line, or "pid 12", "thread 12" or "all processes". */
	const char *target;
	const char *host;
	const char *kernel;
	/* The text of -e and of -M. */
	const char *events;
	const char *reports;
	/* Seconds since 1970. */
	int64_t date;
	/* The timeline's step as asked for. A longer interval has a gap that says why. */
	uint64_t interval_ns;
	/* Samples carry call stacks. */
	bool stacks;
};

/* The unit of a kind of sensor: "Hz", "W" and so on. */
const char *sensor_unit(enum sensor_kind kind);
extern const char *const sensor_titles[NR_SENSOR_KINDS];

#endif
