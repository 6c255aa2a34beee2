// SPDX-License-Identifier: GPL-2.0
/* Symbols and source lines of ELF files, through libdw. */
#include "common.h"
#include "symbols.h"

#ifdef HAVE_LIBDW

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where code is in a file: a segment, or a range of a compilation unit. */
struct range {
	uint64_t start, end;
	union {
		uint64_t address;
		Dwarf_Die unit;
	};
};

struct symfile {
	char *path;
	int fd;
	struct stat status;
	char build_id[BUILD_ID_TEXT];
	struct range *segments, *units;
	size_t nr_segments, nr_units;

	/* Most files are never sampled, so the rest waits for the first question. */
	Dwfl *dwfl;
	Dwfl_Module *module;
	struct symbols symbols;
	bool units_read;
};

static const struct range *find_range(const struct range *ranges, size_t count, uint64_t at)
{
	count = count_up_to(ranges, count, sizeof(*ranges), at);
	return count && at < ranges[count - 1].end ? &ranges[count - 1] : NULL;
}

static bool read_headers(struct symfile *file)
{
	GElf_Phdr header;
	const void *id;
	ssize_t size;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(file->fd, ELF_C_READ, NULL);
	for (int i = 0; elf && gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X && header.p_filesz)
			*ARRAY_APPEND(file->segments, file->nr_segments) = (struct range){
				.start = header.p_offset,
				.end = header.p_offset + header.p_filesz,
				.address = header.p_vaddr,
			};
	sort_by_key(file->segments, file->nr_segments, sizeof(*file->segments));
	size = file->nr_segments ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	if (size > 0)
		build_id_text(file->build_id, id, size);
	elf_end(elf);
	return file->nr_segments;
}

struct symfile *symfile_open(const char *path, const char *build_id, uint64_t inode)
{
	struct symfile *file;
	struct stat status;

	/* Merely opening a device can have effects. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	file = xcalloc(1, sizeof(*file));
	file->path = xstrdup(path);
	file->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file->fd >= 0 && !fstat(file->fd, &file->status) && read_headers(file) &&
	    (*build_id ? !strcmp(build_id, file->build_id) : !inode || inode == file->status.st_ino))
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
	free(file->symbols.list);
	free(file->segments);
	free(file->units);
	free(file->path);
	free(file);
}

const char *symfile_build_id(const struct symfile *file)
{
	return file->build_id;
}

/* A label in assembly has no size: it runs to the next symbol or its section's end. */
static uint64_t symbol_size(Elf *elf, GElf_Word section, const GElf_Sym *symbol)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, section), &header) || !(header.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - header.sh_addr >= header.sh_size)
		return 0;
	return symbol->st_size ?: header.sh_addr + header.sh_size - symbol->st_value;
}

/* Of the names at one address, the plainest comes last: "malloc", not "__libc_malloc". */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(b->end, a->end) ?:
	       compare_u64(strspn(b->name, "_"), strspn(a->name, "_")) ?:
	       compare_u64(strlen(b->name), strlen(a->name)) ?: strcmp(b->name, a->name);
}

static void read_symbols(struct symfile *file)
{
	struct symbols *symbols = &file->symbols;
	int count = dwfl_module_getsymtab(file->module);

	for (int i = 1; i < count; i++) {
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym symbol;
		uint64_t size;
		Elf *elf;
		const char *name = dwfl_module_getsym_info(file->module, i, &symbol, &address,
							   &section, &elf, NULL);

		/* Arm marks the start of code and of data with "$x" and "$d". */
		if (!name || !*name || *name == '$' || GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			continue;
		size = symbol_size(elf, section, &symbol);
		if (size)
			*ARRAY_APPEND(symbols->list, symbols->count) = (struct symbol){
				.start = address, .end = address + size, .name = name,
			};
	}
	if (symbols->count)
		qsort(symbols->list, symbols->count, sizeof(struct symbol), compare_symbols);
}

static void load(struct symfile *file)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	int fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);

	/* Look for separate debug files on this machine only. */
	unsetenv("DEBUGINFOD_URLS");
	file->dwfl = dwfl_begin(&callbacks);
	if (fd < 0)
		return;
	file->module = dwfl_report_elf(file->dwfl, "", file->path, fd, 0, true);
	dwfl_report_end(file->dwfl, NULL, NULL);
	if (file->module)
		read_symbols(file);
	else
		close(fd);
}

static bool find_address(struct symfile *file, uint64_t offset, uint64_t *address)
{
	const struct range *segment = find_range(file->segments, file->nr_segments, offset);
	struct stat now;

	/* If it was overwritten in place, libdw's mapping shows other bytes, or faults. */
	if (!segment || fstat(file->fd, &now) || now.st_size != file->status.st_size ||
	    memcmp(&now.st_mtim, &file->status.st_mtim, sizeof(now.st_mtim)) != 0)
		return false;
	if (!file->dwfl)
		load(file);
	*address = offset - segment->start + segment->address;
	return file->module;
}

const struct symbol *symfile_symbol(struct symfile *file, uint64_t offset)
{
	uint64_t address;

	return find_address(file, offset, &address) ? symbols_find(&file->symbols, address) : NULL;
}

/* libdw's own lookup needs .debug_aranges, which clang does not write. */
static void read_units(struct symfile *file)
{
	Dwarf_Addr bias, base, start, end;
	Dwarf_Die *unit = NULL;

	file->units_read = true;
	while ((unit = dwfl_module_nextcu(file->module, unit, &bias)))
		for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
			/* What the linker discarded is left at 0. */
			if (start && start < end)
				*ARRAY_APPEND(file->units, file->nr_units) = (struct range){
					.start = start, .end = end, .unit = *unit,
				};
	sort_by_key(file->units, file->nr_units, sizeof(*file->units));
}

char *symfile_line(struct symfile *file, uint64_t offset, unsigned int *line)
{
	const struct range *range;
	const char *source;
	Dwarf_Line *entry;
	uint64_t address;
	Dwarf_Die unit;
	int number;

	if (!find_address(file, offset, &address))
		return NULL;
	if (!file->units_read)
		read_units(file);
	range = find_range(file->units, file->nr_units, address);
	if (!range)
		return NULL;
	unit = range->unit;
	entry = dwarf_getsrc_die(&unit, address);
	source = dwarf_linesrc(entry, NULL, NULL);
	if (!source || dwarf_lineno(entry, &number) || number <= 0)
		return NULL;
	*line = number;
	return xstrdup(source);
}

bool symfile_is_frameless(struct symfile *file, uint64_t offset)
{
	Dwarf_Op storage[3], *rule;
	Dwarf_Frame *frame;
	uint64_t address;
	Dwarf_Addr bias;
	size_t length;
	bool unsaved;

	if (!find_address(file, offset, &address) ||
	    dwarf_cfi_addrframe(dwfl_module_eh_cfi(file->module, &bias), address, &frame))
		return false;
	/* No rule at all means that the register keeps its value. */
	unsaved = !dwarf_frame_register(frame, ARM64_LINK_REGISTER, storage, &rule, &length) &&
		  !length && !rule;
	free(frame);
	return unsaved;
}

char *symbol_demangle(const char *name)
{
	static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
	static bool tried;
	char *plain = NULL;
	int status;

	if (strncmp(name, "_Z", 2) != 0)
		return xstrdup(name);
	if (!tried) {
		/* Linking it would slow the start of every other subcommand. */
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
		tried = true;
	}
	if (demangle)
		plain = demangle(name, NULL, NULL, &status);
	return plain ?: xstrdup(name);
}

#else

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct symfile *symfile_open(const char *path, const char *build_id, uint64_t inode)
{
	return NULL;
}

void symfile_close(struct symfile *file)
{
}

const char *symfile_build_id(const struct symfile *file)
{
	return "";
}

const struct symbol *symfile_symbol(struct symfile *file, uint64_t offset)
{
	return NULL;
}

char *symfile_line(struct symfile *file, uint64_t offset, unsigned int *line)
{
	return NULL;
}

bool symfile_is_frameless(struct symfile *file, uint64_t offset)
{
	return false;
}

char *symbol_demangle(const char *name)
{
	return xstrdup(name);
}

#endif
