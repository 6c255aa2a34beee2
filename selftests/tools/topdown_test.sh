#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model
#
# -M topdown on programs whose bottleneck is known from the model's rules in board.rst.
# shellcheck disable=SC2016
. "$(dirname "$0")/../lib/ktap.sh"
load_module
cd "$scratch" || exit

metric() { jq -r ".total.metrics[\"$2:u\"].value" "$1"; }
# measure KIND TURNS: enough turns that the loader's 200,000 cycles are a small part.
measure() { invpkg stat -M topdown:u --rerun --json -o "$1" -- bottleneck "$1" "$2"; }

measure instructions 3000000
check_equal "a loop that never waits" instructions "$(metric instructions bottleneck)"
check_between "does little else than retire" 95 100 "$(metric instructions retiring)"

# A turn has 4 instructions, and its load misses L1 and L2 for 10 + 30 cycles.
measure memory 300000
check_equal "a loop that misses the cache" memory "$(metric memory bottleneck)"
check_between "waits for 40 cycles in 44" 88 93 "$(metric memory backend_bound)"

# A turn has 3.5 instructions, and a misprediction of 10 cycles.
measure branches 1000000
check_equal "a loop with a branch that alternates" branches "$(metric branches bottleneck)"
check_between "retires in 3.5 cycles of 13.5" 24 30 "$(metric branches retiring)"

invpkg stat -M topdown:u -o text -- bottleneck memory 300000
check_match "people are told what to run next" 'Bottleneck: memory.*Next: invpkg record -M dcache' \
	"$(tr '\n' ' ' < text)"
check_equal "compare says that it changed" changed \
	"$(invpkg compare --json memory branches | jq -r '.changes[] | select(.name == "bottleneck:u").verdict')"

start bottleneck memory 1000000000
invpkg top -M topdown:u -p $! -n 1 -I 500 --json > live.json
check_equal "top has each process's" memory "$(jq -r '.processes[0].metrics["bottleneck:u"].value' live.json)"
check_match "and shows it first" '^ *pid +name +cpu% +bottleneck:u +retiring:u' \
	"$(invpkg top -M topdown:u -p $! -n 1 -I 100)"
stop_all

invpkg record -M topdown:u --rerun -o both.db -- sh -c 'bottleneck memory 300000; bottleneck instructions 3000000'
check_equal "each function has its own" '["instructions","memory"]' "$(invpkg report both.db --by function --json |
	jq -c '[.functions[] | select(.name | startswith("bound_by_"))] | sort_by(.name) | map(.metrics["bottleneck:u"].value)')"
finish
