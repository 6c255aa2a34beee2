# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
#
# For tests of the command that have sourced ktap.sh.

json=$scratch/result.json

# check_json NAME FILTER [JQ-OPTION...]: the filter is true of $json, which is not
# blank. "jq -e" would judge only the last result, and in jq 1.6 pass if there is none.
check_json() {
	command_name=$1
	command_filter=$2
	shift 2
	if grep -q '[^[:space:]]' "$json" 2> "$scratch/.jq" &&
		jq -c "$@" "def user: .counts[\"instructions:u\"].value;
		def near(\$n; \$slack): . != null and . >= \$n - \$slack and . <= \$n + \$slack;
		$command_filter" "$json" > "$scratch/.jq" 2>&1 &&
		[ -s "$scratch/.jq" ] && ! grep -qxE 'false|null' "$scratch/.jq"; then
		pass "$command_name"
	else
		fail "$command_name" "$(cat "$scratch/.jq"; head -c 3000 "$json")"
	fi
}

# stat_json ARGUMENT...: leaves the result in $json.
stat_json() {
	rm -f "$json"
	invpkg stat --json -o "$json" "$@"
}

# has_name PID NAME: it has reached that exec.
has_name() {
	[ "$(cat "/proc/$1/comm")" = "$2" ]
}

# is_polling PID: invpkg has started counting, and waits.
is_polling() {
	grep -q poll "/proc/$1/wchan"
}
