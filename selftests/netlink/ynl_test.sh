#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --big-little
#
# The kernel's own ynl client knows the family only from uapi/invpkg.yaml, so
# what it decodes shows that the specification and the module agree.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

check "the module loads" load_module events=instructions:u,cycles
python3 "$(dirname "$0")/ynl_client.py" > "$scratch/seen" 2> "$scratch/errors"
check_equal "ynl accepts the specification and every message" "" "$(cat "$scratch/errors")"

seen() {
	jq -c "$1" "$scratch/seen"
}

check_equal "info-get names the events" '["instructions:u","cycles"]' "$(seen .info.event)"
check_equal "info-get names the PMUs that sysfs has" \
	"$(cd /sys/bus/event_source/devices && echo armv8*)" "$(seen '.info.pmu | join(" ")' | tr -d '"')"
check_equal "a dump of one process gives it and its thread" '["process","thread"]' \
	"$(seen '[.dump[].kind]')"
check_same "the thread is the one asked for" "$(seen .pid)" "$(seen '.dump[1].tid')"
check_equal "a full dump has the idle row" 1 "$(seen '[.all[] | select(. == "idle")] | length')"
check_equal "the final package is the child's" '["loop",["final"],0]' \
	"$(seen '.final | [.comm, .flags, .["exit-status"]]')"
# The child also runs a little of Python before its exec.
check_between "its count is the loop's" 10000000 10100000 "$(seen '[.final.counts[].value[0]] | add')"
check_equal "and covers its run time" true \
	"$(seen '[.final.counts[] | .["run-ns"] - .["counted-ns"][0]] | unique == [0]')"
check_equal "nothing was lost" '[0,0]' "$(seen '[.final.lost, .unsubscribed.lost]')"
check_equal "every attribute that the specification lists was sent, but the GPU's" '["gpu"]' \
	"$(seen '.specified - (.final | keys)')"
finish
