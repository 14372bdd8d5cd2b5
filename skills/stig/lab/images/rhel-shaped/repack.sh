#!/bin/bash
# Makes the RPMs of packages.txt from the files on this disk. The installed ones go into the RPM database, and the
# offered ones off the disk and into a signed repository.
set -euo pipefail
mkdir -p /etc/rpm /etc/pki/rpm-gpg /etc/yum.repos.d /srv/repo /tmp/rpm/{installed,offered}
printf '%s\n' '%_dbpath /var/lib/rpm' '%_db_backend sqlite' >/etc/rpm/macros
cp /usr/share/distribution-gpg-keys/redhat/RPM-GPG-KEY-redhat9-release /etc/pki/rpm-gpg/RPM-GPG-KEY-redhat-release
ln -s dnf /usr/bin/yum
printf '%s\n' '[main]' gpgcheck=1 installonly_limit=3 clean_requirements_on_remove=True best=True skip_if_unavailable=False >/etc/dnf/dnf.conf
printf '%s\n' '[lab]' 'name=The lab' baseurl=file:///srv/repo gpgcheck=1 gpgkey=file:///etc/pki/rpm-gpg/RPM-GPG-KEY-lab >/etc/yum.repos.d/lab.repo

files_of() {
  {
    [[ $1 == - ]] || tr , '\n' <<<"$1" | xargs dpkg-query -L | grep '^/' | sed -E 's#^/(s?bin|lib)/#/usr/\1/#' |
      while IFS= read -r path; do [[ ! -f $path && (! -L $path || -d $path) ]] || echo "$path"; done
    # shellcheck disable=SC2086 # a path may be a pattern
    for path in "${@:2}"; do [[ $path == +* ]] || find $path; done
  } | sort -u
}

pack() {
  local state=$1 name=$2 top=/tmp/rpm/$2 version=9.4
  [[ $3 == - ]] || version=$(dpkg-query -W -f '${source:Upstream-Version}' "${3%%,*}" | grep -oE '^[0-9.]*[0-9]')
  [[ $name != crypto-policies ]] || version=20240202
  mkdir -p "$top"
  files_of "${@:3}" >"$top/files"
  {
    printf '%s\n' "Name: $name" "Version: $version" 'Release: 1.el9' 'Summary: From Debian 13' 'License: As in Debian' 'AutoReqProv: no'
    [[ $name != redhat-release ]] || echo 'Provides: system-release, system-release(releasever) = 9, /bin/sh'
    printf '%s\n' %description 'Repacked for the lab.' %install "tar -c --no-recursion -T $top/files | tar -xpC %{buildroot}"
    [[ ${*: -1} != +* ]] || printf '%s\n' %post "systemctl --no-reload enable $(cut -c 2- <<<"${*: -1}")"
    printf '%s\n' %files '%defattr(-,-,-,-)'
    while IFS= read -r path; do
      if [[ -d $path && ! -L $path ]]; then kind=%dir; elif [[ $path == /etc/* ]]; then kind='%config(noreplace)'; else kind=; fi
      echo "$kind \"$path\""
    done <"$top/files"
  } >"$top/spec"
  rpmbuild --quiet -bb -D "_topdir $top" -D "_rpmdir /tmp/rpm/$state" -D '_build_id_links none' -D '__os_install_post %nil' \
    -D '_binary_payload w1.gzdio' "$top/spec" 2>"$top/log" || { cat "$top/log" >&2 && return 1; }
  [[ $state == installed ]] || tac "$top/files" | xargs -d '\n' rm -d
}
while read -ra words; do pack "${words[@]}"; done < <(grep -v '^#' /recipe/packages.txt)

export GNUPGHOME=/tmp/rpm/keys
mkdir -m 700 $GNUPGHOME
gpg --quiet --batch --passphrase '' --quick-generate-key 'The stigwright lab' rsa2048 sign never
gpg --armor --export >/etc/pki/rpm-gpg/RPM-GPG-KEY-lab
mv /tmp/rpm/offered/*/*.rpm /srv/repo
rpmsign -D '_gpg_name The stigwright lab' -D '__gpg /usr/bin/gpg' --addsign /srv/repo/*.rpm 2>&1 >/dev/null | { grep -v GPG_TTY || true; }
createrepo_c --quiet /srv/repo
rpm --import /etc/pki/rpm-gpg/RPM-GPG-KEY-lab
rpm --install --justdb --nodeps --noscripts /tmp/rpm/installed/*/*.rpm 2>&1 | { grep -vE "use Alien|However assuming" || true; }
gpgconf --kill all
rm -rf /tmp/rpm /root/.rpmdb
