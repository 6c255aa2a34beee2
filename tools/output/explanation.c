// SPDX-License-Identifier: GPL-2.0
/* Prints what "invpkg explain" has gathered, as prose, JSON or CSV. */
#include <stdlib.h>
#include <string.h>

#include "explanation.h"
#include "util/text.h"

static char *copy(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

static bool equal(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

void explanation_add(struct explanation *explanation, const char *hardware, const char *formula,
		     const char *note, const char *absent, bool estimate)
{
	for (unsigned int i = 0; i < explanation->nr_variants; i++) {
		struct explanation_variant *variant = &explanation->variants[i];
		char *others = variant->hardware;

		if (!equal(variant->formula, formula) || !equal(variant->note, note) ||
		    !equal(variant->absent, absent))
			continue;
		variant->hardware = xasprintf("%s, %s", others, hardware);
		free(others);
		return;
	}
	*ARRAY_APPEND(explanation->variants, explanation->nr_variants) = (struct explanation_variant){
		copy(hardware), copy(formula), copy(note), copy(absent), estimate
	};
}

static void paragraph(FILE *file, unsigned int indent, const char *lead, const char *text)
{
	char *whole;

	if (!text || !*text)
		return;
	whole = xasprintf("%s%s", lead, text);
	text_paragraph(file, indent, whole);
	free(whole);
}

static void write_prose(struct explanation_writer *writer, const struct explanation *e)
{
	FILE *file = writer->output->file;
	char *heading = xasprintf("%s (%s)%s", e->name, e->kind, e->title ? ": " : "");

	if (writer->written++)
		fputc('\n', file);
	paragraph(file, 0, e->title ? heading : "", e->title ?: heading);
	free(heading);
	paragraph(file, 4, "", e->help);
	paragraph(file, 4, "Unit: ", e->unit);
	paragraph(file, 4, "Reads as: ", e->label);
	for (unsigned int i = 0; i < e->nr_variants; i++) {
		const struct explanation_variant *variant = &e->variants[i];

		paragraph(file, 4, "On ", variant->hardware);
		paragraph(file, 8, "", variant->formula);
		paragraph(file, 8, variant->estimate ? "Estimate: " : "Note: ", variant->note);
		paragraph(file, 8, "Absent: ", variant->absent);
	}
}

static void write_json(struct explanation_writer *writer, const struct explanation *e)
{
	struct json_object *object = json_dict(), *variants = json_list();

	for (unsigned int i = 0; i < e->nr_variants; i++) {
		struct json_object *variant = json_dict();

		json_set_text(variant, "hardware", e->variants[i].hardware);
		json_set_text(variant, "formula", e->variants[i].formula);
		json_set_bool(variant, "estimate", e->variants[i].estimate);
		json_set_text(variant, "note", e->variants[i].note);
		json_set_text(variant, "reason", e->variants[i].absent);
		json_object_array_add(variants, variant);
	}
	json_set_text(object, "kind", e->kind);
	json_set_text(object, "name", e->name);
	json_set_text(object, "title", e->title);
	json_set_text(object, "unit", e->unit);
	json_set_text(object, "label", e->label);
	json_set_text(object, "description", e->help);
	json_set(object, "sources", variants);
	json_stream_item(&writer->json, object);
}

static const char *const columns[] = {
	"kind", "name", "title", "unit", "label", "description",
	"hardware", "formula", "estimate", "note", "reason",
};

static void write_csv(struct table *table, const struct explanation *e,
		      const struct explanation_variant *variant)
{
	const char *const cells[ARRAY_SIZE(columns)] = {
		e->kind, e->name, e->title, e->unit, e->label, e->help,
		variant->hardware, variant->formula, variant->estimate ? "true" : "false",
		variant->note, variant->absent,
	};

	table_row(table);
	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		table_text(table, cells[i]);
}

void explanation_begin(struct explanation_writer *writer, struct output *output)
{
	*writer = (struct explanation_writer){ .output = output };
	if (output->format == OUTPUT_JSON) {
		json_stream_begin(&writer->json, output->file);
		json_stream_array(&writer->json, "explanations");
	} else if (output->format == OUTPUT_CSV) {
		writer->table = table_new(output);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
			table_column(writer->table, columns[i], 0);
	}
}

void explanation_write(struct explanation_writer *writer, struct explanation *explanation)
{
	if (writer->output->format == OUTPUT_TABLE)
		write_prose(writer, explanation);
	else if (writer->output->format == OUTPUT_JSON)
		write_json(writer, explanation);
	else if (!explanation->nr_variants)
		write_csv(writer->table, explanation, &(struct explanation_variant){});
	for (unsigned int i = 0; i < explanation->nr_variants; i++) {
		struct explanation_variant *variant = &explanation->variants[i];

		if (writer->table)
			write_csv(writer->table, explanation, variant);
		free(variant->hardware);
		free(variant->formula);
		free(variant->note);
		free(variant->absent);
	}
	free(explanation->variants);
}

void explanation_end(struct explanation_writer *writer)
{
	if (writer->output->format == OUTPUT_JSON)
		json_stream_end(&writer->json);
	if (writer->table)
		table_end(writer->table);
}
