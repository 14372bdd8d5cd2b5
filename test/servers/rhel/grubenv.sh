#!/bin/bash
# As on RHEL 8, the kernel's arguments are in grubenv. The check reads the entries alone, so the fix is taken back.
# rule: grub2_pti_argument WAITING_FOR_OPERATOR
# reverted: undo
prepare() {
  grub2-editenv /boot/grub2/grubenv set "kernelopts=$(sed -n 's/^options //p' /boot/loader/entries/*.conf | head -n 1)"
  # shellcheck disable=SC2016 # GRUB expands it
  sed -i 's/^options .*/options $kernelopts/' /boot/loader/entries/*.conf
}
check() { ! grep -s pti=on /boot/grub2/grubenv /proc/cmdline; }
