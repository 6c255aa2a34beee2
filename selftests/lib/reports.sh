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

# expect LABEL PERCENT, with lines of "NAME EXPRESSION" as input: each value is
# within PERCENT of its expression, which is awk's. One awk does them all, as a
# process is dear under the cache model.
expect() {
	reports_calls=
	while read -r reports_name reports_expression; do
		reports_calls="$reports_calls; judge(\"$reports_name\", $reports_expression)"
	done
	awk -v percent="$2" '
		function judge(name, want, off) {
			off = value[name] ~ /^-?[0-9]/ ? (value[name] - want) / want * 100 : 100
			print (off <= percent && -off <= percent) ? "pass" : "fail", name,
				"expected " want ", got " value[name]
		}
		{ value[$1] = $2 }
		END { '"$reports_calls"' }' "$scratch/values" > "$scratch/verdicts" ||
		fail "$1" "awk failed"
	while read -r reports_verdict reports_name reports_why; do
		"$reports_verdict" "$1: $reports_name" "$reports_why"
	done < "$scratch/verdicts"
}

# expect_text LABEL NAME PATTERN: what follows the name matches the shell pattern.
expect_text() {
	while read -r reports_name reports_rest; do
		[ "$reports_name" != "$2" ] || break
	done < "$scratch/values"
	# shellcheck disable=SC2254
	case $reports_rest in
	$3) pass "$1: $2 is '$3'" ;;
	*) fail "$1: $2 is '$3'" "got '$reports_rest'" ;;
	esac
}
