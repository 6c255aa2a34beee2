// SPDX-License-Identifier: GPL-2.0
/* The job slots: each runs one chain of jobs and holds the next. */
#include "qemu/osdep.h"

#include "mali.h"

static bool has_next(const struct mali *m, unsigned int slot)
{
	return REG(m, JS(slot) + JS_NEXT + JS_COMMAND) == JS_START;
}

static void retire(struct mali *m, unsigned int slot, enum mali_job_status status)
{
	struct mali_slot *s = &m->slots[slot];

	s->active = false;
	s->due = MALI_NEVER;
	s->record.status = status;
	s->record.end = m->now;
	mali_log_chain(m, &s->record);
}

static void end_chain(struct mali *m, unsigned int slot, enum mali_job_status status)
{
	bool done = status == MALI_STATUS_DONE;

	retire(m, slot, status);
	mali_cache_flush(m);
	REG(m, JS(slot) + JS_STATUS) = done ? MALI_STATUS_IDLE : status;
	if (SETTING(m, ZERO_JS_AS))
		REG(m, JS(slot) + JS_CONFIG) &= ~JS_CONFIG_AS;
	REG(m, JOB_INT + INT_RAW) |= done ? JOB_INT_DONE(slot) : JOB_INT_FAILED(slot);
	/* A lost interrupt stays pending unseen, until another raises the line. */
	m->job_line_lost = mali_fault_strikes(m, MALI_SET_LOST_IRQ);
}

/* Sets the end of the job in hand, whose costs must have been accrued. */
void mali_slot_schedule(struct mali *m, unsigned int slot)
{
	struct mali_slot *s = &m->slots[slot];

	s->due = s->cycles == MALI_WORK_HANGS ? MALI_NEVER :
						mali_clock_after(m, s->cycles - s->progress);
}

/* Begins the job at the slot's tail. */
static void begin_job(struct mali *m, unsigned int slot)
{
	struct mali_slot *s = &m->slots[slot];
	enum mali_job_status status = mali_job_fetch(m, slot);

	if (status != MALI_STATUS_ACTIVE) {
		end_chain(m, slot, status);
		return;
	}
	mali_costs_price(m, slot);
	s->progress = 0;
	if (s->job.header.status == MALI_STATUS_STOPPED)
		s->progress = MIN(s->job.header.progress, s->cycles);
	mali_slot_schedule(m, slot);
}

static void take_next_registers(struct mali *m, unsigned int slot)
{
	unsigned int js = JS(slot), next = js + JS_NEXT;

	mali_set_reg64(m, js + JS_HEAD, mali_reg64(m, next + JS_HEAD));
	mali_set_reg64(m, js + JS_TAIL, mali_reg64(m, next + JS_HEAD));
	mali_set_reg64(m, js + JS_AFFINITY, mali_reg64(m, next + JS_AFFINITY));
	REG(m, js + JS_CONFIG) = REG(m, next + JS_CONFIG) & ~JS_CONFIG_PRIORITY;
	REG(m, js + JS_STATUS) = MALI_STATUS_ACTIVE;
	REG(m, next + JS_COMMAND) = 0;
}

/* After a failure the slot waits for the driver to acknowledge it. */
static void start_next_chain(struct mali *m, unsigned int slot)
{
	struct mali_slot *s = &m->slots[slot];
	unsigned int space;

	if (s->active || !has_next(m, slot) || REG(m, JOB_INT + INT_RAW) & JOB_INT_FAILED(slot))
		return;
	mali_costs_accrue(m);
	mali_cache_flush(m);
	take_next_registers(m, slot);
	space = (REG(m, JS(slot) + JS_CONFIG) & JS_CONFIG_AS) % MALI_SPACES;
	s->active = true;
	bitmap_zero(s->finished, MALI_JOB_INDICES);
	s->record = (struct mali_record){
		.owner = mali_mmu_owner(m, space),
		.slot = slot,
		.address_space = space,
		.table = m->spaces[space].table,
		.start = m->now,
	};
	begin_job(m, slot);
}

static uint64_t next_job(const struct mali *m, const struct mali_job_header *header)
{
	if (m->topology->arch < 9 && !(header->control & MALI_CONTROL_64BIT))
		return (uint32_t)header->next;
	return header->next;
}

/* The job in hand has had its time. */
void mali_slot_event(struct mali *m, unsigned int slot)
{
	uint64_t next = next_job(m, &m->slots[slot].job.header);
	enum mali_job_status status;

	mali_costs_accrue(m);
	status = mali_job_finish(m, slot);
	if (status == MALI_STATUS_DONE)
		mali_costs_job_done(m, slot);
	if (status == MALI_STATUS_DONE && next) {
		mali_set_reg64(m, JS(slot) + JS_TAIL, next);
		begin_job(m, slot);
	} else {
		end_chain(m, slot, status);
	}
	start_next_chain(m, slot);
}

static void stop(struct mali *m, unsigned int slot, uint32_t command)
{
	bool flag = REG(m, JS(slot) + JS_CONFIG) & JS_CONFIG_CHAIN_FLAG;
	struct mali_slot *s = &m->slots[slot];

	if (!s->active || command < JS_SOFT_STOP || command > JS_HARD_STOP_1)
		return;
	if (command >= JS_SOFT_STOP_0 && flag != (command >= JS_SOFT_STOP_1))
		return;
	mali_costs_accrue(m);
	if (command % 2 == JS_HARD_STOP % 2)
		end_chain(m, slot, MALI_STATUS_TERMINATED);
	else if (s->cycles != MALI_WORK_HANGS)
		end_chain(m, slot, mali_job_write_back(m, slot, MALI_STATUS_STOPPED));
}

void mali_slots_write(struct mali *m, unsigned int offset, uint32_t value)
{
	unsigned int slot = (offset - JS(0)) / (JS(1) - JS(0));
	unsigned int reg = offset - JS(slot);

	if (reg == JS_COMMAND) {
		stop(m, slot, value);
	} else if (reg >= JS_NEXT) {
		REG(m, offset) = value;
		start_next_chain(m, slot);
	}
}

/* JS_STATE changes only here, and only for the slots that are acknowledged. */
void mali_slots_acknowledge(struct mali *m, uint32_t bits)
{
	REG(m, JOB_INT + INT_RAW) &= ~bits;
	for (unsigned int slot = 0; slot < MALI_SLOTS; slot++) {
		uint32_t running = JOB_INT_DONE(slot), queued = JOB_INT_FAILED(slot);

		if (!(bits & (running | queued)))
			continue;
		start_next_chain(m, slot);
		REG(m, JOB_JS_STATE) &= ~(running | queued);
		REG(m, JOB_JS_STATE) |= (m->slots[slot].active ? running : 0) |
					(has_next(m, slot) ? queued : 0);
	}
}

void mali_slots_abort(struct mali *m)
{
	mali_costs_accrue(m);
	for (unsigned int slot = 0; slot < MALI_SLOTS; slot++) {
		if (m->slots[slot].active)
			retire(m, slot, MALI_STATUS_TERMINATED);
		m->slots[slot].due = MALI_NEVER;
	}
}

bool mali_slots_active(const struct mali *m)
{
	for (unsigned int slot = 0; slot < MALI_SLOTS; slot++)
		if (m->slots[slot].active)
			return true;
	return false;
}
