#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Clone the last commit, build and install it, delete the clone, use what was
# installed on the board, and uninstall. Then the other ways to build.
#
# board-all: none

# shellcheck source=selftests/board/lib/board.sh
. "${0%/*}/../board/lib/board.sh"
kernel_name=6.12
need_rootfs
need_toolchain
need_kernel
set +e
# shellcheck source=selftests/lib/ktap.sh
. "$top/selftests/lib/ktap.sh"

clone=$scratch/clone root=$scratch/share/root release=$(<"$kernel/release")

fresh_clone() {
	rm -rf "$clone" && git clone -q "file://$top" "$clone"
}

make_in_clone() {
	CCACHE_BASEDIR=$clone make -s -j "$jobs" -C "$clone" "CROSS_COMPILE=$cross" "$@"
}

make_for_board() {
	make_in_clone "KDIR=$kernel/build" "DESTDIR=$root" PREFIX=/usr "$@"
}

fresh_clone
check "make" make_for_board
check "make install" make_for_board install
check_equal "the build keeps to build/" '!! build/' "$(git -C "$clone" status --porcelain --ignored)"
check "make static" env "O=$scratch/share" "$top/tools/packaging/make-static"
rm -rf "$clone"

check "a program builds with pkg-config's flags" sh -c "${cross}gcc -o $scratch/share/self \
	$top/tools/lib/examples/self.c $(PKG_CONFIG_SYSROOT_DIR=$root \
	PKG_CONFIG_PATH=$root/usr/lib/pkgconfig pkg-config --cflags --libs libinvpkg)"
check_equal "every exported symbol has a version" "" \
	"$("$triplet-nm" -D --defined-only "$root/usr/lib/libinvpkg.so.0" 2>&1 | grep -v INVPKG_)"

# The board's own copy goes first. A bare root stands for a board with busybox alone.
# shellcheck disable=SC2016
"$board/run" --cache-model --share "$scratch/share" '
	set -e
	cp $SELFTESTS/workloads/loop /tmp
	rm -r /usr/local/bin /usr/local/lib/*invpkg* /lib/modules/*/updates
	cp -r /mnt/root/usr/* /usr && cp -r /mnt/root/lib/modules/* /lib/modules/ && depmod
	invpkg stat --json -o /mnt/installed.json -e instructions:u -M dcache --rerun -- /tmp/loop 1000000
	/mnt/self >/dev/null
	rmmod invpkg
	mkdir /tmp/bare && cd /tmp/bare && cp /mnt/static/invpkg /tmp/loop .
	for dir in dev proc sys lib/modules; do mkdir -p $dir && mount --rbind /$dir $dir; done
	chroot . /invpkg stat --json -o /static.json -e instructions:u -M dcache --rerun -- /loop 1000000
	cp static.json /mnt' >"$scratch/guest" 2>&1
check_equal "the installed and the static programs run" 0 $?
note <"$scratch/guest"
for kind in installed static; do
	check_near "the $kind command loads the module and counts" 1000000 \
		"$(jq '.total.counts["instructions:u"].value' "$scratch/share/$kind.json")" 20
	check_between "the $kind command has its reports" 5 100 \
		"$(jq '.total.metrics | length' "$scratch/share/$kind.json")"
done

fresh_clone
check "make uninstall" make_for_board uninstall
check_equal "nothing is left" "" "$(find "$root" ! -type d ! -name 'modules.*')"

check "user space alone, without the optional libraries" \
	make_in_clone -C tools NCURSES=0 LIBDW=0 LIBIBERTY=0 LIBPFM=0 "DESTDIR=$root" install
check_lacks "it needs none of them" 'ncurses|libdw|libelf|libpfm' \
	"$("$triplet-readelf" -d "$root/usr/local/bin/invpkg")"

# As Yocto's module class calls make, here also without DRM.
yocto=(make -s -j "$jobs" -C "$clone" "KERNEL_SRC=$kernel/build" INVPKG_NO_DRM=1)
check "the module alone" "${yocto[@]}"
check "modules_install" "${yocto[@]}" DEPMOD=echo "MODLIB=$root/yocto/$release" modules_install
check "it lands in MODLIB" modinfo "$root/yocto/$release"/updates/invpkg.ko*
check_lacks "without DRM it needs nothing of it" 'drm_|dma_fence' \
	"$("$triplet-nm" -u "$clone/invpkg.ko")"
finish
