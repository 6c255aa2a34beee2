// SPDX-License-Identifier: GPL-2.0
/* The GPU's address spaces, in Mali's own table format and in AArch64's. */
#include "qemu/osdep.h"
#include "qemu/bswap.h"
#include "qemu/units.h"

#include "mali.h"

#define PAGE_BYTES		(4 * KiB)
#define ADDRESS_BITS		0xfffffff000ULL
#define DRIVER_RANGE		(4 * GiB)	/* panfrost maps nothing above */
#define LAST_LEVEL		3

#define TRANSCFG_MODE(config)	((config) & 15)
#define MODE_LEGACY		0
#define MODE_AARCH64_4K		6

#define ENTRY_TYPE(entry)	((entry) & 3)
#define TYPE_BLOCK		1
#define TYPE_TABLE		3
#define LEGACY_READ		BIT(6)
#define LEGACY_WRITE		BIT(7)
#define AARCH64_READ_ONLY	BIT(7)
#define AARCH64_ACCESSED	BIT(10)

/* An entry picks one of the eight bytes of AS_MEMATTR. */
#define ENTRY_ATTRIBUTE(entry)	((entry) >> 2 & 7)
#define ATTRIBUTE_TYPE(byte)	((byte) >> 6 & 3)
#define TYPE_UNCACHED		1

static uint64_t level_span(int level)
{
	return PAGE_BYTES << 9 * (LAST_LEVEL - level);
}

/* A freed table can point anywhere, so a walk must never reach a device. */
static bool in_ram(const struct mali *m, uint64_t physical)
{
	return physical - m->ram_base < m->ram_size;
}

static const void *ram_at(const struct mali *m, uint64_t physical)
{
	return m->ram + (physical - m->ram_base);
}

static bool is_aarch64(const struct mali_space *space)
{
	return TRANSCFG_MODE(space->config) == MODE_AARCH64_4K;
}

static bool is_enabled(const struct mali_space *space)
{
	return is_aarch64(space) || (TRANSCFG_MODE(space->config) == MODE_LEGACY &&
				     ENTRY_TYPE(space->table) == TYPE_TABLE);
}

/* Returns the entry that maps @address, or 0, and the level that it got to. */
static uint64_t walk(const struct mali *m, const struct mali_space *space, uint64_t address,
		     int *level)
{
	uint64_t entry = space->table;

	for (*level = 0; is_enabled(space) && in_ram(m, entry & ADDRESS_BITS); ++*level) {
		uint64_t index = address / level_span(*level) % 512;
		bool last = *level == LAST_LEVEL;

		entry = ldq_le_p(ram_at(m, (entry & ADDRESS_BITS) + 8 * index));
		if (ENTRY_TYPE(entry) == (last && is_aarch64(space) ? TYPE_TABLE : TYPE_BLOCK))
			return entry;
		if (last || ENTRY_TYPE(entry) != TYPE_TABLE)
			break;
	}
	return 0;
}

static bool permits(const struct mali_space *space, uint64_t entry, bool write)
{
	if (is_aarch64(space))
		return entry & AARCH64_ACCESSED && !(write && entry & AARCH64_READ_ONLY);
	return entry & (write ? LEGACY_WRITE : LEGACY_READ);
}

/* Returns 0, or the value for the fault status register. */
uint32_t mali_mmu_translate(struct mali *m, unsigned int space, uint64_t address, bool write,
			    uint64_t *physical)
{
	uint32_t access = write ? FAULT_ON_WRITE : FAULT_ON_READ;
	int level;
	uint64_t entry = walk(m, &m->spaces[space], address, &level);

	*physical = (entry & ADDRESS_BITS & -level_span(level)) | address % level_span(level);
	if (!entry || !in_ram(m, *physical))
		return access | (FAULT_TRANSLATION + level);
	if (!permits(&m->spaces[space], entry, write))
		return access | (FAULT_PERMISSION + level);
	return 0;
}

/* Mali's own table format has no uncached type. */
bool mali_mmu_is_cached(const struct mali *m, unsigned int space, uint64_t address)
{
	const struct mali_space *s = &m->spaces[space];
	int level;
	uint64_t entry = walk(m, s, address, &level);

	return !is_aarch64(s) ||
	       ATTRIBUTE_TYPE(s->attributes >> 8 * ENTRY_ATTRIBUTE(entry)) != TYPE_UNCACHED;
}

void mali_mmu_fault(struct mali *m, unsigned int space, uint64_t address, uint32_t status)
{
	REG(m, AS(space) + AS_FAULT_STATUS) = status;
	mali_set_reg64(m, AS(space) + AS_FAULT_ADDRESS, address);
	REG(m, MMU_INT + INT_RAW) |= BIT(space);
	mali_log_line(m, "mmu-fault as=%u address=0x%" PRIx64 " status=0x%x", space, address,
		      status);
}

/* A job's access to memory. Raises the fault if it fails. */
bool mali_mmu_copy(struct mali *m, unsigned int space, uint64_t address, void *data, size_t size,
		   bool write)
{
	for (size_t done = 0, part; done < size; done += part) {
		uint64_t physical;
		uint32_t fault = mali_mmu_translate(m, space, address + done, write, &physical);

		if (fault) {
			mali_mmu_fault(m, space, address + done, fault);
			return false;
		}
		part = MIN(size - done, PAGE_BYTES - physical % PAGE_BYTES);
		cpu_physical_memory_rw(physical, (char *)data + done, part, write);
	}
	return true;
}

static const struct mali_name *name_at(struct mali *m, unsigned int space, uint64_t address)
{
	const struct mali_name *name;
	uint64_t physical;

	if (mali_mmu_translate(m, space, address, false, &physical))
		return NULL;
	name = ram_at(m, physical);
	return name->magic == MALI_NAME_MAGIC ? name : NULL;
}

/* Tables are freed and reused unseen, so only their contents identify them. */
int32_t mali_mmu_owner(struct mali *m, unsigned int space)
{
	struct mali_space *s = &m->spaces[space];
	const struct mali_name *name = name_at(m, space, s->name_address);
	int level;

	for (uint64_t address = 0; !name && address < DRIVER_RANGE;) {
		if (walk(m, s, address, &level)) {
			name = name_at(m, space, address);
			s->name_address = address;
			address += PAGE_BYTES;
		} else {
			address += level_span(level);
		}
	}
	return name ? name->owner : MALI_OWNER_NONE;
}

bool mali_mmu_is_clients(struct mali *m, unsigned int space)
{
	return m->spaces[space].ran_work || mali_mmu_owner(m, space) != MALI_OWNER_NONE;
}

static void run_command(struct mali *m, unsigned int space, uint32_t command)
{
	if (command == AS_UPDATE) {
		m->spaces[space] = (struct mali_space){
			.table = mali_reg64(m, AS(space) + AS_TRANSTAB),
			.config = mali_reg64(m, AS(space) + AS_TRANSCFG),
			.attributes = mali_reg64(m, AS(space) + AS_MEMATTR),
		};
	} else if (command == AS_FLUSH_TABLES || command == AS_FLUSH_MEMORY) {
		mali_cache_flush(m);
		mali_costs_flush(m);
	}
}

void mali_mmu_write(struct mali *m, unsigned int offset, uint32_t value)
{
	unsigned int space = (offset - AS(0)) / (AS(1) - AS(0));
	unsigned int reg = offset - AS(space);

	if (space >= m->topology->spaces)
		mali_violation(m, "write to address space %u, which is absent", space);
	else if (reg == AS_COMMAND)
		run_command(m, space, value);
	else if (reg < AS_COMMAND || (reg >= AS_TRANSCFG && m->topology->arch >= 6))
		REG(m, offset) = value;
}
