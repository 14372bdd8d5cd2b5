#!/bin/bash
# The one place that tells a Debian-like system from a RHEL-like one, and knows the package manager of each.
platform=rhel
while IFS='=' read -r os_key os_value; do
  [[ ! $os_key=$os_value =~ ^ID(_LIKE)?=.*(debian|ubuntu) ]] || platform=debian
done </etc/os-release
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_MODE=l

# shellcheck disable=SC2016,SC2034,SC2317 # dpkg-query expands its own formats, and each script uses only some of these
if [[ $platform == debian ]]; then
  packager=apt
  apt_quietly() {
    apt-get -qy -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 \
      -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold "$@"
  }
  list_packages() { dpkg-query -W -f '${db:Status-Status} ${Package} ${Version}\n' -- "$@"; }
  has_package() { [[ $(list_packages "$1" 2>/dev/null) == installed* ]]; }
  install_packages() { apt_quietly install -- "$@" || { apt_quietly update && apt_quietly install -- "$@"; }; }
  remove_package() { ! list_packages "$1" &>/dev/null || apt_quietly purge -- "$1"; }
  # One whose installation or removal was cut off has its state after its version.
  present_packages() {
    list_packages | sed -E '/^(not-installed|config-files) /d; s/^(installed|triggers-\S+) (\S+) /\2=/; t; s/^(\S+) (\S+) (.*)/\2=\3 (\1)/'
  }
  # It refuses to remove what something else needs, where remove_package would remove that too. A package that is half
  # installed goes without its script being run again, since that may be what hung.
  remove_only() {
    local waited=0
    until dpkg --purge --force-remove-reinstreq -- "$@"; do
      # dpkg fails with 2 while another program holds its lock.
      (($? == 2 && waited++ < 60)) && sleep 2 || return
    done
    dpkg --triggers-only --pending
  }
  kept_packages=/var/lib/stigwright-undo/packages
  keep_package() (
    set -e
    install -d -m 700 "${kept_packages%/*}" "$kept_packages"
    tree=$(mktemp -d -p "$kept_packages")
    trap 'rm -rf "$tree"' EXIT
    install -d -m 755 "$tree" "$tree/DEBIAN"
    dpkg-query -L -- "$1" | grep '^/[^.]' | while IFS= read -r path; do
      if [[ -d $path && ! (-L $path && $path == /*/*) ]]; then mkdir -p "$tree$path" && chmod --reference="$path" "$tree$path" && chown --reference="$path" "$tree$path"
      elif [[ -e $path || -L $path ]]; then cp -a -- "$path" "$tree$path"; fi
    done
    for part in $(dpkg-query --control-list -- "$1"); do cp -p "$(dpkg-query --control-path -- "$1" "$part")" "$tree/DEBIAN/$part"; done
    dpkg-query -W -f '${Conffiles}\n' -- "$1" | while read -r path _; do [[ ! -f $tree$path ]] || echo "$path"; done >"$tree/DEBIAN/conffiles"
    dpkg-query -s -- "$1" | sed -E '/^(Status|Config-Version):/d; /^Conffiles:/,/^[^ ]/{/^(Conffiles:| )/d}' >"$tree/DEBIAN/control"
    dpkg-deb --nocheck -Zgzip -z1 --build "$tree" "$kept_packages/$1.deb" >/dev/null
  )
  reinstate() {
    dpkg --force-confold --configure --pending
    install_packages "$@" && return
    local names=("${@%%=*}")
    names=("${names[@]/#/$kept_packages/}")
    dpkg --force-confold --force-confmiss -i "${names[@]/%/.deb}"
  }
  package_scripts() { cat "/var/lib/dpkg/info/$1"{,:*}.p{re,ost}inst; }
  download_package() { apt-get download -qq -- "$1"; }
  package_files() { dpkg-query -L -- "$1"; }
  package_of() { dpkg-query -S -- "$1" "/usr$1" | sed -nE '1s/:.*//p'; }
  would_remove() { apt-get -s "$1" -- "${@:2}" | sed -nE 's/^(Remv|Purg) ([^ :]+).*/\2/p'; }
  # The entries of /etc that belong to the packages of these files, which dpkg may know without /usr.
  package_places() {
    grep -lxFf <(printf '%s\n' "$@" "${@#/usr}") /var/lib/dpkg/info/*.list | xargs -r grep -hx '/etc/[^/]*'
  }
  packaged_among() { sed 's#^/lib/#/usr&#' /var/lib/dpkg/info/*.list | grep -xFf <(printf '%s\n' "$@"); }
  package_complaints() {
    dpkg --audit
    dpkg-query -W dpkg apt >/dev/null || echo 'dpkg no longer knows its own package'
    apt-get check -qq -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dir::State::lists=/nonexistent 2>&1 | grep '^E:'
  }
else
  packager=dnf
  list_packages() { rpm -qa --qf 'installed %{NAME} %{VERSION}-%{RELEASE}\n' -- "$@"; }
  has_package() { rpm --quiet -q --whatprovides -- "$1"; }
  # Every release has the name yum, which is dnf from RHEL 8 on.
  install_packages() { yum -y install "$@"; }
  remove_package() { yum -y remove "$1"; }
  # A name can be installed several times. Each key is a package of its own, and a kernel has a list of versions.
  present_packages() {
    list_packages | sort | awk '$2 == "gpg-pubkey" { $2 = $2 "-" $3 } { all[$2] = all[$2] "," $3 } END { for (name in all) print name "=" substr(all[name], 2) }'
  }
  remove_only() {
    local name present=()
    for name; do ! rpm --quiet -q -- "$name" || present+=("$name"); done
    ((${#present[@]} == 0)) || rpm -e -- "${present[@]}"
  }
  keep_package() { :; }
  reinstate() { install_packages "$@"; }
  package_scripts() { rpm -q --scripts -- "$1"; }
  download_package() { yum -qy install --downloadonly --downloaddir "$PWD" "$1"; }
  package_files() { rpm -ql --noghost --whatprovides -- "$1"; }
  package_of() { rpm --quiet -qf -- "$1" && rpm -qf --qf '%{NAME}\n' -- "$1"; }
  would_remove() { [[ $1 == install ]] || rpm -e --test -- "${@:2}" 2>&1 | sed -nE 's/.*needed by \(installed\) (.+)-[^-]+-[^-]+$/\1/p'; }
  package_places() { rpm -qfl -- "$@" | grep -x '/etc/[^/]*'; }
  packaged_among() { rpm -qfl -- "$@" | grep -xFf <(printf '%s\n' "$@"); }
  package_complaints() {
    rpm -q rpm >/dev/null || echo 'rpm no longer knows its own package'
    rpm --verifydb
    yum -q repolist >/dev/null || echo 'dnf cannot read its configuration'
  }
fi
