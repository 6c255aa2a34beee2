# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Source this for all of the board's functions.

set -euo pipefail

board=$(realpath "${BASH_SOURCE[0]%/*}/..")
top=${board%/*/*}
host_arch=$(dpkg --print-architecture)
arch=arm64
triplet=aarch64-linux-gnu
PATH+=:/usr/sbin:/sbin
# The board's builds are its own, even when a make has started it.
unset MAKEFLAGS MAKELEVEL MFLAGS O CROSS_COMPILE DESTDIR PREFIX KDIR CC CFLAGS STATIC

for part in cache debian qemu kernel rootfs product; do
	# shellcheck disable=SC1090
	. "$board/lib/$part.sh"
done
