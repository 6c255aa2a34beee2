#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# Call stacks by DWARF, inlined functions, threads and code that is made at run time.
# workloads/callers.c gives the expected amounts. A sample stands for 500,009 instructions.
# shellcheck disable=SC2016 # The dollars are jq's or another shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit
taskset -pc 0 $$ > /dev/null

record() {
	invpkg record -f -o run -e instructions:u -c 500009 "$@"
}

# samples FUNCTION counts|inclusive [OPTION...]
samples() {
	samples_filter="[.functions[] | select(.name == \"$1\").$2[].samples] | add // 0"
	shift 2
	ask run "$samples_filter" --by function "$@"
}

record --call-graph dwarf -- callers calls
check_near "work() has all the work as its own" 200 "$(samples work counts)" 1
check_equal "main() has none of its own" 0 "$(samples main counts)"
for caller in main:200 light:20 heavy:60 middle:60 recurse:40 compare:80; do
	check_near "${caller%:*}() includes what it calls, once" "${caller#*:}" \
		"$(samples "${caller%:*}" inclusive)" 1
done
check_equal "every stack is whole" 0 "$(samples '[truncated]' inclusive)"
check_match "an inlined function is a frame" ';main;heavy;middle;work;spin [0-9]+$' \
	"$(invpkg export --folded run 2> /dev/null)"
check_equal "the callers come greatest first" "compare middle recurse light" \
	"$(ask run '[.callers[] | select(.depth == 1).name] | join(" ")' --callers work)"
check_equal "the tree can start at a function" "heavy middle work spin" \
	"$(ask run '[.tree[].name] | join(" ")' --tree --function heavy)"
check_match "people see the shares" '^ +(29|30)\.[0-9]% +\. +[| ]*\|-heavy +callers$' "$(invpkg report -i run --tree)"
check_fails "a function with no samples" "no sample is in a function 'absent'" \
	invpkg report run --callers absent

record --call-graph dwarf -- callers deep
check_near "a stack that outgrows its copy is marked" 40 "$(samples '[truncated]' inclusive)" 1
record --call-graph=dwarf,40000 -- callers deep
check_near "and a larger copy holds it" 40 "$(samples main inclusive)" 1
check_fails "an unknown method" 'takes fp or dwarf' record --call-graph lbr -- true

record --call-graph -- callers threads
second=$(ask run '.processes[0] | .pid as $pid | .threads[].tid | select(. != $pid)')
check_near "a thread has its own samples" 20 "$(samples work counts -t "$second")" 1
check_near "and its own total" 10000000 \
	"$(ask run '.total.counts["instructions:u"].value' -t "$second")" 20000

record -- callers jit 'made by; a compiler'
check_near "code that is made at run time has its name" 40 "$(samples 'made by; a compiler' counts)" 1
check_fails "it has no callers without -g" 'no call stacks' invpkg report run --tree
record -- callers jit first second
check_near "an address with two names has neither" 40 "$(samples '[unknown]' counts)" 1
for spoil in 'touch -d 2001-01-01' 'chown 1000'; do
	record -- sh -c 'map=/tmp/perf-$$.map; echo 1 ffffffffffffffff stale > $map; $0 $map
		exec callers jit' "$spoil"
	check_near "a map is not the process's own after $spoil" 40 "$(samples '[unknown]' counts)" 1
done
rm /tmp/perf-*.map

# Debian's sqlite3 is stripped, and a query runs in its library.
record --call-graph dwarf -- sqlite3 :memory: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL
	SELECT i + 1 FROM n WHERE i < 50000) SELECT count(*) FROM n' > /dev/null
check_between "sqlite3's work is under sqlite3_step()" 0.85 1 \
	"$(echo "$(samples sqlite3_step inclusive) $(ask run .recording.samples)" | awk '{ print $1 / $2 }')"
check_match "a function with no lines says why" 'no line] has no debug information' \
	"$(invpkg report run --function sqlite3VdbeExec)"
check_match "and a note leads to its debug package" 'debug package.*libsqlite3|libsqlite3-0-dbgsym' \
	"$(ask run '.notes[]' --by function)"

invpkg record -f -o run -- loop 1000000
check_lacks "a GPU that was not used is left out, with its clock" '[Gg][Pp][Uu]' "$(invpkg report run)"

finish
