#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# board-all: none
# shellcheck disable=SC2317,SC2016
#
# The exporter runs on the board and writes to a shared directory. From there the
# host's node_exporter and Prometheus take it, both on loopback.
. "$(dirname "$0")/../lib/ktap.sh"
tests=$(realpath "$(dirname "$0")/..")
PATH=$("$tests/board/fetch-programs" prometheus prometheus-node-exporter):$PATH
cd "$scratch" || exit
mkdir share
cp "$tests/lib/hostile.sh" share

# Each server chooses a free port and logs it.
address() { sed -n 's/.*"Listening on" address=\(127\.0\.0\.1:[0-9]*\).*/\1/p' "$1" | grep -m1 .; }
query() { promtool query instant -o json "http://$prometheus" "$1" 2> /dev/null | jq -r '.[0].value[1]'; }
answers() { [ "$(query "$1")" = "$2" ]; }

cat > share/script << 'EOF'
. /mnt/hostile.sh
modprobe invpkg events=cycles,instructions:u
invpkg export --prometheus -I 200 -o /mnt/invpkg.prom &
exporter=$!
until [ -s /mnt/invpkg.prom ]; do sleep 0.1; done
for step in 1 2; do
	for _ in $(seq 10); do loop 10000000; done
	(printf %s "$hostile_comm" > /proc/self/comm)
	until [ -e /mnt/step$step ]; do sleep 0.1; done
done
kill $exporter
wait $exporter
invpkg export --prometheus --by cgroup > /mnt/once.txt
EOF
"$tests/board/run" --kernel 6.12 --build-only
"$tests/board/run" --kernel 6.12 --cache-model --share share --timeout 200 'sh /mnt/script' &
board=$!

start prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
	--collector.textfile --collector.textfile.directory=share 2> node.log
wait_until address node.log > /dev/null
cat > prometheus.yml << EOF
global: { scrape_interval: 500ms }
scrape_configs: [{ job_name: board, static_configs: [{ targets: ["$(address node.log)"] }] }]
EOF
start prometheus --web.listen-address=127.0.0.1:0 --config.file=prometheus.yml \
	--storage.tsdb.path=data 2> prometheus.log
prometheus=$(wait_until address prometheus.log)

wait_until test -s share/invpkg.prom
check "Prometheus sees ten processes that have exited" wait_until answers 'invpkg_exits_total{comm="loop"}' 10
touch share/step1
check "and ten more" wait_until answers 'invpkg_exits_total{comm="loop"}' 20
series='invpkg_cpu_events_total{comm="loop",event="instructions:u"}'
# The shell runs a little between fork and exec.
check_between "with their instructions" 200000000 200200000 "$(query "sum($series)")"
check_equal "no counter was ever reset" 0 "$(query 'sum(resets(invpkg_cpu_events_total[1h]))')"
check "a hostile name is one label" wait_until answers 'invpkg_exits_total{comm=~"=\"a,.*x0a.*<b>;.*"}' 2
check_equal "node_exporter never refused the file" 0 "$(query 'max_over_time(node_textfile_scrape_error[1h])')"
touch share/step2
check "the board ends cleanly" wait "$board"
check "promtool finds no fault" sh -c 'promtool check metrics < share/invpkg.prom'
check "nor in a single reading" sh -c 'promtool check metrics < share/once.txt'
finish
