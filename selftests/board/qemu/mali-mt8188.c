// SPDX-License-Identifier: GPL-2.0
/*
 * panfrost uses AArch64 page tables only on some MediaTek chips, and there it
 * insists on power domains. The simplest controller that Debian's kernels drive
 * is the Exynos one: a status word that follows a control word.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "sysemu/device_tree.h"

#include "mali.h"

#define DOMAIN_NODE	"/power-domain@b00c000"
#define DOMAIN_BASE	0x0b00c000
#define DOMAIN_SIZE	0x20

static uint64_t domain_read(void *opaque, hwaddr offset, unsigned int size)
{
	return *(uint32_t *)opaque;
}

static void domain_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	*(uint32_t *)opaque = value;
}

static const MemoryRegionOps domain_ops = {
	.read = domain_read,
	.write = domain_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
};

void mali_pose_as_mt8188(struct mali *m, void *fdt)
{
	static const char compatible[] = "mediatek,mt8188-mali\0arm,mali-valhall-jm";
	static const char names[] = "core0\0core1\0core2";
	uint32_t domain = qemu_fdt_alloc_phandle(fdt);

	memory_region_init_io(&m->domain_region, OBJECT(m), &domain_ops, &m->domain_state,
			      "mali-domain", DOMAIN_SIZE);
	memory_region_add_subregion(get_system_memory(), DOMAIN_BASE, &m->domain_region);
	qemu_fdt_add_subnode(fdt, DOMAIN_NODE);
	qemu_fdt_setprop_string(fdt, DOMAIN_NODE, "compatible", "samsung,exynos4210-pd");
	qemu_fdt_setprop_sized_cells(fdt, DOMAIN_NODE, "reg", 2, DOMAIN_BASE, 2, DOMAIN_SIZE);
	qemu_fdt_setprop_cell(fdt, DOMAIN_NODE, "#power-domain-cells", 0);
	qemu_fdt_setprop_cell(fdt, DOMAIN_NODE, "phandle", domain);

	qemu_fdt_setprop(fdt, MALI_NODE, "compatible", compatible, sizeof(compatible));
	qemu_fdt_setprop_cells(fdt, MALI_NODE, "power-domains", domain, domain, domain);
	qemu_fdt_setprop(fdt, MALI_NODE, "power-domain-names", names, sizeof(names));
}
