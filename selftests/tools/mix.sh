# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
#
# What one turn of workloads/mix.c costs in the board's model, as awk expressions.

turns=262144
instructions=18.5
# The far load always misses the TLB, and the ring's does on each of its pages.
refills="(1 + 1 / 64)"
# The 8192 far lines lap their ring 8 times and 128 pages more. So the first 126
# of them lie on pages that the second-level TLB still holds.
walks="($refills - 126 / 8192)"
# Both arrays fit L3, which misses once on each line.
cold_misses="((8192 + 1024) / $turns)"
# Two L1 misses at 10 cycles, an L2 miss at 30, L3 misses at 70, refills at 2, walks at 30.
load_stalls="(2 * 10 + 30 + 70 * $cold_misses + 2 * $refills + 30 * $walks)"
# One branch is always mispredicted, at 10 cycles.
cycles="($instructions + $load_stalls + 10)"
