#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# shellcheck disable=SC2016
#
# Where the module cannot see a GPU's jobs, or the user may not use the GPU, no
# output says 0.
. "$(dirname "$0")/../lib/ktap.sh"
load_module
cd "$scratch" || exit 1

gpu=b000000.gpu
drivers=/sys/bus/platform/drivers
override=/sys/bus/platform/devices/$gpu/driver_override

# Each prints what one interface says of the GPU jobs of process $1: a number, or "none".
by_text() { awk -v pid="$1" '$1 == pid { print $(NF - 1) == "-" ? "none" : $(NF - 1) }' /dev/invpkg; }
first_row() { jq -r '.processes[:1][] | .counts["gpu.jobs"].value // "none"'; }
by_ps() { invpkg ps --json -p "$@" | first_row; }
by_top() { invpkg top -n 1 -I 200 --json -p "$1" | first_row; }
by_prometheus() {
	rm -f prom
	invpkg export --prometheus -I 50 -o prom &
	wait_until grep -qs 'comm="subject"' prom
	kill $! && wait $!
	awk '/^invpkg_gpu_jobs_total.comm="subject"/ { n = $NF } END { print n == "" ? "none" : n }' prom
}
by_stat() {
	invpkg stat --json -o out -e gpu.jobs -- true
	jq -r '.total.counts["gpu.jobs"].value // "none"' out
}

# reads_as WHAT NAME: every interface, for a new process that submits nothing.
reads_as() {
	start ticker subject
	pid=$!
	wait_until grep -qx subject "/proc/$pid/comm"
	check_equal "$2: text, ps, netlink, top, Prometheus and stat" "$1 $1 $1 $1 $1 $1" \
		"$(by_text $pid) $(by_ps $pid) $(by_ps $pid --netlink) $(by_top $pid) $(by_prometheus) $(by_stat)"
	stop_all
}

reads_as 0 "on panfrost"
check_equal "the sum of exited processes keeps no jobs" - \
	"$(awk '$1 == 0 && $NF == "exited" { print $(NF - 1) }' /dev/invpkg)"

echo $gpu > $drivers/panfrost/unbind
reads_as none "with a scheduler but no driver"

# Like kbase, this driver takes the GPU and has no use for drm_sched.
echo simple-pm-bus > $override
echo $gpu > $drivers/simple-pm-bus/bind
reads_as none "on a driver without the scheduler"
check_match "doctor does not claim to count jobs" 'nothing is counted' "$(invpkg doctor)"

start sleep 600
witness=$!
echo $gpu > $drivers/simple-pm-bus/unbind
echo > $override
echo $gpu > $drivers/panfrost/bind
check_equal "a process that lived under that driver stays unmeasured" "none none" \
	"$(by_text $witness) $(by_ps $witness)"
stop_all
reads_as 0 "on panfrost again"

chmod 666 /dev/invpkg
chmod 777 .
as_user 1000 invpkg stat --json -o denied.json -M gpu -- true
check_match "without the render node, stat gives that as the reason" '^null .*render node' \
	"$(jq -r '.total.metrics.gpu_active | "\(.value) \(.reason)"' denied.json)"
check "and record works" as_user 1000 invpkg record -o denied.db -- true
check_match "with the same reason" '^null .*render node' \
	"$(invpkg report --json denied.db | jq -r '.total.metrics.gpu_active | "\(.value) \(.reason)"')"
chmod 600 /dev/invpkg
finish
