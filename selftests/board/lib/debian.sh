# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Packages from Debian's archive, unpacked without touching the host's own.

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# The archive that the host's apt knows under this label.
host_mirror() {
	local uri

	# shellcheck disable=SC2016
	uri=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p)
	[[ $uri ]] || die "apt knows no \"$1\" archive: run apt-get update, or set $2"
	echo "$uri"
}

debian_mirror() {
	echo "${DEBIAN_MIRROR:-$(host_mirror Debian DEBIAN_MIRROR)}"
}

security_mirror() {
	echo "${DEBIAN_SECURITY_MIRROR:-$(host_mirror Debian-Security DEBIAN_SECURITY_MIRROR)}"
}

apt_sources() {
	local options="[signed-by=$keyring]"

	echo "deb $options $(debian_mirror) $1 main"
	case $1 in
	bookworm)
		echo "deb $options $(security_mirror) $1-security main"
		echo "deb-src $options $(debian_mirror) $1 main"
		;;
	trixie)
		echo "deb $options $(debian_mirror) $1-backports main"
		;;
	esac
}

# with_apt SUITE ARCH COMMAND...: run COMMAND with apt set to fresh lists of
# that suite, since old point releases vanish from the archive.
with_apt() {
	local state=$cache/apt/$1-$2

	mkdir -p "$state"/{lists/partial,archives/partial,empty}
	locked "apt-$1-$2" update_lists "$1" "$2" "$state"
	APT_CONFIG=$state/config "${@:3}"
}

update_lists() {
	[[ $(find "$3" -maxdepth 1 -name updated -mmin -60) ]] && return
	apt_sources "$1" >"$3/sources.list"
	touch "$3/status"
	cat >"$3/config" <<-EOF
		APT::Architecture "$2";
		APT::Architectures { "$2"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Retries "3";
		Dir::State "$3";
		Dir::State::status "$3/status";
		Dir::Cache "$3";
		Dir::Etc::SourceList "$3/sources.list";
		Dir::Etc::SourceParts "$3/empty";
		Dir::Etc::PreferencesParts "$3/empty";
	EOF
	APT_CONFIG=$3/config apt-get update --error-on=any >&2
	touch "$3/updated"
}

# depends PACKAGE REGEX: those of its direct dependencies that match.
depends() {
	apt-cache depends "$1" | awk -v want="$2" '$1 ~ /Depends:$/ && $2 ~ want { print $2 }'
}

# These packages and all that they need.
closure() {
	apt-get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }'
}

# unpack DIR PACKAGE...
unpack() {
	local deb

	mkdir -p "$1/debs"
	(cd "$1/debs" && apt-get download "${@:2}")
	for deb in "$1"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -xC "$1" --keep-directory-symlink
	done
	rm -r "$1/debs"
}
