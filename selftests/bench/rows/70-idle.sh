# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Whether the module wakes an idle machine.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

seconds=30

load
sleep 2
row "timers and work run in $seconds idle seconds" wake-ups \
	"$("${0%/*}/../../lib/module-wake-ups" $seconds)" - 0
