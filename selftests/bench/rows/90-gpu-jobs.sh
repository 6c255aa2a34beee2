# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1 --gpu g52
#
# What the always-on count of GPU jobs adds to each.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

set -- /sys/bus/platform/drivers/panfrost/*/drm
[ -d "$1" ] || exit 0

export BENCH_METER=work
bare=$(gpu-cost submit)
load
row "a GPU job, against no module" $unit "$(gpu-cost submit)" "$bare" 1.03
