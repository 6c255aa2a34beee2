// SPDX-License-Identifier: GPL-2.0
/* Writes the pieces of an HTML page, and escapes their text. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "page.h"
#include "util/text.h"

static struct {
	FILE *file;
	char *text;
	size_t size;
	unsigned int count;
} late;

/* A browser reads hidden text twice as fast as a script's, but would make elements of its tags. */
FILE *page_late_begin(FILE *file, bool markup)
{
	fprintf(file, " data-late=late%u", ++late.count);
	fprintf(late.file, "<%s id=late%u>", markup ? "script type=text/html" : "pre hidden", late.count);
	return late.file;
}

void page_late_end(bool markup)
{
	fputs(markup ? "</script>\n" : "</pre>\n", late.file);
}

void page_text(FILE *file, const char *text)
{
	char *visible = text_escape(text);

	for (const char *c = visible; *c; c++) {
		if (*c == '<' || *c == '>' || *c == '&' || *c == '"' || *c == '\'')
			fprintf(file, "&#%d;", *c);
		else
			fputc(*c, file);
	}
	free(visible);
}

static __printf(2, 0) void put_formatted(FILE *file, const char *format, va_list arguments)
{
	char *text = xvasprintf(format, arguments);

	page_text(file, text);
	free(text);
}

void page_element(FILE *file, const char *tag, const char *class, const char *format, ...)
{
	va_list arguments;

	fprintf(file, "<%s%s%s>", tag, *class ? " class=" : "", class);
	va_start(arguments, format);
	put_formatted(file, format, arguments);
	va_end(arguments);
	fprintf(file, "</%s>\n", tag);
}

void page_begin(FILE *file, const char *title)
{
	late.file = allocated(open_memstream(&late.text, &late.size));
	fputs("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n", file);
	fputs("<meta name=viewport content=\"width=device-width\">\n", file);
	fputs("<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; ", file);
	fputs("script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n", file);
	page_element(file, "title", "", "invpkg: %s", title);
	fprintf(file, "<style>\n%s</style>\n", page_style);
	page_element(file, "h1", "", "%s", title);
	fputs("<nav aria-label=Sections></nav>\n", file);
}

void page_end(FILE *file)
{
	page_element(file, "p", "note", "Made by invpkg %s. %s", INVPKG_VERSION,
		     "~ marks an estimate, and ! what cannot be true. Point at or tap a grey cell to see why it is grey.");
	fprintf(file, "<script>\n%s\n</script>\n<script>\n%s</script>\n", page_library, page_script);
	if (ferror(late.file) || fclose(late.file))
		fatal("out of memory");
	fwrite(late.text, 1, late.size, file);
	free(late.text);
	fputs("</html>\n", file);
}

void page_fact(FILE *file, const char *name, const char *format, ...)
{
	va_list arguments;

	fputs("<dl class=fact>", file);
	page_element(file, "dt", "", "%s", name);
	fputs("<dd>", file);
	va_start(arguments, format);
	put_formatted(file, format, arguments);
	va_end(arguments);
	fputs("</dl>\n", file);
}

void page_machine(FILE *file, const struct machine *machine)
{
	for (unsigned int i = 0; i < machine->nr_core_types; i++)
		page_fact(file, "CPU", "%s", core_type_title(&machine->core_types[i]));
	if (machine->gpu.product_id)
		page_fact(file, "GPU", "%s MP%u", gpu_type_title(&machine->gpu) ?: "Mali",
			  machine->gpu.cores);
}

void page_bar_begin(FILE *file, const struct metric *metric)
{
	fprintf(file, "<div class=bar><div style=\"padding-left: %.1frem\">", 0.8 * metric->depth);
	page_text(file, metric->title);
	page_element(file, "span", "note", " %s", metric->label);
	fputs("</div>", file);
}

void page_bar(FILE *file, bool before, double percent, const char *text)
{
	fprintf(file, "<div class=\"track%s\"><div style=\"width: %.1f%%\"></div></div>",
		before ? " before" : "", percent > 0 ? percent : 0);
	page_element(file, "div", "value", "%s", text);
}

void page_bar_end(FILE *file)
{
	fputs("</div>\n", file);
}

void page_table_begin(FILE *file)
{
	fputs("<div class=scroll tabindex=0><table>\n<thead><tr>", file);
}

void page_column(FILE *file, const char *heading, bool numeric)
{
	fputs(numeric ? "<th class=number>" : "<th>", file);
	page_element(file, "button", "", "%s", heading);
}

void page_table_body(FILE *file)
{
	fputs("<tbody>", file);
}

void page_row(FILE *file)
{
	fputs("\n<tr>", file);
}

void page_cell(FILE *file, const char *text)
{
	fputs("<td>", file);
	page_text(file, text);
}

void page_number(FILE *file, double value, const char *text, const char *remark)
{
	fputs("<td class=number", file);
	if (!isnan(value))
		fprintf(file, " data-value=%.12g", isinf(value) ? copysign(1e300, value) : value);
	if (remark) {
		fputs(" title=\"", file);
		page_text(file, remark);
		fputc('"', file);
	}
	fputc('>', file);
	page_text(file, text);
}

void page_share(FILE *file, double part, double whole)
{
	double percent = 100 * part / whole;

	if (!(whole > 0) || isnan(part))
		page_number(file, NAN, "", NULL);
	else
		fprintf(file, "<td class=\"number share\" data-value=%.6g style=--share:%.0f%%>%.1f%%",
			percent, percent, percent);
}

void page_table_end(FILE *file)
{
	fputs("\n</table></div>\n", file);
}
