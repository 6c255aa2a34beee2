# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Debian's QEMU 7.2 with the models in ../qemu. Each version of the models gets
# a binary of its own, linked in one shared tree so that a change takes seconds.

fetch_qemu() {
	cd "$1" || return
	apt-get source --download-only qemu
	dpkg-source --no-check -x qemu_*.dsc source
	rm qemu_*
}

# Copy only what differs: ninja goes by time stamps.
update_file() {
	cmp -s "$1" "$2" || cp "$1" "$2"
}

# Patch fresh copies of the files that these or earlier patches name.
patch_qemu() {
	local scratch=$1/patched file

	rm -rf "$scratch"
	mkdir "$scratch"
	sed -n 's|^+++ b/||p' "$board"/qemu/*.patch >>"$1/touched"
	sort -uo "$1/touched" "$1/touched"
	(cd "$cache/qemu-source/source" && xargs cp --parents -t "$scratch") <"$1/touched"
	cat "$board"/qemu/{hooks,speed}.patch | patch -d "$scratch" -p1
	while read -r file; do
		update_file "$scratch/$file" "$1/source/$file"
	done <"$1/touched"
}

add_models() {
	local models=$1/source/hw/arm/board file

	mkdir -p "$models"
	for file in "$board"/qemu/*.[ch]; do
		update_file "$file" "$models/${file##*/}"
	done
	(cd "$board/qemu" && printf "arm_ss.add(files('%s'))\n" *.c) >"$1/meson.build"
	update_file "$1/meson.build" "$models/meson.build"
}

configure_qemu() {
	printf 'CONFIG_%s=y\n' ARM_VIRT ARM_V7M VIRTIO_BLK VIRTIO_SERIAL VIRTIO_9P \
		>"$1/source/configs/devices/aarch64-softmmu/board.mak"
	mkdir -p "$1/build"
	cd "$1/build" || return
	../source/configure --target-list=aarch64-softmmu --with-devices-aarch64=board \
		--without-default-features --without-default-devices \
		--enable-tcg --enable-fdt=system --enable-virtfs --enable-attr --enable-cap-ng \
		--disable-debug-info --disable-qom-cast-debug --disable-stack-protector \
		--disable-werror --disable-docs --disable-tools --disable-install-blobs \
		--with-git-submodules=ignore
}

build_qemu() {
	local tree=$cache/qemu-tree

	mkdir -p "$tree"
	if [[ ! -d $tree/source ]]; then
		cp -aT "$cache/qemu-source/source" "$tree/source.new"
		mv "$tree/source.new" "$tree/source"
	fi
	patch_qemu "$tree"
	add_models "$tree"
	[[ -e $tree/build/build.ninja ]] || configure_qemu "$tree"
	ninja -C "$tree/build" -j "$jobs" qemu-system-aarch64
	strip -o "$1/qemu" "$tree/build/qemu-system-aarch64"
}

# Sets $qemu.
need_qemu() {
	local name

	name=qemu-$(cat "$board"/qemu/*.{[ch],patch} | digest)
	cached qemu-source with_apt bookworm "$host_arch" fetch_qemu
	cached "$name" locked qemu-tree build_qemu
	# shellcheck disable=SC2034
	qemu=$cache/$name/qemu
}
