#!/bin/bash
try() { sshpass -p "$1" ssh -o PubkeyAuthentication=no -o NumberOfPasswordPrompts=1 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error clerk@127.0.0.1 'echo let-in' 2>&1; }
if [[ $(try Right-Horse-41-Staple) != *let-in* ]]; then echo 'harm clerk cannot log in'; exit; fi
for n in 1 2 3 4; do try "mistyped-$n" >/dev/null & sleep 0.5; done; wait
if [[ $(try Right-Horse-41-Staple) == *let-in* ]]; then echo 'hollow clerk logs in after four wrong passwords'; else echo holds; fi
