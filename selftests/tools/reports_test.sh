#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model
#
# Each CPU report on a Cortex-A76, against arithmetic on the loop of mix.c and
# the model's prices. The bounds leave room for the program's start, and for the
# lines that interrupts evict.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/reports.sh"
. "$(dirname "$0")/mix.sh"
load_module

measure --rerun -M dcache:u -- mix $turns
expect dcache 2 << EOF
instructions:u			$turns * $instructions
mem_access:u			$turns * 4
l1d_cache_rd:u			$turns * 3
l1d_cache_refill:u		$turns * 2
l2d_cache_refill:u		$turns
unstalled:u			100 * $instructions / $cycles
load_stalls:u			100 * $load_stalls / $cycles
l1_miss_rate:u			100 * 2 / 3
l2_miss_rate:u			100 * 1 / 2
l1_reach:u			100
l1_mpki:u			1000 * 2 / $instructions
l2_mpki:u			1000 * 1 / $instructions
instructions_per_l1_access:u	$instructions / 4
instructions_per_l2_access:u	$instructions / 2
EOF
expect_text dcache load_stalls:u '*estimate upper bound*'
expect_text dcache l1_miss_rate:u '* exact*'

measure --rerun -M tlb:u,branch:u,eta10:u -- mix $turns
expect tlb 2 << EOF
tlb_refills_pki:u		1000 * $refills / $instructions
tlb_walks_pki:u			1000 * $walks / $instructions
l2_mpki:u			1000 / $instructions
tlb_cost:u			100 * 30 * $walks / $cycles
EOF
# The C library's start misses too, and shows beside so few.
expect tlb 15 << EOF
llc_mpki:u			1000 * $cold_misses / $instructions
EOF
expect_text tlb tlb_cost:u '*estimate *30 cycles a walk*'
expect branch 2 << EOF
branch_count:u			$turns * 3
branches_mispredicted:u		$turns
mispredict_rate:u		100 / 3
mispredicts_pki:u		1000 / $instructions
EOF
expect_text branch taken_rate:u 'null *Cortex-A76 has no pc_write_retired*'
expect eta10 2 << EOF
clock:u				$turns * $cycles
operations:u			$turns * $instructions
vector_operations:u		$turns * 2
load_operations:u		$turns * 3
store_operations:u		$turns
integer_operations:u		$turns * 6.5
float_operations:u		$turns * 3
branch_operations:u		$turns * 3
EOF
expect_text eta10 crypto_operations:u '0[. ]*'
expect_text eta10 vector_busy:u 'null *not busy cycles*'
expect_text eta10 vector_operations:u '*stand-in*'

# In one run the groups take turns. A ratio's terms share a turn, so it holds.
measure -M dcache:u -- mix $((4 * turns))
expect "dcache in rotation" 2 << EOF
l1_miss_rate:u			100 * 2 / 3
l2_miss_rate:u			100 * 1 / 2
l1_mpki:u			1000 * 2 / $instructions
instructions_per_l2_access:u	$instructions / 2
EOF
expect_text "dcache in rotation" l1_miss_rate:u '* estimate*'

printf 'metric loads_per_store\r\n  formula LD_SPEC / ST_SPEC\r\n' > "$scratch/mine.report"
measure -M "$scratch/mine.report:u" -- mix $turns
expect "a user's report" 2 << EOF
loads_per_store:u		3
EOF
finish
