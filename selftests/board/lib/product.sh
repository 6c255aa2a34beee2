# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# This checkout, built for the guest: a disk with user space, and a disk with
# the modules of each kernel. Checkouts share compiled objects through ccache.

product=$cache/product-$(digest <<<"$top")
export CCACHE_DIR=$cache/ccache CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime

# Compilers that see only the guest's headers and libraries. Debian's cross
# compilers look in a C library of their own first, whatever --sysroot says.
write_toolchain() {
	local root=$rootfs/tree tool
	local libs=$root/usr/lib/$triplet
	local flags="--sysroot=$root -B$libs -L$libs -Wl,-rpath-link,$libs"
	local includes=("$("$triplet-gcc" -print-file-name=include)" "$root"/usr/include{/"$triplet",})

	echo "exec ccache $triplet-gcc $flags -nostdinc ${includes[*]/#/-isystem }" >"$1/gcc"
	[[ $arch == armhf ]] || echo "exec $triplet-gfortran $flags" >"$1/gfortran"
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
	local make=(make -sj "$jobs" "O=$product/$arch" "CROSS_COMPILE=$cross" "DESTDIR=$stage" RST2MAN=)

	# Only the tests need the Fortran examples, so the demo goes without their compiler.
	command -v "$triplet-gfortran" || make+=(FC=no-fortran)
	export CCACHE_BASEDIR=$top
	rm -rf "$stage"
	mkdir -p "$stage/usr/local/lib/modules"
	"${make[@]}" -C "$top/tools" install
	"${make[@]}" -C "$top/selftests" SKIP=unit install
	publish_disk "$stage/usr/local" "$1"
}

refresh_user() {
	[[ -e $user_disk.stamp && $(<"$user_disk.stamp") == "$1" ]] && return
	say "building user space"
	mkdir -p "$product"
	logged "$user_disk.log" build_user "$user_disk"
	show_warnings "$user_disk.log"
	echo "$1" >"$user_disk.stamp"
}

show_warnings() {
	grep -A4 'warning:.*\[-W' "$1" >&2 || true
}

# Sets $user_disk. It is rebuilt when the name, size or time of a source changes.
need_user() {
	local stamp

	user_disk=$product/user-$arch.img
	stamp=$(cd "$top" && {
		echo "$rootfs" "$(command -v "$triplet-gfortran")"
		find Documentation tools selftests uapi \
			-regex 'selftests/\(board\|fuzz\|packaging\|unit\)' -prune -o \
			-type f -printf '%p %s %T@ %m\n'
	} | digest)
	locked "${product##*/}-user-$arch" refresh_user "$stamp"
}

# The folders of the tests' own drivers that this kernel gets.
test_drivers() {
	[[ $kernel_name != @(6.12|debug|rt) ]] || echo selftests/board/drm-sim
	[[ ! ${kbase:-} ]] || echo selftests/board/kbase
}

module_sources() {
	# shellcheck disable=SC2046
	find Kbuild kmod uapi $(test_drivers) -type f \
		\( -name '*.[ch]' -o -name '*.mk' -o -name Kbuild \) | sort
}

# kbuild WORK FOLDER
# kbuild runs in the kernel's directory. From a stand-in for that, a copy of the
# sources has the same relative path in every build, which is what ccache needs.
# Without MO, Linux 6.13 and later would write through the stand-in's links.
kbuild() {
	CCACHE_BASEDIR=$1 make -s -j "$jobs" -C "$1/kernel" M{,O}"=$2" \
		"ARCH=$(kbuild_arch)" "CROSS_COMPILE=$kernel_triplet-" "CC=ccache $(kernel_compiler)" \
		KCFLAGS=-g0 modules
}

build_module() {
	local release driver work=$1/work

	release=$(<"$kernel/release")
	mkdir -p "$work"/{kernel,module,lib/modules}
	find "$kernel/build/" -mindepth 1 -maxdepth 1 -exec ln -st "$work/kernel" {} +
	(cd "$top" && module_sources | xargs cp -p --parents -t "$work/module")
	kbuild "$work" "$work/module"
	cp -r "$kernel/modules" "$work/lib/modules/$release"
	install -Dm644 -t "$work/lib/modules/$release/updates" "$work/module/invpkg.ko"
	for driver in $(test_drivers); do
		kbuild "$work" "$work/module/$driver"
		install -m644 -t "$work/lib/modules/$release/updates" "$work/module/$driver"/*.ko
	done
	depmod -b "$work" "$release"
	make_image "$work/lib/modules" "$1/image" 64M
	mv "$work/module/invpkg.ko" "$1"
	rm -r "$work"
}

# Sets $module_disk. Checkouts with the same sources share it.
need_module() {
	local name

	name=module-${kernel##*/kernel-}-$(cd "$top" && module_sources | xargs sha1sum | digest)
	if [[ ! -e $cache/$name ]]; then
		find "$cache" -maxdepth 1 -name 'module-*' -mtime +7 -exec rm -rf {} +
		cached "$name" build_module
		show_warnings "$cache/log/$name"
	fi
	# shellcheck disable=SC2034
	module_disk=$cache/$name/image
}
