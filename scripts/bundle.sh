#!/bin/bash
# Makes the archive that crosses the air gap, from this checkout, its node_modules and the Node on the PATH.
set -euo pipefail
umask 022
root=$(cd "$(dirname "$0")/.." && pwd)
parts=$root/scripts/bundle
# shellcheck source=scripts/bundle/common.sh
source "$parts/common.sh"

usage="Usage: $0 [OPTION]...
  --content FILE   SCAP content or a STIG zip, checked now and installed in scap/
  --file FILE      any other file for scap/, such as a tailoring, the CCI list or a licence
  --model NAME     a known model, pulled if it is not here; or a .gguf file
  --library FILE   a shared library that the appliance lacks, such as libstdc++.so.6
  --no-gpu         leave out the CUDA and Vulkan binaries
  -o ARCHIVE       ending in .tar.gz, or in .tar for no compression
The first four can be repeated."

contents=() files=() models=() libraries=() gpu=yes archive=
while (($# > 0)); do
  case $1 in
  --help) echo "$usage" && exit ;;
  --no-gpu) gpu=no && shift && continue ;;
  --content) contents+=("${2-}") ;;
  --file) files+=("${2-}") ;;
  --model) models+=("${2-}") ;;
  --library) libraries+=("${2-}") ;;
  -o) archive=${2-} ;;
  *) refuse "There is no option $1." "$usage" ;;
  esac
  [[ -n ${2-} ]] || refuse "$1 needs a value." "$usage"
  shift 2
done

node=$(node -p process.execPath)
version=$(node -p 'require(process.argv[1]).version' "$root/package.json")
name=stigwright-$version-linux-$(node -p process.arch)
archive=${archive:-$name.tar.gz}
[[ $archive == *.tar || $archive == *.tar.gz ]] || refuse "$archive is not a name for an archive." 'End it in .tar.gz or .tar.'
[[ -w $(dirname -- "$archive") ]] || refuse "Cannot write $archive." 'Name a file in a folder that you may write to.'
archive=$(realpath -- "$archive")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$archive.partial"' EXIT
bundle=$scratch/$name
program=$bundle/program
mkdir -p "$program"/{bin,runtime/bin} "$bundle"/{scap,models}

stigwright() { node "$root/dist/appliance/cli/main.js" "$@"; }

# Links the file $2 into the bundle's folder $1. tar follows the link, so nothing large is copied twice.
carry() {
  local link=$bundle/$1/${2##*/}
  [[ -f $2 && -r $2 ]] || refuse "There is no file $2 that you may read." 'Check the path.'
  [[ ${2##*/} != *[[:cntrl:]\\]* ]] || refuse "The name of $2 has a backslash or a control character." 'Rename it.'
  [[ ! -e $link ]] || refuse "Two files for $1 are named ${2##*/}." 'Rename one.'
  mkdir -p "$bundle/$1"
  ln -s "$(realpath -- "$2")" "$link"
}

add_runtime() {
  local library path shared='' licence prefix=${node%/bin/*}
  while read -r library _ path _; do
    # Node finds these by their place beside its own folder, as conda-forge's build does.
    if [[ $path == "$prefix"/bin/../lib/* ]]; then
      carry program/runtime/lib "$path"
    elif [[ ! $library =~ ^lib(c|m|dl|rt|pthread|atomic|gcc_s|stdc\+\+)\. ]]; then
      shared+=" $library"
    fi
  done < <(ldd "$node" | grep '=>')
  [[ -z $shared ]] || refuse "$node needs$shared, which the appliance may lack." "Put the Node.js project's own build, or conda-forge's, first in PATH."
  (cd "$root" && node -e 'new (require("better-sqlite3"))(":memory:")' 2>/dev/null) ||
    refuse "better-sqlite3 is not built for $node." 'Run scripts/setup.sh --no-lab with this Node first in PATH.'
  [[ $(node --version) != v20.* ]] || echo 'Warning: security fixes for Node 20 ended in April 2026. To bundle a later Node, put it first in PATH.' >&2
  ln -s "$node" "$program/runtime/bin/node"
  for licence in "$prefix"/{share/doc/nodejs,share/doc/node,.}/LICENSE; do
    [[ ! -f $licence ]] || { ln -s "$licence" "$program/runtime/LICENSE" && return; }
  done
  refuse "Node's LICENSE is not in $prefix." 'Copy it there from the archive that Node came in. A conda package has it in info/licenses.'
}

add_program() {
  npm pack --loglevel=error --pack-destination "$scratch" "$root" >/dev/null
  tar -xzf "$scratch"/*.tgz -C "$program" --strip-components 1 --no-same-owner
  install "$parts/launcher.sh" "$program/bin/stigwright"
  install "$parts/system-launcher.sh" "$program/bin/stigwright-system"
  install "$parts"/{common,uninstall}.sh "$program"
  install "$parts"/{install,check-host}.sh "$bundle"
  printf 'format=1\nversion=%s\nmachine=%s\ncommit=%s\n' "$version" "$(uname -m)" \
    "$(git -C "$root" describe --always --dirty 2>/dev/null || echo unknown)" >"$program/RELEASE"
}

add_runtime
for file in "${contents[@]}" "${files[@]}"; do carry scap "$file"; done
for file in "${libraries[@]}"; do carry program/lib "$file"; done
add_program
for file in "${contents[@]}"; do stigwright content inspect -- "$file" >/dev/null; done
for model in "${models[@]}"; do
  [[ $model == *.gguf ]] || model=$(stigwright model pull --json -- "$model" | node -p 'JSON.parse(fs.readFileSync(0)).path ?? ""')
  carry models "$model"
done
node "$parts/modules.js" "$program" "$gpu"

(cd "$bundle" && find -L . -type f -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum) >"$scratch/sums"
node "$parts/inventory.js" "$bundle" "$scratch/sums"
(cd "$bundle" && sha256sum sbom.cdx.json LICENSES.txt | cat "$scratch/sums" - >SHA256SUMS)

packing=()
[[ $archive == *.tar ]] || packing=(--gzip)
tar -cf "$archive.partial" "${packing[@]}" --dereference --hard-dereference --sort=name --owner=0 --group=0 \
  --mode=u=rwX,go=rX -C "$scratch" "$name"
mv "$archive.partial" "$archive"
cd "${archive%/*}/"
sha256sum -- "${archive##*/}" | tee "$archive.sha256"
echo "Wrote $archive, $(du -m "$archive" | cut -f 1) MiB, and its checksum beside it."
