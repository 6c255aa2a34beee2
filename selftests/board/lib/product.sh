# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# This checkout, built for the guest: a disk with user space, and a disk with
# the modules of each kernel. Checkouts share compiled objects through ccache.

product=$cache/product-$(digest <<<"$top")
export CCACHE_DIR=$cache/ccache CCACHE_NOHASHDIR=1

# Compilers that see only the guest's headers and libraries. Debian's cross
# compilers look in a C library of their own first, whatever --sysroot says.
write_toolchain() {
	local root=$rootfs/tree tool
	local libs=$root/usr/lib/$triplet
	local flags="--sysroot=$root -B$libs -L$libs -Wl,-rpath-link,$libs"
	local includes=("$("$triplet-gcc" -print-file-name=include)" "$root"/usr/include{/"$triplet",})

	echo "exec ccache $triplet-gcc $flags -nostdinc ${includes[*]/#/-isystem }" >"$1/gcc"
	echo "exec $triplet-gfortran $flags" >"$1/gfortran"
	echo "exec $triplet-ar" >"$1/ar"
	echo "PKG_CONFIG_SYSROOT_DIR=$root" \
	     "PKG_CONFIG_LIBDIR=$libs/pkgconfig:$root/usr/share/pkgconfig exec pkg-config" \
		>"$1/pkg-config"
	for tool in "$1"/*; do
		sed -i '1i #!/bin/sh
			s/$/ "$@"/' "$tool"
		chmod +x "$tool"
	done
}

# Sets $cross, a value for CROSS_COMPILE.
need_toolchain() {
	cached "cross-${rootfs##*/}" write_toolchain
	cross=$cache/cross-${rootfs##*/}/
}

# publish_disk TREE IMAGE
publish_disk() {
	rm -f "$2.new"
	make_image "$1" "$2.new" 512M
	mv "$2.new" "$2"
}

build_user() {
	local stage=$product/$arch/stage
	local make=(make -sj "$jobs" "O=$product/$arch" "CROSS_COMPILE=$cross" "DESTDIR=$stage" RST2MAN=
		    "LDFLAGS=-Wl,--warn-unresolved-symbols")

	export CCACHE_BASEDIR=$top
	rm -rf "$stage"
	mkdir -p "$stage/usr/local/lib/modules"
	"${make[@]}" -C "$top/tools" install
	"${make[@]}" -C "$top/selftests" SKIP=unit install
	publish_disk "$stage/usr/local" "$1"
}

build_module() {
	local release kdir=$product/kdir-$kernel_name stage=$product/stage-$kernel_name

	release=$(<"$kernel/release")
	rm -rf "$kdir" "$stage"
	mkdir -p "$kdir" "$stage/lib/modules"
	cp -r "$kernel/modules" "$stage/lib/modules/$release"
	# kbuild runs in KDIR. From this stand-in the sources have the same relative
	# path in every checkout, which is what ccache needs.
	find "$kernel/build/" -mindepth 1 -maxdepth 1 -exec ln -st "$kdir" {} +
	if [[ -e $top/kmod/main.c ]]; then
		CCACHE_BASEDIR=$product make -j "$jobs" -C "$top" "O=$product/${kernel##*/}" \
			"KDIR=$kdir" "ARCH=${arch/amd64/x86}" "CROSS_COMPILE=$triplet-" \
			"CC=ccache $(kernel_compiler)" KBUILD_MODPOST_WARN=1 modules
		mkdir "$stage/lib/modules/$release/updates"
		cp "$product/${kernel##*/}/module/"*/invpkg.ko "$stage/lib/modules/$release/updates"
	fi
	depmod -b "$stage" "$release"
	publish_disk "$stage/lib/modules" "$1"
}

refresh_disk() {
	local disk=$product/$1.img

	[[ -e $disk.stamp && $(<"$disk.stamp") == "$2" ]] && return
	say "building $1"
	mkdir -p "$product"
	logged "$disk.log" "$3" "$disk"
	grep -A4 'warning:.*\[-W' "$disk.log" >&2 || true
	echo "$2" >"$disk.stamp"
}

# up_to_date NAME BASE BUILDER SOURCES...: rebuild $product/NAME.img if BASE or
# the name, size or time of any source has changed.
up_to_date() {
	local stamp

	stamp=$(cd "$top" && {
		echo "$2"
		find "${@:4}" Makefile uapi "$board/lib/product.sh" \
			-regex 'selftests/\(board\|fuzz\|packaging\|unit\)' -prune -o \
			-type f -printf '%p %s %T@ %m\n' 2>/dev/null || true
	} | digest)
	locked "${product##*/}-$1" refresh_disk "$1" "$stamp" "$3"
}

need_product() {
	up_to_date "user-$arch" "$rootfs" build_user tools selftests
	up_to_date "module-$kernel_name" "$kernel" build_module Kbuild kmod
}
