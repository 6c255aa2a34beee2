# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Source this for all of the board's functions.

set -euo pipefail

board=$(realpath "${BASH_SOURCE[0]%/*}/..")
top=${board%/*/*}
host_arch=$(dpkg --print-architecture)
# Debian's and GNU's names for the architecture of user space, and for the kernel's.
arch=arm64
triplet=aarch64-linux-gnu
kernel_arch=$arch
kernel_triplet=$triplet
PATH+=:/usr/sbin:/sbin
# The board's builds are its own, even when a make has started it.
unset MAKEFLAGS MAKELEVEL MFLAGS O CROSS_COMPILE DESTDIR PREFIX KDIR CC CFLAGS STATIC

# shellcheck source=selftests/board/lib/cache.sh
. "$board/lib/cache.sh"
# shellcheck source=selftests/board/lib/debian.sh
. "$board/lib/debian.sh"
# shellcheck source=selftests/board/lib/qemu.sh
. "$board/lib/qemu.sh"
# shellcheck source=selftests/board/lib/kernel.sh
. "$board/lib/kernel.sh"
# shellcheck source=selftests/board/lib/rootfs.sh
. "$board/lib/rootfs.sh"
# shellcheck source=selftests/board/lib/product.sh
. "$board/lib/product.sh"
