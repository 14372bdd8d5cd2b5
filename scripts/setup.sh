#!/bin/bash
# Installs what is missing on Debian 12, builds stigwright and starts libvirt.
#   --no-lab   leave out QEMU, libvirt and systemd-nspawn
#   --tests    add what the tests need
set -euo pipefail
cd "$(dirname "$0")/.."

lab=yes
# The compiler is for better-sqlite3; git and Python convert the small model.
packages=(ca-certificates curl xz-utils git make g++ python3 python3-venv)
for option; do
  case $option in
  --no-lab) lab=no ;;
  --tests) packages+=(shellcheck openscap-scanner openssh-client openssh-server chromium openssl systemd ansible-core ansible-lint) ;;
  *) echo "Usage: $0 [--no-lab] [--tests]" >&2 && exit 1 ;;
  esac
done
if [[ $lab == yes ]]; then
  packages+=(qemu-system-x86 qemu-utils libvirt-daemon-system libvirt-clients ovmf tini)
  packages+=(mmdebstrap fdisk e2fsprogs dpkg-dev openssh-client genisoimage openssl)
  packages+=(systemd-container socat iproute2 procps)
fi

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Debian 12's QEMU translates a program's code anew for each process, which makes an emulated guest three times slower
# than QEMU 10 does, and its libvirt cannot snapshot a UEFI guest. Prints these packages as backports, where this machine's
# mirror has them.
backported() {
  local mirror source=/etc/apt/sources.list.d/bookworm-backports.list
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
  offered() { [[ $(apt-cache madison qemu-system-x86) == *bookworm-backports* ]]; }
  if [[ $mirror && ! -e $source ]] && ! offered; then
    echo "deb $mirror bookworm-backports main" | as_root tee "$source" >/dev/null
    as_root apt-get update -qq >&2 || true
    offered || as_root rm "$source"
  fi
  if offered; then printf '%s/bookworm-backports\n' "$@"; fi
}

install_packages() {
  local package missing=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  # One unreachable source need not stop us: the install fails if it matters.
  as_root apt-get update -qq || true
  # A QEMU or a libvirt that is there already may run real guests, and stays as it is.
  if [[ " ${missing[*]} " == *' qemu-system-x86 '* ]]; then
    mapfile -t -O "${#missing[@]}" missing < <(backported qemu-system-{x86,common,data} qemu-utils seabios)
  fi
  if [[ " ${missing[*]} " == *' libvirt-daemon-system '* ]]; then
    mapfile -t -O "${#missing[@]}" missing < <(backported libvirt{0,-common,-clients,-daemon} \
      libvirt-daemon-{system,common,log,config-{network,nwfilter},driver-{qemu,network,nwfilter,nodedev,secret,storage}})
  fi
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq \
    --no-install-recommends "${missing[@]}"
  # The tests start an sshd of their own on loopback. This machine should not gain an open port.
  if [[ " ${missing[*]} " == *' openssh-server '* && -d /run/systemd/system ]]; then
    as_root systemctl disable --now ssh.service
  fi
}

node_is_recent() {
  local version
  version=$(node --version 2>/dev/null) && command -v npm >/dev/null && dpkg --compare-versions "${version#v}" ge 20.19
}

# Debian 12 has only Node 18.
install_node() (
  release=https://nodejs.org/dist/latest-v24.x
  arch=$(dpkg --print-architecture)
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
  echo "Installing Node.js from $release into /usr/local"
  curl -fsSL "$release/SHASUMS256.txt" | grep "linux-${arch/amd64/x64}.tar.xz$" >checksum
  read -r _ archive <checksum
  curl -fsSLO "$release/$archive"
  sha256sum --quiet --check checksum
  as_root tar -xJf "$archive" -C /usr/local --strip-components 1 --no-same-owner \
    --wildcards '*/bin' '*/lib' '*/include' '*/LICENSE'
)

# better-sqlite3 is compiled for one major version of Node, so it has to load as well as be there.
modules_work() {
  npm ls --include=dev --depth=0 >/dev/null 2>&1 && node -e 'new (require("better-sqlite3"))(":memory:")' 2>/dev/null
}

install_modules() {
  local prefix
  prefix=$(node -p 'path.resolve(process.execPath, "../..")')
  # With Node's own headers, the compile needs no download.
  [[ ! -f $prefix/include/node/node.h ]] || export npm_config_nodedir=$prefix
  JOBS=max npm ci --include=dev --no-audit --no-fund
}

install_packages
if ! node_is_recent; then
  install_node
  hash -r
  node_is_recent || { echo "$(command -v node) is older than 20.19. Put /usr/local/bin first in PATH." >&2 && exit 1; }
fi
modules_work || install_modules
npm run --silent build
[[ $lab == no ]] || as_root bash skills/stig/lab/start-libvirt.sh
