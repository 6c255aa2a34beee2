#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --big-little
#
# invpkg doctor, on faults that can be undone. doctor_boot_test.sh has the others.
# shellcheck disable=SC2016,SC2119,SC2317

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

# broken SETUP COMMAND: runs both in a mount namespace of their own.
broken() {
	unshare -m sh -c "$1 && $2"
}

load_module && unload_module
check "all is well on the board" invpkg doctor --json -o "$json"
check_json "but the module is not loaded" '.ok and any(.checks[]; .code == "not-loaded")'
check "and stays that way" test ! -d /sys/module/invpkg
check_fails "a user is told to load it" "sudo modprobe invpkg" as_user 1000 invpkg stat -- true

module=$(modinfo -n invpkg)
hide="mount -t tmpfs none /lib/modules"
check_fails "no module: the cause" "not installed" broken "$hide" "invpkg doctor"
check_fails "no module: the fix, from stat too" "install invpkg-dkms" broken "$hide" "invpkg stat true"
check_fails "installed for an earlier kernel" "another kernel.*5\.10\.0" broken \
	"$hide && mkdir -p /lib/modules/5.10.0/extra && : > /lib/modules/5.10.0/extra/invpkg.ko" \
	"invpkg doctor"

# A module's version is ignored where symbols have checksums, but its options are not.
sed 's/vermagic=6\(\S*\) SMP/vermagic=5\1 UP_/' "$module" > "$scratch/other.ko"
check_fails "built for another kernel" "built for kernel 5\..*this is 6\." broken \
	"mount --bind $scratch/other.ko $module" "invpkg doctor"
sed 's/\(vermagic=\S*\) SMP/\1 UP_/' "$module" > "$scratch/other.ko"
check_fails "built for another configuration" "wrong-kernel.*rebuild" broken \
	"mount --bind $scratch/other.ko $module" "invpkg doctor --csv"

load_module
check_fails "no permission" "no-permission.*usermod -aG invpkg" as_user 1000 invpkg doctor --csv
check_fails "no device" "devtmpfs" broken "mount -t tmpfs none /dev" "invpkg doctor"
echo none > /sys/module/invpkg/parameters/events
check_match "no base set" "^warning.*base set is empty" "$(invpkg doctor)"
unload_module

# perf pins all seven counters of each PMU before the module can.
events=
for pmu in armv8_cortex_a53 armv8_cortex_a72; do
	for code in 11 08 03 04 05 10 12; do
		events="$events -e $pmu/event=0x$code/D"
	done
done
# shellcheck disable=SC2086
perf stat -a $events -o /dev/null -- sh -c 'invpkg doctor > $0/taken; echo $? >> $0/taken
	invpkg stat --json -o $1 -- true' "$scratch" "$json" 2> /dev/null
check_match "counters all taken: the cause" "^failed.*all taken" "$(cat "$scratch/taken")"
check_match "counters all taken: the fix" "fix:.*stop the perf" "$(cat "$scratch/taken")"
check_equal "counters all taken: the status" 1 "$(tail -n 1 "$scratch/taken")"
check_json "and stat gives no number" '.total.counts.cycles | .value == null and .reason != null'
finish
