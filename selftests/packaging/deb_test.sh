#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The Debian packages in a clean guest: install, let DKMS build, count as a
# member of the group, start the systemd units, upgrade the kernel from 6.1 to
# 6.12, reboot, purge. The guest is x86-64, since only there can the host run the
# packages' scripts to make a true Debian system. It has no PMU, so what is
# counted is run time.
#
# Before a release, set EARLIER_DEBS to a folder with the last release's packages.
# They are then installed and used first.
#
# board-all: none

# shellcheck source=selftests/board/lib/board.sh
. "${0%/*}/../board/lib/board.sh"

# Debian 12 as a user might have it, with the files for a kernel upgrade at hand.
# shellcheck disable=SC2016
build_system() {
	local needs=dkms,gcc-12,systemd-sysv,udev,adduser,jq,tiny-initramfs,linux-image-cloud-amd64

	needs+=,linux-headers-cloud-amd64,libnl-genl-3-dev,libkmod-dev,libjson-c5,libsqlite3-0
	needs+=,libncursesw6,libdw1,libpfm4
	mmdebstrap --variant=apt "--include=$needs" "--keyring=$keyring" \
		--customize-hook="chroot \"\$1\" apt-get install -y --download-only ${upgrade[*]}" \
		--customize-hook='mkdir "$1/upgrade" && mv "$1"/var/cache/apt/archives/*.deb "$1/upgrade"' \
		bookworm "$1/system.tar" "deb $(debian_mirror) bookworm main" \
		"deb $(security_mirror) bookworm-security main"
}

upgrade=(linux-image-6.12-cloud-amd64 linux-headers-6.12-cloud-amd64)
"$board/setup" lintian >&2
cached debian-system build_system
set +e
# shellcheck source=selftests/lib/ktap.sh
. "$top/selftests/lib/ktap.sh"

# shellcheck disable=SC2016
make_disk() {
	mkdir "$scratch/tree" && fakeroot sh -c '
		tar -xC "$0/tree" -f "$1" --exclude="./dev/*" && cp "$0"/deb/*invpkg*_*.deb "$0/tree/root" &&
		{ [ -z "$EARLIER_DEBS" ] || cp -r "$EARLIER_DEBS" "$0/tree/root/earlier"; } &&
		mke2fs -q -t ext4 -d "$0/tree" "$0/disk" 4G
	' "$scratch" "$cache/debian-system/system.tar"
}

# guest KERNEL COMMAND
guest() {
	"$board/run" --kernel "$1" --root "$scratch/disk" --timeout 3000 \
		--append 'mitigations=off no5lvl norandmaps' \
		"set -e; export DEBIAN_FRONTEND=noninteractive
		 until systemctl is-active --quiet multi-user.target 2>/dev/null; do sleep 1; done
		 await() { timeout 120 sh -c \"until \$1; do sleep 1; done\" || { journalctl -n 30; exit 1; }; }
		 $2"
}

# shellcheck disable=SC2016
count='modprobe invpkg; udevadm settle
	as() { user=$1; shift; setpriv --reuid $user --regid $user --init-groups "$@"; }
	as member invpkg stat --json -o /tmp/counts -- sleep 1
	[ "$(jq -r ".processes[0].comm" /tmp/counts)" = sleep ]
	if as outsider cat /dev/invpkg; then exit 1; fi'

# shellcheck disable=SC2016
serve='file=/var/lib/prometheus/node-exporter/invpkg.prom
	[ "$(systemctl is-enabled invpkg-export)" = disabled ]
	mkdir -p ${file%/*}; systemctl start invpkg-export
	await "[ -s $file ]"
	for i in 1 2 3; do tty || true; done
	await "grep -qx \"invpkg_exits_total{comm=.tty.} 3\" $file"
	systemctl stop invpkg-export; rm $file'

# The service stays enabled, so the boot after this one adds two more.
# shellcheck disable=SC2016
remember='await "invpkg history > /dev/null 2>&1"
	for i in 1 2; do sleep 0.0$i; done; sleep 2
	invpkg history --from -1h --json | jq -r ".processes[].command" | grep -cx "sleep 0.0[12]"
	[ "$(stat -c %a /var/lib/invpkg)" = 700 ]
	systemctl stop invpkg-history; [ "$(systemctl show -P Result invpkg-history)" = success ]'

# The earlier module is still loaded when its packages are replaced.
# shellcheck disable=SC2016
replace='dpkg -i /root/earlier/*.deb; modprobe invpkg; cd /root
	invpkg stat --json -o earlier.json -- sleep 0.1
	invpkg record --no-samples -o earlier.db -- sleep 0.1
	dpkg -i /root/*.deb
	[ "$(dkms status invpkg | cut -d, -f1 | sort -u)" = "invpkg/$(invpkg --version | cut -d" " -f2)" ]
	invpkg stat -- true 2>&1 | grep "rmmod invpkg"
	rmmod invpkg; invpkg stat --json -o later.json -- sleep 0.1
	invpkg compare earlier.json later.json; invpkg report earlier.db | grep sleep'

check "make deb" env "O=$scratch" "$top/tools/packaging/make-deb"
check_equal "four packages" "invpkg invpkg-dkms libinvpkg-dev libinvpkg0" \
	"$(find "$scratch/deb" -name '*.deb' -printf '%f\n' |
	   cut -d_ -f1 | LC_ALL=C sort | xargs)"
check "lintian is content" lintian --allow-root --fail-on error,warning "$scratch"/deb/*.changes
check "a clean system" make_disk
[[ -e $scratch/disk ]] || finish

[[ ! ${EARLIER_DEBS:-} ]] ||
	check "they replace the earlier release, and read its files" guest x86-64-cloud-6.1 "$replace"
check "they install, and DKMS builds the module" guest x86-64-cloud-6.1 '
	dpkg -i --skip-same-version /root/*.deb; modinfo invpkg; useradd -G invpkg member; useradd outsider'
check "a member of the group can count, and no one else" guest x86-64-cloud-6.1 "$count"
check "the exporter's unit is off, and counts inside its sandbox" guest x86-64-cloud-6.1 "$serve"
check_equal "so is the history's, which keeps short commands" "disabled 2" "$(guest x86-64-cloud-6.1 "
	systemctl is-enabled invpkg-history || systemctl -q enable --now invpkg-history; $remember" | xargs)"
check "the kernel upgrades" guest x86-64-cloud-6.1 'dpkg -i /upgrade/*.deb'
check "the same on the new kernel" guest x86-64-cloud "$count"
check_equal "the history outlasts the reboot" 4 "$(guest x86-64-cloud "$remember")"
check "they purge, which stops the history" guest x86-64-cloud '
	systemctl is-active invpkg-history; dpkg -P invpkg invpkg-dkms libinvpkg0 libinvpkg-dev
	if systemctl is-active invpkg-history; then exit 1; fi'
check_equal "nothing is left" "" \
	"$(guest x86-64-cloud 'find /etc /usr /var/lib -xdev -name "*invpkg*"' 2>&1)"
finish
