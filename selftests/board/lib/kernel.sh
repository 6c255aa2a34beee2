# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The guest's kernels. Each becomes a directory that holds:
#   image     what QEMU boots
#   release   its uname -r
#   build     the tree that modules build against
#   modules/  the few of its modules that the guest can use
#   boot/     those that reach the disks, numbered in load order

boot_modules=(virtio_mmio virtio_pci virtio_blk virtio_console crc32c_generic ext4)
other_modules=(9p 9pnet_virtio panfrost panthor governor_simpleondemand)

fetch_linux() {
	unpack "$1/package" linux-source-6.12
	tar -xC "$1" --strip-components=1 -f "$1"/package/usr/src/linux-source-6.12.tar.xz
	rm -r "$1/package"
}

need_linux_source() {
	cached linux-source with_apt bookworm "$host_arch" fetch_linux
}

# The files behind these modules and all that they need, in load order.
module_files() {
	local module

	for module in "${@:3}"; do
		modprobe -C /dev/null -d "$1" -S "$2" --show-depends "$module" 2>/dev/null || true
	done | awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
}

# Unpacking, checking signatures and parsing BTF are slow under emulation.
copy_module() {
	if [[ $1 == *.xz ]]; then xz -dc "$1"; else cat "$1"; fi >"$2"
	"$kernel_triplet-objcopy" -R .BTF -R .BTF.base "$2"
}

# pick_modules ROOT OUT
pick_modules() {
	local release file name n=10

	release=$(<"$2/release")
	depmod -b "$1" "$release"
	mkdir -p "$2"/{boot,modules/kernel}
	cp "$1/lib/modules/$release"/modules.{builtin,builtin.modinfo,order} "$2/modules"
	for file in $(module_files "$1" "$release" "${boot_modules[@]}"); do
		copy_module "$file" "$2/boot/$((n++)).ko"
	done
	for file in $(module_files "$1" "$release" "${other_modules[@]}"); do
		name=${file##*/}
		copy_module "$file" "$2/modules/kernel/${name%.xz}"
	done
}

# A kernel from another Debian wants that Debian's compiler, and its build tools
# want that C library. Unpack both, and point the programs at the library.
add_toolchain() {
	local root=$3/root final=${3%.new}/root gcc libs program

	gcc=$(with_apt "$1" "$kernel_arch" depends "$2" '^gcc-[0-9]')
	gcc=${gcc%-for-host}
	# shellcheck disable=SC2046
	with_apt "$1" "$host_arch" unpack "$root" \
		$(with_apt "$1" "$host_arch" closure "$gcc-$kernel_triplet" "$4")
	libs=$final/usr/lib/$(gcc -dumpmachine)
	while read -r program; do
		patchelf --print-interpreter "$program" >/dev/null 2>&1 || continue
		patchelf --set-interpreter "$libs/$(basename "$(patchelf --print-interpreter "$program")")" \
			--force-rpath --set-rpath "$libs" "$program"
	done < <(find "$root"/usr/{bin,libexec,lib/gcc-cross,lib/linux-kbuild*} -type f -executable)
	ln -s "root/usr/bin/$kernel_triplet-$gcc" "$3/gcc"
}

# stock_kernel SUITE META-PACKAGE OUT
stock_kernel() {
	local root=$3/root headers release kbuild

	headers=$(with_apt "$1" "$kernel_arch" depends "$2" '^linux-headers-[0-9]')
	release=${headers#linux-headers-}
	echo "$release" >"$3/release"
	mkdir -p "$root/usr/lib"
	ln -s usr/lib "$root/lib"
	# shellcheck disable=SC2046
	with_apt "$1" "$kernel_arch" unpack "$root" "$headers" "linux-image-$release" \
		$(with_apt "$1" "$kernel_arch" depends "$headers" '-common') \
		$(with_apt "$1" "$kernel_arch" depends "linux-image-$release" '^linux-(base|binary|modules)-[0-9]')
	kbuild=$(with_apt "$1" "$kernel_arch" depends "$headers" '^linux-kbuild')
	with_apt "$1" "$host_arch" unpack "$root" "$kbuild"
	[[ $1 == bookworm ]] || add_toolchain "$1" "$headers" "$3" "$kbuild"

	cp "$(find "$root" -type f -name 'vmlinuz*')" "$3/image"
	pick_modules "$root" "$3"
	rm -rf "${root:?}/boot" "$root/lib/modules"
	sed -i "s|/usr/src/|${root/.new\//\/}/usr/src/|" "$root/usr/src/$headers/Makefile"
	# Without vmlinux, kbuild does not look for pahole.
	rm -f "$root/usr/src/$headers/vmlinux"
	ln -s "root/usr/src/$headers" "$3/build"
}

# own_kernel CONFIG OUT: build Debian's 6.12 source in a tree that stays.
own_kernel() {
	local tree=$cache/linux-tree-$kernel_name source=$cache/linux-source option
	local make=(make -C "$source" "O=$tree" ARCH=arm64 "CROSS_COMPILE=$kernel_triplet-" -j "$jobs")

	"${make[@]}" "KCONFIG_ALLCONFIG=$1" allnoconfig
	while read -r option; do
		grep -qx "$option" "$tree/.config" || die "$1: the kernel did not take $option"
	done < <(grep ^CONFIG "$1")
	"${make[@]}" Image modules
	"${make[@]}" "INSTALL_MOD_PATH=$2/root" modules_install
	cp "$tree/arch/arm64/boot/Image" "$2/image"
	cp "$tree/include/config/kernel.release" "$2/release"
	pick_modules "$2/root" "$2"
	rm -r "$2/root"
	(cd "$tree" && srctree=$source SRCARCH=arm64 CC=cc HOSTCC=cc \
		"$source/scripts/package/install-extmod-build" "$2/build")
	cp "$tree/.config" "$2/build"
}

# Sets $kernel.
need_kernel() {
	local name=kernel-$kernel_name config=$board/guest/debug.config

	case $kernel_name in
	5.10) cached "$name" stock_kernel bullseye linux-headers-arm64 ;;
	armv7) cached "$name" stock_kernel bookworm linux-headers-6.12-armmp ;;
	6.1) cached "$name" stock_kernel bookworm linux-headers-arm64 ;;
	6.12) cached "$name" stock_kernel bookworm linux-headers-6.12-arm64 ;;
	rt) cached "$name" stock_kernel bookworm linux-headers-6.12-rt-arm64 ;;
	x86-64) cached "$name" stock_kernel bookworm linux-headers-6.12-amd64 ;;
	x86-64-cloud-6.1) cached "$name" stock_kernel bookworm linux-headers-cloud-amd64 ;;
	x86-64-cloud) cached "$name" stock_kernel bookworm linux-headers-6.12-cloud-amd64 ;;
	latest) cached "$name" stock_kernel trixie linux-headers-arm64/trixie-backports ;;
	debug)
		name+=-$(words "$config" | digest)
		need_linux_source
		cached "$name" locked "linux-tree-$kernel_name" own_kernel "$config"
		;;
	*) die "no kernel \"$kernel_name\": choose 5.10, 6.1, 6.12, latest, debug, rt, armv7 or x86-64" ;;
	esac
	# shellcheck disable=SC2034
	kernel=$cache/$name
}

kbuild_arch() {
	case $kernel_arch in
	amd64) echo x86 ;;
	armhf) echo arm ;;
	*) echo "$kernel_arch" ;;
	esac
}

kernel_compiler() {
	if [[ -e $kernel/gcc ]]; then echo "$kernel/gcc"; else echo "$kernel_triplet-gcc"; fi
}

build_initramfs() {
	mkdir "$1/tree"
	cp -r "$kernel/boot" "$1/tree/modules"
	"${cross}gcc" -O2 -Wall -Wextra -D_GNU_SOURCE -static -s -o "$1/tree/init" "$board/guest/init.c"
	(cd "$1/tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$1/cpio"
	rm -r "$1/tree"
}

# Sets $initramfs.
need_initramfs() {
	local name

	name=initramfs-${kernel##*/kernel-}-$(digest <"$board/guest/init.c")
	[[ $arch == "$kernel_arch" ]] || name+=-$arch
	cached "$name" build_initramfs
	# shellcheck disable=SC2034
	initramfs=$cache/$name/cpio
}
