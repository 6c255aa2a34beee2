#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model --icount
#
# Events that take turns, on programs that are strictly periodic.
# shellcheck disable=SC2016 # The dollars are jq's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
load_module
cd "$scratch" || exit
taskset -pc 0 $$ > /dev/null

# Two groups. The loads are in the first, and the accesses, which are the same, in the second.
events=ld_spec:u,l1d_cache_refill:u,l2d_cache:u,l2d_cache_refill:u,br_pred:u
events=$events,mem_access:u,br_mis_pred:u,br_retired:u,st_spec:u,ase_spec:u

# estimate FRAMES LOAD_US COMPUTE_US SLEEP_US: each microsecond of loading has 100 loads.
estimate() {
	stat_json -e $events -- phases "$@"
	check_json "phases $*: the estimates are within 10%, and within 4 of their errors" '
		.total.counts | all(.["ld_spec:u", "mem_access:u"]; .coverage < 0.6 and
			(.scaled - $truth | fabs) <= ([$truth / 10, 4 * .error] | min))' \
		--argjson truth $(($1 * $2 * 100))
}

# Each frame of these is as long as a whole number of turns of 0.5 or 1 ms.
estimate 600 1000 1000 0
estimate 600 500 500 0
if [ -n "$INVPKG_TEST_FULL" ]; then
	estimate 600 900 900 2000
	estimate 600 950 1900 2000
	estimate 600 2000 2000 0
	estimate 600 500 3500 0
	estimate 600 4000 12000 600
	estimate 600 100 100 1000
fi
check_json "the error is no wider than a twentieth" \
	'.total.counts["ld_spec:u"] | .error > 0 and .error < .scaled / 20'
check_json "a long run's reason is that it took turns" \
	'.total.counts["ld_spec:u"].reason == "it took turns with other events"'

# Forty frames give estimates that are often a fifth out, which compare must know.
tries=5
[ -z "$INVPKG_TEST_FULL" ] || tries=20
verdicts=0
invpkg stat --json -o 0.json -e $events -- phases 40 100 900 2000
for try in $(seq $tries); do
	invpkg stat --json -o "$try.json" -e $events -- phases 40 100 900 2000
	invpkg compare "$((try - 1)).json" "$try.json" > compared
	if grep -Eq '^ *[a-z0-9_]+:u .* (rose|fell)' compared; then
		note < compared
		verdicts=$((verdicts + 1))
	fi
done
check_between "compare finds no change in equal work" 0 1 $verdicts
check_between "no two runs have the same turns" $tries $((tries + 1)) \
	"$(jq '.total.counts["ld_spec:u"].coverage' [0-9]*.json | sort -u | wc -l)"
invpkg stat --json -o more.json -e $events -- phases 40 1000 0 2000
check_match "but it finds ten times the loads" '^ *ld_spec:u .* rose' \
	"$(invpkg compare 0.json more.json)"

invpkg record --no-samples -o turns.db -e $events -- phases 40 100 900 2000
invpkg report --json -o "$json" turns.db
check_json "a recording keeps the error" '.total.counts["ld_spec:u"] |
	.error > .scaled / 20 and (.scaled - 400000 | fabs) <= 5 * .error'

# No vector instruction runs here, but two turns cannot show that.
stat_json -e $events -- loop 2000000
check_json "a 0 from part of the run says that it is no true 0" '.total.counts["ase_spec:u"] |
	.value == 0 and .coverage < 1 and .error > 0 and (.reason | startswith("not a true 0"))'
# Five groups, and time for one or two turns.
many=$events,r03:k,r04:k,r10:k,r12:k,r13:k,r16:k,r17:k,r70:k,r71:k,r74:k,r21:k
for try in $(seq 8); do
	invpkg stat --json -o "short-$try.json" -e "$many" -- loop 100
done
check_between "the order of the turns is drawn afresh in each run" 2 8 \
	"$(jq -c '[.total.counts[].value == null]' short-*.json | sort -u | wc -l)"
stat_json -e "$many" -- loop 100
check_json "an event that had no turn is absent, and says so" \
	'any(.total.counts[]; .value == null and (.reason | test("its turn did not come")))'
stat_json -e $events -- sh -c 'for i in 1 2 3 4 5 6; do loop 100; done; phases 10 1000 0 0'
check_json "short children do not lend that reason to the total" \
	'.total.counts["ld_spec:u"].reason == "it took turns with other events"'

chmod 666 /dev/invpkg
cp "$(command -v loop)" /dev/shm/setuid-loop
chmod 4755 /dev/shm/setuid-loop
for list in instructions:u instructions:u,$events; do
	as_user 1000 invpkg stat --json -e "$list" -- \
		sh -c 'loop 5000000; /dev/shm/setuid-loop 1000000; true' > "$json"
	check_json "a setuid child's reason is its privileges" \
		'.total.counts.instructions | .coverage < 1 and (.reason | test("gained privileges"))'
done
rm /dev/shm/setuid-loop
finish
