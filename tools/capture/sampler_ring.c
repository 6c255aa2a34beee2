// SPDX-License-Identifier: GPL-2.0
/* The records in the rings, taken in order of time so that mappings precede their samples. */
#include <unistd.h>

#include "sampling.h"
#include "symbols.h"

/* A shorter one is not disturbed to guard its kernel functions' names against SIGKILL. */
#define LONG_RECORDING_NS	(10 * NSEC_PER_SEC)

/* The bits above may hold a pointer authentication code. */
#define USER_ADDRESS_MASK	((1ULL << 48) - 1)

/* In place of a pid: an address space in which nothing is ever mapped. */
#define NO_SPACE		INT32_MAX

struct sample_record {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time_ns;
	/* With stacks. */
	uint64_t depth, chain[];
};

/* It ends every other record. */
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

/* A fork; a change of name starts with a pid too. */
struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent;
};

static const struct trailer *trailer_of(const struct perf_event_header *header)
{
	return (const struct trailer *)((const char *)header + header->size) - 1;
}

/*
 * The address space of a sample's user-mode addresses. perf gives pid 0 to every
 * process outside our pid namespace, and to places.h that would mean the kernel.
 */
static pid_t space_of(const struct sample_record *record)
{
	return (pid_t)record->pid ?: NO_SPACE;
}

static struct source *source_of(struct sampler *sampler, uint64_t id)
{
	unsigned int number = index_get(&sampler->source_of, 0, id);

	return number ? &sampler->sources[number - 1] : NULL;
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
	    !places_is_frameless(sampler->places, space_of(record), address))
		return 0;
	return abi[1] & USER_ADDRESS_MASK;
}

/* The chain has the kernel's frames, then the user's, each after a marker and innermost first. */
static unsigned int chain_stack(struct sampler *sampler, const struct sample_record *record)
{
	const uint64_t *chain = record->chain;
	unsigned int stack = 0;
	size_t end = record->depth;

	for (size_t marker = end; marker--;) {
		pid_t pid = chain[marker] == (uint64_t)PERF_CONTEXT_USER ? space_of(record) : 0;

		if (chain[marker] < (uint64_t)PERF_CONTEXT_MAX)
			continue;
		/* A return address is past its call, and may be past the function's end. */
		for (size_t i = end - 1; i > marker + 1; i--)
			stack = places_stack(sampler->places, stack, pid, chain[i] - 1);
		if (marker + 1 < end) {
			uint64_t caller = pid ? skipped_caller(sampler, record, chain[marker + 1]) : 0;

			if (caller)
				stack = places_stack(sampler->places, stack, pid, caller - 1);
			stack = places_stack(sampler->places, stack, pid, chain[marker + 1]);
		}
		end = marker;
	}
	return stack;
}

static void take_sample(struct sampler *sampler, const struct sample_record *record)
{
	bool user = (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	const struct source *source = source_of(sampler, record->id);
	unsigned int thread = roster_find(sampler->roster, (pid_t)record->pid, (pid_t)record->tid);
	uint64_t time_ns = roster_time(sampler->roster, record->time_ns);
	unsigned int stack;

	if (!source)
		return;
	sampler_account_of(sampler, source)->samples++;
	if (source->wide_ns && !sampler_is_target(sampler, thread, time_ns))
		return;
	sampler->nr_samples++;
	stack = sampler->config.stacks ? chain_stack(sampler, record) : 0;
	writer_sample(sampler->writer, &(struct sample){
		.time_ns = time_ns,
		.thread = thread,
		.slot = source->slot,
		.core = source->core,
		.stack = stack ?: places_stack(sampler->places, 0, user ? space_of(record) : 0,
					       record->ip),
	});
}

static void take_mapping(struct sampler *sampler, const struct mmap_record *record)
{
	char build_id[BUILD_ID_TEXT] = "";
	struct mapping mapping = {
		.start = record->start,
		.end = record->start + record->size,
		.offset = record->offset,
		.path = record->path,
		.build_id = build_id,
	};

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		build_id_text(build_id, record->build_id, record->build_id_size);
	else
		mapping.inode = record->inode;
	places_map(sampler->places, (pid_t)record->pid, &mapping);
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
			places_fork(sampler->places, (pid_t)task->parent, (pid_t)task->pid);
		break;
	case PERF_RECORD_COMM:
		if (header->misc & PERF_RECORD_MISC_COMM_EXEC)
			places_forget(sampler->places, (pid_t)task->pid);
		break;
	case PERF_RECORD_EXIT:
		sampler->nr_exits++;
		break;
	case PERF_RECORD_THROTTLE:
		sampler->throttles++;
		break;
	default:
		break;
	}
}

/* The record at the ring's tail, in one piece. */
static const struct perf_event_header *peek(struct sampler *sampler, const struct ring *ring)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t at = ring->tail & (sampler->ring_size - 1), room = sampler->ring_size - at;
	const struct perf_event_header *header = (const void *)(data + at);

	if (header->size <= room)
		return header;
	memcpy(mempcpy(sampler->record, header, room), data, header->size - room);
	return (const void *)sampler->record;
}

static void find_next_time(struct sampler *sampler, struct ring *ring)
{
	const struct perf_event_header *header;

	ring->next_ns = UINT64_MAX;
	if (!ring->page || ring->tail == ring->head)
		return;
	header = peek(sampler, ring);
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
		take_record(sampler, header);
		/* Our reads of the record end before the kernel may write over it. */
		__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
		find_next_time(sampler, ring);
	}
	if (roster_time(sampler->roster, until_ns) > LONG_RECORDING_NS)
		places_catch_up(sampler->places);
}
