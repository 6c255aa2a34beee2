#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The tests' own checks must fail when the command under test gives nothing.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"

# gives VERDICT CHECK ARGUMENT...: the check runs in a subshell, and so does not count.
gives() {
	verdict=$1 helper=$2
	shift 2
	check_match "$verdict: $helper $* ${input+on \"$input\"}" "^$verdict [0-9]" \
		"$("$helper" name "$@")"
}

gives ok check_same a a
gives "not ok" check_same a b
gives "not ok" check_same "" ""
gives ok check_lacks x abc
gives "not ok" check_lacks b abc
gives "not ok" check_lacks x ""
gives "not ok" check_lacks '(' abc
gives ok check_between -1 1 0
gives "not ok" check_between -1 1 ""
gives "not ok" check_between -1 1 .
gives "not ok" check_between "" 1 0
gives ok check_near 10 11 1
gives "not ok" check_near "" 0 1

# on INPUT VERDICT FILTER [JQ-OPTION...]
on() {
	input=$1 expected=$2
	shift 2
	printf '%s\n' "$input" > "$json"
	gives "$expected" check_json "$@"
}

on '[1, 2]' ok '.[] > 0'
on '[1, 2]' "not ok" '.[] > 1'
on '[1, 2]' "not ok" '.[] | select(. > 2)'
on '{}' "not ok" '.absent'
on '{} {' "not ok" true
on '' "not ok" true
on '' "not ok" 'all(. > 0)' --slurp
finish
