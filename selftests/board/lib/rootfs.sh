# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The guest's Debian 13: a disk image to boot and a tree to compile against.

# make_image TREE IMAGE SIZE, with every file owned by root.
make_image() {
	# shellcheck disable=SC2016
	fakeroot -u sh -c 'chown -hR 0:0 "$0" && exec "$@"' "$1" \
		mke2fs -q -t ext4 -O ^has_journal,^metadata_csum,^resize_inode -b 4096 -m 0 \
		-E no_copy_xattrs -d "$1" "$2" "$3" >/dev/null
}

# No maintainer script has run, so do the little of their work that matters.
configure_root() {
	cp usr/share/base-passwd/passwd.master etc/passwd
	cp usr/share/base-passwd/group.master etc/group
	printf '%s:x:%d:%d::/tmp:/bin/sh\n' user 1000 1000 other 1001 1001 >>etc/passwd
	printf '%s:x:%d:\n' user 1000 other 1001 >>etc/group
	echo '127.0.0.1 localhost board' >etc/hosts
	ln -sf mawk usr/bin/awk
	mkdir -p mnt usr/local
	ln -s ../local/lib/modules usr/lib/modules
	ln -s ../../local/lib/libinvpkg.so.0 "usr/lib/$triplet/"
	for tool in $(words "$board/guest/busybox-tools"); do
		[[ -e usr/bin/$tool || -e usr/sbin/$tool ]] || ln -s busybox "usr/bin/$tool"
	done
	# Absolute links would lead the linker to the host's libraries.
	find "usr/lib/$triplet" -maxdepth 1 -type l -lname '/*' -printf '%l %p\n' |
		while read -r target link; do
			ln -sfr ".$target" "$link"
		done
}

guest_packages() {
	if [[ $arch == armhf ]]; then echo "$board/guest/packages-armhf"; else echo "$board/guest/packages"; fi
}

build_rootfs() {
	mmdebstrap --mode=chrootless --variant=extract --skip=check/chrootless \
		--architectures="$arch" --keyring="$keyring" \
		--include="$(words "$(guest_packages)")" \
		trixie "$1/tree" "$(debian_mirror)"
	cd "$1/tree" || return
	rm -rf usr/share/{doc,info,locale,man} var/cache/apt var/lib/apt
	configure_root
	make_image "$1/tree" "$1/image" 3G
}

# Sets $rootfs.
need_rootfs() {
	local name

	name=rootfs-$arch-$({
		words "$(guest_packages)" "$board/guest/busybox-tools"
		declare -f configure_root
	} | digest)
	cached "$name" build_rootfs
	# shellcheck disable=SC2034
	rootfs=$cache/$name
}
