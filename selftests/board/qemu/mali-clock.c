// SPDX-License-Identifier: GPL-2.0
/*
 * The GPU's clock: fixed, or with "dvfs=on" a divider that devfreq sets. The
 * divider is X-Gene's, a single register that Debian's kernels can all drive.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "sysemu/device_tree.h"

#include "mali.h"

#define FULL_HZ		(MALI_CYCLES_PER_US * 1000000)
#define SOURCE_NODE	"/gpu-clock"
#define POINTS_NODE	"/gpu-opp-table"
#define DIVIDER_NODE	"/gpu-divider@b00d000"
#define DIVIDER_BASE	0x0b00d000
#define DIVIDER_SIZE	4
#define DIVIDER_BITS	3
#define MAX_DIVIDER	4

/* The cycles of the GPU's clock from the start of QEMU to now. */
int64_t mali_clock_cycles(const struct mali *m)
{
	return m->clock.cycles + (m->now - m->clock.since) / m->clock.divider;
}

/* The time at which that many more cycles will have passed, at the present rate. */
int64_t mali_clock_after(const struct mali *m, uint64_t cycles)
{
	const struct mali_clock *clock = &m->clock;

	return MAX(m->now, clock->since +
		   (int64_t)(mali_clock_cycles(m) - clock->cycles + cycles) * clock->divider);
}

static uint64_t divider_read(void *opaque, hwaddr offset, unsigned int size)
{
	return ((struct mali *)opaque)->clock.divider;
}

static void divider_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct mali *m = opaque;

	mali_catch_up(m);
	mali_costs_accrue(m);
	m->clock.cycles = mali_clock_cycles(m);
	m->clock.since = m->now;
	m->clock.divider = MAX(value, 1);
	mali_log_line(m, "clock hz=%u", FULL_HZ / m->clock.divider);
	for (unsigned int slot = 0; slot < MALI_SLOTS; slot++)
		if (m->slots[slot].active)
			mali_slot_schedule(m, slot);
	mali_settle(m);
}

static const MemoryRegionOps divider_ops = {
	.read = divider_read,
	.write = divider_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};

static uint32_t add_divider(struct mali *m, void *fdt, uint32_t source)
{
	uint32_t divider = mali_add_node(fdt, DIVIDER_NODE, "apm,xgene-device-clock");

	memory_region_init_io(&m->clock.region, OBJECT(m), &divider_ops, m, "mali-divider",
			      DIVIDER_SIZE);
	memory_region_add_subregion(get_system_memory(), DIVIDER_BASE, &m->clock.region);
	qemu_fdt_setprop_sized_cells(fdt, DIVIDER_NODE, "reg", 2, DIVIDER_BASE, 2, DIVIDER_SIZE);
	qemu_fdt_setprop_string(fdt, DIVIDER_NODE, "reg-names", "div-reg");
	qemu_fdt_setprop_cell(fdt, DIVIDER_NODE, "divider-width", DIVIDER_BITS);
	qemu_fdt_setprop_cell(fdt, DIVIDER_NODE, "#clock-cells", 0);
	qemu_fdt_setprop_cell(fdt, DIVIDER_NODE, "clocks", source);
	qemu_fdt_setprop_string(fdt, DIVIDER_NODE, "clock-output-names", "gpu");
	return divider;
}

/* Even a fixed clock has an operating point, so that panfrost registers with devfreq. */
void mali_clock_init(struct mali *m, void *fdt)
{
	uint32_t source = mali_add_node(fdt, SOURCE_NODE, "fixed-clock");
	uint32_t points = mali_add_node(fdt, POINTS_NODE, "operating-points-v2");

	m->clock.divider = 1;
	qemu_fdt_setprop_cell(fdt, SOURCE_NODE, "#clock-cells", 0);
	qemu_fdt_setprop_cell(fdt, SOURCE_NODE, "clock-frequency", FULL_HZ);
	for (int divider = 1; divider <= (m->dvfs ? MAX_DIVIDER : 1); divider *= 2) {
		g_autofree char *point = g_strdup_printf(POINTS_NODE "/opp-%d", FULL_HZ / divider);

		qemu_fdt_add_subnode(fdt, point);
		qemu_fdt_setprop_u64(fdt, point, "opp-hz", FULL_HZ / divider);
	}
	qemu_fdt_setprop_cell(fdt, MALI_NODE, "clocks",
			      m->dvfs ? add_divider(m, fdt, source) : source);
	qemu_fdt_setprop_cell(fdt, MALI_NODE, "operating-points-v2", points);
}
