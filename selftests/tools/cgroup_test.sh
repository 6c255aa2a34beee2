#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board-all: --kernel 5.10 --icount --gpu g52
#
# -G, --children and --by, in stat, record and top.
# shellcheck disable=SC2016 # The dollars are jq's, or a child shell's.
. "$(dirname "$0")/../lib/ktap.sh"
. "$(dirname "$0")/../lib/command.sh"
. "$(dirname "$0")/../lib/recordings.sh"
load_module
cd "$scratch" || exit
taskset -pc 0 $$ > /dev/null
root=/sys/fs/cgroup
mkdir $root/web $root/web/api $root/other $root/brief

# in CGROUP COMMAND...
printf '#!/bin/sh\necho 0 > %s/$1/cgroup.procs; shift; exec "$@"\n' $root > in
chmod +x in
loops='[.processes[] | select(.comm == "loop") | user] | sort'
work='./in web loop 1000000; ./in other loop 4000000; ./in web/api loop 2000000'

# A row also has the shell's last instructions before its exec.
stat_json -G /web -e instructions:u -- sh -c "$work"
check_json "-G counts a cgroup and those below it" "($loops)"' as [$a, $b, $c] |
	($a | near(1005000; 5000)) and ($b | near(2005000; 5000)) and $c == null and .target == "cgroup /web"'
stat_json -G $root/web --by cgroup -e instructions:u -- sh -c "$work"
check_json "--by cgroup sums them apart" '[.processes[] | [.cgroup, .command, (user / 1e6 | floor)]] | sort ==
	[["/web", "loop 1000000", 1], ["/web/api", "loop 2000000", 2]]'
stat_json -G web -I 1 -e instructions:u -- ./in web sh -c 'loop 3000000; exec ./in other loop 9000000'
check_json "a process that leaves is not counted after that" \
	'(.total | user | near(3500000; 500000)) and ([.intervals[] | user] | add) == (.total | user)'
check_match "-x has perf's column for the cgroup" '^[0-9]+,,page-faults,web,[0-9]+,100.00,' \
	"$(invpkg stat -x, -G web -e page-faults -- ./in web true 2>&1)"

cp "$(command -v loop)" outsider
invpkg record -G web -e instructions:u -c 100000 -o web.db -- \
	sh -c './in web two-functions 1000; ./in web ./in other ./outsider 20000000; ./in web/api loop 4000000'
check_near "record samples the cgroup" 120 \
	"$(ask web.db '.functions[] | select(.name == "compute").counts["instructions:u"].samples' --by function)" 12
# Of its 200 samples, only those of the millisecond in which it left can be kept.
check_between "and not a process that has left" 0 10 "$(ask web.db '
	[.modules[] | select(.name | test("outsider")).counts["instructions:u"].samples] | add // 0' --by module)"
check_near "and its timeline is exact" 4005000 \
	"$(ask web.db '.processes[] | select(.comm == "loop").counts["instructions:u"].value')" 5000

start two-functions 100000000
old=$!
wait_until has_name $old two-functions
invpkg record -G web -o old.db -- sh -c "echo $old > $root/web/cgroup.procs; sleep 0.02"
check_equal "a process that joins has its functions named" compute "$(ask old.db '.functions[0].name' --by function)"
invpkg top -G web -n 1 -I 20 --json > "$json"
check_json "top has only the cgroup" '[.processes[].pid] == [$pid] and .processes[0].counts.instructions.value > 1e7' \
	--argjson pid $old
stop_all

start sh -c 'sh -c "two-functions 100000000 & echo \$! > grandchild; wait"; :'
parent=$!
wait_until test -s grandchild
grandchild=$(cat grandchild)
wait_until has_name "$grandchild" two-functions
stat_json -p "$parent,$grandchild" --children -- sleep 0.02
check_json "--children takes in descendants, once" '(.processes | length) == 3 and
	(.total.counts["task-clock"].value / .elapsed_ns | . > 0.5 and . < 1.1)'
invpkg record -p $parent --children -o children.db -- sleep 0.02
check_equal "and record samples them" compute "$(ask children.db '.functions[0].name' --by function)"
kill "$grandchild"
stop_all

has_jobs() { [ "$(awk -v pid="$1" '$1 == pid { print $(NF - 1) }' /dev/invpkg)" -gt 2 ]; }
if uname -r | grep -q '^5\.10\.'; then
	stat_json -G web -e cycles,gpu.js0_jobs -- ./in web true
	check_json "the GPU's units need a later panfrost, and are absent for the cgroup" \
		'.total.counts["gpu.js0_jobs"] | .value == null and (.reason | test("5.18"))'
else
	stat_json -G web -e gpu.js0_jobs -- sh -c './in web gpu-jobs --frames 3; gpu-jobs --frames 5' > /dev/null
	check_json "the GPU is counted for the cgroup" '.total.counts["gpu.js0_jobs"] | .value == 3 and .coverage == 1'
	start gpu-jobs --frames 0 > /dev/null
	wait_until has_jobs $!
	stat_json -G web -e gpu.jobs -- sh -c "echo $! > $root/web/cgroup.procs; sleep 0.01"
	check_json "but not for a process that brings GPU work along" \
		'.total.counts["gpu.jobs"] | .value == null and (tostring | test("joined or left the cgroup"))'
	stop_all
fi

start invpkg stat -G brief -o brief
wait_until is_polling $!
rmdir $root/brief
check "stat ends with its cgroup" wait $!
check_match "and says so" 'The cgroup was removed' "$(cat brief)"
mkdir $root/brief
check_fails "one that is removed between runs" 'cgroup brief has been removed' \
	invpkg stat -r 2 -G brief -- rmdir $root/brief
check_fails "an unknown cgroup" "no cgroup nowhere under $root" invpkg top -G nowhere
check_fails "a path that leaves the hierarchy" 'no cgroup of the unified' invpkg stat -G .. -- true
check_fails "cgroup v1 alone" 'only cgroup v1 is mounted' unshare -m sh -c \
	"umount $root && mount -t cgroup -o none,name=old none $root && invpkg stat -G web -- true"
check_match "a cgroup namespace has its own root" 'cgroup /api' "$(./in web unshare -mC sh -c \
	"umount $root && mount -t cgroup2 none $root && invpkg stat -G /api -- true" 2>&1)"
chmod 666 /dev/invpkg
check_fails "a member is refused" '-G needs CAP_PERFMON' as_user 1000 invpkg stat -G web -- true

cp outsider cc1
cp outsider as
build='for i in 1 2 3 4 5 6 7 8 9 10 11 12; do ./as 1000; ./cc1 2000000; done'
check_match "stat sums a build by name, the busiest first" '^cc1 +12 x ./cc1 2000000;as +12 x ./as 1000;' \
	"$(invpkg stat -- sh -c "$build" 2>&1 | grep -oE '(cc1|as) +12 x.*' | tr '\n' ';')"
check_equal "--by process has the busiest, with their commands" 12 \
	"$(invpkg stat --by process -- sh -c "$build" 2>&1 | grep -c 'cc1  *\./cc1 2000000$')"
stat_json --by comm -e instructions:u -- sh -c "$build"
check_json "--by comm adds up" '.processes[0] | .comm == "cc1" and .nr_processes == 12 and (user | near(24012000; 12000))'
invpkg record --no-samples -o build.db -- sh -c "$build"
check_match "report sums it by name too" 'cc1 +12 x ./cc1 2000000' "$(invpkg report build.db)"
check_lacks "unless processes are asked for" '12 x' "$(invpkg report build.db --by process)"
rmdir $root/web/api $root/web $root/other
finish
