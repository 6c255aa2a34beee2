// SPDX-License-Identifier: GPL-2.0
/* Opens, starts, stops and closes the perf events that take samples. */
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "private.h"
#include "turns.h"
#include "unwind.h"
#include "util/number.h"

#define RING_BYTES	(512UL * 1024)
/* A deep chain of callers takes 1 KiB, and this holds 200 ms of them at the highest usual rate. */
#define CHAIN_RING_BYTES	(4UL * 1024 * 1024)
/* A ring for samples with copies of their stacks starts this large, and shrinks if it must. */
#define STACK_RING_BYTES	(8UL * 1024 * 1024)

static int map_ring(struct sampler *sampler, struct ring *ring, int fd)
{
	void *page;

	if (ring->page)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) ? -errno : 0;
	page = mmap(NULL, sampler->ring_size + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    fd, 0);
	if (page == MAP_FAILED)
		return -ENOBUFS;
	ring->page = page;
	ring->fd = fd;
	return 0;
}

static int open_fd(struct sampler *sampler, struct perf_event_attr *attr, pid_t tid,
		       struct ring *ring, unsigned int slot)
{
	bool per_core = slot == TRACKER || event_is_per_core(sampler->plan->slots[slot].event);
	int fd = ring_open_event(ring, attr, tid);
	uint64_t id;

	if (fd < 0)
		return -errno;
	*ARRAY_APPEND(sampler->fds, sampler->nr_fds) = (struct sampled_fd){
		.fd = fd, .slot = slot, .core = per_core ? ring->core : 0, .ring = ring,
	};
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return -errno;
	index_set(&sampler->fd_by_id, 0, id, sampler->nr_fds);
	return map_ring(sampler, ring, fd);
}

static int open_tracker(struct sampler *sampler, pid_t tid, struct ring *ring)
{
	struct perf_event_attr attr = sampler_dummy_attr(sampler, true);

	attr.comm = 1;
	attr.comm_exec = 1;
	attr.task = 1;
	return open_fd(sampler, &attr, tid, ring, TRACKER);
}

static void set_event(struct perf_event_attr *attr, const struct event *event, pid_t tid,
		      const struct ring *ring)
{
	const struct event_code *code = &event->code[ring->core];

	if (event->hardware) {
		/* A generic event finds its PMU from the CPU; a raw one must name it. */
		attr->type = code->type == PERF_TYPE_RAW ? ring->perf_type ?: code->type : code->type;
		attr->config = code->config;
		return;
	}
	attr->type = PERF_TYPE_SOFTWARE;
	if (event_is(event, "page-faults"))
		attr->config = PERF_COUNT_SW_PAGE_FAULTS;
	else
		attr->config = tid < 0 ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
}

static int open_slot(struct sampler *sampler, pid_t tid, struct ring *ring, unsigned int slot)
{
	const struct event *event = sampler->plan->slots[slot].event;
	struct perf_event_attr attr = sampler_attr(sampler);

	if (event->code[ring->core].absent || (sampler->user_only && !event->user))
		return 0;
	set_event(&attr, event, tid, ring);
	attr.pinned = slot == sampler->pinned_slot;
	attr.aux_watermark = INVPKG_PERF_LEFTOVERS;
	if (tid < 0) {
		attr.inherit = 0;
		attr.enable_on_exec = 0;
	}
	attr.sample_period = sampler->periods[slot];
	attr.exclude_user = !event->user;
	attr.exclude_kernel |= !event->kernel;
	attr.exclude_hv = attr.exclude_user || attr.exclude_kernel;
	if (sampler->config.stacks)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (sampler->config.stack_bytes) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = UNWIND_REGISTERS;
		attr.sample_stack_user = sampler->config.stack_bytes;
		attr.exclude_callchain_user = 1;
	} else if (sampler->link_register) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER;
		attr.sample_regs_user = 1ULL << ARM64_LINK_REGISTER;
	}
	return open_fd(sampler, &attr, tid, ring, slot);
}

int sampler_open_slots(struct sampler *sampler, pid_t tid, struct ring *ring)
{
	if (!target_has_cpu(sampler->target, ring->cpu))
		return 0;
	for (unsigned int slot = sampler->first_slot; slot < sampler->end_slot; slot++) {
		int error = open_slot(sampler, tid, ring, slot);

		/* If the PMU lacks it, its column will be absent. */
		if (error && error != -ENOENT)
			return error;
	}
	return 0;
}

static int open_on_cpu(struct sampler *sampler, pid_t tid, struct ring *ring)
{
	int error = open_tracker(sampler, tid, ring);

	if (error == -EACCES && !sampler->nr_fds && !sampler->user_only) {
		sampler->user_only = true;
		error = open_tracker(sampler, tid, ring);
	}
	return error ?: sampler_open_slots(sampler, tid, ring);
}

static int open_thread(struct sampler *sampler, pid_t tid)
{
	for (unsigned int i = 0; i < sampler->nr_rings; i++) {
		int error = open_on_cpu(sampler, tid, &sampler->rings[i]);

		/* An offline CPU, or a thread that has just ended. */
		if (error && error != -ENODEV && error != -ESRCH)
			return error;
	}
	return 0;
}

static int open_target(struct sampler *sampler)
{
	const struct target *target = sampler->target;
	int error = 0;

	if (!target->nr_ids)
		error = open_thread(sampler, target->all ? -1 : target->child);
	for (unsigned int i = 0; target_running(target, i) && !error; i++)
		error = target->threads ? open_thread(sampler, target->ids[i]) :
			sampler_visit_tasks(sampler, target_running(target, i), open_thread);
	return error ?: sampler_watch_threads(sampler);
}

static void close_events(struct sampler *sampler)
{
	sampler_unwatch(sampler);
	for (struct ring *ring = sampler->rings; ring < sampler->rings + sampler->nr_rings; ring++) {
		if (ring->page)
			munmap(ring->page, sampler->ring_size + getpagesize());
		*ring = (struct ring){ .cpu = ring->cpu, .core = ring->core, .perf_type = ring->perf_type };
	}
	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		close(sampler->fds[i].fd);
	sampler->nr_fds = 0;
}

static int open_rings(struct sampler *sampler)
{
	const struct sampler_config *config = &sampler->config;
	int error;

	sampler->ring_size = config->pages ? (size_t)config->pages * getpagesize() :
			     config->stack_bytes ? STACK_RING_BYTES :
			     config->stacks ? CHAIN_RING_BYTES : RING_BYTES;
	while ((error = open_target(sampler)) == -ENOBUFS && !config->pages &&
	       sampler->ring_size > RING_BYTES) {
		close_events(sampler);
		sampler->ring_size /= 2;
	}
	return error;
}

static void list_cpus(struct sampler *sampler, const struct invpkg_info *info)
{
	for (unsigned int core = 0; core < info->nr_core_types; core++)
		for (int cpu = 0; cpu < INVPKG_MAX_CPUS; cpu++)
			if (info->core_types[core].cpus[cpu / 64] >> cpu % 64 & 1)
				*ARRAY_APPEND(sampler->rings, sampler->nr_rings) = (struct ring){
					.cpu = cpu,
					.core = core,
					.perf_type = info->core_types[core].perf_type,
				};
}

static const char *refusal(int error)
{
	switch (-error) {
	case EACCES:
	case EPERM:
		return "the kernel forbids this user to sample (be root, or lower kernel.perf_event_paranoid)";
	case ENOBUFS:
		return "the kernel would not lock their buffers in memory (give a smaller -m, or raise kernel.perf_event_mlock_kb)";
	case EOPNOTSUPP:
		return "the PMU has no interrupt to sample with";
	case ENOENT:
		return "perf has no PMU here with any of the events";
	case EMFILE:
		return "the target has too many threads for the limit on open files";
	default:
		return strerror(-error);
	}
}

static bool samples_anything(const struct sampler *sampler)
{
	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		if (sampler->fds[i].slot != TRACKER)
			return true;
	return false;
}

/* Returns the end of the slots, from @first on, that fit so many counters. */
static unsigned int fitting_end(const struct plan *plan, unsigned int first, unsigned int counters)
{
	while (first < plan->nr_slots && (counters || !plan->slots[first].event->hardware))
		counters -= plan->slots[first++].event->hardware;
	return first;
}

static void choose_first_slots(struct sampler *sampler)
{
	const struct plan *plan = sampler->plan;
	unsigned int fitting = fitting_end(plan, 0, SAMPLING_COUNTERS);

	sampler->nr_runs = 1;
	sampler->first_child = sampler->target->child;
	sampler->end_slot = sampler->config.rerun ? fitting : plan->nr_slots;
	sampler->pinned_slot = TRACKER;
	/* Cycles say where the time goes, which every other figure is read against. */
	for (unsigned int slot = 0; fitting < sampler->end_slot && slot < plan->nr_slots; slot++)
		if (plan->slots[slot].event == plan_find_event(plan, "cycles"))
			sampler->pinned_slot = slot;
}

struct sampler *sampler_open(const struct host *host, const struct target *target,
			     const struct plan *plan, const struct sampler_config *config)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	struct rlimit files;
	int error;

	sampler->device = host->device;
	sampler->target = target;
	pthread_mutex_init(&sampler->widen_lock, NULL);
	/* The task table cannot tell a chosen thread's siblings from it. */
	sampler->may_widen = !target->all && !target->threads;
	sampler->plan = plan;
	sampler->config = *config;
	/* A 32-bit command may be on a 32-bit kernel, which would refuse that register. */
	sampler->link_register = config->stacks && sizeof(long) == 8 &&
				 plan->machine.core_types[0].arch == CORE_ARCH_ARM64;
	sampler->periods = choose_periods(plan, config, plan->machine.cpu_max_hz ?:
					  config->frequency ? measure_hz() : 0);
	choose_first_slots(sampler);
	sampler->usage = xcalloc(plan_nr_cells(plan), sizeof(*sampler->usage));
	/*
	 * We need a descriptor for each thread, CPU and event. The command has been
	 * forked by now, and so keeps its own limit.
	 */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	list_cpus(sampler, &host->info);
	error = open_rings(sampler) ?: samples_anything(sampler) ? 0 : -ENOENT;
	if (!error)
		return sampler;
	sampler_close(sampler);
	error_set(error, "%s", refusal(error));
	return NULL;
}

static void write_fact(struct sampler *sampler, const char *key, unsigned int value)
{
	char number[NUMBER_LEN];

	writer_meta(sampler->writer, key, text_digits(number, value));
}

void sampler_attach(struct sampler *sampler, struct writer *writer, const struct task_table *tasks)
{
	bool kernel = false;

	sampler->writer = writer;
	sampler->tasks = tasks;
	for (unsigned int slot = 0; slot < sampler->plan->nr_slots; slot++) {
		writer_period(writer, slot, sampler->periods[slot]);
		kernel |= sampler->plan->slots[slot].event->kernel;
	}
	if (sampler_wants_run(sampler))
		write_fact(sampler, "first_run_slots", sampler->end_slot);
	if (sampler->user_only)
		writer_meta(writer, "user_samples", "1");
	if (sampler->user_only && kernel)
		writer_note(writer, "Samples leave out the kernel, which this user may not sample (kernel.perf_event_paranoid).");
	if (kernel && !sampler->user_only)
		sampler_watch_kernel(sampler);
	sampler->locator = locator_new(writer, sampler->kernel, sampler->config.stacks);
}

static void start_now(struct sampler *sampler)
{
	const struct target *target = sampler->target;

	/* The trackers start before we read /proc, so that no mapping is missed by both. */
	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		if (sampler->fds[i].slot == TRACKER)
			ioctl(sampler->fds[i].fd, PERF_EVENT_IOC_ENABLE, 0);
	if (target->all)
		sampler_visit_tasks(sampler, 0, sampler_read_maps);
	for (unsigned int i = 0; target_running(target, i); i++)
		sampler_read_maps(sampler, target_running(target, i));
	sampler->turns = sampler_turns_start(sampler, true);
	sampler_skip_time(sampler);
}

void sampler_start(struct sampler *sampler)
{
	if (target_is_command(sampler->target))
		sampler->turns = sampler_turns_start(sampler, false);
	else
		start_now(sampler);
}

void sampler_stop(struct sampler *sampler)
{
	pthread_mutex_lock(&sampler->widen_lock);
	sampler->may_widen = false;
	pthread_mutex_unlock(&sampler->widen_lock);
	sampler_turns_stop(sampler->turns);
	sampler->turns = NULL;
	for (unsigned int i = 0; i < sampler->nr_fds; i++)
		ioctl(sampler->fds[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

void sampler_forget(struct sampler *sampler, pid_t pid)
{
	locator_forget(sampler->locator, pid);
}

bool sampler_takes_stacks(const struct sampler *sampler)
{
	return sampler->config.stacks;
}

bool sampler_wants_run(const struct sampler *sampler)
{
	return sampler->end_slot < sampler->plan->nr_slots;
}

/* With no session open, only the base set holds counters. One of its events has the cycle counter. */
static unsigned int free_counters(const struct sampler *sampler)
{
	struct invpkg_info info = {};
	int least = INT_MAX;

	invpkg_get_info(sampler->device, &info, sizeof(info));
	for (const struct invpkg_core_type *type = info.core_types;
	     type < info.core_types + info.nr_core_types; type++)
		least = MIN(least, type->counters - MAX(type->wanted - 1, 0));
	return least > 0 && least < INT_MAX ? least : 1;
}

void sampler_next_run(struct sampler *sampler)
{
	int error;

	close_events(sampler);
	sampler->child = sampler->target->child;
	sampler->first_slot = sampler->end_slot;
	sampler->end_slot = fitting_end(sampler->plan, sampler->first_slot, free_counters(sampler));
	write_fact(sampler, "runs", ++sampler->nr_runs);
	error = open_target(sampler);
	if (error) {
		notice("run %u has no samples: %s", sampler->nr_runs, refusal(error));
		close_events(sampler);
	} else if (sampler->kernel) {
		sampler_watch_kernel(sampler);
	}
}

void sampler_close(struct sampler *sampler)
{
	if (sampler->locator)
		locator_finish(sampler->locator);
	close_events(sampler);
	kernel_code_close(sampler->kernel);
	index_free(&sampler->fd_by_id);
	free(sampler->rings);
	free(sampler->fds);
	free(sampler->usage);
	free(sampler->periods);
	free(sampler);
}
