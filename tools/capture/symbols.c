// SPDX-License-Identifier: GPL-2.0
/* Tables of symbols, and the kernel's. */
#include "common.h"
#include "symbols.h"

#define LINES_AT_ONCE	2000
/* The kernel gives no sizes. No function is this long, but the hole after one may be. */
#define KERNEL_MAX_SIZE	65536

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	size_t count = count_up_to(symbols->list, symbols->count, sizeof(struct symbol), address);

	return count && address < symbols->list[count - 1].end ? &symbols->list[count - 1] : NULL;
}

void build_id_text(char text[BUILD_ID_TEXT], const uint8_t *id, size_t size)
{
	text[0] = '\0';
	for (size_t i = 0; i < MIN(size, BUILD_ID_MAX); i++)
		snprintf(text + 2 * i, 3, "%02x", id[i]);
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
	name[strcspn(name, "\n")] = '\0';
	symbol->name = strsep(&name, "\t");
	symbol->module = name;
	return symbol->start;
}

void kallsyms_open(struct kallsyms *kallsyms, const char *path)
{
	*kallsyms = (struct kallsyms){ .file = fopen(path, "re") };
}

static void stop_reading(struct kallsyms *kallsyms)
{
	if (!kallsyms->file)
		return;
	fclose(kallsyms->file);
	kallsyms->file = NULL;
	sort_by_key(kallsyms->symbols.list, kallsyms->symbols.count, sizeof(struct symbol));
}

bool kallsyms_read(struct kallsyms *kallsyms)
{
	struct symbols *symbols = &kallsyms->symbols;

	for (int i = 0; kallsyms->file && i < LINES_AT_ONCE; i++) {
		struct symbol symbol;
		char text[1024], *line;

		if (!fgets(text, sizeof(text), kallsyms->file)) {
			stop_reading(kallsyms);
			break;
		}
		line = xstrdup(text);
		if (parse_kernel_symbol(line, &symbol)) {
			*ARRAY_APPEND(symbols->list, symbols->count) = symbol;
			*ARRAY_APPEND(kallsyms->lines, kallsyms->nr_lines) = line;
		} else {
			free(line);
		}
	}
	return kallsyms->file;
}

/* The kernel's own code comes first and in order; its data and then its modules follow. */
void kallsyms_read_range(struct kallsyms *kallsyms, uint64_t low, uint64_t high)
{
	const struct symbols *symbols = &kallsyms->symbols;

	while (kallsyms_read(kallsyms)) {
		const struct symbol *last = symbols->count ? &symbols->list[symbols->count - 1] : NULL;

		if (last && !last->module && last->start > high && symbols->list->start <= low)
			stop_reading(kallsyms);
	}
}

void kallsyms_close(struct kallsyms *kallsyms)
{
	stop_reading(kallsyms);
	for (size_t i = 0; i < kallsyms->nr_lines; i++)
		free(kallsyms->lines[i]);
	free(kallsyms->lines);
	free(kallsyms->symbols.list);
}
