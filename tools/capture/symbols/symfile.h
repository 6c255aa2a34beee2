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

#define MAX_INLINED		64

enum frame_kind {
	FRAME_UNKNOWN,
	FRAME_OUTERMOST,	/* nothing calls this code: a thread starts in it */
	FRAME_LEAF,		/* the return address is still in the link register */
	FRAME_SAVED,		/* the return address is on the stack */
};

/* How to find the caller of the code at one address. */
struct frame_rule {
	enum frame_kind kind;
	/* The caller's stack pointer is @cfa_offset above our own, or above our frame pointer. */
	bool from_fp;
	bool fp_saved;
	int32_t cfa_offset;
	/* Where the return address and the frame pointer were saved, from the caller's stack pointer. */
	int32_t return_offset, fp_offset;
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
/* Returns how many functions are inlined there, the outermost first. The names last as @file does. */
unsigned int symfile_inlined(struct symfile *file, uint64_t address, const char *names[MAX_INLINED]);
struct frame_rule symfile_frame_rule(struct symfile *file, uint64_t address);

#endif
