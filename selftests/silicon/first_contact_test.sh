#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The report for board owners is whole, and says nothing about its owner.
#
# board-all: --kernel 6.12 --icount --gpu g52

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

report=$scratch/report
first_contact=$(dirname "$0")/first-contact

hostname secret-host
cp /usr/bin/sleep "$scratch/secret-program"
start "$scratch/secret-program" 1000000
echo "invpkg: secret-user's /home/secret-user/file on secret-host" >/dev/kmsg
check "it runs" env SUDO_USER=secret-user "$first_contact" "$report"
hostname board
note <"$report"

check_match "the known answers pass" '^[1-9][0-9]* passed, 0 failed$' "$(cat "$report")"
check_match "the cores are identified" '2 core 0x41 0x4 0xd0b 1$' "$(cat "$report")"
check_match "so is the PMU's node" '^node arm,armv8-pmuv3 with .*interrupts' "$(cat "$report")"
check_match "each CPU has a loop's count" '^CPU 1, .*: 100000000$' "$(cat "$report")"
check_match "the GPU is named" 'G52' "$(cat "$report")"
check_match "the benchmark has rows" ' (met|MISSED)$' "$(cat "$report")"
check_match "the module's messages are there" '^invpkg: .*~/file' "$(cat "$report")"
check_equal "it ends" "== the end" "$(tail -n 1 "$report")"
check_equal "nothing in it is personal" "" "$(grep secret "$report")"
check_fails "a report is never overwritten" exists "$first_contact" "$report"
finish
