#!/bin/bash
# Downloads the packages $4... of the suite $3, with all that they need and the guest lacks, and links them into the folder $2.
# $2/status is the guest's dpkg status. $1 is the cache. This machine's own apt is not changed.
set -euo pipefail
cache=$1 out=$2 suite=$3
shift 3
mkdir -p "$cache"/{lists,archives}/partial "$cache/none"
exec 9>"$cache/lock"
flock 9

# The sources from which mmdebstrap builds the guests.
signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
cat >"$cache/sources.list" <<END
deb $signed http://deb.debian.org/debian $suite main
deb $signed http://deb.debian.org/debian $suite-updates main
deb $signed http://security.debian.org/debian-security $suite-security main
END
apt() {
  apt-get -qq -o "Dir::Etc::SourceList=$cache/sources.list" -o "Dir::Etc::SourceParts=$cache/none" \
    -o "Dir::Etc::PreferencesParts=$cache/none" -o "Dir::State=$cache" -o "Dir::State::status=$out/status" \
    -o "Dir::Cache=$cache" -o APT::Architecture=amd64 -o APT::Architectures=amd64 -o APT::Sandbox::User=root \
    -o Dir::Cache::srcpkgcache=lists.bin -o APT::Install-Recommends=false -o APT::Cmd::Pattern-Only=true "$@"
}
download() { apt install --download-only --no-remove -- "$@"; }

# The lists are fetched again only when they no longer serve.
download "$@" 2>/dev/null || { apt update && download "$@"; }
# It names only what is not in its archive, so it is given an empty one.
apt install --print-uris -o "Dir::Cache::archives=$out" -- "$@" | while read -r _ file _; do
  ln -s "$cache/archives/$file" "$out"
done
