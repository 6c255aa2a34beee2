#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
#
# Processes that are shorter than a sampling period.
# shellcheck disable=SC2016 # The dollars are jq's or another shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit
taskset -pc 0 $$ > /dev/null

# 300 times 500,000 instructions in loop, and then 1000 times 12,000 in compute().
work='i=0; while [ $i -lt 300 ]; do loop 500000; i=$((i + 1)); done; two-functions 1000'

# amount FILE CONDITION: the instructions of the functions that meet it.
amount() {
	ask "$1" "[.functions[] | select($2).counts[\"instructions:u\"].scaled] | add // 0 | round" \
		--by function
}

check_rows() {
	total=$(ask "$1" '.total.counts["instructions:u"].value')
	check_near "$1: the rows add up to the exact total" "$total" "$(amount "$1" true)" 50
	check_near "$1: and so do the stacks" "$total" \
		"$(invpkg export --folded "$1" | awk '{ sum += $NF } END { printf "%.0f", sum }')" 2
	check_near "$1: the one long function has its own work" 12000000 \
		"$(amount "$1" '.name == "compute"')" 1500000
}

# A program beside the target, on the same CPU, has no part in the recording.
cp "$(command -v ticker)" bystander
start ./bystander bystander
invpkg record -e instructions:u -o root -- sh -c "$work"
stop_all
check_rows root
# The first dozen or so end before the recorder sees how short they are.
check_between "root: most of the short processes' work is sampled" 130000000 165000000 \
	"$(amount root '.module | endswith("/loop")')"
check_equal "root: no sample is another program's" 0 \
	"$(invpkg export --folded root | grep -c '^.unknown\|bystander')"

# This user may sample its own processes, but no whole CPU.
chmod 666 /dev/invpkg
paranoid=$(sysctl -n kernel.perf_event_paranoid)
sysctl -q kernel.perf_event_paranoid=2
as_user 1000 invpkg record -e instructions:u -o user -- sh -c "$work"
sysctl -q kernel.perf_event_paranoid="$paranoid"
check_rows user
check_between "user: their work has its own row" 145000000 165000000 \
	"$(amount user '.name == "[not sampled]"')"
check_between "user: which lowers the coverage" 6 12 \
	"$(invpkg report user --by function | sed -n 's/^ *\(.*\)%  (coverage).*/\1/p')"
check_equal "user: and has no ratios" 0 "$(ask user '
	[.functions[] | select(.name == "[not sampled]").metrics[]?.value | values] | length' --by function)"

finish
