# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
#
# Opens a page in headless Chromium. Source ktap.sh first.

# check_page FILE SUITE... [FILE SUITE...]...: reports what those suites of page-checks.js find.
# The browser is slow to start, so give it all pages at once.
check_page() {
	sandbox=
	[ "$(id -u)" != 0 ] || sandbox=--no-sandbox
	python3 "$SELFTESTS/lib/browser.py" "$*" "${CHROMIUM:-chromium}" $sandbox \
		--headless --disable-gpu --disable-quic --no-first-run \
		--disable-background-networking --disable-component-update --disable-sync \
		--user-data-dir="$scratch/browser" --window-size=1200,900 \
		> "$scratch/findings" 2> "$scratch/browser.log" || note "$(tail -n 3 "$scratch/browser.log")"
	while IFS='|' read -r mark name expected actual; do
		case $mark in
		@check) check_equal "$name" "$expected" "$actual" ;;
		@note) note "$name" ;;
		esac
	done < "$scratch/findings"
	check_equal "every suite ran" "$(printf '%s\n' "$@" | grep -cv '\.html$')" \
		"$(grep -c '^@done' "$scratch/findings")"
}
