#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model --icount --cpus 1 --counters 1
# board: --kernel 6.12 --cache-model --icount --cpus 1 --counters 2
# board-all: --kernel 6.12 --cache-model --icount --cpus 1 --counters 3
#
# A cloud machine's few counters, against arithmetic on the loop of mix.c.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/tools/mix.sh
. "$(dirname "$0")/mix.sh"

# With one counter there are 14 groups. The start of the program spoils a turn or two of each,
# so each needs some 25 for an error of about 5%.
long=$((turns * 32))
counters=${INVPKG_BOARD##*--counters }
counters=${counters%% *}
check "the module loads" load_module

case $counters in
1) said="only 1 counter beside.*leaves out cache-misses, branch-misses$" ;;
2) said="only 2 counters beside.*leaves out branch-misses$" ;;
*) said="has the 4 counters that it needs" ;;
esac
invpkg doctor > "$scratch/doctor"
check_match "doctor gives the cause" "$said" "$(cat "$scratch/doctor")"
check_lacks "and blames nobody" "taken" "$(cat "$scratch/doctor")"

# Asking for a missing counter ten times a second would make 1,000 of these.
switches() { awk '$1 == "ctxt" { print $2 }' /proc/stat; }
before=$(switches)
sleep 100
check_between "nothing polls" 0 900 $(($(switches) - before))

stat_json -e mem_access:u -- mix "$turns"
check_json "one event is exact" ".total.counts[\"mem_access:u\"] |
	.coverage == 1 and (.value | near($turns * 4; $turns / 20))"

# A figure is within 2%, for the program's start, and three of its own standard errors.
# shellcheck disable=SC2016
fits='def fits($n): (.error // 0) as $e | $e < $n / 6 and (.value | near($n; $n / 50 + 3 * $e));'

# check_ratios HOW
check_ratios() {
	check_json "dcache has its ratios $1" "$fits .total.metrics |
		(.[\"l1_miss_rate:u\"] | fits(100 * 2 / 3)) and (.[\"l2_miss_rate:u\"] | fits(100 / 2)) and
		(.[\"l1_mpki:u\"] | fits(2000 / $instructions))"
	check_json "a ratio says if its terms were parted $1" '.total.metrics["l1_miss_rate:u"] |
		(.estimate == true and (.note // "" | test("at different times"))) == ('"$counters"' == 1)'
}

stat_json -M dcache:u -- mix "$long"
check_ratios "in turns"
check_json "instructions have a turn" '.total.counts.instructions.value > 0'
stat_json --rerun -M dcache:u -- mix "$turns"
check_ratios "with --rerun"
stat_json -M dcache -- mix $((turns * 8))
check_json "and lacks none for want of counters" '[.total.metrics[] | select(.value == null)] == []'

# The loop has no cryptographic instruction, but PMCEID cannot vouch for that event.
stat_json -e crypto_spec:u -- mix 1000
check_json "a 0 that a hypervisor may have made is absent" \
	'.total.counts["crypto_spec:u"] | .value == null and (.reason | test("hypervisor"))'

invpkg record -M dcache:u -o "$scratch/run" -- mix "$long" 2> "$scratch/said"
check_match "record says why it samples on a timer" "task-clock.*too few counters" \
	"$(cat "$scratch/said")"
invpkg report "$scratch/run" --json > "$json"
check_json "and its report has the ratios" \
	"$fits"' .total.metrics["l1_miss_rate:u"] | fits(100 * 2 / 3)'
finish
