#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model --icount
#
# Each subcommand plans around three counters that perf has pinned.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"
# shellcheck source=selftests/tools/mix.sh
. "$(dirname "$0")/mix.sh"

# Each group needs many turns.
turns=$((turns * 8))

beside_perf() {
	perf stat -a -e r73:D,r74:D,r75:D -o /dev/null -- "$@"
}

has_ratios='(.["l1_miss_rate:u"].value | near(100 * 2 / 3; 7)) and
	(.["l2_miss_rate:u"].value | near(100 / 2; 5))'

check "the module loads" load_module
beside_perf invpkg stat --json -o "$json" -M dcache:u -- mix "$turns"
check_json "stat" ".total.metrics | $has_ratios"

beside_perf invpkg record --no-samples -M dcache:u -o "$scratch/run" -- mix "$turns" 2> /dev/null
invpkg report "$scratch/run" --json > "$json"
check_json "record" ".total.metrics | $has_ratios"

mix $((turns * 100)) &
busy=$!
beside_perf invpkg top --json -n 1 -I 50 -M dcache:u -p "$busy" > "$json"
kill "$busy"
check_json "top" ".processes[0].metrics | $has_ratios"
finish
