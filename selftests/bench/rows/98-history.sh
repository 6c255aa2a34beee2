# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Keeping a history of 1,000 processes, of which 20 run in each second.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# recorder_cost SECONDS COMMAND...: its cost for each second. Ours commits once in 30.
recorder_cost() {
	seconds=$1
	shift
	"$@" > /dev/null &
	recorder=$!
	sleep 3
	invpkg stat --json -o "$scratch/stat" -e $unit -p $recorder -- sleep "$seconds"
	kill $recorder
	wait $recorder || true
	calc "$(jq ".total.counts.$unit.value" "$scratch/stat") / $seconds"
}

stages sleepers 980 wakers 20 name ready sleep 9999 &
crowd=$!
trap 'kill $crowd; rm -rf "$scratch"; unload' EXIT
until [ "$(cat /proc/$crowd/comm)" = ready ]; do
	sleep 1
done
load
atop=$(recorder_cost 3 atop -w "$scratch/atop" 1)
row "history of 1,000 processes, per second" $unit \
	"$(recorder_cost 30 invpkg history --record --file "$scratch/history")" "$atop" 1/10
