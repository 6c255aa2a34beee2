#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --cpus 1 --disk
#
# After a loss of power, recordings and the history open with what was committed.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit
mkdir disk
mount /dev/vdd disk

# ext4 stops at once, and writes nothing more, not even its journal. The number is
# EXT4_IOC_SHUTDOWN, and the 2 is EXT4_GOING_FLAGS_NOLOGFLUSH.
cut_power() {
	echo unsaved > disk/control
	python3 -S -c 'import fcntl, os; fcntl.ioctl(os.open("disk", 0), 0x8004587d, b"\2\0\0\0")'
	stop_all
	wait_until umount disk 2> /dev/null
	mount /dev/vdd disk
}

# A live recording reads as far as its last commit.
committed_ns() { ask disk/run .recording.duration_ns 2> /dev/null; }
has_commit() { [ "$(committed_ns)" -gt 0 ] 2> /dev/null; }

invpkg stat --json -o disk/result -- true
sync
start invpkg history --record --file disk/history 2> /dev/null
start invpkg record -e instructions:k -o disk/run -- \
	sh -c 'dd if=/dev/zero of=/dev/null bs=64k count=500; sleep 10' 2> /dev/null
wait_until has_commit
# Reading the history makes its service commit.
wait_until invpkg history --file disk/history > /dev/null 2>&1
before=$(committed_ns)
invpkg stat --json -o disk/result -- env > /dev/null
cut_power

check "what was never synced is gone" test ! -s disk/control
check_between "the recording has all that it had committed" "$before" 1e12 "$(committed_ns)"
check_match "and says that it was cut short" killed "$(ask disk/run .recording.cut_short)"
check_equal "it is whole" ok "$(sqlite3 disk/run 'PRAGMA integrity_check')"
check_match "with the kernel's names" '^(read_zero|__arch_clear_user)$' \
	"$(ask disk/run '.functions[].name' --by function)"
check_match "the history has its processes" '^dd$' \
	"$(invpkg history --file disk/history --json | jq -r '.processes[].comm')"
check_match "a result that was being replaced is the old one or the new" '^(true|env)$' \
	"$(jq -r '.processes[0].comm' disk/result)"
umount disk
finish
