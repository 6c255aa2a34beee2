// SPDX-License-Identifier: GPL-2.0
/* Tables of symbols, and the kernel's. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "pack.h"
#include "symbols.h"

#define READ_SIZE	65536
/* The kernel gives no sizes. No function is this long, but the hole after one may be. */
#define KERNEL_MAX_SIZE	65536

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	size_t count = count_up_to(symbols->list, symbols->count, sizeof(struct symbol), address);

	return count && address < symbols->list[count - 1].end ? &symbols->list[count - 1] : NULL;
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->list);
	free(symbols->text);
}

void build_id_text(char text[BUILD_ID_TEXT], const uint8_t *id, size_t size)
{
	text[0] = '\0';
	for (size_t i = 0; i < MIN(size, BUILD_ID_MAX); i++)
		snprintf(text + 2 * i, 3, "%02x", id[i]);
}

static char *read_text(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct buffer text = {};
	ssize_t size;

	if (fd < 0)
		return NULL;
	while ((size = read(fd, buffer_reserve(&text, READ_SIZE), READ_SIZE)) > 0)
		text.size += size;
	close(fd);
	buffer_append(&text, "", 1);
	return (char *)text.data;
}

/* "ffff800080010000 T name", then a tab and "[module]" if it is in one. */
static bool parse_kernel_symbol(char *line, struct symbol *symbol)
{
	char *type = strchr(line, ' '), *name;

	if (!type || !type[1] || !strchr("tTwW", type[1]) || type[2] != ' ' || type[3] == '$')
		return false;
	name = type + 3;
	symbol->start = strtoull(line, NULL, 16);
	symbol->end = symbol->start + KERNEL_MAX_SIZE;
	symbol->name = strsep(&name, "\t");
	symbol->module = name;
	return symbol->start;
}

void symbols_read_kernel(struct symbols *symbols, const char *path)
{
	char *rest, *line;

	*symbols = (struct symbols){ .text = read_text(path) };
	for (rest = symbols->text; (line = strsep(&rest, "\n"));) {
		struct symbol symbol;

		if (parse_kernel_symbol(line, &symbol))
			*ARRAY_APPEND(symbols->list, symbols->count) = symbol;
	}
	sort_by_key(symbols->list, symbols->count, sizeof(struct symbol));
}
