#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# shellcheck disable=SC2016,SC2317
#
# invpkg export --prometheus against loops of known length.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/hostile.sh"
load_module events=cycles,instructions:u

file=$scratch/invpkg.prom

# value TEXT: the sum of the series that hold TEXT.
value() { grep -F -- "$1" "$file" | awk '{ sum += $NF } END { printf "%.0f\n", sum }'; }
value_is() { [ "$(value "$1")" = "$2" ]; }
instructions() { value "invpkg_cpu_events_total{$1,core_type=\"cortex-a76\",event=\"instructions:u\"}"; }

# As the systemd unit runs it: root with one capability.
serve() {
	rm -f "$file"
	start setpriv --bounding-set -all,+perfmon invpkg export --prometheus -o "$file" "$@"
	exporter=$!
	wait_until test -s "$file"
}

stop() {
	kill "$exporter"
	wait "$exporter"
}

keep_copy() { cat "$file" >> "$scratch/history"; }

loop 50000000
serve -I 50
start ticker "$hostile_comm"
for _ in $(seq 20); do
	loop 10000000
	keep_copy
done
check "processes that exit are counted" wait_until value_is 'invpkg_exits_total{comm="loop"}' 20
# The shell runs a little between fork and exec, under its own name or under ours.
check_between "with every instruction, and none from before" 200000000 200200000 \
	"$(instructions 'comm="loop"')"
gpu-jobs --frames 7 --quiet
check "GPU jobs are counted" wait_until value_is 'invpkg_gpu_jobs_total{comm="gpu-jobs"}' 7
check_equal "a hostile name is one quoted label" 1 \
	"$(grep -cF 'invpkg_exits_total{comm="=\"a,\\\\x0a\\x1b[7m<b>;\\xff"} 0' "$file")"
check "a signal ends it with status 0" stop
keep_copy
check "no counter went down" awk '/^invpkg/ {
	series = $0; sub(/ [^ ]*$/, "", series)
	if (series in last && $NF < last[series]) { print; exit 1 }
	rose += series in last && $NF > last[series]; last[series] = $NF
} END { exit !rose }' "$scratch/history"
check_equal "the file is for all to read, and alone" "644 $file" "$(stat -c '%a %n' "$file"*)"
stop_all

serve -I 50 --max-names 5
for i in $(seq 30); do
	ln -s "$(command -v loop)" "$scratch/name$i"
	"$scratch/name$i" 10000000
done
stop
check_equal "names are bounded, with one more for the rest" 6 "$(grep -c '^invpkg_exits_total' "$file")"
check_between "and the rest is all there" 300000000 400000000 \
	"$(grep '^invpkg_cpu_events_total' "$file" | grep -F instructions:u | grep -E 'name|other' |
		awk '{ sum += $NF } END { printf "%.0f\n", sum }')"

mkdir '/sys/fs/cgroup/a "b'
serve -I 50 --by cgroup
sh -c 'echo $$ > "/sys/fs/cgroup/a \"b/cgroup.procs"; exec loop 100000000'
stop
check_between "--by cgroup sums under the path" 100000000 100500000 "$(instructions 'cgroup="/a \"b"')"
rmdir '/sys/fs/cgroup/a "b'

invpkg export --prometheus > "$file"
check_between "one reading has all that exited since the module was loaded" 650000000 1e12 \
	"$(instructions 'comm="(exited)"')"

echo precious > "$scratch/other"
check_fails "another file is not replaced" 'not a file that this exporter wrote' \
	invpkg export --prometheus -o "$scratch/other"
chmod a+rw /dev/invpkg
check_fails "it needs CAP_PERFMON" CAP_PERFMON as_user 1000 invpkg export --prometheus

serve -I 50
echo cycles,instructions > /sys/module/invpkg/parameters/events
check "it follows a new base set" wait_until grep -q 'event="instructions"' "$file"
stop
finish
