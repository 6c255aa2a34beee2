#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The survey of kbase has its enumeration and its timeline, and no address.
#
# board-all: --kernel 6.12 --icount --kbase csf

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

survey=$("$SELFTESTS/silicon/kbase-survey")
check_match "the kind of kbase" '^kbase: CSF; the library accepts it' "$survey"
check_match "the GPU's id" '^property 55: 0x' "$survey"
check_match "the shader cores' block" '^item [0-9a-f]+: unit 3, set 0, ' "$survey"
check_match "the kernel's messages" '^kernel message [0-9]+: KBASE_TL_KBASE_DEVICE_PROGRAM_CSG @II' \
	"$survey"
check_match "all of the stream is understood" ', 0 packets not understood' "$survey"

# Only hardware has a firmware's timeline, so this one is written by hand.
python3 - >"$scratch/stream" <<'EOF'
import struct, sys

def text(value):
    return struct.pack("<I", len(value) + 1) + value + b"\0"

def packet(stream, kind, body):
    sys.stdout.buffer.write(struct.pack("<II", stream | kind << 16, len(body)) + body)

def directory(stream, name, types, arguments):
    packet(stream, 0, struct.pack("<BBII", 0, 8, 1, 7) + text(name) + text(b"") + text(types) +
           text(arguments))

directory(1, b"NEW_CTX", b"@pI", b"ctx,tgid")
packet(1, 1, struct.pack("<IQQI", 7, 5, 0xffff800012345678, 31337))
directory(2, b"CS_STATE", b"@LI", b"buffer,slot")
for time, address, slot in (1000, 0x7f12345678, 3), (1250, 0x7f87654321, 4), (1300, 0x7f12345678, 5):
    packet(2, 1, struct.pack("<IQQI", 7, time, address, slot))
packet(2, 1, struct.pack("<IQ", 8, 1400))
EOF
check_equal "a firmware's timeline keeps its order, and loses its addresses" "at 0: CS_STATE #1 3
at 250: CS_STATE #2 4
at 300: CS_STATE #1 5
kernel message 7: NEW_CTX @pI (ctx,tgid), seen 1
firmware message 7: CS_STATE @LI (buffer,slot), seen 3
timeline: $(wc -c <"$scratch/stream") bytes, 1 packets not understood" \
	"$("$SELFTESTS/silicon/kbase-survey" "$scratch/stream")"
finish
