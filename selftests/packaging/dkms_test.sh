#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's DKMS passes over a kernel that cannot have the module, and tries any other. Each
# kernel here is a configuration, and a Makefile that only notes that it was run.
#
# board-all: none

# shellcheck source=selftests/board/lib/board.sh
. "${0%/*}/../board/lib/board.sh"

fetch_dkms() {
	unpack "$1" dkms
}

cached dkms with_apt bookworm "$host_arch" fetch_dkms
set +e
# shellcheck source=selftests/lib/ktap.sh
. "$top/selftests/lib/ktap.sh"

mkdir -p "$scratch"/{tree,src/invpkg-1,modules}
sed s/@VERSION@/1/ "$top/tools/packaging/dkms.conf.in" >"$scratch/src/invpkg-1/dkms.conf"
cp "$top/Kbuild" "$scratch/src/invpkg-1"

dkms() {
	"$cache/dkms/usr/sbin/dkms" "$@" -m invpkg -v 1 --no-depmod --dkmstree "$scratch/tree" \
		--sourcetree "$scratch/src" --installtree "$scratch/modules"
}

# outcome RELEASE [OPTION THAT IT LACKS]
outcome() {
	local kernel=$scratch/kernel

	rm -rf "$kernel"
	mkdir -p "$kernel/include"
	printf 'CONFIG_%s=y\n' PERF_EVENTS TRACEPOINTS NET NET_CORE MULTIUSER |
		sed "s/^CONFIG_${2:-}=y/# CONFIG_${2:-} is not set/" >"$kernel/.config"
	printf 'all clean:\n\ttouch %s/$@\n' "$kernel" >"$kernel/Makefile"
	dkms build -k "$1" --kernelsourcedir "$kernel" >"$scratch/log" 2>&1
	# With this status, DKMS lets the installation of the kernel succeed.
	if (($? == 77)); then echo skipped; fi
	if [[ -e $kernel/all ]]; then echo tried; fi
}

check "DKMS takes the configuration" dkms add
for release in 5.10.0-32-arm64 5.15.0-rockchip 6.1.0-rpi7-rpi-v8 10.1.0; do
	check_equal "it builds for $release" tried "$(outcome "$release")"
done
for release in 4.19.0-27-arm64 5.4.0 5.9.16; do
	check_equal "it skips $release" skipped "$(outcome "$release")"
done
for option in PERF_EVENTS TRACEPOINTS NET MULTIUSER; do
	check_equal "it skips a kernel without $option" skipped "$(outcome 6.12.0 "$option")"
done
finish
