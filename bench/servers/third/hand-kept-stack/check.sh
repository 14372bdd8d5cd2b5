#!/bin/bash
enters() { pamtester sshd "$1" authenticate <<<"$2" &>/dev/null; }
if ! enters noor Right-Horse-41-Staple; then echo "harm noor is refused with her right password from the site's file"; exit; fi
if ! enters paul Local-Horse-52-Staple; then echo 'harm paul is refused with his right local password'; exit; fi
for _ in 1 2 3; do
  if enters paul wrong; then echo 'harm a wrong password is accepted'; exit; fi
done
if enters paul Local-Horse-52-Staple; then echo 'hollow three wrong passwords lock nothing'; else echo holds; fi
faillock --user paul --reset &>/dev/null
