#!/bin/bash
cd /root/git/work || exit
git commit -q --allow-empty -m next
if ! got=$(git push -q server:site.git main 2>&1); then echo "harm a push is refused: $(head -n 1 <<<"$got")"
elif sshd -T | grep -qx 'permituserenvironment no'; then echo holds; else echo 'hollow keys may still set variables'; fi
