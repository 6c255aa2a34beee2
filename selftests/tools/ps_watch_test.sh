#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --big-little
# board-all: --icount --idle --big-little
#
# invpkg ps and watch, hostile names in every output, and the library's examples.
# shellcheck disable=SC2016

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

load_module events=cycles,instructions:u
start sleep 1000
sleeper=$!
wait_until grep -q nanosleep /proc/$sleeper/wchan

invpkg ps --json -o "$json"
check_json "ps has the processes, their threads and idle" 'any(.processes[]; .pid == $pid and
	.comm == "sleep" and (.exited | not) and user > 0 and (.threads[0] | user) == user) and
	any(.processes[]; .kind == "idle") and ([.processes[] | user] | add) == (.total | user)
	' --argjson pid $sleeper
check_equal "the device and netlink agree on a sleeping process" \
	"$(invpkg ps --csv -T -p $sleeper)" "$(invpkg ps --csv -T -p $sleeper --netlink)"
check_equal "-p -T is a header, the process and its thread" 3 \
	"$(invpkg ps --csv -T -p $sleeper | wc -l)"
check_match "the table has idle" '\(idle\)' "$(invpkg ps)"
invpkg ps --json --sort instructions:u -o "$json"
check_json "--sort puts the greatest first" '[.processes[] | user] | . == (sort | reverse)'
invpkg ps --json --sort 'CPU ms' -o "$json"
check_json "it takes a heading" '[.processes[].counts["task-clock"].value] | . == (sort | reverse)'
invpkg ps --json --sort COMMAND -o "$json"
check_json "and names go up" '[.processes[] | select(.kind == "process").comm] | . == sort'
check_between "the table fits a terminal" 40 80 "$(COLUMNS=80 invpkg ps -T | wc -L)"
check_fails "an unknown key is named" "'speed'" invpkg ps --sort speed
check_fails "and so is a missing process" "no process 999999" invpkg ps -p 999999

invpkg watch --json -o "$json" -- sh -c 'for n in $(seq 1001 1020); do loop ${n}000; done'
check_json "watch has a line for each exit, the last included" '[.[] | select(.comm == "loop")] |
	length == 20 and ([.[] | user] | add | near(20260000; 50000)) and all(.exited)' --slurp
check_equal "one object a line" "$(jq -c . "$json" | wc -l)" "$(wc -l < "$json")"
start invpkg watch -o "$scratch/table"
wait_until is_polling $!
sh -c 'exit 42'
check "watch prints at once" wait_until grep -Eq '^ +[0-9]+ +42 .* sh$' "$scratch/table"
kill -INT $!
wait $!
check_equal "and ends at SIGINT" 0 $?

name=$(printf '=",\n\033[2J\377<b>')
ln -s "$(command -v sh)" "$scratch/$name"
for format in "" --csv --json; do
	invpkg stat $format --per-thread -o "$scratch/stat$format" -- \
		invpkg watch $format -o "$scratch/watch$format" -- \
		"$scratch/$name" -c 'invpkg ps $1 -T -o "$0"; true' "$scratch/ps$format" "$format"
done
for command in stat watch ps; do
	check_match "$command shows a hostile name as text" '  =",\\x0a\\x1b\[2J\\xff<b>' \
		"$(cat "$scratch/$command")"
	check_match "$command --csv quotes and disarms it" '^\\x1b\[2J\\xff<b>",' \
		"$(grep -A 1 ",\"'=\"\",\$" "$scratch/$command--csv")"
	json=$scratch/$command--json
	check_json "$command --json keeps it, as UTF-8" \
		'any(.[] | .processes // [.] | .[]; .comm == "=\",\n\u001b[2J\ufffd<b>")' --slurp
done
check_equal "no output has a raw escape or a stray byte" "" \
	"$(LC_ALL=C grep -l "$(printf '[\033\377]')" "$scratch"/stat* "$scratch"/watch* "$scratch"/ps*)"

examples=$(dirname "$0")/../examples
check_match "the example of packages runs" "^$sleeper on armv8.*: [0-9]+ cycles in 100%" \
	"$("$examples/packages")"
check_match "the example of a session runs" "^[0-9]+: 1230[0-2][0-9] instructions" \
	"$("$examples/session" loop 123000)"
start "$examples/exits" > "$scratch/exits"
check "the example of exits runs" wait_until grep -q "exited after" "$scratch/exits"

invpkg watch --json -o "$json" -- sh -c 'echo cycles:u > /sys/module/invpkg/parameters/events
	loop 1000; true'
check_json "watch follows a change of the base set" \
	'any(.[]; .comm == "loop" and .counts["cycles:u"].value > 1000)' --slurp

chmod 666 /dev/invpkg
check_equal "a user sees only their own" "uid 1000" \
	"$(as_user 1000 invpkg ps --csv | cut -d, -f8 | xargs)"
check_fails "and cannot watch" "CAP_PERFMON" as_user 1000 invpkg watch
finish
