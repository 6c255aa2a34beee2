#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --cpus 1 --gpu g52
# shellcheck disable=SC2016
#
# The command beside other users' sessions, and in a pid namespace.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module
chmod 666 /dev/invpkg
cd "$scratch" || exit 1

# These take every free counter.
events=cycles:u,cycles:k,instructions:u,instructions:k,r00,r00:u
start setpriv --reuid 1000 --regid 1000 --clear-groups \
	invpkg stat -e $events -o /dev/null -- sh -c 'echo $$ > pid; exec loop 100000000000'
member=$!
wait_until test -s pid
outsider=$(cat pid)
check_fails "a refusal names the holder" "process $member \(invpkg\) of user" \
	as_user 1000 invpkg stat -e r00:k -p "$outsider" -- true

check "root counts everything beside a member" stat_json -a -e r00:k,instructions:u -- sleep 0.02
check_json "exactly" 'any(.processes[]; .comm == "loop" and all(.counts[]; .coverage == 1) and user > 0)'

contained() {
	unshare -pf --mount-proc "$@"
}

contained invpkg stat --json -o inside.json -a -e instructions:u -- sleep 0.02
json=inside.json
check_json "-a names only its own pid namespace" \
	'[.processes[] | select(.kind == "process") | .comm] | sort == ["invpkg", "sleep"]'
check_json "and sums the rest, with no threads" '[.processes[] | select(.kind == "outside")] |
	length == 1 and (.[0] | user > 100000 and .comm == "outside" and (.threads | length) == 0)'
check_json "so that the rows make the total" '([.processes[] | user] | add) == (.total | user)'

# An outsider that maps a program during the recording.
start sh -c 'while :; do loop 1000000; done'
check "root records everything beside a member" \
	contained invpkg record -a -g -c 100003 -e instructions:u -o inside.db -- sleep 0.05
kill "$outsider"
stop_all
json=functions.json
invpkg report inside.db --by function --json > $json
check_json "user-mode samples are not the kernel's" \
	'(.functions | length > 0) and (.functions[0] | tostring | contains("[unknown]"))'
check_equal "and the outsiders' files and names stay out" "" "$(grep -a -o 'loop\|kthreadd' inside.db)"
finish
