// SPDX-License-Identifier: GPL-2.0
/* Reads the symbols and source lines of ELF files, through libdw. */
#include <stdio.h>

#include "capture/format/common.h"
#include "symfile.h"

void build_id_text(char text[BUILD_ID_TEXT], const uint8_t *id, size_t size)
{
	text[0] = '\0';
	for (size_t i = 0; i < MIN(size, BUILD_ID_MAX); i++)
		snprintf(text + 2 * i, 3, "%02x", id[i]);
}

uint64_t segments_address(const struct segment *segments, size_t count, uint64_t offset)
{
	count = count_up_to(segments, count, sizeof(*segments), offset);
	if (!count || offset - segments[count - 1].offset >= segments[count - 1].size)
		return 0;
	return offset - segments[count - 1].offset + segments[count - 1].address;
}

#ifdef HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include "cfi.h"
#include "inlines.h"
#include "plt.h"

struct symfile {
	char *home;
	int fd;
	struct symfile_header header;

	/* Most files are never sampled, so the rest waits for the first question. */
	Dwfl *dwfl;
	Dwfl_Module *module;
	struct symbols symbols;
	struct die_ranges units;
	struct inlines inlines;
	bool stripped, units_read;
};

/* A debug file keeps the headers of its program's code, but not the bytes or their offsets. */
static bool lacks_code(Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			return header.sh_type == SHT_NOBITS;
	return false;
}

static void read_segments(struct symfile_header *header, Elf *elf)
{
	GElf_Phdr program;

	for (int i = 0; gelf_getphdr(elf, i, &program); i++)
		if (program.p_type == PT_LOAD && program.p_flags & PF_X && program.p_filesz)
			*ARRAY_APPEND(header->segments, header->nr_segments) = (struct segment){
				program.p_offset, program.p_filesz, program.p_vaddr
			};
	sort_by_key(header->segments, header->nr_segments, sizeof(*header->segments));
}

static bool read_header(struct symfile_header *header, int fd)
{
	const void *id;
	ssize_t size;
	bool is_elf;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	is_elf = elf_kind(elf) == ELF_K_ELF;
	if (is_elf && !lacks_code(elf))
		read_segments(header, elf);
	size = is_elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	if (size > 0)
		build_id_text(header->build_id, id, size);
	elf_end(elf);
	return is_elf;
}

struct symfile *symfile_open(const char *path, const char *home)
{
	struct symfile *file;
	struct stat status;

	/* Merely opening a device can have effects. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	file = xcalloc(1, sizeof(*file));
	file->home = xstrdup(home);
	file->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file->fd >= 0 && !fstat(file->fd, &file->header.status) &&
	    read_header(&file->header, file->fd))
		return file;
	symfile_close(file);
	return NULL;
}

void symfile_close(struct symfile *file)
{
	if (!file)
		return;
	dwfl_end(file->dwfl);
	if (file->fd >= 0)
		close(file->fd);
	symbols_free(&file->symbols);
	free(file->header.segments);
	free(file->units.list);
	inlines_free(&file->inlines);
	free(file->home);
	free(file);
}

const struct symfile_header *symfile_header(const struct symfile *file)
{
	return &file->header;
}

bool symfile_has_changed(const struct symfile *file)
{
	const struct stat *then = &file->header.status;
	struct stat now;

	return fstat(file->fd, &now) || now.st_size != then->st_size ||
	       memcmp(&now.st_mtim, &then->st_mtim, sizeof(now.st_mtim)) != 0;
}

static bool has_full_table(Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			return true;
	return false;
}

static void read_symbols(struct symfile *file)
{
	int count = dwfl_module_getsymtab(file->module);
	Elf *elf, *last = NULL;
	bool full = false;

	file->stripped = true;
	for (int i = 1; i < count; i++) {
		GElf_Word section;
		GElf_Addr address;
		GElf_Shdr header;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(file->module, i, &symbol, &address,
							   &section, &elf, NULL);

		/* Arm marks the start of code and of data with "$x" and "$d". */
		if (!name || !*name || *name == '$' || GELF_ST_TYPE(symbol.st_info) == STT_OBJECT ||
		    !gelf_getshdr(elf_getscn(elf, section), &header) ||
		    !(header.sh_flags & SHF_EXECINSTR) ||
		    symbol.st_value - header.sh_addr >= header.sh_size)
			continue;
		if (elf != last)
			full = has_full_table(elf);
		last = elf;
		file->stripped &= !full;
		/* In a stripped file, a label would run on over the functions that lost their names. */
		if (symbol.st_size)
			symbols_add(&file->symbols, name, address, symbol.st_size)->weak =
				GELF_ST_BIND(symbol.st_info) == STB_WEAK;
		else if (full)
			symbols_add_label(&file->symbols, name, address,
					  address + header.sh_addr + header.sh_size - symbol.st_value);
	}
}

bool symfile_load(struct symfile *file)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	Dwarf_Addr bias;
	int fd;

	if (file->dwfl || symfile_has_changed(file))
		return file->module;
	/* Look for separate debug files on this machine only. */
	unsetenv("DEBUGINFOD_URLS");
	file->dwfl = dwfl_begin(&callbacks);
	fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return false;
	file->module = dwfl_report_elf(file->dwfl, "", file->home, fd, 0, true);
	dwfl_report_end(file->dwfl, NULL, NULL);
	if (!file->module) {
		close(fd);
		return false;
	}
	read_symbols(file);
	plt_add_symbols(&file->symbols, dwfl_module_getelf(file->module, &bias));
	symbols_finish(&file->symbols);
	return true;
}

bool symfile_is_stripped(const struct symfile *file)
{
	return file->stripped;
}

const struct symbol *symfile_symbol(struct symfile *file, uint64_t address)
{
	return address && symfile_load(file) ? symbols_find(&file->symbols, address) : NULL;
}

/* If it was overwritten in place, libdw's mapping shows other bytes, or faults. */
static bool can_read(struct symfile *file, uint64_t address)
{
	return address && symfile_load(file) && !symfile_has_changed(file);
}

/* libdw's own lookup needs .debug_aranges, which clang does not write. */
static Dwarf_Die *find_unit(struct symfile *file, uint64_t address)
{
	Dwarf_Die *unit = NULL;
	Dwarf_Addr bias;

	if (!can_read(file, address))
		return NULL;
	if (!file->units_read) {
		while ((unit = dwfl_module_nextcu(file->module, unit, &bias)))
			die_ranges_add(&file->units, unit);
		sort_by_key(file->units.list, file->units.count, sizeof(*file->units.list));
		file->units_read = true;
	}
	return die_ranges_find(&file->units, address);
}

char *symfile_line(struct symfile *file, uint64_t address, unsigned int *line)
{
	Dwarf_Die *unit = find_unit(file, address);
	Dwarf_Line *entry = unit ? dwarf_getsrc_die(unit, address) : NULL;
	const char *path = dwarf_linesrc(entry, NULL, NULL), *directory;
	Dwarf_Attribute attribute;
	int number;

	if (!path || dwarf_lineno(entry, &number) || number <= 0)
		return NULL;
	*line = number;
	directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	if (*path != '/' && directory && *directory == '/')
		return xasprintf("%s/%s", directory, path);
	return xstrdup(path);
}

unsigned int symfile_inlined(struct symfile *file, uint64_t address, const char *names[MAX_INLINED])
{
	Dwarf_Die *unit = find_unit(file, address);

	return unit ? inlines_find(&file->inlines, unit, address, names) : 0;
}

struct frame_rule symfile_frame_rule(struct symfile *file, uint64_t address)
{
	struct frame_rule rule = { .kind = FRAME_UNKNOWN };
	const struct symbol *symbol;

	if (!can_read(file, address))
		return rule;
	symbol = symbols_find(&file->symbols, address);
	/* A stub only jumps on. On arm64 the linker writes no rule for it, and on x86 an intricate one. */
	if (!symbol || strcmp(strchrnul(symbol->name, '@'), "@plt") != 0)
		return cfi_rule(file->module, address);
#ifdef __x86_64__
	return (struct frame_rule){ .kind = FRAME_SAVED, .cfa_offset = 8, .return_offset = -8 };
#else
	return (struct frame_rule){ .kind = FRAME_LEAF };
#endif
}

#else

struct symfile *symfile_open(const char *path, const char *home)
{
	return NULL;
}

void symfile_close(struct symfile *file)
{
}

const struct symfile_header *symfile_header(const struct symfile *file)
{
	static const struct symfile_header empty;

	return &empty;
}

bool symfile_has_changed(const struct symfile *file)
{
	return false;
}

bool symfile_load(struct symfile *file)
{
	return false;
}

bool symfile_is_stripped(const struct symfile *file)
{
	return true;
}

const struct symbol *symfile_symbol(struct symfile *file, uint64_t address)
{
	return NULL;
}

char *symfile_line(struct symfile *file, uint64_t address, unsigned int *line)
{
	return NULL;
}

unsigned int symfile_inlined(struct symfile *file, uint64_t address, const char *names[MAX_INLINED])
{
	return 0;
}

struct frame_rule symfile_frame_rule(struct symfile *file, uint64_t address)
{
	return (struct frame_rule){ .kind = FRAME_UNKNOWN };
}

#endif
