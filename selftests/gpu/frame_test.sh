#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --kernel 6.12 --icount --gpu t860
# board-all: --kernel 6.12 --icount --gpu g31
# board-all: --kernel 6.12 --icount --gpu g57
#
# The known frame of "doctor --gpu": 100 triangles on 256 by 256 pixels, drawn by Mesa.
. "$(dirname "$0")/../lib/ktap.sh"
load_module

frame() {
	invpkg doctor --gpu --json | jq -r '.ok as $ok | .checks[] | select(.code == "frame") |
		"\($ok) \(.status) \(.cause)"'
}

check_match "its counts are right" '^true ok known frame: 100 triangles, 65536 pixels, 98304 fragments' "$(frame)"

# This table takes the GPU over, and gives too few fragments.
id=$(invpkg doctor | sed -n 's/.*(id 0x\([0-9a-f]*\),.*/\1/p')
case $INVPKG_BOARD in
*t860*) like=t860 ;;
*g57*) like=g77 ;;
*) like=g52 ;;
esac
printf 'model wrong %s Wrong\nlike %s\ndefine fragments = gpu.pixels / 4\n' "$id" $like > "$scratch/a.gpu"
check_match "a wrong count fails" '^false failed .*16384 fragments \(should be at least 65536\)' \
	"$(export INVPKG_DATA="$scratch/a.gpu"; frame)"
check_match "without Mesa it is skipped" '^true skipped ' \
	"$(export __EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent; frame)"
finish
