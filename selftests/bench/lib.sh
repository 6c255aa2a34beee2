# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
#
# What each file in rows/ starts with. A row file names its board in a comment,
#	# board: --icount --cpus 1
# and runs as root with the module unloaded. Any failure ends it. It is left
# out on a real board if it has the comment "# emulated-only".

set -eu

# Which events they are makes no difference to the cost, but invpkg spends nothing
# on one that the core lacks. Every board has these, and they take four counters.
four_events=cycles,instructions,cycles:u,instructions:u

case ${INVPKG_BOARD-} in
*--icount*) unit=instructions ;;
*) unit=cycles ;;
esac

# perf keeps its hooks in the scheduler for a second after its last event has gone,
# and whatever is measured next would pay for them.
unload() {
	[ -z "${BENCH_ON_HOST-}" ] || return 0
	[ ! -d /sys/module/invpkg ] || rmmod invpkg
	sleep 1.5
}

# load [PARAMETER...]
# shellcheck disable=SC2120
load() {
	unload
	modprobe invpkg events=$four_events "$@"
	# The last two columns are the GPU's jobs, which a board may well lack, and the name.
	if awk '$1 == 1 { line = $0; NF -= 2; if (/ -( |$)/) print line }' /dev/invpkg | grep .; then
		echo "an event is not being counted" >&2
		return 1
	fi
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; unload' EXIT

# calc EXPRESSION: in floating point.
calc() {
	awk "BEGIN { printf \"%.3f\\n\", $1 }"
}

# row NAME UNIT OURS PEER [MOST]
# Prints a line of the table. MOST, such as 1/3, is the highest ratio of OURS to
# PEER that meets the aim. With "-" for PEER, it is a limit on OURS itself.
row() {
	awk -v name="$1" -v unit="$2" -v ours="$3" -v peer="$4" -v most="${5-}" '
	function shown(x) {
		return x == "-" ? x : sprintf(x + 0 < 100 && x != int(x) ? "%.1f" : "%.0f", x)
	}
	BEGIN {
		if (ours !~ /^-?[0-9]/ || peer !~ /^(-$|-?[0-9])/) {
			print name ": no measurement" > "/dev/stderr"
			exit 1
		}
		limit = split(most, part, "/") == 2 ? part[1] / part[2] : most + 0
		met = ours + 0 <= (peer == "-" ? limit : limit * peer)
		printf "%-52s %-12s %11s %11s %6s %6s %s\n", name, unit, shown(ours), shown(peer),
			(peer + 0 > 0 ? sprintf("%.3f", ours / peer) : "-"),
			most, (most == "" ? "" : met ? "met" : "MISSED")
	}'
}

# low_pids COMMAND...
# The kernel grows and prunes its table of pids for each one that is far above those in
# use, at about 1,000 instructions. So commands that fork much all start from the same pid.
low_pids() {
	[ ! -e /proc/sys/kernel/ns_last_pid ] || echo 1000 > /proc/sys/kernel/ns_last_pid
	"$@"
}

# added BARE COMMAND...: the number that the command prints, less BARE.
added() {
	added_bare=$1
	shift
	added_cost=$("$@") || return
	calc "$added_cost - $added_bare"
}
