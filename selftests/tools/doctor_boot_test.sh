#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --dead-pmu --cpus 1 --append invpkg-doctor
#
# invpkg doctor, on faults that last until a reboot. The word on the kernel's
# command line does nothing but give this test a boot of its own.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/command.sh
. "$(dirname "$0")/../lib/command.sh"

if ! grep -q invpkg-doctor /proc/cmdline; then
	skip "lasting faults" "only on the emulated board"
	finish
fi

load_module
check_fails "a PMU that does not tick: the cause" "counters do not move" invpkg doctor
check_fails "a PMU that does not tick: the fix" "fix:.*firmware" invpkg doctor
stat_json -- sleep 0.01
check_json "stat still has time and switches, and no cycles" '.total.counts |
	.["task-clock"].value > 0 and .["context-switches"].value > 0 and
	.cycles.value == null and (.cycles.reason | test("PMU"))'
# The emulator runs compute() in about 50 ns, so it gets one sample in 5,000 turns.
invpkg record -o "$scratch/run" -- two-functions 1000000 2> /dev/null
invpkg report "$scratch/run" --by function --json > "$json"
check_json "record samples time instead, and says so" '
	([.functions[] | select(.counts["task-clock"].samples >= 10) | .name] |
		contains(["compute", "wander"])) and
	any(.notes[]; test("samples are of task-clock and page-faults"))'
unload_module

echo 1 > /sys/module/module/parameters/sig_enforce
check_fails "no signature: the cause" "demands a signature" invpkg doctor
check_fails "no signature: the fix, from ps too" "mokutil" invpkg ps

# A PKCS#7 signature by a throwaway key, and the trailer that marks a signed module.
module=$(modinfo -n invpkg)
cp "$module" "$scratch/signed.ko"
base64 -d >> "$scratch/signed.ko" << EOF
MIHuBgkqhkiG9w0BBwKggeAwgd0CAQExDTALBglghkgBZQMEAgEwCwYJKoZIhvcNAQcBMYG7MIG4
AgEBMBQwDzENMAsGA1UEAwwEdGVzdAIBATALBglghkgBZQMEAgEwDQYJKoZIhvcNAQEBBQAEgYBb
NUDKWGrh/4aBLj6IfUBkaT0F6DnuySkVY7uONFcvuRDQ9ObOXLfe0dWjuqHToMnd3I+0YxJR7uyu
jEVyCPjkZpU4Lv5ijRxsdyFHkA7ExheaQ99bBRBMBwH0TIGJ1MMP9elS+ePe43NAm8eMkJheG4H4
G6F+6FvYCTLrJF79mwAAAgAAAAAAAAAA8X5Nb2R1bGUgc2lnbmF0dXJlIGFwcGVuZGVkfgo=
EOF
check_fails "a key that is not enrolled" "rejected the signature" unshare -m sh -c \
	"mount --bind $scratch/signed.ko $module && invpkg doctor"
finish
