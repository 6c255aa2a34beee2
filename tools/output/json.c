// SPDX-License-Identifier: GPL-2.0
/* Makes json-c values from untrusted text and from numbers. */
#include <math.h>
#include <stdlib.h>

#include "json.h"
#include "util/number.h"
#include "util/text.h"

/*
 * json-c's usual hash needs a random seed, for which a kernel that has just booted can
 * take seconds, in the middle of a measurement. Our own keys need no such defence.
 */
struct json_object *json_dict(void)
{
	struct json_object *object;

	json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);
	object = json_object_new_object();
	json_global_set_string_hash(JSON_C_STR_HASH_DFLT);
	return allocated(object);
}

struct json_object *json_list(void)
{
	return allocated(json_object_new_array_ext(4));
}

struct json_object *json_text(const char *text)
{
	struct json_object *string;
	char *valid;

	if (!text)
		return NULL;
	if (text_is_plain(text))
		return allocated(json_object_new_string(text));
	valid = text_utf8(text);
	string = allocated(json_object_new_string(valid));
	free(valid);
	return string;
}

struct json_object *json_real(double value)
{
	char number[NUMBER_LEN];

	if (!isfinite(value))
		return NULL;
	return allocated(json_object_new_double_s(value, text_decimal(number, value)));
}

void json_set(struct json_object *object, const char *key, struct json_object *value)
{
	if (json_object_object_add_ex(allocated(object), key, value, JSON_C_OBJECT_KEY_IS_CONSTANT))
		fatal("out of memory");
}

void json_set_text(struct json_object *object, const char *key, const char *text)
{
	json_set(object, key, json_text(text));
}

void json_set_int(struct json_object *object, const char *key, int64_t value)
{
	json_set(object, key, allocated(json_object_new_int64(value)));
}

void json_set_u64(struct json_object *object, const char *key, uint64_t value)
{
	json_set(object, key, allocated(json_object_new_uint64(value)));
}

void json_set_real(struct json_object *object, const char *key, double value)
{
	json_set(object, key, json_real(value));
}

void json_set_bool(struct json_object *object, const char *key, bool value)
{
	json_set(object, key, allocated(json_object_new_boolean(value)));
}
