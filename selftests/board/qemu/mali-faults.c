// SPDX-License-Identifier: GPL-2.0
/* Settings, injected faults and violations. */
#include "qemu/osdep.h"

#include "mali.h"

/* The board fails any run that prints this line. */
void mali_violation(struct mali *m, const char *format, ...)
{
	char *text = m->log->last_violation;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(m->log->last_violation), format, args);
	va_end(args);
	m->log->violations++;
	mali_log_line(m, "violation %s", text);
	if (!SETTING(m, EXPECT_VIOLATIONS))
		fprintf(stderr, "mali-jm: violation: %s\n", text);
}

/* Call it at each opportunity for @fault. */
bool mali_fault_strikes(struct mali *m, enum mali_setting fault)
{
	return m->settings[fault] && !--m->settings[fault];
}

void mali_fault_gpu(struct mali *m)
{
	if (!mali_fault_strikes(m, MALI_SET_GPU_FAULT))
		return;
	REG(m, GPU_FAULT_STATUS) = FAULT_GPU_BUS;
	REG(m, GPU_INT + INT_RAW) |= GPU_INT_FAULT;
	mali_log_line(m, "gpu-fault");
}

/* A client's address space if one is loaded, and never the present one. */
static unsigned int profilers_space(struct mali *m)
{
	unsigned int present = CONFIG_AS(REG(m, COUNTER_CONFIG)), spaces = m->topology->spaces;

	for (unsigned int i = 0; i < spaces; i++)
		if (mali_mmu_is_clients(m, i))
			return i;
	return (present + 1) % spaces;
}

/* Does to the registers, in an instant, what panfrost's PERFCNT_ENABLE does. */
void mali_fault_profiler(struct mali *m)
{
	int64_t busy_until = m->counters.busy_until;
	unsigned int space;

	if (!mali_fault_strikes(m, MALI_SET_PROFILER))
		return;
	space = profilers_space(m);
	mali_counters_clear(m);
	for (unsigned int reg = COUNTER_FRONT_END_EN; reg <= COUNTER_MEMORY_EN; reg += 4)
		REG(m, reg) = UINT32_MAX;
	mali_counters_configure(m, CONFIG_MANUAL(space));
	/* Whoever has just seen the busy flag low is not to blame for it. */
	m->counters.busy_until = busy_until;
	mali_log_line(m, "profiler as=%u", space);
}

static void serve(struct mali *m, enum mali_request request)
{
	mali_costs_accrue(m);
	if (request == MALI_REQUEST_CLEAR_LOG)
		memset(m->log, 0, offsetof(struct mali_log, accounts));
	else if (request == MALI_REQUEST_DEFAULTS)
		memcpy(m->settings, m->defaults, sizeof(m->settings));
}

static uint64_t settings_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct mali *m = opaque;

	return offset / 4 < MALI_SETTINGS ? m->settings[offset / 4] : 0;
}

static void settings_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct mali *m = opaque;

	mali_catch_up(m);
	if (offset / 4 < MALI_SETTINGS)
		m->settings[offset / 4] = value;
	else if (offset / 4 == MALI_REQUEST_WORD)
		serve(m, value);
	mali_topology_describe(m);
	mali_settle(m);
}

const MemoryRegionOps mali_settings_ops = {
	.read = settings_read,
	.write = settings_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};
