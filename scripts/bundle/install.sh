#!/bin/bash
# Installs or upgrades stigwright from the unpacked bundle that this file lies in. It needs no network and no compiler.
set -euo pipefail
shopt -s nullglob
umask 022
PATH=$PATH:/usr/sbin:/sbin
bundle=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/bundle/common.sh
source "$bundle/program/common.sh"
# shellcheck source=scripts/bundle/check-host.sh
source "$bundle/check-host.sh"

usage="Usage: $0 [OPTION]...
  --check            check this host, and change nothing
  --prefix DIR       keep everything in DIR, with no account and no units
  --no-gpu           go on although CUDA cannot be used
  --no-local-model   go on although llama.cpp cannot be used"

prefix='' only_check=no gpu=yes local_model=yes
while (($# > 0)); do
  case $1 in
  --help) echo "$usage" && exit ;;
  --check) only_check=yes ;;
  --no-gpu) gpu=no ;;
  --no-local-model) local_model=no ;;
  --prefix)
    [[ -n ${2-} ]] || refuse '--prefix needs a folder.' "$usage"
    prefix=$(realpath -m -- "$2")
    shift
    ;;
  *) refuse "There is no option $1." "$usage" ;;
  esac
  shift
done

program=/opt/stigwright data=/var/lib/stigwright link=/usr/bin/stigwright settings=/etc/stigwright
[[ -z $prefix ]] || program=$prefix/program data=$prefix link=$prefix/bin/stigwright

# A line of the file RELEASE in the folder $1.
field() { sed -n "s/^$2=//p" "$1/RELEASE" 2>/dev/null || true; }
release() { echo "$(field "$1" version) ($(field "$1" commit))"; }

stage_program() {
  rm -rf "$program.new"
  mkdir -p "$program.new" "$(dirname "$link")"
  cp -R "$bundle"/{program/.,sbom.cdx.json,LICENSES.txt} "$program.new"
  chmod -R u=rwX,go=rX "$program.new"
  "$program.new/bin/stigwright" --version >/dev/null ||
    refuse "stigwright does not start in $program.new, so nothing was replaced." 'Let programs run there: see noexec and fapolicyd.'
}

add_account() {
  local group folder
  id stigwright &>/dev/null || useradd --system --user-group --home-dir "$data" --shell /usr/sbin/nologin stigwright
  # For a hypervisor on this machine, and for Vulkan.
  for group in libvirt render; do
    ! getent group "$group" >/dev/null || usermod --append --groups "$group" stigwright
  done
  [[ -d $data ]] || install -d -o stigwright -g stigwright -m 750 "$data"
  [[ -d $settings ]] || install -d -g stigwright -m 750 "$settings"
  [[ -d $settings/secrets ]] || install -d -m 700 "$settings/secrets"
  # The config's defaults are folders beside it, and these links lead them out of /etc.
  for folder in state scap models; do
    [[ -d $data/$folder ]] || install -d -o stigwright -g stigwright -m 750 "$data/$folder"
    [[ -e $settings/$folder ]] || ln -s "$data/$folder" "$settings/$folder"
  done
}

add_data() {
  local source copy
  for source in "$bundle"/{scap,models}/*; do
    copy=$data/${source#"$bundle"/}
    [[ ! -e $copy || $(sha256sum <"$source") != "$(sha256sum <"$copy")" ]] || continue
    [[ ! -e $copy ]] || echo "Replacing $copy. The old file stays beside it, with a number after its name."
    install -D -m 644 "$source" "$copy.new"
    mv --backup=numbered -T "$copy.new" "$copy"
  done
}

swap_program() {
  sync --file-system "$program.new"
  rm -rf "$program.old"
  [[ ! -e $program ]] || mv -T "$program" "$program.old"
  mv -T "$program.new" "$program"
  ln -sfn "$program/bin/$1" "$link"
  rm -rf "$program.old"
}

install_system() {
  local units=/usr/local/lib/systemd/system running
  add_account
  add_data
  require_no_run
  mapfile -t running < <(systemctl list-units --plain --no-legend --state=active,activating 'stigwright-*.service' | cut -d ' ' -f 1)
  ((${#running[@]} == 0)) || systemctl stop "${running[@]}"
  swap_program stigwright-system
  mkdir -p "$units"
  rm -rf "$units"/stigwright-*
  cp -R "$program"/systemd/. "$units"
  [[ ! -e $settings/stigwright.toml ]] || "$link" --config "$settings/stigwright.toml" units >/dev/null ||
    echo 'The units keep the addresses and secrets that they had.' >&2
  systemctl daemon-reload
  ((${#running[@]} == 0)) || systemctl start "${running[@]}"
}

[[ -n $prefix || $EUID == 0 || $only_check == yes ]] || refuse 'Installing needs root.' 'Use sudo, or name a --prefix of your own.'
check_host
[[ $only_check == no ]] || exit 0
outcome="Installed stigwright $(release "$bundle/program") in $program. Next: $link init"
if [[ -e $program ]]; then
  require_no_run
  outcome="Upgraded $program from $(release "$program") to $(release "$bundle/program")."
fi
trap 'rm -rf "$program.new"' EXIT
stage_program
if [[ -n $prefix ]]; then
  add_data
  swap_program stigwright
else
  install_system
fi
echo "$outcome"
