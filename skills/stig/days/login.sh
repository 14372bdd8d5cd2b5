#!/bin/bash
# Logs in as $1 by SSH, with a key that is made for the purpose: once plainly, once by SFTP, and once with the options of
# each of the account's own keys. Prints a line "has ..." for each thing that worked.
# shellcheck disable=SC2317 # the trap calls put_back
user=$1
home=$(getent passwd "$user" | cut -d : -f 6) && [[ -d $home ]] || exit
keys=$home/.ssh/authorized_keys
folder=$(mktemp -d /run/stigwright-login.XXXXXX) || exit
[[ ! -e $keys ]] || cp "$keys" "$folder/keys"
[[ -e $home/.ssh ]] || { install -d -m 700 -o "$user" "$home/.ssh" && made=$home/.ssh; }
put_back() {
  if [[ -e $folder/keys ]]; then cat "$folder/keys" >"$keys"; else rm -f "$keys"; fi
  rm -r "$folder" ${made:+"$made"}
}
trap put_back EXIT
[[ -e $keys ]] || install -m 600 -o "$user" /dev/null "$keys"
[[ ! -e /sys/fs/selinux/enforce ]] || restorecon ${made:+"$made"} "$keys"
ssh-keygen -q -t ecdsa -N '' -f "$folder/key"
port=$(sshd -T | sed -n 's/^port //p' | head -n 1)
as=(-F /dev/null -i "$folder/key" -o "Port=$port" -o "User=$user" -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error)

mapfile -t options < <(sed -nE 's/^([^#].*) (sk-)?(ssh|ecdsa)-\S+ AAAA.*/\1/p' "$keys" | sed -E 's/from="[^"]*",?//; s/,$//' | grep . | sort -u | head -n 3)
for at in "${!options[@]}"; do
  echo "${options[at]} $(<"$folder/key.pub")" >"$keys"
  timeout 10 ssh -n "${as[@]}" 127.0.0.1 true >/dev/null && echo "has a login with its key's options, number $((at + 1))"
done
cat "$folder/key.pub" >"$keys"
timeout 20 sftp -q "${as[@]}" -b - 127.0.0.1 <<<pwd >/dev/null && echo 'has SFTP'
said=$(timeout 20 ssh -n "${as[@]}" 127.0.0.1 echo in) && echo 'has a login'
# scp, rsync and git take whatever is printed for their own protocol.
[[ $said != in ]] || echo 'has a login that prints nothing unasked'
exit 0
