#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --kernel 6.12 --icount --gpu t860
# board-all: --kernel 6.12 --icount --gpu g57
#
# The worked example of Documentation/compare.rst, from recording to verdict.
. "$(dirname "$0")/../lib/ktap.sh"
example=$(realpath "$(dirname "$0")/gpu-example")
load_module
cd "$scratch" || exit

for side in before after; do
	check "$side is recorded" invpkg record -M gpu -o $side.db -- "$example" $side
	invpkg stat -M gpu --json -o $side.json -- "$example" $side
done

text=$(invpkg compare before.db after.db | tr '\n' ' ')
check_match "the work fell while the core's cycles rose" \
	"The work fell \(External reads -39\.0%, External writes -56\.1%, Pixels -66\.7%, Fragments -5[0-9.]+%\) while the execution core's cycles rose from 270 M to 287 M \(\+6\.3%\)" \
	"$text"
check_match "no unit accounts for it" 'No unit accounts for the rise .* so the core was stalled' "$text"
# Midgard counts neither latency nor starvation.
case $INVPKG_BOARD in
*t860*) cause=unknown ;;
*) cause=latency ;;
esac
check_match "the cause is named" "The cause is $cause" "$text"

invpkg compare --json before.db after.db > result
invpkg report --json after.db > reported
check_equal "report has the same stalls" "$(jq -c .stalls result)" "$(jq -c .stalls reported)"
check_equal "and calls the recording stalled" stalled "$(jq -r .total.metrics.bound.value reported)"
# 20 frames at 50 Hz, of 14.7 ms each; an interval that holds an end counts whole.
check_equal "each stalled frame is found" 20 "$(jq '.stalls | length' result)"
check_between "for as long as it stalled" 294 334 "$(jq '[.stalls[] | .end_ns - .start_ns] | add / 1e6' result)"
check_between "from first to last" 393 398 "$(jq '(.stalls[-1].end_ns - .stalls[0].start_ns) / 1e6' result)"
first=$(invpkg export --trace after.db | jq '[.traceEvents[] | select(.args["GPU active"] > 0).ts] | min')
check_between "20 frames after the first job" 380 403 "$(jq ".stalls[0].start_ns / 1e6 - $first / 1e3" result)"

check_equal "two results of stat give the same verdict" stalled \
	"$(invpkg compare --json before.json after.json | jq -r .core_rise.verdict)"
check_equal "and so do a result and a recording" stalled \
	"$(invpkg compare --json before.json after.db | jq -r .core_rise.verdict)"
check_equal "a recording against itself has no rise" null \
	"$(invpkg compare --json after.db after.db | jq -r .core_rise)"

invpkg record -a -e cycles -o all.db -- sleep 0.1
clocks=$(invpkg report --json all.db | jq -r '[.total, (.processes[] | select(.kind == "idle"))] |
	map(.counts["task-clock"].value) | join(" ")')
check_between "the CPUs were idle for a part of the time" 1000000 1e12 "${clocks#* }"
check_near "the idle task is left out of a comparison" $((${clocks% *} - ${clocks#* })) \
	"$(invpkg compare --json all.db all.db | jq '.changes[] | select(.name == "task-clock").a.value | round')" 0
finish
