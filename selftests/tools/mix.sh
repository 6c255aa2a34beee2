# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
#
# What one turn of workloads/mix.c costs in the board's model, as awk expressions.

turns=131072
instructions=18.5
# The far load always walks, and the ring's does on each of its pages.
walks="(1 + 1 / 64)"
# Both arrays fit L3, which misses once on each line.
cold_misses="((8192 + 1024) / $turns)"
# Two L1 misses at 10 cycles, an L2 miss at 30, L3 misses at 70, walks at 2 + 30.
load_stalls="(2 * 10 + 30 + 70 * $cold_misses + 32 * $walks)"
# One branch is always mispredicted, at 10 cycles.
cycles="($instructions + $load_stalls + 10)"
