# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# board: host
# emulated-only
#
# The size of a synthetic history of 20 busy processes, and a query on all of a week.

# shellcheck source=selftests/bench/lib.sh
. "${0%/*}/../lib.sh"

top=${0%/*}/../../..
out=$(realpath "${O:-$top/build}")
synth=$out/selftests/unit/synth-history
make -s -C "$top/selftests" O="$out" "$synth" >&2
day=86400
now=$(date +%s)

"$synth" "$scratch/day" date=$((now - day)) seconds=$day busy=20
row "history of a day" MB "$(calc "$(cat "$scratch"/day* | wc -c) / 1e6")" - 50

"$synth" "$scratch/week" date=$((now - 7 * day)) seconds=$((6 * day)) stride=60 busy=20
"$synth" "$scratch/week" date=$((now - day)) uptime=$((6 * day + 10)) seconds=$day busy=20
for format in json html; do
	command time -f '%U %S' -o "$scratch/time" "$out/tools/bin/invpkg" history \
		--file "$scratch/week" --from -7d --$format > /dev/null
	row "history of a week, as $format" ms "$(awk '{ print 1000 * ($1 + $2) }' "$scratch/time")" - 1000
done
