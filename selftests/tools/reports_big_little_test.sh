#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model --big-little
#
# The CPU reports on a Cortex-A53 and a Cortex-A72, which lack many events.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/reports.sh"
. "$(dirname "$0")/mix.sh"
load_module

# on CPU: the test and all that it starts stay there.
on() {
	taskset -pc "$1" $$ > /dev/null
}

on 0
measure --rerun -M dcache:u,tlb:u,branch:u -- mix $turns
expect A53 2 << EOF
unstalled:u			100 * $instructions / $cycles
load_stalls:u			100 * $load_stalls / $cycles
l1_miss_rate:u			100 * 2 / 4
l2_miss_rate:u			100 * 1 / 2
l1_mpki:u			1000 * 2 / $instructions
tlb_refills_pki:u		1000 * $refills / $instructions
llc_mpki:u			1000 / $instructions
branch_count:u			$turns * 3
branches_taken:u		$turns * 1.5
branches_not_taken:u		$turns * 1.5
branches_mispredicted:u		$turns
taken_rate:u			50
EOF
expect_text A53 l1_miss_rate:u '*writes included*'
expect_text A53 l1_mpki:u '*estimate *erratum: 855827*'
expect_text A53 tlb_walks_pki:u 'null *Cortex-A53 has no dtlb_walk*'

on 2
measure --rerun -M dcache:u,tlb:u -- mix $turns
expect A72 2 << EOF
l1_miss_rate:u			100 * 2 / 3
l2_mpki:u			1000 / $instructions
tlb_refills_pki:u		1000 * $refills / $instructions
EOF
expect_text A72 unstalled:u 'null *Cortex-A72 has no stall_frontend*'
expect_text A72 load_stalls:u 'null *Cortex-A72 has no stall_backend*'
expect_text A72 tlb_cost:u 'null *dtlb_walk*'

# The shell and taskset count too, so these loops are longer and the bounds wider.
turns=$((4 * turns))
printf 'show dcache.l1_miss_rate\nshow dcache.l1_mpki\n' > "$scratch/l1.report"
measure --rerun -M "$scratch/l1.report:u" -- \
	sh -c "taskset -c 0 mix $turns; taskset -c 2 mix $turns"
expect_text "both cores" l1_miss_rate:u 'null *differs between core types*'
expect "both cores" 8 << EOF
cortex-a53/l1_miss_rate:u	100 * 2 / 4
cortex-a72/l1_miss_rate:u	100 * 2 / 3
l1_mpki:u			1000 * 2 / $instructions
EOF
finish
