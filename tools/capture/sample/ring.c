// SPDX-License-Identifier: GPL-2.0
/*
 * Takes perf's records from the CPUs' ring buffers in order of time, so that a mapping
 * is known before the samples in it.
 */
#include <limits.h>
#include <unistd.h>

#include "private.h"
#include "unwind.h"

/* No record of a mapping, a task or a BPF program is larger, with one of a loss before it. */
#define MAX_TRACKED_SIZE	(PATH_MAX + 256)

struct sample_record {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time_ns;
	/* With stacks. */
	uint64_t depth, chain[];
};

/* perf appends this to every record that is not a sample. */
struct trailer {
	uint32_t pid, tid;
	uint64_t time_ns, id;
};

struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, offset;
	union {
		struct {
			uint64_t device, inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3], build_id[BUILD_ID_MAX];
		};
	};
	uint32_t protection, flags;
	char path[];
};

struct ksymbol_record {
	struct perf_event_header header;
	uint64_t start;
	uint32_t size;
	uint16_t type, flags;
	char name[];
};

/* This is how a fork's record starts. Those of mappings and new names start with a pid too. */
struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent, tid;
};

static const struct trailer *trailer_of(const struct perf_event_header *header)
{
	return (const struct trailer *)((const char *)header + header->size) - 1;
}

static struct sampled_fd *fd_by_id(struct sampler *sampler, uint64_t id)
{
	unsigned int number = index_get(&sampler->fd_by_id, 0, id);

	return number ? &sampler->fds[number - 1] : NULL;
}

/*
 * A function that calls no other makes no frame, so following frame pointers
 * skips its caller. Returns that caller, or 0.
 */
static uint64_t skipped_caller(struct sampler *sampler, const struct sample_record *record,
			       uint64_t address)
{
	const uint64_t *abi = &record->chain[record->depth];

	if (!sampler->link_register || *abi != PERF_SAMPLE_REGS_ABI_64 ||
	    locator_frame_rule(sampler->locator, (pid_t)record->pid, address).kind != FRAME_LEAF)
		return 0;
	return abi[1] & USER_ADDRESS_MASK;
}

/* Code in neither the process nor our kernel is a hypervisor's or a virtual machine's. */
static pid_t space_of(const struct sample_record *record, bool user, bool kernel)
{
	return user ? (pid_t)record->pid : kernel ? LOCATOR_KERNEL : LOCATOR_NOWHERE;
}

/* After the chain come the ABI, the registers, a size, so many bytes of stack and the size in use. */
static unsigned int unwound_stack(struct sampler *sampler, const struct sample_record *record)
{
	const uint64_t *abi = &record->chain[record->depth];
	const struct user_registers *registers = (const void *)(abi + 1);
	const uint64_t *size = (const void *)(registers + 1);
	struct stack_copy copy = { .data = (const void *)(size + 1) };

	if (*abi == PERF_SAMPLE_REGS_ABI_NONE)
		return 0;
	/* The rules are for 64-bit code. With no stack to read, only the innermost frame is found. */
	if (*size && *abi == PERF_SAMPLE_REGS_ABI_64)
		copy.size = size[1 + *size / sizeof(*size)];
	return unwind(sampler->locator, (pid_t)record->pid, registers, copy);
}

/* The chain has the kernel's frames, then the user's, each after a marker and innermost first. */
static unsigned int chain_stack(struct sampler *sampler, const struct sample_record *record)
{
	const uint64_t *chain = record->chain;
	unsigned int stack = sampler->config.stack_bytes ? unwound_stack(sampler, record) : 0;
	size_t end = record->depth;

	for (size_t marker = end; marker--;) {
		pid_t pid = space_of(record, chain[marker] == (uint64_t)PERF_CONTEXT_USER,
				     chain[marker] == (uint64_t)PERF_CONTEXT_KERNEL);

		if (chain[marker] < (uint64_t)PERF_CONTEXT_MAX)
			continue;
		/* A return address is past its call, and may be past the function's end. */
		for (size_t i = end - 1; i > marker + 1; i--)
			stack = locator_stack(sampler->locator, stack, pid, chain[i] - 1);
		if (marker + 1 < end) {
			uint64_t caller = pid > 0 ? skipped_caller(sampler, record, chain[marker + 1]) : 0;

			if (caller)
				stack = locator_stack(sampler->locator, stack, pid, caller - 1);
			stack = locator_stack(sampler->locator, stack, pid, chain[marker + 1]);
		}
		end = marker;
	}
	return stack;
}

/* Only the first run has tasks. Of a later one, the command is sure to be the same program. */
static unsigned int task_of(const struct sampler *sampler, const struct sample_record *record,
			    uint64_t time_ns)
{
	if (sampler->nr_runs == 1)
		return task_table_find(sampler->tasks, (pid_t)record->pid, (pid_t)record->tid, time_ns);
	return (pid_t)record->pid == sampler->child ?
	       task_table_find(sampler->tasks, sampler->first_child, 0, time_ns) : 0;
}

static void take_sample(struct sampler *sampler, const struct sample_record *record)
{
	unsigned int mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	pid_t pid = space_of(record, mode == PERF_RECORD_MISC_USER, mode == PERF_RECORD_MISC_KERNEL);
	const struct sampled_fd *sfd = fd_by_id(sampler, record->id);
	uint64_t time_ns = task_table_time(sampler->tasks, record->time_ns);
	unsigned int thread = task_of(sampler, record, time_ns);
	unsigned int stack;

	if (!sfd)
		return;
	sampler_usage_of(sampler, sfd)->samples++;
	if (sfd->wide_ns && !sampler_is_target(sampler, thread, time_ns))
		return;
	/* perf's own events for a cgroup need a controller that many boards do not have active. */
	if (sampler->target->cgroup && !task_table_ran(sampler->tasks, thread, time_ns))
		return;
	sampler->nr_samples++;
	stack = sampler->config.stacks ? chain_stack(sampler, record) : 0;
	writer_sample(sampler->writer, &(struct sample){
		.time_ns = time_ns,
		.thread = thread,
		.slot = sfd->slot,
		.core = sfd->core,
		.stack = stack ?: locator_stack(sampler->locator, 0, pid, record->ip),
	});
}

/* The result points into @record and @build_id. */
static struct mapping parse_mapping(const struct mmap_record *record, char build_id[BUILD_ID_TEXT])
{
	bool has_id = record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID;

	build_id_text(build_id, record->build_id, has_id ? record->build_id_size : 0);
	return (struct mapping){
		.start = record->start,
		.end = record->start + record->size,
		.offset = record->offset,
		.path = record->path,
		.build_id = build_id,
		.inode = has_id ? 0 : record->inode,
		.tid = (pid_t)record->tid,
		.time_ns = trailer_of(&record->header)->time_ns,
	};
}

static void take_mapping(struct sampler *sampler, const struct mmap_record *record)
{
	char build_id[BUILD_ID_TEXT];
	struct mapping mapping = parse_mapping(record, build_id);

	locator_map(sampler->locator, (pid_t)record->pid, &mapping);
}

static void take_ksymbol(struct sampler *sampler, const struct ksymbol_record *record)
{
	bool gone = record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

	if (record->type == PERF_RECORD_KSYMBOL_TYPE_BPF &&
	    trailer_of(&record->header)->time_ns >= sampler->bpf_gap_end_ns)
		kernel_code_bpf(sampler->kernel, record->start, record->size, gone ? NULL : record->name);
}

/* Only the end of a task has its mappings forgotten, and a process outside a cgroup has no task. */
static void take_exit(struct sampler *sampler, const struct task_record *record)
{
	uint64_t time_ns = task_table_time(sampler->tasks, trailer_of(&record->header)->time_ns);
	pid_t pid = (pid_t)record->pid;

	sampler->nr_exits++;
	if (sampler->target->cgroup && record->pid == record->tid &&
	    !sampler_is_target(sampler, task_table_find(sampler->tasks, pid, 0, time_ns), time_ns))
		locator_forget(sampler->locator, pid);
}

static void take_record(struct sampler *sampler, const struct perf_event_header *header)
{
	const struct task_record *task = (const void *)header;

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(sampler, (const void *)header);
		break;
	case PERF_RECORD_MMAP2:
		/* The files of a process outside our pid namespace are not ours to open or name. */
		if (task->pid)
			take_mapping(sampler, (const void *)header);
		break;
	case PERF_RECORD_FORK:
		if (task->pid != task->parent)
			locator_fork(sampler->locator, (pid_t)task->parent, (pid_t)task->pid);
		break;
	case PERF_RECORD_COMM:
		if (header->misc & PERF_RECORD_MISC_COMM_EXEC)
			locator_forget(sampler->locator, (pid_t)task->pid);
		break;
	case PERF_RECORD_EXIT:
		take_exit(sampler, task);
		break;
	case PERF_RECORD_KSYMBOL:
		take_ksymbol(sampler, (const void *)header);
		break;
	case PERF_RECORD_THROTTLE:
		sampler->throttles++;
		break;
	default:
		break;
	}
}

/* The record at @position, which may be in two pieces. */
static const struct perf_event_header *record_at(const struct sampler *sampler,
						 const struct ring *ring, uint64_t position)
{
	return (const void *)((const char *)ring->page + ring->page->data_offset +
			      (position & (sampler->ring_size - 1)));
}

static void copy_record(const struct sampler *sampler, const struct ring *ring, uint64_t position,
			void *copy, size_t size)
{
	size_t first = MIN(size, sampler->ring_size - (position & (sampler->ring_size - 1)));

	memcpy(mempcpy(copy, record_at(sampler, ring, position), first), record_at(sampler, ring, 0),
	       size - first);
}

/* The record at the ring's tail, in one piece. */
static const struct perf_event_header *peek(struct sampler *sampler, const struct ring *ring)
{
	const struct perf_event_header *header = record_at(sampler, ring, ring->tail);

	if ((ring->tail & (sampler->ring_size - 1)) + header->size <= sampler->ring_size)
		return header;
	copy_record(sampler, ring, ring->tail, sampler->record, header->size);
	return (const void *)sampler->record;
}

/*
 * Whether the record at @held was still intact when we copied it. Once the draining
 * thread has passed a record, the kernel may write over it, and @held must skip ahead.
 */
static bool is_undrained(struct ring *ring)
{
	uint64_t tail;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	tail = __atomic_load_n(&ring->page->data_tail, __ATOMIC_RELAXED);
	if (tail <= ring->held)
		return true;
	ring->held = tail;
	return false;
}

static void hold_next_file(struct sampler *sampler, struct ring *ring)
{
	struct perf_event_header header = *record_at(sampler, ring, ring->held);
	union {
		struct mmap_record record;
		char bytes[MAX_TRACKED_SIZE];
	} copy;
	bool maps = header.type == PERF_RECORD_MMAP2 && header.size <= sizeof(copy);
	char build_id[BUILD_ID_TEXT];
	struct mapping mapping;

	if (maps)
		copy_record(sampler, ring, ring->held, &copy, MIN(header.size, sampler->ring_size));
	if (!is_undrained(ring))
		return;
	ring->held += header.size;
	if (!maps || !copy.record.pid)
		return;
	mapping = parse_mapping(&copy.record, build_id);
	locator_hold(sampler->locator, &mapping);
}

void sampler_hold_files(struct sampler *sampler)
{
	for (struct ring *ring = sampler->rings; ring < sampler->rings + sampler->nr_rings; ring++) {
		uint64_t head = ring->page ? __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) : 0;

		while (ring->held < head)
			hold_next_file(sampler, ring);
	}
}

static bool may_have_overflowed(const struct sampler *sampler, const struct ring *ring)
{
	return ring->page && __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) -
			     ring->old_tail + MAX_TRACKED_SIZE > sampler->ring_size;
}

/*
 * The kernel reports a loss only once the ring has room again. By then we would have named
 * other CPUs' samples by mappings that are out of date, so we ask before each drain.
 */
static void find_losses(struct sampler *sampler)
{
	struct ring *ring, *end = sampler->rings + sampler->nr_rings;
	bool any = false;

	for (ring = sampler->rings; ring < end; ring++)
		any |= may_have_overflowed(sampler, ring);
	if (any)
		sampler_check_losses(sampler);
	for (ring = sampler->rings; ring < end; ring++) {
		ring->was_full |= any && may_have_overflowed(sampler, ring);
		ring->old_tail = ring->tail;
	}
}

/* Records may be missing after the one that was last taken from @ring. */
static void enter_gap(struct sampler *sampler, const struct ring *ring)
{
	if (ring->taken_ns < sampler->mappings_lost_ns)
		locator_lose_track(sampler->locator, sampler->mappings_lost_ns);
	if (ring->taken_ns < sampler->bpf_lost_ns) {
		kernel_code_forget_bpf(sampler->kernel);
		sampler->bpf_gap_end_ns = sampler->bpf_lost_ns;
	}
}

static void find_next_time(struct sampler *sampler, struct ring *ring)
{
	const struct perf_event_header *header;

	ring->next_ns = UINT64_MAX;
	if (!ring->page || ring->tail == ring->head) {
		if (ring->was_full)
			enter_gap(sampler, ring);
		ring->was_full = false;
		return;
	}
	header = peek(sampler, ring);
	if (header->type == PERF_RECORD_LOST)
		enter_gap(sampler, ring);
	ring->next_ns = header->type == PERF_RECORD_SAMPLE ?
			((const struct sample_record *)header)->time_ns : trailer_of(header)->time_ns;
}

static struct ring *earliest_ring(struct sampler *sampler)
{
	struct ring *earliest = sampler->rings;

	for (unsigned int i = 1; i < sampler->nr_rings; i++)
		if (sampler->rings[i].next_ns < earliest->next_ns)
			earliest = &sampler->rings[i];
	return earliest;
}

void sampler_drain(struct sampler *sampler, uint64_t until_ns)
{
	struct ring *ring;

	if (sampler->kernel)
		kernel_code_look(sampler->kernel, sampler->drained_ns);
	sampler->drained_ns = until_ns;
	find_losses(sampler);
	for (ring = sampler->rings; ring < sampler->rings + sampler->nr_rings; ring++) {
		/* The kernel's records are whole before it moves the head. */
		if (ring->page)
			ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		find_next_time(sampler, ring);
	}
	while ((ring = earliest_ring(sampler))->page && ring->tail != ring->head &&
	       ring->next_ns <= until_ns) {
		const struct perf_event_header *header = peek(sampler, ring);

		ring->tail += header->size;
		ring->taken_ns = ring->next_ns;
		locator_set_time(sampler->locator, ring->taken_ns);
		take_record(sampler, header);
		if (header->type == PERF_RECORD_LOST && perf_is_old())
			sampler->ring_losses[ring->core] += ((const struct lost_record *)header)->count;
		/* Our reads of the record end before the kernel may write over it. */
		__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
		find_next_time(sampler, ring);
	}
}
