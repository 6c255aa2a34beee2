#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --cache-model
# board-all: --kernel 6.12 --cache-model --core a53
# board-all: --kernel 6.12 --cache-model --core a72
#
# The manual's TLB example. A column of the matrix spans 1000 pages at a stride
# of 4096 bytes and 977 at 4000, against 512 TLB entries. It falls into 8 sets
# of L2 at 4096. At 4000 it fits, and a line then serves 16 columns.
. "$(dirname "$0")/../lib/ktap.sh"
load_module

"$(dirname "$0")/tlb-example" 2 > "$scratch/table"
note < "$scratch/table"

# cell ORDER STRIDE COLUMN
cell() {
	awk -v order="$1" -v stride="$2" -v column="$3" \
		'$1 == order && $2 == stride { print $column }' "$scratch/table"
}

check_between "i-j-k refills the TLB at every step" 0.97 1.02 "$(cell ijk 4000 3)"
check_between "i-k-j almost never does" 0 0.003 "$(cell ikj 4000 3)"
check_between "L2 misses at every step at 4096" 0.99 1.02 "$(cell ijk 4096 5)"
check_between "and at every 16th at 4000" 0.055 0.07 "$(cell ijk 4000 5)"
case $INVPKG_BOARD in
*a53* | *a72*)
	check_equal "the core has no walk event" absent "$(cell ijk 4096 4)"
	;;
*)
	check_between "i-j-k walks at every step at 4096" 0.99 1.01 "$(cell ijk 4096 4)"
	check_between "and nearly so at 4000" 0.96 0.99 "$(cell ijk 4000 4)"
	check_between "i-k-j almost never walks" 0 0.003 "$(cell ikj 4000 4)"
	# At worst each of its 62,500 lines is fetched once, in two million steps.
	check_between "the matrix stays in the last level" 0 0.032 "$(cell ijk 4000 6)"
	;;
esac
finish
