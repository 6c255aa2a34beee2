// SPDX-License-Identifier: GPL-2.0
/* Register decoding, commands, power, interrupts and the passing of time. */
#include "qemu/osdep.h"
#include "hw/irq.h"
#include "qemu/host-utils.h"

#include "mali.h"

#define NS_PER_CYCLE (1000 / MALI_CYCLES_PER_US)

static const unsigned int line_regs[MALI_LINES] = { GPU_INT, JOB_INT, MMU_INT };

static int64_t next_event(const struct mali *m)
{
	int64_t due = MIN(MIN(m->dump.due, m->cache.due), m->counters.clear_due);

	for (int i = 0; i < MALI_SLOTS; i++)
		due = MIN(due, m->slots[i].due);
	return due;
}

void mali_catch_up(struct mali *m)
{
	int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) / NS_PER_CYCLE;

	while (next_event(m) <= now) {
		m->now = next_event(m);
		for (int i = 0; i < MALI_SLOTS; i++)
			if (m->slots[i].due == m->now)
				mali_slot_event(m, i);
		if (m->dump.due == m->now)
			mali_dump_event(m);
		if (m->cache.due == m->now)
			mali_cache_event(m);
		if (m->counters.clear_due == m->now)
			mali_counters_clear(m);
	}
	m->now = MAX(m->now, now);
}

/* Brings the interrupt lines and the timer into line with the state. */
void mali_settle(struct mali *m)
{
	int64_t due = next_event(m);

	for (int i = 0; i < MALI_LINES; i++) {
		unsigned int regs = line_regs[i];
		uint32_t status = REG(m, regs + INT_RAW) & REG(m, regs + INT_MASK);

		REG(m, regs + INT_STATUS) = status;
		qemu_set_irq(m->lines[i], status && !(i == MALI_LINE_JOB && m->job_line_lost));
	}
	if (due == MALI_NEVER)
		timer_del(m->timer);
	else if (timer_expire_time_ns(m->timer) != due * NS_PER_CYCLE)
		timer_mod(m->timer, due * NS_PER_CYCLE);
}

uint64_t mali_cycle_count(const struct mali *m)
{
	return m->cycles + (m->cycles_on ? mali_clock_cycles(m) - m->cycles_since : 0);
}

static void run_cycle_count(struct mali *m, bool on)
{
	m->cycles = mali_cycle_count(m);
	m->cycles_since = mali_clock_cycles(m);
	m->cycles_on = on;
}

void mali_reset(struct mali *m)
{
	mali_slots_abort(m);
	mali_dump_abort(m);
	memset(m->regs, 0, sizeof(m->regs));
	memset(m->spaces, 0, sizeof(m->spaces));
	m->counters = (struct mali_counters){ .clear_due = MALI_NEVER };
	m->cache = (struct mali_cache){ .due = MALI_NEVER };
	m->suspended = false;
	m->job_line_lost = false;
	m->fault_masked = false;
	m->cycles_on = false;
	m->cycles = 0;
	mali_topology_describe(m);
	mali_topology_lay_out(m);
	m->log->resets++;
	mali_log_line(m, "reset");
}

/*
 * panfrost's own session begins by acknowledging the sample interrupt, which it
 * keeps unmasked, and then clearing. Anyone else has to mask it to touch it.
 */
static void clear_counters(struct mali *m)
{
	if (m->sample_acknowledged && REG(m, GPU_INT + INT_MASK) & GPU_INT_SAMPLED)
		m->drivers_until = MALI_NEVER;
	if (mali_counters_accept(m, "the clear command"))
		mali_counters_start_clear(m);
}

static void run_command(struct mali *m, uint32_t command)
{
	switch (command) {
	case COMMAND_SOFT_RESET:
	case COMMAND_HARD_RESET:
		mali_reset(m);
		REG(m, GPU_INT + INT_RAW) |= GPU_INT_RESET;
		break;
	case COMMAND_CLEAR:
		clear_counters(m);
		break;
	case COMMAND_SAMPLE:
		mali_fault_gpu(m);
		mali_dump_start(m);
		break;
	case COMMAND_CYCLES_START:
	case COMMAND_CYCLES_STOP:
		run_cycle_count(m, command == COMMAND_CYCLES_START);
		break;
	case COMMAND_CLEAN:
	case COMMAND_CLEAN_INVALIDATE:
		mali_fault_gpu(m);
		mali_cache_command(m, command == COMMAND_CLEAN_INVALIDATE);
		break;
	default:
		mali_violation(m, "unknown command %u", command);
	}
}

/* The tiler and the cores need the L2, and bring it up with them. */
static void power_on(struct mali *m, unsigned int domain, uint32_t units)
{
	if (units & REG(m, POWER_PRESENT + domain))
		REG(m, POWER_READY + DOMAIN_L2) = REG(m, POWER_PRESENT + DOMAIN_L2);
	REG(m, POWER_READY + domain) |= units & REG(m, POWER_PRESENT + domain);
	REG(m, GPU_INT + INT_RAW) |= GPU_INT_POWER;
}

/*
 * panfrost turns the L2 off last, and the board then cuts the clock until the
 * reset of a resume. kbase lets the L2 take the tiler down, and goes on using
 * the registers.
 */
static void power_off_l2(struct mali *m)
{
	mali_dump_abort(m);
	mali_cache_flush(m);
	mali_counters_zero(m, MALI_MEMORY);
	if (REG(m, POWER_READY + DOMAIN_TILER)) {
		REG(m, POWER_READY + DOMAIN_TILER) = 0;
		REG(m, POWER_READY + DOMAIN_SHADER) = 0;
		mali_counters_zero(m, MALI_TILER);
		mali_counters_zero(m, MALI_SHADER);
		return;
	}
	m->suspended = true;
	m->log->suspends++;
	mali_log_line(m, "suspend");
}

static void power_off(struct mali *m, unsigned int domain, uint32_t units)
{
	if (!(REG(m, POWER_READY + domain) & units))
		return;
	if (mali_slots_active(m))
		mali_violation(m, "power removed under a running job");
	mali_costs_accrue(m);
	REG(m, POWER_READY + domain) &= ~units;
	REG(m, GPU_INT + INT_RAW) |= GPU_INT_POWER;
	if (domain == DOMAIN_L2)
		power_off_l2(m);
	else
		mali_counters_zero(m, domain == DOMAIN_TILER ? MALI_TILER : MALI_SHADER);
}

/* panfrost answers a GPU fault by masking everything, until the next reset. */
static void write_gpu_mask(struct mali *m, uint32_t mask)
{
	if (m->fault_masked && mask & GPU_INT_FAULT)
		mali_violation(m, "the fault interrupt was unmasked behind the driver's back");
	m->fault_masked = !mask && (m->fault_masked || REG(m, GPU_INT + INT_RAW) & GPU_INT_FAULT);
	REG(m, GPU_INT + INT_MASK) = mask;
}

/* What panfrost itself touches on its way down and up. */
static bool allowed_in_suspend(hwaddr offset, bool write, uint32_t value)
{
	switch (offset) {
	case GPU_INT + INT_CLEAR:
	case GPU_INT + INT_STATUS:
	case GPU_FAULT_STATUS:
	case POWER_CHANGING + DOMAIN_L2:
		return true;
	case GPU_INT + INT_MASK:
		return write && !value;
	case GPU_COMMAND:
		return value == COMMAND_SOFT_RESET || value == COMMAND_HARD_RESET;
	}
	return false;
}

static bool begin_access(struct mali *m, hwaddr offset, bool write, uint32_t value)
{
	bool samples = write && offset == GPU_COMMAND && value == COMMAND_SAMPLE;

	mali_catch_up(m);
	m->log->accesses++;
	/* kbase's probe turns the clock on, unseen by the model, and asks which GPU this is. */
	if (offset == GPU_ID && !write)
		m->suspended = false;
	if (m->suspended && !allowed_in_suspend(offset, write, value)) {
		mali_violation(m, "%s of register 0x%x while suspended", write ? "write" : "read",
			       (unsigned int)offset);
		return false;
	}
	/* No check can see a profiler that comes just before the command. */
	if ((offset >= COUNTER_BASE && offset <= COUNTER_MEMORY_EN) ||
	    (offset == GPU_COMMAND && !samples))
		mali_fault_profiler(m);
	return true;
}

static uint32_t read_register(struct mali *m, hwaddr offset)
{
	switch (offset) {
	case GPU_STATUS:
		return (mali_slots_active(m) ? STATUS_ACTIVE : 0) |
		       (mali_counters_busy(m) ? STATUS_COUNTERS_BUSY : 0) |
		       (m->cycles_on ? STATUS_CYCLE_COUNT : 0);
	case GPU_CYCLE_COUNT:
	case GPU_TIMESTAMP:
		return mali_cycle_count(m);
	case GPU_CYCLE_COUNT + 4:
	case GPU_TIMESTAMP + 4:
		return mali_cycle_count(m) >> 32;
	case POWER_READY + DOMAIN_SHADER:
		return REG(m, offset) & ~(SETTING(m, CORE_OFF) ? pow2floor(m->topology->cores) : 0);
	}
	return REG(m, offset);
}

static void write_register(struct mali *m, hwaddr offset, uint32_t value)
{
	switch (offset) {
	case GPU_INT + INT_CLEAR:
	case MMU_INT + INT_CLEAR:
		REG(m, offset - INT_CLEAR + INT_RAW) &= ~value;
		break;
	case JOB_INT + INT_CLEAR:
		mali_slots_acknowledge(m, value);
		break;
	case GPU_INT + INT_MASK:
		write_gpu_mask(m, value);
		break;
	case JOB_INT + INT_MASK:
	case MMU_INT + INT_MASK:
	case GPU_QUIRKS_FIRST ... GPU_QUIRKS_LAST:
		REG(m, offset) = value;
		break;
	case GPU_COMMAND:
		run_command(m, value);
		break;
	case COUNTER_BASE ... COUNTER_MEMORY_EN:
		mali_counters_write(m, offset, value);
		break;
	case POWER_ON ... POWER_ON + DOMAIN_L2:
		power_on(m, offset - POWER_ON, value);
		break;
	case POWER_OFF ... POWER_OFF + DOMAIN_L2:
		power_off(m, offset - POWER_OFF, value);
		break;
	case JS(0) ... JS(MALI_SLOTS) - 1:
		mali_slots_write(m, offset, value);
		break;
	case AS(0) ... AS(MALI_SPACES) - 1:
		mali_mmu_write(m, offset, value);
		break;
	}
}

static uint64_t regs_read(void *opaque, hwaddr offset, unsigned int size)
{
	bool powered = begin_access(opaque, offset, false, 0);

	mali_settle(opaque);
	return powered ? read_register(opaque, offset) : 0;
}

static void regs_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct mali *m = opaque;

	if (begin_access(m, offset, true, value))
		write_register(m, offset, value);
	m->sample_acknowledged = offset == GPU_INT + INT_CLEAR && value & GPU_INT_SAMPLED;
	mali_settle(m);
}

const MemoryRegionOps mali_regs_ops = {
	.read = regs_read,
	.write = regs_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};
