/* SPDX-License-Identifier: GPL-2.0 */
/* Names for addresses, from ELF files and from the running kernel. */
#ifndef CAPTURE_SYMBOLS_H
#define CAPTURE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef HAVE_LIBDW
#define SYMBOLS_AVAILABLE	true
#else
#define SYMBOLS_AVAILABLE	false
#endif

/* In DWARF and in perf alike. */
#define ARM64_LINK_REGISTER	30

#define BUILD_ID_MAX		20
#define BUILD_ID_TEXT		(2 * BUILD_ID_MAX + 1)

struct symbol {
	uint64_t start, end;
	const char *name;
	/* For the kernel: its loadable module in brackets, or NULL. */
	const char *module;
};

/* Sorted by start. */
struct symbols {
	struct symbol *list;
	size_t count;
};

/* The symbol that holds @address, or NULL. It never takes the nearest. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

/* A file in the form of /proc/kallsyms, which the kernel is slow to print. */
struct kallsyms {
	FILE *file;
	/* It stays empty if the addresses are hidden. */
	struct symbols symbols;
	char **lines;
	size_t nr_lines;
};

void kallsyms_open(struct kallsyms *kallsyms, const char *path);
/* Read some more. Returns false once @symbols is complete. */
bool kallsyms_read(struct kallsyms *kallsyms);
/* Read only as far as it takes to name every address from @low to @high. */
void kallsyms_read_range(struct kallsyms *kallsyms, uint64_t low, uint64_t high);
void kallsyms_close(struct kallsyms *kallsyms);

/* A copy of @name, demangled if it is C++. */
char *symbol_demangle(const char *name);

/* An id longer than the kernel reports is cut to that length. */
void build_id_text(char text[BUILD_ID_TEXT], const uint8_t *id, size_t size);

struct symfile;

/*
 * Open a program or library, if it has @build_id or, where that is "", @inode
 * (0 for any). It stays readable if it is then deleted. Without libdw, NULL.
 */
struct symfile *symfile_open(const char *path, const char *build_id, uint64_t inode);
void symfile_close(struct symfile *file);
const char *symfile_build_id(const struct symfile *file);

/* These take an offset in the file, and give NULL if they do not know. */
const struct symbol *symfile_symbol(struct symfile *file, uint64_t offset);
/* The source file, to be freed. */
char *symfile_line(struct symfile *file, uint64_t offset, unsigned int *line);
/* Whether the return address is still in arm64's link register, and so in no frame. */
bool symfile_is_frameless(struct symfile *file, uint64_t offset);

#endif
