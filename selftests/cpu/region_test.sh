#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Regions, and the library's examples in C and Fortran.
#
# board: --kernel 6.12 --cache-model --big-little

here=$(dirname "$0")
# shellcheck source=selftests/lib/ktap.sh
. "$here/../lib/ktap.sh"
PATH=$here/../workloads:$PATH
out=$scratch/out

# run NAME COMMAND...: keeps what it prints in $out.
run() {
	name=$1
	shift
	"$@" > "$out" 2>&1 || fail "$name" "$(cat "$out")"
}

# total REGION COLUMN: from the merged totals. The second column is the calls.
total() {
	awk -v name="$1" -v column="$2" '
		/^invpkg:|^thread/ { merged = 0 }
		/^all threads/ { merged = 1 }
		merged && $1 == name { print $column }' "$out"
}

# A region adds a few hundred instructions to itself, and more to the one around it.
check_count() {
	check_between "$1" "$2" $(($2 + $3)) "$4"
}

run "no module" region-cases nested
check_equal "without the module, calls are still kept" 3 "$(total inner 2)"
check_match "and a note says why there are no counts" "^note: .*not loaded" "$(cat "$out")"

load_module
export INVPKG_REGION_EVENTS=instructions:u,cycles

run nested region-cases nested
check_count "a region sums its calls" 3000000 1500 "$(total inner 4)"
check_count "an outer region includes the inner" 8000000 10000 "$(total outer 4)"
check_match "the inner one is indented" "^    inner " "$(cat "$out")"

run recursive region-cases recursive
check_count "recursion counts once" 4000000 10000 "$(total self 4)"
check_equal "but each call is a call" 4 "$(total self 2)"

run openmp region-cases openmp
check_count "an OpenMP loop gives the whole loop's count" 40000000 10000 "$(total loop 4)"
check_equal "each thread has a quarter" 4 "$(grep -Ec '^ +loop .* 1000[0-9]{4} ' "$out")"

run threads region-cases threads
check_count "exited threads stay in the total" 30000000 150000 "$(total request 4)"
check_equal "the main thread and the first 256 keep a table each" 257 "$(grep -c '^thread' "$out")"

run forked region-cases forked
check_count "a child of fork counts for itself" 2000000 500 "$(total child 4)"
check_equal "and leaves its parent's calls out" "1 1" "$(total before 2) $(total across 2)"

run misused region-cases misused
check_match "control characters are escaped" '^  a\\x1b\[2J\\x0ab ' "$(cat "$out")"
check_match "a region that never ended is named" "^note: .* unended" "$(cat "$out")"
check "the number of regions is limited" env INVPKG_REGION_OUTPUT= region-cases many

if [ -e /sys/bus/event_source/devices/armv8_cortex_a72 ]; then
	run gap env INVPKG_REGION_EVENTS=r1b:u region-cases gap
	check_match "a count with a gap is marked" '^>[0-9]+$' "$(total moved 4)"
	check_count "and a later call without one is not" 1000000 2000 "$(total stayed 4)"
fi

run "to a file" env INVPKG_REGION_OUTPUT="$scratch/totals" region-cases nested
check_equal "totals can go to a file instead" "0 1" \
	"$(wc -l < "$out") $(grep -c '^all threads' "$scratch/totals")"

run "mistyped event" env INVPKG_REGION_EVENTS=cylces region-cases nested
check_match "a mistyped event is named" "^note: cannot count cylces" "$(cat "$out")"

run "inside stat" invpkg stat -e instructions:u -- region-cases nested
check_count "regions work inside stat" 3000000 1500 "$(total inner 4)"

run "inside a full stat" invpkg stat -e r04,r05,r13,r16,r17 -- region-cases nested
check_match "when stat holds the counters, a note says so" \
	"^note: .*holds the counters; counted cycles and instructions" "$(cat "$out")"
check_between "and instructions are still counted" 3000000 6000000 "$(total inner 5)"

# The sum of 1/i up to 100,000 is 12.0901, and a pass takes 4 to 12 instructions.
for suffix in "" -f90; do
	run "self$suffix" "$here/../examples/self$suffix"
	check_between "the example self$suffix counts its loop" 400000 1200000 \
		"$(awk '$1 == "instructions" { print $2 }' "$out")"
	run "regions$suffix" env OMP_NUM_THREADS=4 "$here/../examples/regions$suffix"
	check_equal "the example regions$suffix has four threads' calls" "4 sum 12.0901" \
		"$(total harmonic 2) $(grep '^sum' "$out")"
	check_between "and merges their counts" 400000 1200000 "$(total harmonic 4)"
done

finish
