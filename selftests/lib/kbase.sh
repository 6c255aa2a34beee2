# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2016,SC2034,SC2154
#
# For tests on kbase, after ktap.sh and command.sh. They take the driver that has
# /dev/mali0, which may be the stand-in or the real one on the Mali model.

mali=/sys/class/misc/mali0/device
standin=/sys/module/kbase_standin/parameters
units=gpu.exec_core_active,gpu.tex_filt_num_operations

# Filters for check_json. kbase-jobs keeps each core active for 500 cycles of each
# microsecond, and the texture unit for half of that if it is asked to.
kbase_jq='def core: .counts["gpu.exec_core_active"];
	def texture: .counts["gpu.tex_filt_num_operations"];
	def jobs: [.processes[] | select(.comm == "kbase-jobs")];
	def exactly($n): .value == $n and .coverage == 1 and .shared == 0;
	def bounds($n): (.value // 0) <= $n and (.value // 0) + .shared >= $n;
	def noted($text): any(.notes[]; test($text));'

# check_gpu NAME FILTER [JQ-OPTION...]
check_gpu() {
	kbase_name=$1
	kbase_filter=$2
	shift 2
	check_json "$kbase_name" "$kbase_jq $kbase_filter" "$@"
}

# setting FILE: the choice that one of kbase's files has in brackets.
setting() {
	sed 's/.*\[\(.*\)\].*/\1/' "$mali/$1"
}

# is_set FILE CHOICE
is_set() {
	[ "$(setting "$1")" = "$2" ]
}

# has_device PID: it has set up its context, and mapped its page.
has_device() {
	[ "$(grep -c /dev/mali0 "/proc/$1/maps")" -ge 2 ]
}

# as_on_a_phone COMMAND...: with no module to load, no debugfs, and no /run to write to.
as_on_a_phone() {
	unshare -m sh -c 'mount -t tmpfs -o ro none /usr/local/lib/modules &&
		mount -t tmpfs -o ro none /sys/kernel/debug && mount -t tmpfs -o ro none /run &&
		mount -t tmpfs -o ro none /dev/shm && exec "$@"' sh "$@"
}
