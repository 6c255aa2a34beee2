// SPDX-License-Identifier: GPL-2.0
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
	for (unsigned int i = 0; i < explanation->nr_sources; i++) {
		struct explanation_source *source = &explanation->sources[i];
		char *others = source->hardware;

		if (!equal(source->formula, formula) || !equal(source->note, note) ||
		    !equal(source->absent, absent))
			continue;
		source->hardware = xasprintf("%s, %s", others, hardware);
		free(others);
		return;
	}
	*ARRAY_APPEND(explanation->sources, explanation->nr_sources) = (struct explanation_source){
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
	for (unsigned int i = 0; i < e->nr_sources; i++) {
		const struct explanation_source *source = &e->sources[i];

		paragraph(file, 4, "On ", source->hardware);
		paragraph(file, 8, "", source->formula);
		paragraph(file, 8, source->estimate ? "Estimate: " : "Note: ", source->note);
		paragraph(file, 8, "Absent: ", source->absent);
	}
}

static void write_json(struct explanation_writer *writer, const struct explanation *e)
{
	struct json_object *object = json_object_new_object(), *sources = json_object_new_array();

	for (unsigned int i = 0; i < e->nr_sources; i++) {
		struct json_object *source = json_object_new_object();

		json_set_text(source, "hardware", e->sources[i].hardware);
		json_set_text(source, "formula", e->sources[i].formula);
		json_set_bool(source, "estimate", e->sources[i].estimate);
		json_set_text(source, "note", e->sources[i].note);
		json_set_text(source, "reason", e->sources[i].absent);
		json_object_array_add(sources, source);
	}
	json_set_text(object, "kind", e->kind);
	json_set_text(object, "name", e->name);
	json_set_text(object, "title", e->title);
	json_set_text(object, "unit", e->unit);
	json_set_text(object, "label", e->label);
	json_set_text(object, "description", e->help);
	json_set(object, "sources", sources);
	json_stream_item(&writer->json, object);
}

static const char *const columns[] = {
	"kind", "name", "title", "unit", "label", "description",
	"hardware", "formula", "estimate", "note", "reason",
};

static void write_csv(struct table *table, const struct explanation *e,
		      const struct explanation_source *source)
{
	const char *const cells[ARRAY_SIZE(columns)] = {
		e->kind, e->name, e->title, e->unit, e->label, e->help,
		source->hardware, source->formula, source->estimate ? "true" : "false",
		source->note, source->absent,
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
	else if (!explanation->nr_sources)
		write_csv(writer->table, explanation, &(struct explanation_source){});
	for (unsigned int i = 0; i < explanation->nr_sources; i++) {
		struct explanation_source *source = &explanation->sources[i];

		if (writer->table)
			write_csv(writer->table, explanation, source);
		free(source->hardware);
		free(source->formula);
		free(source->note);
		free(source->absent);
	}
	free(explanation->sources);
}

void explanation_end(struct explanation_writer *writer)
{
	if (writer->output->format == OUTPUT_JSON)
		json_stream_end(&writer->json);
	if (writer->table)
		table_end(writer->table);
}
