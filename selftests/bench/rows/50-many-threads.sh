# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1
#
# Whether the cost of a switch grows with the number of threads.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

bare=$(switch-cost none)
bare_crowded=$(with-tasks threads 10000 switch-cost none)
load
row "added to a switch, 10,000 threads against two" $unit \
	"$(added "$bare_crowded" with-tasks threads 10000 switch-cost none)" \
	"$(added "$bare" switch-cost none)" 1.1
