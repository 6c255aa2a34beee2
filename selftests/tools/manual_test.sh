#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board: --kernel 6.12 --icount --gpu g52
# board: --kernel 6.12 --icount --cache-model
#
# Runs each command that the manual's task pages show after a "$", and holds its output
# against the page's. local.mk copies the pages, and manual.awk says how close is the same.
# shellcheck disable=SC2317 # The pages' commands and wait_until call these functions.
here=$(realpath "$(dirname "$0")")
. "$here/../lib/ktap.sh"
. "$here/../lib/command.sh"
load_module
cd "$scratch" || exit
export COLUMNS=76 USER=root
# Under --icount a CPU's timers wait while another CPU has its turn.
taskset -pc 0 $$ > /dev/null

sudo() {
	"$@"
}

# program PATH COMMAND: makes a program that a page calls by another name.
program() {
	mkdir -p "$(dirname "$1")"
	printf '#!/bin/sh\nexec %s\n' "$2" > "$1"
	chmod +x "$1"
}

# check_page NAME
check_page() {
	mkdir "$1"
	awk -v to="$1/" '
		/^    \$ / { n++; file = to n ".sh"; more = 1; sub(/\$ /, ""); printf "" > (to n ".shown") }
		/^[^ ]/ { file = "" }
		file { print > file }
		more && !/\\$/ { more = 0; file = to n ".shown" }' "$here/manual/$1.rst"
	check "$1 has an example" test -e "$1/1.sh"
	status=0
	for script in "$1"/*.sh; do
		# A command may show the status of the one before.
		(exit $status)
		# shellcheck disable=SC1090
		. "$script" > output 2>&1
		status=$?
		check "$1:$(head -n 1 "$script" | cut -c 4-60)" awk -f "$here/manual.awk" "${script%.sh}.shown" output
	done
}

case $INVPKG_BOARD in
*--cache-model*)
	seq 20000 > big.txt
	check_page quick-start
	check_page slow
	check_page tlb-example
	finish
	;;
esac

# The GPU's self-check would otherwise add to the game's time.
invpkg stat -M gpu -- true 2> /dev/null
program game 'gpu-jobs --quiet --frames 10 --slot 0 --us 2000 --core 900000 --arithmetic 200000 \
	--load-store 50000 --varying 100000 --texture 800000 \
	--pass --slot 1 --us 500 --core 100000 --arithmetic 50000 --tiler 125000'
check_page mali-counters

program base/solver 'loop 50000000'
program change/solver 'loop 55000000'
check_page ci-gate

cp "$(command -v loop)" server
mkdir /sys/fs/cgroup/web
start ./server 1000000000000
wait_until has_name $! server
echo $! > /sys/fs/cgroup/web/cgroup.procs
check_page containers
stop_all
rmdir /sys/fs/cgroup/web

cp server backup
cp backup indexer
mkdir -p /var/lib/invpkg
mount -t tmpfs none /var/lib/invpkg
start invpkg history --record
wait_until is_polling $!
./backup 900000000
./indexer 100000000
./indexer 100000000
check_page history
stop_all
umount /var/lib/invpkg

start invpkg export --prometheus -I 100 -o invpkg.prom
wait_until test -s invpkg.prom
./backup 100000000
wait_until grep -q 'exits.*backup.* 1$' invpkg.prom
check_page prometheus
finish
