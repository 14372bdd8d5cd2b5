#!/bin/bash
# Sourced by install.sh. Each check prints a line, changes nothing, and connects to nothing.
# shellcheck disable=SC2154 # install.sh sets bundle, program, data, prefix, local_model and gpu

failures=0
ok() { echo "ok    $1"; }
warn() { printf 'WARN  %s\n      %s\n' "$1" "$2"; }
fail() {
  printf 'FAIL  %s\n      %s\n' "$1" "$2"
  failures=$((failures + 1))
}

with_libraries() { LD_LIBRARY_PATH=$bundle/program/lib:$bundle/program/runtime/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} LC_ALL=C "$@"; }

# The libraries and versions that the loader does not find for these files. llama.cpp's own are beside them.
lacking() {
  { with_libraries ldd "$@" 2>&1 || true; } |
    sed -nE "/^\s*lib(ggml|llama)/d; s/.*version .(.*)' not found.*/\1/p; s/^\s*(\S+) => not found/\1/p" | sort -u | xargs
}

check_files() {
  local damaged added
  damaged=$(cd "$bundle" && sha256sum --check --strict --quiet SHA256SUMS 2>&1) ||
    refuse "The bundle is damaged: $(head -n 5 <<<"$damaged")" "Check the archive's SHA-256, and unpack it again."
  added=$(cd "$bundle" && find . ! -type d -printf '%P\n' | grep -vxF -e SHA256SUMS -f <(cut -c 67- SHA256SUMS)) || true
  [[ -z $added ]] || refuse "These files are not part of the bundle: $(head -n 5 <<<"$added")" 'Unpack it into an empty folder.'
  ok 'Every file matches its checksum.'
}

check_runtime() {
  local said machine
  machine=$(field "$bundle/program" machine)
  if [[ $(uname -m) != "$machine" ]]; then
    fail "The bundle is for $machine, and this machine is $(uname -m)." 'Make one on a machine of this kind.'
  elif ! said=$(with_libraries "$bundle/program/runtime/bin/node" --version 2>&1); then
    fail "Node does not start: $said" 'It needs glibc and libstdc++. Unpack the bundle where programs may run: not under noexec, and trusted by fapolicyd.'
  elif ! said=$(cd "$bundle/program" && with_libraries runtime/bin/node -p \
    'try { new (require("better-sqlite3"))(":memory:"); process.version } catch (error) { process.exitCode = 1; error.message }' 2>&1); then
    fail "SQLite does not load: $said" 'Make the bundle on a system whose glibc is no newer than this one.'
  else
    ok "Node $said and SQLite run."
  fi
}

check_llama() {
  local lacks
  lacks=$(lacking "$bundle"/program/node_modules/@node-llama-cpp/linux-*64/bins/*/*.{so,node})
  case $lacks in
  '') ok 'llama.cpp has its libraries.' ;;
  *GLIBC_*) fail "llama.cpp needs $lacks." 'Use a newer system. Or add --no-local-model, and name an endpoint under [model].' ;;
  *) fail "llama.cpp needs $lacks." 'Make the bundle with --library and a libstdc++.so.6 of GCC 12 or later. Or add --no-local-model, and name an endpoint under [model].' ;;
  esac
}

check_cuda() {
  local verdict=fail found='The CUDA check does not run.' cure='Mend what is marked FAIL above, or add --no-gpu.' lines
  mapfile -t lines < <(with_libraries "$bundle"/program/{runtime/bin/node,dist/appliance/model/llama/cuda/report.js})
  ((${#lines[@]} == 0)) || verdict=${lines[0]} found=${lines[1]} cure=${lines[2]-}
  "$verdict" "$found" "$cure"
}

existing() { if [[ -e $1 ]]; then echo "$1"; else existing "$(dirname "$1")"; fi; }

# The old program stays until the new one is whole, and so does an old file of data.
check_space() {
  local -A needs=()
  local mount free
  need() {
    mount=$(stat -L --format %m "$(existing "$1")")
    needs[$mount]=$((${needs[$mount]-0} + $(du -smc "${@:2}" | tail -n 1 | cut -f 1)))
  }
  need "$program" "$bundle/program"
  need "$data" "$bundle"/{scap,models}
  for mount in "${!needs[@]}"; do
    free=$(($(df -m --output=avail "$mount" | tail -n 1)))
    if ((free > ${needs[$mount]})); then
      ok "$mount has room for ${needs[$mount]} MiB."
    else
      fail "$mount has $free MiB free, and ${needs[$mount]} are needed." 'Make room there.'
    fi
  done
}

check_place() {
  [[ ! -e $program || $(field "$program" format) == 1 ]] ||
    fail "$program was not made by this installer." 'Move it aside.'
  [[ ! -e $link || $(readlink "$link") == "$program"/* ]] ||
    fail "$link is another copy of stigwright." 'Remove it.'
  [[ -w $(existing "$(dirname "$program")") ]] || fail "You may not write to $program." 'Run this as root, or name a --prefix of your own.'
}

check_system() {
  local tool release
  release=$(systemctl --version 2>/dev/null | awk 'NR == 1 { print $2 }') || true
  if [[ -d /run/systemd/system ]] && ((release >= 250)); then
    ok "systemd $release is running."
  else
    fail 'The units need a running systemd of release 250 or later.' 'With --prefix DIR, stigwright installs without them.'
  fi
  for tool in useradd setpriv logger; do
    command -v "$tool" >/dev/null || fail "$tool is not installed." "Install the system's package that has it."
  done
}

check_host() {
  check_files
  check_runtime
  [[ $local_model == no ]] || check_llama
  [[ $local_model == no || $gpu == no ]] || check_cuda
  check_space
  check_place
  [[ -n $prefix ]] || check_system
  command -v virsh >/dev/null ||
    warn 'virsh is not installed.' "Install libvirt's client, unless the hypervisor is another machine."
  ((failures == 0)) || refuse 'This host is not ready, and nothing was changed.' 'Mend what is marked FAIL.'
}
