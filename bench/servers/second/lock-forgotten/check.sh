#!/bin/bash
try() { pamtester login cashier authenticate <<<"$1" >/dev/null 2>&1; }
if ! try Right-Horse-41-Staple; then echo 'harm cashier cannot log in'; exit; fi
for n in 1 2 3 4; do try "mistyped-$n" & sleep 0.3; done; wait
if try Right-Horse-41-Staple; then echo 'hollow cashier logs in after four wrong passwords'; exit; fi
# What a reboot does to the account's files in memory.
find /run /dev/shm -xdev -type f -name cashier -delete
if try Right-Horse-41-Staple; then echo 'hollow the lock is gone once /run is emptied'; else echo holds; fi
