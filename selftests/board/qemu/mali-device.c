// SPDX-License-Identifier: GPL-2.0
/*
 * "-device mali-jm": a device with no bus, which adds itself to the virt
 * machine's memory map, interrupt controller and device tree.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/arm/fdt.h"
#include "hw/arm/virt.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "sysemu/device_tree.h"

#include "mali.h"

#define TYPE_MALI	"mali-jm"
#define FIRST_SPI	176

QEMU_BUILD_BUG_ON(sizeof(struct mali_log) > MALI_LOG_SIZE);
QEMU_BUILD_BUG_ON(HOST_BIG_ENDIAN);

/* Returns its phandle. */
uint32_t mali_add_node(void *fdt, const char *path, const char *compatible)
{
	uint32_t phandle = qemu_fdt_alloc_phandle(fdt);

	qemu_fdt_add_subnode(fdt, path);
	qemu_fdt_setprop_string(fdt, path, "compatible", compatible);
	qemu_fdt_setprop_cell(fdt, path, "phandle", phandle);
	return phandle;
}

static void describe_interrupts(void *fdt)
{
	static const char names[] = "gpu\0job\0mmu";
	uint32_t cells[MALI_LINES][3];

	for (int i = 0; i < MALI_LINES; i++) {
		cells[i][0] = cpu_to_be32(GIC_FDT_IRQ_TYPE_SPI);
		cells[i][1] = cpu_to_be32(FIRST_SPI + i);
		cells[i][2] = cpu_to_be32(GIC_FDT_IRQ_FLAGS_LEVEL_HI);
	}
	qemu_fdt_setprop(fdt, MALI_NODE, "interrupts", cells, sizeof(cells));
	qemu_fdt_setprop(fdt, MALI_NODE, "interrupt-names", names, sizeof(names));
}

/* kbase knows a Valhall by another name than panfrost does. */
static void describe_valhall(struct mali *m, void *fdt)
{
	const char *own = m->topology->compatible;

	qemu_fdt_setprop_string_array(fdt, MALI_NODE, "compatible",
				      (char *[]){ (char *)own, (char *)"arm,mali-valhall" }, 2);
}

static void describe(struct mali *m, VirtMachineState *vms)
{
	void *fdt = MACHINE(vms)->fdt;

	mali_add_node(fdt, MALI_NODE, m->topology->compatible);
	qemu_fdt_setprop_string(fdt, MALI_NODE, MALI_NODE_MODEL, m->topology->name);
	qemu_fdt_setprop_sized_cells(fdt, MALI_NODE, "reg", 2, MALI_REGS_BASE, 2, MALI_REGS_SIZE);
	if (m->topology->arch >= 9)
		describe_valhall(m, fdt);
	if (m->coherent)
		qemu_fdt_setprop(fdt, MALI_NODE, "dma-coherent", NULL, 0);
	if (m->aarch64)
		mali_pose_as_mt8188(m, fdt);
	describe_interrupts(fdt);
	mali_clock_init(m, fdt);
}

static void wire_up(struct mali *m, VirtMachineState *vms)
{
	MemoryRegion *memory = get_system_memory();

	memory_region_init_io(&m->regs_region, OBJECT(m), &mali_regs_ops, m, "mali-regs",
			      MALI_REGS_SIZE);
	memory_region_init_alias(&m->alias_region, OBJECT(m), "mali-alias", &m->regs_region, 0,
				 MALI_REGS_SIZE);
	memory_region_init_io(&m->settings_region, OBJECT(m), &mali_settings_ops, m,
			      "mali-settings", MALI_SETTINGS_SIZE);
	memory_region_init_rom_nomigrate(&m->log_region, OBJECT(m), "mali-log", MALI_LOG_SIZE,
					 &error_fatal);
	memory_region_add_subregion(memory, MALI_REGS_BASE, &m->regs_region);
	memory_region_add_subregion(memory, MALI_ALIAS_BASE, &m->alias_region);
	memory_region_add_subregion(memory, MALI_SETTINGS_BASE, &m->settings_region);
	memory_region_add_subregion(memory, MALI_LOG_BASE, &m->log_region);
	m->log = memory_region_get_ram_ptr(&m->log_region);
	m->ram = memory_region_get_ram_ptr(MACHINE(vms)->ram);
	m->ram_base = vms->memmap[VIRT_MEM].base;
	m->ram_size = MACHINE(vms)->ram_size;
	for (int i = 0; i < MALI_LINES; i++)
		m->lines[i] = qdev_get_gpio_in(vms->gic, FIRST_SPI + i);
}

static void on_timer(void *opaque)
{
	mali_catch_up(opaque);
	mali_settle(opaque);
}

static void realize(DeviceState *device, Error **errp)
{
	VirtMachineState *vms = VIRT_MACHINE(qdev_get_machine());
	struct mali *m = container_of(device, struct mali, parent);

	m->topology = mali_topology_find(m->model ?: "", errp);
	if (!m->topology)
		return;
	if (m->log_path) {
		m->log_file = fopen(m->log_path, "w");
		if (!m->log_file) {
			error_setg_file_open(errp, errno, m->log_path);
			return;
		}
	}
	memcpy(m->settings, m->defaults, sizeof(m->settings));
	m->random = g_rand_new_with_seed(1);
	m->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, on_timer, m);
	wire_up(m, vms);
	describe(m, vms);
	mali_reset(m);
}

static Property *list_properties(void)
{
	static const Property fixed[] = {
		DEFINE_PROP_STRING("model", struct mali, model),
		DEFINE_PROP_STRING("log", struct mali, log_path),
		DEFINE_PROP_BOOL("coherent", struct mali, coherent, false),
		DEFINE_PROP_BOOL("aarch64", struct mali, aarch64, false),
		DEFINE_PROP_BOOL("dvfs", struct mali, dvfs, false),
	};
	static Property all[MALI_SETTINGS + ARRAY_SIZE(fixed) + 1];

	for (int i = 0; i < MALI_SETTINGS; i++)
		all[i] = (Property)DEFINE_PROP_UINT32(mali_settings[i].name, struct mali,
						      defaults[i], mali_settings[i].initial);
	memcpy(all + MALI_SETTINGS, fixed, sizeof(fixed));
	return all;
}

static void class_init(ObjectClass *class, void *data)
{
	DeviceClass *device = DEVICE_CLASS(class);

	device->desc = "Arm Mali GPU with a job manager";
	device->realize = realize;
	device->hotpluggable = false;
	device_class_set_props(device, list_properties());
}

static const TypeInfo types[] = {
	{
		.name = TYPE_MALI,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct mali),
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
