# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: --icount --cpus 1 --gpu g52
# emulated-only
#
# What the gate of a GPU session costs the GPU's clients, in modelled time.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

# scene NAME HOW: sets $us, $fps and $covered.
scene() {
	gpu-cost "$1" "$2" > "$scratch/scene"
	read -r seconds fps coverage < "$scratch/scene"
	us=$(calc "$seconds * 1e6")
	covered=$(calc "$coverage * 100")
}

# slowdown LABEL SCENE HOW [MOST]
slowdown() {
	unload
	scene "$2" none
	bare=$us
	load
	scene "$2" "$3"
	row "$1" us "$us" "$bare" "${4-}"
	[ "$covered" = 100.000 ] || row "  its coverage" % "$covered" -
}

slowdown "GPU session, one process, jobs queued" one-queued session 1.01
slowdown "GPU session, one process, a job at a time" one-waiting session 1.01
slowdown "GPU session, two processes, jobs queued" two-queued session 1.10
slowdown "  the same, exclusive" two-queued exclusive 1.10
slowdown "GPU session, two on one slot, a job at a time" two-waiting session 1.10
# Turns take away the overlap of the two slots, which is all that this scene has.
slowdown "GPU session, two on a slot each" two-slots session

scene long-jobs session
row "60 Hz client beside 50 ms jobs, frames lost" "a second" "$(calc "60 - $fps")" - 0.1
scene game session
row "12 ms game beside a compositor, not covered" % "$(calc "100 - $covered")" - 15
