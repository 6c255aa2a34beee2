#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board: --icount --gpu t860
# board-all: --kernel 6.12 --icount --gpu g31
# board-all: --kernel 6.12 --icount --gpu g57
# board-all: --kernel 6.12 --icount --gpu g57-mp2
#
# The gpu report on jobs of known cost. The GPUs differ in their counters, cores,
# slices and bus, and the same jobs must give the same report on each.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/reports.sh"
load_module

# A frame is 2 ms of fragment work, then 0.5 ms of geometry: 1,250,000 cycles.
measure -M gpu -- gpu-jobs --frames 10 \
	--slot 0 --us 2000 --core 900000 --arithmetic 200000 --load-store 50000 --varying 100000 \
	--texture 800000 --read-bytes 1048576 --write-bytes 524288 --pixels 65536 --fragments 163840 \
	--pass --slot 1 --us 500 --core 100000 --arithmetic 50000 --tiler 125000
expect frames 0.1 << EOF
gpu_active			10 * 1250000
fragment_queue_utilisation	80
non_fragment_queue_utilisation	20
tiler_utilisation		10
execution_core_cycles		10 * 1000000
execution_core_utilisation	80
arithmetic_utilisation		25
load_store_utilisation		5
texture_cycles			10 * 800000
texture_utilisation		80
external_read_bytes		10 * 1048576
external_write_bytes		10 * 524288
pixels				10 * 65536
fragments			10 * 163840
overdraw			2.5
cycles_per_pixel		1250000 / 65536
gpu_jobs			20
EOF
case $INVPKG_BOARD in
*t860*) expect_text frames varying_utilisation 'null *load/store unit*' ;;
*) expect frames 0.1 << EOF
varying_utilisation		10
EOF
esac
expect_text frames bound 'texture *'

# The verdict reaches the core only if the jobs outweigh the start of their program.
invpkg stat -M gpu -o "$scratch/table" -- gpu-jobs --quiet --frames 5 --us 30000 --core 95% --arithmetic 30%
table=$(cat "$scratch/table")
check_match "an active core with no busy unit is stalled" 'Bound by.*stalled' "$table"
check_match "elapsed cycles say so" 'GPU active.*something was running' "$table"
check_match "a unit's cycles say so" "Texture.*a unit's use, per core" "$table"
check_match "pipeline zero is named" 'only pipeline zero' "$table"
check_match "units are said not to add up" 'units run in parallel' "$table"

measure -M gpu -- true
expect_text "no GPU work" bound 'idle *'
expect_text "no GPU work" overdraw 'null exact no pixels were drawn*'
finish
