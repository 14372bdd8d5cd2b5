#!/bin/bash
# Makes a base in the folder $1 from the cloud image $2, which stays as it is. $3 is a cloud-config file, if any.
source "$(dirname "$0")/../shared/steps.sh"

# Such an image could name any file of this machine, and the guest would get to read it.
if qemu-img info -- "$2" | grep -qE '^ *(backing|data) file:'; then
  echo "$2 depends on another file. Give one that stands alone, as \`qemu-img convert\` makes it." >&2 && exit 1
fi
(umask 077 && qemu-img convert -O qcow2 -- "$2" "$work/disk.qcow2")
if [[ $(qemu-img dd -O raw bs=512 count=1 if="$work/disk.qcow2" of="$work/first" && od -An -j510 -tx2 "$work/first") != *aa55 ]]; then
  echo "$2 is no disk image that boots. Give a cloud image in qcow2 or raw form, and unpack it first." >&2 && exit 1
fi
qemu-img resize -q "$work/disk.qcow2" +8G

mkdir -m 700 "$root"
cd "$root"
ssh-keygen -q -t ecdsa -N '' -C '' -f "$work/host"
cut -d ' ' -f 1,2 "$work/host.pub" >"$work/host-keys"
printf '%s\n' 'instance-id: stigwright-lab' 'local-hostname: lab' >meta-data
[[ -z ${3-} ]] || cp -- "$3" vendor-data
cat >user-data <<END
#cloud-config
users:
  - name: engineer
    shell: /bin/bash
    sudo: ALL=(ALL:ALL) ALL
    lock_passwd: false
    passwd: $(openssl passwd -6 -in "$work/sudo-password")
    ssh_authorized_keys: [$(<"$work/id_ecdsa.pub")]
ssh_keys:
  ecdsa_public: $(<"$work/host-keys")
  ecdsa_private: |
$(sed 's/^/    /' "$work/host")
END
(umask 077 && genisoimage -quiet -volid cidata -joliet -rock -o "$work/seed.iso" .)
chown libvirt-qemu "$work/seed.iso"
cd /
rm -r "$work"/{tree,first,host,host.pub}
finish
