#!/bin/bash
# A stand-in for update-crypto-policies. It links the back ends to a ready-made policy. Of its modules, it follows whole lists
# for SSH, and SHA-1 for Kerberos.
set -eu
cd /etc/crypto-policies
case ${1-} in
--show) exec cat config ;;
--is-applied)
  if cmp -s config state/current && [[ ! config -nt state/current ]]; then echo 'The configured policy is applied' && exit; fi
  echo 'The configured policy is NOT applied' && exit 1
  ;;
--set) policy=$2 ;;
'' | --check) policy=$(<config) ;;
*) echo "update-crypto-policies: this stand-in does not know $1" >&2 && exit 1 ;;
esac
IFS=: read -ra names <<<"$policy"
shipped=/usr/share/crypto-policies
[[ -d $shipped/${names[0]} ]] || { echo "Unknown policy \`${names[0]}\`" >&2 && exit 1; }
edits=''
for name in "${names[@]:1}"; do
  module=policies/modules/$name.pmod
  [[ -f $module ]] || module=$shipped/$module
  [[ -f $module ]] || { echo "Unknown policy \`$name\`: file \`$name.pmod\` not found" >&2 && exit 1; }
  while IFS='= ' read -r key list || [[ $key ]]; do
    list=$(tr 'A-Z ' a-z, <<<"$list")
    case ${key,,} in
    cipher@ssh) edits+="s/^Ciphers .*/Ciphers $(sed 's/aes-/aes/g; s/gcm/&@openssh.com/g' <<<"$list")/;" ;;
    mac@ssh) edits+="s/^MACs .*/MACs ${list//,/-etm@openssh.com,}-etm@openssh.com,$list/;" ;;
    mac@kerberos) edits+='s/^permitted_enctypes.*/& aes256-cts-hmac-sha1-96/;' ;;
    esac
  done <"$module"
done
for file in "$shipped/${names[0]}"/*.txt; do
  end=back-ends/$(basename "$file" .txt).config
  if [[ ${1-} == --check ]]; then
    sed "$edits" "$file" | cmp -s - "$end" || { echo 'The configured policy does NOT match the generated policy' && exit 1; }
  elif ((${#names[@]} == 1)); then ln -sf "$file" "$end"; else rm -f "$end" && sed "$edits" "$file" >"$end"; fi
done
[[ ${1-} != --check ]] || { echo 'The configured policy matches the generated policy' && exit; }
echo "$policy" >config
echo "$policy" >state/current
echo "Setting system policy to $policy"
systemctl try-restart sshd.service 2>/dev/null || true
