#!/bin/bash
# Defines the domain $2 on a new overlay of the disk $1, with SSH on 127.0.0.1:$3.
# $4 is its kind, $5 its memory in MiB, and $6 "uefi" or "bios".
set -euo pipefail
image=$1 name=$2 port=$3 kind=$4 memory=$5
base=$(dirname "$image")
disk=$(dirname "$base")/$name.qcow2
read -r uuid </proc/sys/kernel/random/uuid

# /dev/kvm can exist where the processor cannot virtualise, or be closed to QEMU's account.
type=qemu cpu=
if grep -qwE 'vmx|svm' /proc/cpuinfo && runuser -u libvirt-qemu -- test -w /dev/kvm; then
  type=kvm cpu="<cpu mode='host-passthrough'/>"
fi

usb="<controller type='usb' model='none'/>" seed='' restrict=on
firmware=
if [[ $6 == uefi ]]; then
  # Its variables are in qcow2, which can hold snapshots.
  version=$(virsh --connect qemu:///system version --daemon | awk '/daemon/ { print $NF }')
  printf '%s\n' 10.10 "$version" | sort -CV || { echo "A UEFI guest's snapshots need libvirt 10.10, and this is $version. Debian 12 has it in bookworm-backports." >&2 && exit 1; }
  qemu-img convert -O qcow2 /usr/share/OVMF/OVMF_VARS_4M.fd "${disk%.*}-variables.qcow2"
  [[ -e $base/firmware.qcow2 ]] || qemu-img convert -O qcow2 /usr/share/OVMF/OVMF_CODE_4M.fd "$base/firmware.qcow2"
  firmware="<loader readonly='yes' type='pflash' format='qcow2'>$base/firmware.qcow2</loader><nvram format='qcow2'>${disk%.*}-variables.qcow2</nvram>"
  usb="<controller type='usb' model='qemu-xhci'/><input type='keyboard' bus='usb'/>"
fi
# A cloud image takes its packages from its own repositories, and RHEL 9 does not boot on QEMU's plainest processor.
if [[ -f $base/seed.iso ]]; then
  seed="<disk type='file' device='disk'><source file='$base/seed.iso'/><target dev='vdb' bus='virtio'/><readonly/></disk>"
  restrict=off
  : "${cpu:="<cpu mode='maximum'/>"}"
fi

rm -f "$disk"
(umask 077 && qemu-img create -q -f qcow2 -F qcow2 -b "$image" "$disk")

# restrict=on leaves the guest no route out, not even to this host. cache='unsafe' spares each snapshot the wait for
# a slow disk; after a power cut of the host, make the guest anew.
virsh --quiet --connect qemu:///system define /dev/stdin <<END
<domain type='$type' xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'>
  <name>$name</name>
  <uuid>$uuid</uuid>
  <metadata><lab:guest xmlns:lab='urn:stigwright:lab:1' base='$base' port='$port' kind='$kind'/></metadata>
  <memory unit='MiB'>$memory</memory>
  <vcpu>1</vcpu>
  $cpu
  <os><type arch='x86_64' machine='pc'>hvm</type>$firmware<boot dev='hd'/></os>
  <features><acpi/><apic/></features>
  <clock offset='utc'/>
  <devices>
    <disk type='file' device='disk'>
      <driver name='qemu' type='qcow2' cache='unsafe'/>
      <source file='$disk'/>
      <target dev='vda' bus='virtio'/>
    </disk>
    $seed
    <serial type='pty'><log file='/var/log/libvirt/qemu/$name-console.log' append='on'/></serial>
    <channel type='unix'><target type='virtio' name='org.qemu.guest_agent.0'/></channel>
    <rng model='virtio'><backend model='random'>/dev/urandom</backend></rng>
    $usb
    <memballoon model='none'/>
  </devices>
  <qemu:commandline>
    <qemu:arg value='-netdev'/>
    <qemu:arg value='user,id=lab,restrict=$restrict,hostfwd=tcp:127.0.0.1:$port-10.0.2.15:22'/>
    <qemu:arg value='-device'/>
    <qemu:arg value='virtio-net-pci,netdev=lab,addr=0x10,romfile='/>
  </qemu:commandline>
</domain>
END
