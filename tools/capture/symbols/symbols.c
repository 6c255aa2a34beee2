// SPDX-License-Identifier: GPL-2.0
/* Turns symbols, which may overlap or lack a size, into ranges that do neither. */
#include "capture/format/common.h"
#include "symbols.h"

static struct symbol *add(struct symbols *symbols, const char *name, uint64_t start, uint64_t end)
{
	struct symbol *symbol = ARRAY_APPEND(symbols->list, symbols->count);
	char *copy = xstrdup(name);

	*ARRAY_APPEND(symbols->names, symbols->nr_names) = copy;
	*symbol = (struct symbol){ .start = start, .end = end, .name = copy, .key = start };
	return symbol;
}

struct symbol *symbols_add(struct symbols *symbols, const char *name, uint64_t start, uint64_t size)
{
	struct symbol *symbol = add(symbols, name, start, start + size);

	/* Two functions may start together, and then only their sizes differ. */
	symbol->key ^= size << 40;
	return symbol;
}

void symbols_add_label(struct symbols *symbols, const char *name, uint64_t start, uint64_t limit)
{
	add(symbols, name, start, limit)->label = true;
}

int compare_aliases(const struct symbol *a, const struct symbol *b)
{
	return compare_u64(strspn(b->name, "_"), strspn(a->name, "_")) ?: b->weak - a->weak ?:
	       compare_u64(strlen(b->name), strlen(a->name)) ?: strcmp(b->name, a->name);
}

/* Of the symbols that start at one address, the one that should name it comes last. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: b->label - a->label ?:
	       compare_u64(b->end, a->end) ?: compare_aliases(a, b);
}

/* A walk through the sorted symbols, in order of address. */
struct sweep {
	struct symbol *pieces;
	size_t nr_pieces;
	/* The symbols that have started, the innermost last. */
	const struct symbol **open;
	size_t depth;
	uint64_t at;
};

static void sweep_to(struct sweep *sweep, uint64_t address)
{
	while (sweep->depth) {
		struct symbol piece = *sweep->open[sweep->depth - 1];
		bool goes_on = piece.end > address && !piece.label;

		piece.start = sweep->at;
		piece.end = MIN(piece.end, address);
		if (piece.start < piece.end) {
			*ARRAY_APPEND(sweep->pieces, sweep->nr_pieces) = piece;
			sweep->at = piece.end;
		}
		if (goes_on)
			break;
		sweep->depth--;
	}
	sweep->at = address;
}

void symbols_finish(struct symbols *symbols)
{
	struct sweep sweep = {};

	if (!symbols->count)
		return;
	qsort(symbols->list, symbols->count, sizeof(struct symbol), compare_symbols);
	sweep.open = xcalloc(symbols->count, sizeof(const struct symbol *));
	for (size_t i = 0; i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->list[i];

		sweep_to(&sweep, symbol->start);
		/*
		 * A label inside a function only marks a point in it, and is not another
		 * function.
		 */
		if (!symbol->label || !sweep.depth)
			sweep.open[sweep.depth++] = symbol;
	}
	sweep_to(&sweep, UINT64_MAX);
	free(sweep.open);
	free(symbols->list);
	symbols->list = sweep.pieces;
	symbols->count = sweep.nr_pieces;
}

void symbols_free(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->nr_names; i++)
		free(symbols->names[i]);
	free(symbols->names);
	free(symbols->list);
	*symbols = (struct symbols){};
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	size_t count = symbols->count;

	if (!count || address < symbols->list->start || address >= symbols->list[count - 1].end)
		return NULL;
	count = count_up_to(symbols->list, count, sizeof(struct symbol), address);
	return address < symbols->list[count - 1].end ? &symbols->list[count - 1] : NULL;
}
