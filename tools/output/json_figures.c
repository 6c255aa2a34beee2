// SPDX-License-Identifier: GPL-2.0
/*
 * The members "counts", "metrics" and "core_types". They are most of any result,
 * and as json-c objects they would cost more than all that perf does for a row.
 * So they are made as text, which json-c passes through.
 */
#include <stdlib.h>
#include <string.h>

#include <json-c/printbuf.h>

#include "json.h"
#include "util/number.h"
#include "util/text.h"

static void put(struct printbuf *out, const char *text, size_t length)
{
	printbuf_memappend_fast(out, text, (int)length);
}

#define PUT(out, literal)	put(out, "" literal, sizeof(literal) - 1)

static void put_text(struct printbuf *out, const char *text)
{
	struct json_object *string;
	const char *end = text;
	size_t length;

	while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
		end++;
	if (!*end) {
		PUT(out, "\"");
		put(out, text, end - text);
		PUT(out, "\"");
		return;
	}
	string = json_text(text);
	text = json_object_to_json_string_length(string, JSON_C_TO_STRING_NOSLASHESCAPE, &length);
	put(out, text, length);
	json_object_put(string);
}

static void put_key(struct printbuf *out, const char *key)
{
	if (out->buf[out->bpos - 1] != '{')
		PUT(out, ",");
	put_text(out, key);
	PUT(out, ":");
}

static void put_u64(struct printbuf *out, uint64_t value)
{
	char number[NUMBER_LEN];
	const char *text = text_digits(number, value);

	put(out, text, strlen(text));
}

static void put_real(struct printbuf *out, double value)
{
	char number[NUMBER_LEN];
	const char *text = value == 1 ? "1.0" : text_decimal(number, value);

	put(out, text, strlen(text));
}

static void put_member_text(struct printbuf *out, const char *key, const char *text)
{
	if (!text)
		return;
	put_key(out, key);
	put_text(out, text);
}

static void put_error(struct printbuf *out, double error)
{
	if (error == 0)
		return;
	put_key(out, "error");
	put_real(out, error);
}

static void put_reading(struct printbuf *out, const struct counts *counts,
			const struct event *event, int core)
{
	struct figure reading = counts_read(counts, event, core);

	PUT(out, "{\"value\":");
	if (reading.absent) {
		PUT(out, "null");
	} else {
		put_u64(out, reading.count);
		PUT(out, ",\"coverage\":");
		put_real(out, reading.coverage);
	}
	if (reading.state == FIGURE_PARTIAL && !event_is_gpu_counter(event)) {
		put_key(out, "scaled");
		put_real(out, reading.value);
		put_error(out, reading.error);
	}
	if (!reading.absent && counts->sampled) {
		put_key(out, "samples");
		put_u64(out, reading.samples);
	}
	if (event_is_gpu_counter(event) && !event->absent) {
		put_key(out, "shared");
		if (reading.shared_absent)
			PUT(out, "null");
		else
			put_u64(out, reading.shared);
		put_member_text(out, "shared_reason", reading.shared_absent);
	}
	put_member_text(out, "reason", reading.absent ?: reading.note);
	put_member_text(out, "impossible", event_impossible(event, counts, core));
	PUT(out, "}");
}

static void put_value(struct printbuf *out, const struct figure *line, bool sampled)
{
	if (line->text)
		put_text(out, line->text);
	else
		put_real(out, line->value);
	if (line->state == FIGURE_PARTIAL)
		PUT(out, ",\"estimate\":true");
	else
		PUT(out, ",\"estimate\":false");
	if (line->coverage < 1) {
		put_key(out, "coverage");
		put_real(out, line->coverage);
	}
	put_error(out, line->error);
	put_member_text(out, "note", line->note);
	put_member_text(out, "impossible", line->impossible);
	if (!sampled)
		return;
	put_key(out, "samples");
	put_u64(out, line->samples);
	if (line->few)
		PUT(out, ",\"few_samples\":true");
	else
		PUT(out, ",\"few_samples\":false");
}

static void put_line(struct printbuf *out, const struct counts *counts, const struct metric *metric,
		     int core)
{
	struct figure line = metric_evaluate(metric, counts, core);

	PUT(out, "{\"value\":");
	if (line.absent)
		PUT(out, "null");
	else
		put_value(out, &line, counts->sampled);
	put_member_text(out, "reason", line.absent);
	PUT(out, "}");
}

static void put_readings(struct printbuf *out, const struct counts *counts, int core)
{
	const struct plan *plan = counts->plan;

	PUT(out, "{");
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		if (core != CORE_ALL && !event_is_per_core(plan->events[i]))
			continue;
		put_key(out, plan->events[i]->key);
		put_reading(out, counts, plan->events[i], core);
	}
	PUT(out, "}");
}

static void put_lines(struct printbuf *out, const struct counts *counts, int core)
{
	const struct plan *plan = counts->plan;

	PUT(out, "{");
	for (unsigned int i = 0; i < plan->nr_reports; i++) {
		for (unsigned int j = 0; j < plan->reports[i]->nr_metrics; j++) {
			const struct metric *metric = &plan->reports[i]->metrics[j];

			/* A later report may repeat a metric of an earlier one. */
			if ((core != CORE_ALL && !metric->per_core) ||
			    (i && plan_find_metric(plan, metric->name) != metric))
				continue;
			put_key(out, metric->name);
			put_line(out, counts, metric, core);
		}
	}
	PUT(out, "}");
}

static void put_core_types(struct printbuf *out, const struct counts *counts, int unused)
{
	const struct machine *machine = &counts->plan->machine;

	PUT(out, "{");
	for (unsigned int core = 0; core < machine->nr_core_types; core++) {
		put_key(out, machine->core_types[core].name);
		PUT(out, "{\"counts\":");
		put_readings(out, counts, (int)core);
		PUT(out, ",\"metrics\":");
		put_lines(out, counts, (int)core);
		PUT(out, "}");
	}
	PUT(out, "}");
}

static struct json_object *verbatim(const char *text)
{
	struct json_object *value = json_object_new_boolean(false);

	if (value)
		json_object_set_serializer(value, json_object_userdata_to_json_string, xstrdup(text),
					   json_object_free_userdata);
	return value;
}

static void add_members(struct json_object *object, const struct counts *counts, bool core_types,
			struct json_object *(*convert)(const char *text))
{
	static const struct {
		const char *key;
		void (*put)(struct printbuf *out, const struct counts *counts, int core);
	} members[] = {
		{ "counts", put_readings }, { "metrics", put_lines }, { "core_types", put_core_types },
	};
	static struct printbuf *out;

	out = out ?: printbuf_new();
	for (size_t i = 0; i < ARRAY_SIZE(members) - !core_types; i++) {
		struct json_object *value = NULL;

		if (out) {
			printbuf_reset(out);
			members[i].put(out, counts, CORE_ALL);
			value = convert(out->buf);
		}
		if (!value)
			fatal("out of memory");
		json_set(object, members[i].key, value);
	}
}

void json_add_counts(struct json_object *object, const struct counts *counts, bool core_types)
{
	add_members(object, counts, core_types, json_tokener_parse);
}

void json_add_opaque_counts(struct json_object *object, const struct counts *counts,
			    bool core_types)
{
	add_members(object, counts, core_types, verbatim);
}
