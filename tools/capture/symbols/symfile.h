/* SPDX-License-Identifier: GPL-2.0 */
/* A symfile gives the functions and source lines of a program, a library or a debug file. */
#ifndef CAPTURE_SYMFILE_H
#define CAPTURE_SYMFILE_H

#include <sys/stat.h>

#include "symbols.h"

#ifdef HAVE_LIBDW
#define SYMBOLS_AVAILABLE	true
#else
#define SYMBOLS_AVAILABLE	false
#endif

/* The link register has this number in DWARF and in perf alike. */
#define ARM64_LINK_REGISTER	30

#define BUILD_ID_MAX		20
#define BUILD_ID_TEXT		(2 * BUILD_ID_MAX + 1)

/* An id longer than the kernel reports is cut to that length. */
void build_id_text(char text[BUILD_ID_TEXT], const uint8_t *id, size_t size);

/* Some of a file's code, and the address that the file's own tables give it. */
struct segment {
	uint64_t offset, size, address;
};

struct symfile;

/* What is known of a file as soon as it is open. */
struct symfile_header {
	struct stat status;
	char build_id[BUILD_ID_TEXT];
	/* The segments, by offset. A separate debug file has none, since it holds no code. */
	struct segment *segments;
	size_t nr_segments;
};

/*
 * Open an ELF file, which stays readable if it is then deleted. A debug file
 * that it links to is sought beside @home. Without libdw, this gives NULL.
 */
struct symfile *symfile_open(const char *path, const char *home);
void symfile_close(struct symfile *file);
const struct symfile_header *symfile_header(const struct symfile *file);
/* Whether it has been written to since it was opened. */
bool symfile_has_changed(const struct symfile *file);

/* Read its symbols, unless that is done. Returns false if they cannot be had. */
bool symfile_load(struct symfile *file);
/* Whether symfile_load() found only the symbols that the file exports. */
bool symfile_is_stripped(const struct symfile *file);

/* The address, as the file's own tables have it, of an offset in the file; or 0. */
uint64_t segments_address(const struct segment *segments, size_t count, uint64_t offset);

/* These take such an address, and give NULL if they do not know. */
const struct symbol *symfile_symbol(struct symfile *file, uint64_t address);
/* The source file, to be freed. */
char *symfile_line(struct symfile *file, uint64_t address, unsigned int *line);
/* Whether the return address is still in arm64's link register, and so in no frame. */
bool symfile_is_frameless(struct symfile *file, uint64_t address);

#endif
