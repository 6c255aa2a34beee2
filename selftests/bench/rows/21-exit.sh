# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# What remembering a process adds to its exit. That cannot be switched off, so it is
# sampled, with all that it calls.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# About a hundred samples fall in it, so the figure is good to a tenth.
exits=8000 period=10007
load
perf record -q -a -g -e "$unit:k" -c $period -o "$scratch/perf.data" -- stages children $exits
samples=$(perf script -i "$scratch/perf.data" -F ip,sym 2> /dev/null | grep -c ' invpkg_recent_add$')
row "added to an exit by keeping the process" $unit "$(calc "$samples * $period / $exits")" - 300
