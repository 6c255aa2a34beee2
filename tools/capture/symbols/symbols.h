/* SPDX-License-Identifier: GPL-2.0 */
/* A symbol table tells which function holds an address. A zeroed table is empty. */
#ifndef CAPTURE_SYMBOLS_H
#define CAPTURE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In a finished table, a function that has others inside it is in several pieces. */
struct symbol {
	uint64_t start, end;
	const char *name;
	/* This identifies the function: its pieces share it, as do all tables of one build. */
	uint64_t key;
	/*
	 * A label is a symbol without a size, so its @end is only the furthest that it
	 * could reach.
	 */
	bool label;
	bool weak;
};

struct symbols {
	struct symbol *list;
	size_t count;
	char **names;
	size_t nr_names;
};

/* These copy @name. A label runs to the next symbol, or to @limit if that comes first. */
struct symbol *symbols_add(struct symbols *symbols, const char *name, uint64_t start, uint64_t size);
void symbols_add_label(struct symbols *symbols, const char *name, uint64_t start, uint64_t limit);
/* Call this once, between the last addition and the first search. */
void symbols_finish(struct symbols *symbols);
void symbols_free(struct symbols *symbols);

/* The innermost symbol that holds @address, or NULL. It never takes the nearest. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

/*
 * Orders the names of one function, the best known last: "__libc_malloc" before "malloc",
 * and the weak "bcmp" before "memcmp".
 */
int compare_aliases(const struct symbol *a, const struct symbol *b);

#endif
