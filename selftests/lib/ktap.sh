# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# KTAP output for shell tests, on the host and in the guest:
#
#	. "$(dirname "$0")/../lib/ktap.sh"
#	check "the module loads" load_module
#	check_equal "a header and no more" 1 "$(wc -l < "$scratch/out")"
#	finish
#
# $scratch is an empty directory that anyone may write to. It is removed at
# exit, when what start() started is killed and the module is unloaded.

ktap_count=0
ktap_failed=0
ktap_started=
ktap_loaded=
scratch=$(mktemp -d) || exit 1
chmod 1777 "$scratch"

ktap_clean_up() {
	stop_all
	if [ -n "$ktap_loaded" ]; then
		unload_module
	fi
	rm -rf "$scratch"
}
trap ktap_clean_up EXIT
trap 'exit 1' HUP INT TERM
echo "KTAP version 1"

# Prints its arguments, or else standard input, as diagnostics.
note() {
	if [ $# -gt 0 ]; then
		printf '%s\n' "$*" | note
	else
		awk '{ print "# " $0 }'
	fi
}

# pass NAME
pass() {
	ktap_count=$((ktap_count + 1))
	printf 'ok %d %s\n' "$ktap_count" "$1"
}

# fail NAME [WHY]
fail() {
	ktap_count=$((ktap_count + 1))
	ktap_failed=$((ktap_failed + 1))
	[ $# -lt 2 ] || note "$2"
	printf 'not ok %d %s\n' "$ktap_count" "$1"
}

# skip NAME WHY
skip() {
	pass "$1 # SKIP $2"
}

# check NAME COMMAND...: passes if it succeeds; shows its output if not.
check() {
	ktap_name=$1
	shift
	if "$@" > "$scratch/.output" 2>&1; then
		pass "$ktap_name"
	else
		fail "$ktap_name" "status $? from: $*
$(cat "$scratch/.output")"
	fi
}

# check_fails NAME PATTERN COMMAND...: it must fail, and its output match the ERE.
check_fails() {
	ktap_name=$1
	ktap_pattern=$2
	shift 2
	if ktap_output=$("$@" 2>&1); then
		fail "$ktap_name" "succeeded: $*"
	else
		check_match "$ktap_name" "$ktap_pattern" "$ktap_output"
	fi
}

# check_equal NAME EXPECTED ACTUAL
check_equal() {
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "expected '$2', got '$3'"
	fi
}

# check_same NAME FIRST SECOND: two outputs agree, and not because both are missing.
check_same() {
	if [ -n "$2" ]; then
		check_equal "$@"
	else
		fail "$1" "there is nothing to compare with '$3'"
	fi
}

# check_match NAME PATTERN TEXT: a line of the text matches the ERE.
check_match() {
	if printf '%s\n' "$3" | grep -Eq -- "$2"; then
		pass "$1"
	else
		fail "$1" "nothing matches '$2' in:
$3"
	fi
}

# check_lacks NAME PATTERN TEXT: there is some text, and none of it matches the ERE.
check_lacks() {
	ktap_output=$(printf '%s\n' "$3" | LC_ALL=C grep -aE -- "$2" 2>&1)
	if [ $? = 1 ] && [ -n "$3" ]; then
		pass "$1"
	else
		fail "$1" "expected text without '$2', got '$ktap_output'"
	fi
}

# check_between NAME LOW HIGH ACTUAL: whole or decimal numbers, ends included.
check_between() {
	if awk -v low="$2" -v high="$3" -v x="$4" '
		function number(text) { return text ~ /^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$/ }
		BEGIN { exit !(number(low) && number(high) && number(x) &&
			       x + 0 >= low + 0 && x + 0 <= high + 0) }'; then
		pass "$1"
	else
		fail "$1" "expected $2 to $3, got '$4'"
	fi
}

# check_near NAME EXPECTED ACTUAL SLACK: whole numbers.
check_near() {
	if [ -n "$2" ]; then
		check_between "$1" $(($2 - $4)) $(($2 + $4)) "$3"
	else
		fail "$1" "there is nothing to compare with '$3'"
	fi
}

# Prints the plan and exits. A script that stops early has no plan, and so fails.
finish() {
	echo "1..$ktap_count"
	[ "$ktap_count" -gt 0 ] && [ "$ktap_failed" -eq 0 ]
	exit
}

# wait_until COMMAND...: retries until it succeeds, for a minute or more.
wait_until() {
	ktap_tries=1200
	until "$@"; do
		ktap_tries=$((ktap_tries - 1))
		[ "$ktap_tries" -gt 0 ] || return 1
		sleep 0.05
	done
}

# start COMMAND...: runs it in the background, as $!, until stop_all or exit.
start() {
	"$@" &
	ktap_started="$ktap_started $!"
}

stop_all() {
	for ktap_pid in $ktap_started; do
		kill -KILL "$ktap_pid" 2> /dev/null
		wait "$ktap_pid" 2> /dev/null
	done
	ktap_started=
}

# load_module [PARAMETER...]: loads it afresh. Only for the guest.
# shellcheck disable=SC2120
load_module() {
	ktap_loaded=yes
	unload_module && modprobe invpkg "$@"
}

unload_module() {
	[ ! -d /sys/module/invpkg ] || rmmod invpkg
}

# as_user UID COMMAND...: with that user and group id, and no capabilities.
as_user() {
	ktap_uid=$1
	shift
	setpriv --reuid "$ktap_uid" --regid "$ktap_uid" --clear-groups "$@"
}
