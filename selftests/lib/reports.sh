# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
#
# Checks on the result of "invpkg stat", for tests that have sourced ktap.sh.

# measure ARGUMENT...: runs "invpkg stat", and keeps a line for each count and
# metric: its name, its value, "estimate" or "exact", and its reason or note.
# Those of one core type are named CORE/NAME.
measure() {
	: > "$scratch/values"
	invpkg stat --json -o "$scratch/stat.json" "$@" > "$scratch/stat.log" 2>&1 ||
		fail "invpkg stat $*" "$(cat "$scratch/stat.log")"
	jq -r 'def lines($prefix): (.counts, .metrics // {}) | to_entries[] |
		"\($prefix)\(.key) \(.value.value) \(if .value.estimate or (.value.coverage // 1) < 1
		 then "estimate" else "exact" end) \(.value.reason // .value.note // "")";
		.total | lines(""), (.core_types // {} | to_entries[] | .key as $core |
		.value | lines($core + "/"))' "$scratch/stat.json" > "$scratch/values"
}

# described NAME: what measure kept of it.
described() {
	while read -r reports_name reports_rest; do
		[ "$reports_name" != "$1" ] || echo "$reports_rest"
	done < "$scratch/values"
}

# value_of NAME
value_of() {
	reports_line=$(described "$1")
	echo "${reports_line%% *}"
}

# expect LABEL PERCENT, with lines of "NAME EXPRESSION" as input: each value is
# within PERCENT of its expression, which is awk's.
expect() {
	while read -r reports_key reports_expression; do
		# shellcheck disable=SC2046
		check_between "$1: $reports_key" $(awk "BEGIN { x = $reports_expression
			printf \"%.6f %.6f\", x * (1 - $2 / 100), x * (1 + $2 / 100) }") \
			"$(value_of "$reports_key")"
	done
}

# expect_text LABEL NAME PATTERN: what measure kept of it matches the ERE.
expect_text() {
	check_match "$1: $2 is '$3'" "$3" "$(described "$2")"
}
