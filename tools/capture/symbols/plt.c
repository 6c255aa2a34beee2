// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes the stubs of a file's procedure linkage table, to name them.
 *
 * The order and size of stubs vary with the linker and its options. So each stub is
 * decoded to find the entry of the global offset table (GOT) that it jumps through, and
 * the relocation of that entry gives the name.
 */
#include "capture/format/common.h"
#include "plt.h"

#ifdef HAVE_LIBDW

#include <endian.h>
#include <gelf.h>

#define ARM64_BTI_C	0xd503245f
#define X86_ENDBR64	0xfa1e0ff3
#define X86_BND		0xf2

struct relocation {
	uint64_t got_entry;
	/* Without a name, the address of the function that chooses the target. */
	const char *name;
	uint64_t resolver;
};

struct plt {
	Elf *elf;
	struct symbols *symbols;
	size_t nr_own_symbols;
	struct relocation *relocations;
	size_t nr_relocations;
	/* The section that is being decoded. */
	const uint8_t *code;
	uint64_t address, size;
};

static void read_relocations(struct plt *plt, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Scn *table = elf_getscn(plt->elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Shdr table_header = {};
	GElf_Rela entry;

	gelf_getshdr(table, &table_header);
	for (int i = 0; gelf_getrela(data, i, &entry); i++) {
		struct relocation relocation = { .got_entry = entry.r_offset };
		int number = GELF_R_SYM(entry.r_info), type = GELF_R_TYPE(entry.r_info);
		GElf_Sym symbol;

		if (number && gelf_getsym(symbols, number, &symbol))
			relocation.name = elf_strptr(plt->elf, table_header.sh_link, symbol.st_name);
		else if (type == R_AARCH64_IRELATIVE || type == R_X86_64_IRELATIVE)
			relocation.resolver = entry.r_addend;
		if (relocation.name || relocation.resolver)
			*ARRAY_APPEND(plt->relocations, plt->nr_relocations) = relocation;
	}
}

static const char *target_of(const struct plt *plt, uint64_t got_entry)
{
	size_t count = count_up_to(plt->relocations, plt->nr_relocations,
				   sizeof(*plt->relocations), got_entry);
	const struct relocation *relocation = count ? &plt->relocations[count - 1] : NULL;
	const struct symbol *own = plt->symbols->list, *best = NULL;

	if (!relocation || relocation->got_entry != got_entry)
		return NULL;
	if (relocation->name)
		return relocation->name;
	for (size_t i = count_up_to(own, plt->nr_own_symbols, sizeof(*own), relocation->resolver);
	     i-- && own[i].start == relocation->resolver;)
		if (!best || compare_aliases(&own[i], best) > 0)
			best = &own[i];
	return best ? best->name : NULL;
}

static void add_stub(struct plt *plt, uint64_t start, uint64_t end, uint64_t got_entry)
{
	const char *target = target_of(plt, got_entry);
	char *name;

	if (!target)
		return;
	name = xasprintf("%s@plt", target);
	symbols_add(plt->symbols, name, plt->address + start, end - start);
	free(name);
}

/* The four bytes at an offset in the section, or 0 outside it. */
static uint32_t word_at(const struct plt *plt, uint64_t at)
{
	uint32_t word = 0;

	if (at < plt->size && plt->size - at >= sizeof(word))
		memcpy(&word, plt->code + at, sizeof(word));
	return le32toh(word);
}

/* [bti c]; adrp x16, PAGE; ldr x17, [x16, OFFSET]; add x16, x16, OFFSET; [autia1716]; br x17 */
static void decode_arm64(struct plt *plt)
{
	for (uint64_t at = 0; at < plt->size; at += 4) {
		uint32_t adrp = word_at(plt, at), ldr = word_at(plt, at + 4);
		uint32_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
		int64_t distance = (int64_t)(int32_t)(pages << 11) * 2;
		bool authenticates = word_at(plt, at + 12) != 0xd61f0220;

		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;
		add_stub(plt, word_at(plt, at - 4) == ARM64_BTI_C ? at - 4 : at,
			 at + (authenticates ? 20 : 16),
			 ((plt->address + at) & ~0xfffULL) + distance + (ldr >> 10 & 0xfff) * 8ULL);
	}
}

/* [endbr64]; [bnd] jmp *DISTANCE(%rip), at the start of each entry */
static void decode_x86_64(struct plt *plt, uint64_t entry_size)
{
	for (uint64_t start = 0; plt->size - start >= entry_size; start += entry_size) {
		uint64_t at = word_at(plt, start) == X86_ENDBR64 ? start + 4 : start;

		at += (word_at(plt, at) & 0xff) == X86_BND;
		if ((word_at(plt, at) & 0xffff) == 0x25ff)
			add_stub(plt, start, start + entry_size,
				 plt->address + at + 6 + (int32_t)word_at(plt, at + 2));
	}
}

static void add_section(struct plt *plt, Elf_Scn *section, size_t names, int machine)
{
	const char *name;
	GElf_Shdr header;
	Elf_Data *data;

	if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
	    !(header.sh_flags & SHF_EXECINSTR))
		return;
	name = elf_strptr(plt->elf, names, header.sh_name);
	if (!name || (strncmp(name, ".plt", 4) != 0 && strcmp(name, ".iplt") != 0))
		return;
	data = elf_rawdata(section, NULL);
	if (!data || !data->d_buf)
		return;
	plt->code = data->d_buf;
	plt->address = header.sh_addr;
	plt->size = data->d_size;
	symbols_add_label(plt->symbols, name, plt->address, plt->address + plt->size);
	if (machine == EM_AARCH64)
		decode_arm64(plt);
	else if (machine == EM_X86_64)
		decode_x86_64(plt, header.sh_entsize ?: header.sh_addralign == 8 ? 8 : 16);
}

void plt_add_symbols(struct symbols *symbols, Elf *elf)
{
	struct plt plt = { .elf = elf, .symbols = symbols, .nr_own_symbols = symbols->count };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Ehdr file;
	size_t names;

	if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			read_relocations(&plt, section, &header);
	sort_by_key(plt.relocations, plt.nr_relocations, sizeof(*plt.relocations));
	sort_by_key(symbols->list, symbols->count, sizeof(*symbols->list));
	while ((section = elf_nextscn(elf, section)))
		add_section(&plt, section, names, file.e_machine);
	free(plt.relocations);
}

#endif
