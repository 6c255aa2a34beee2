// SPDX-License-Identifier: GPL-2.0
/* Finds which of the GPU's address spaces is ours, by walking their page tables. */
#include <linux/bitfield.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "mali.h"

#define LEVEL_BITS	9
#define LEAF_SHIFT	12
#define LEGACY_BITS	48
#define ENTRY_TYPE	GENMASK_ULL(1, 0)
#define ENTRY_BLOCK	1
#define ENTRY_TABLE	3
#define ENTRY_ADDRESS	GENMASK_ULL(47, LEAF_SHIFT)
#define NO_PAGE		U64_MAX

/* Mali's own format and AArch64's differ, for our needs, only in these fields. */
struct table {
	u64 root;
	unsigned int address_bits;
	unsigned int leaf_type;
};

static bool read_table(const struct mali *mali, unsigned int space, struct table *table)
{
	u64 transtab = mali_read64(mali, AS_TRANSTAB(space));
	u32 config;

	if ((transtab & TRANSTAB_MODE) == TRANSTAB_LEGACY) {
		*table = (struct table){ transtab & ENTRY_ADDRESS, LEGACY_BITS, ENTRY_BLOCK };
		return true;
	}
	if (!transtab || mali->features.info.product_id < MALI_FIRST_BIFROST)
		return false;
	config = mali_read(mali, AS_TRANSCFG(space));
	*table = (struct table){
		.root = transtab & GENMASK_ULL(47, 4),
		.address_bits = 55 - FIELD_GET(TRANSCFG_INA_BITS, config),
		.leaf_type = ENTRY_TABLE,
	};
	return (config & TRANSCFG_MODE) == TRANSCFG_AARCH64_4K;
}

/* Another client's table may be freed as we read it, so it can point anywhere. */
static u64 read_entry(u64 physical)
{
	unsigned long pfn = physical >> PAGE_SHIFT;
	__le64 entry;

	if (pfn != physical >> PAGE_SHIFT || !pfn_valid(pfn) || PageHighMem(pfn_to_page(pfn)))
		return 0;
	if (copy_from_kernel_nofault(&entry, phys_to_virt(physical), sizeof(entry)))
		return 0;
	return le64_to_cpu(entry);
}

/* Our buffers are too small for block mappings, so one of those is somebody else's. */
static u64 translate(const struct table *table, u64 address)
{
	int shift = LEAF_SHIFT + rounddown(table->address_bits - LEAF_SHIFT - 1, LEVEL_BITS);
	u64 next = table->root;

	for (; shift >= LEAF_SHIFT; shift -= LEVEL_BITS) {
		u64 index = (address >> shift) & GENMASK(LEVEL_BITS - 1, 0);
		u64 entry = read_entry(next + index * sizeof(entry));

		if ((entry & ENTRY_TYPE) != (shift == LEAF_SHIFT ? table->leaf_type : ENTRY_TABLE))
			return NO_PAGE;
		next = entry & ENTRY_ADDRESS;
	}
	return next;
}

static bool maps(const struct mali *mali, unsigned int space, const struct mali_client *client)
{
	struct table table;

	if (!read_table(mali, space, &table))
		return false;
	for (size_t offset = 0; offset < client->size; offset += BIT(LEAF_SHIFT)) {
		void *cpu = client->map.vaddr + offset;
		u64 physical = PFN_PHYS(vmalloc_to_pfn(cpu)) + offset_in_page(cpu);

		if (translate(&table, client->address + offset) != physical)
			return false;
	}
	return true;
}

static int the_only(unsigned long spaces)
{
	return hweight_long(spaces) == 1 ? __ffs(spaces) : -ESTALE;
}

int invpkg_mali_space_mapping(const struct mali *mali, const struct mali_client *client)
{
	unsigned long spaces = mali->features.spaces, space;

	for_each_set_bit(space, &spaces, MAX_SPACES)
		if (!maps(mali, space, client))
			__clear_bit(space, &spaces);
	return the_only(spaces);
}

int invpkg_mali_space_holding(const struct mali *mali, u64 table)
{
	unsigned long spaces = mali->features.spaces, space;

	for_each_set_bit(space, &spaces, MAX_SPACES)
		if (mali_read64(mali, AS_TRANSTAB(space)) != table)
			__clear_bit(space, &spaces);
	return the_only(spaces);
}
