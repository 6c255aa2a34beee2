// SPDX-License-Identifier: GPL-2.0
/* One job: reading and checking its descriptor, and its writes to memory. */
#include "qemu/osdep.h"

#include "mali.h"

#define SHORT_DESCRIPTOR 64

enum { WRITE_CYCLES = 1, WRITE_TIMESTAMP, WRITE_ZERO, WRITE_8, WRITE_16, WRITE_32, WRITE_64 };

unsigned int mali_job_type(const struct mali_descriptor *job)
{
	return job->header.control >> 1 & 0x7f;
}

bool mali_job_is_work(const struct mali_descriptor *job)
{
	return mali_job_type(job) == MALI_JOB_NULL && job->work.magic == MALI_WORK_MAGIC;
}

static uint64_t job_address(const struct mali *m, unsigned int slot)
{
	return mali_reg64(m, JS(slot) + JS_TAIL);
}

static enum mali_job_status reject(struct mali *m, unsigned int slot, enum mali_job_status status,
				   const char *why)
{
	mali_violation(m, "the job at 0x%" PRIx64 " in slot %u %s", job_address(m, slot), slot,
		       why);
	return status;
}

static bool access_memory(struct mali *m, unsigned int slot, uint64_t address, void *data,
			  size_t size, bool write)
{
	return mali_mmu_copy(m, m->slots[slot].record.address_space, address, data, size, write);
}

static bool read_descriptor(struct mali *m, unsigned int slot)
{
	struct mali_descriptor *job = &m->slots[slot].job;
	uint64_t address = job_address(m, slot);

	if (!access_memory(m, slot, address, job, SHORT_DESCRIPTOR, false))
		return false;
	return !mali_job_is_work(job) || access_memory(m, slot, address, job, sizeof(*job), false);
}

static bool slot_takes(const struct mali *m, unsigned int slot, const struct mali_descriptor *job)
{
	unsigned int type = mali_job_type(job);

	if (mali_job_is_work(job))
		return true;
	/* The later kinds of tiler job have no feature bits of their own. */
	if ((type == MALI_JOB_INDEXED_VERTEX && m->topology->arch >= 6) ||
	    (type == MALI_JOB_MALLOC_VERTEX && m->topology->arch >= 9))
		type = MALI_JOB_TILER;
	return type <= MALI_JOB_FRAGMENT && REG(m, GPU_JS_FEATURES(slot)) & BIT(type);
}

/* The model runs a chain in order. On silicon, a job that waits for itself never starts. */
static bool is_unblocked(const struct mali_slot *s)
{
	uint16_t first = s->job.header.dependencies, second = s->job.header.dependencies >> 16;

	return (!first || test_bit(first, s->finished)) && (!second || test_bit(second, s->finished));
}

static enum mali_job_status check_descriptor(struct mali *m, unsigned int slot)
{
	const struct mali_descriptor *job = &m->slots[slot].job;

	if (!slot_takes(m, slot, job))
		return reject(m, slot, MALI_STATUS_CONFIG_FAULT, "has a type that the slot lacks");
	if (job->header.status && job->header.status != MALI_STATUS_STOPPED)
		return reject(m, slot, MALI_STATUS_DATA_INVALID, "has a used status word");
	if (!is_unblocked(&m->slots[slot]))
		return reject(m, slot, MALI_STATUS_DATA_INVALID, "depends on no earlier job");
	if (m->topology->arch >= 9 && SETTING(m, STRICT_V9_HEADER) &&
	    job->header.control & MALI_CONTROL_64BIT)
		return reject(m, slot, MALI_STATUS_DATA_INVALID, "sets an undefined header bit");
	return MALI_STATUS_ACTIVE;
}

/* Loads the job at the slot's tail. Returns MALI_STATUS_ACTIVE, or a fault. */
enum mali_job_status mali_job_fetch(struct mali *m, unsigned int slot)
{
	struct mali_slot *s = &m->slots[slot];

	if (!REG(m, POWER_READY + DOMAIN_SHADER) || !REG(m, POWER_READY + DOMAIN_L2))
		return reject(m, slot, MALI_STATUS_POWER_FAULT, "finds the GPU powered off");
	if (job_address(m, slot) % (m->topology->arch >= 9 ? 128 : 64))
		return reject(m, slot, MALI_STATUS_CONFIG_FAULT, "is misaligned");
	if (!read_descriptor(m, slot))
		return MALI_STATUS_READ_FAULT;
	if (mali_job_is_work(&s->job))
		s->record.owner = s->job.work.owner;
	if (mali_job_is_work(&s->job) || mali_job_type(&s->job) > MALI_JOB_CACHE_FLUSH)
		m->spaces[s->record.address_space].ran_work = true;
	/* A chain that resumes after a soft stop does not say which of its jobs have run. */
	if (s->job.header.status == MALI_STATUS_STOPPED)
		bitmap_fill(s->finished, MALI_JOB_INDICES);
	return check_descriptor(m, slot);
}

static enum mali_job_status write_value(struct mali *m, unsigned int slot)
{
	const uint32_t *payload = m->slots[slot].job.payload;
	uint64_t address = payload[0] | (uint64_t)payload[1] << 32;
	uint64_t value = payload[4] | (uint64_t)payload[5] << 32;
	size_t size = sizeof(value);

	switch (payload[2]) {
	case WRITE_CYCLES:
	case WRITE_TIMESTAMP:
		value = mali_cycle_count(m);
		break;
	case WRITE_ZERO:
		value = 0;
		break;
	case WRITE_8 ... WRITE_64:
		size = BIT(payload[2] - WRITE_8);
		break;
	default:
		return reject(m, slot, MALI_STATUS_DATA_INVALID, "writes an unknown kind of value");
	}
	if (address % size)
		return reject(m, slot, MALI_STATUS_DATA_INVALID, "writes a misaligned value");
	if (!access_memory(m, slot, address, &value, size, true))
		return MALI_STATUS_WRITE_FAULT;
	return MALI_STATUS_DONE;
}

/*
 * Returns @status, or a fault. The memory of a client that died under its job
 * may be gone, so this fault is the guest's business and no violation.
 */
enum mali_job_status mali_job_write_back(struct mali *m, unsigned int slot,
					 enum mali_job_status status)
{
	uint32_t words[] = { status, status == MALI_STATUS_STOPPED ? m->slots[slot].progress : 0 };

	if (!access_memory(m, slot, job_address(m, slot), words, sizeof(words), true))
		return MALI_STATUS_WRITE_FAULT;
	return status;
}

enum mali_job_status mali_job_finish(struct mali *m, unsigned int slot)
{
	enum mali_job_status status = MALI_STATUS_DONE;

	if (mali_job_type(&m->slots[slot].job) == MALI_JOB_WRITE_VALUE)
		status = write_value(m, slot);
	set_bit(m->slots[slot].job.header.control >> 16, m->slots[slot].finished);
	return mali_job_write_back(m, slot, status);
}
