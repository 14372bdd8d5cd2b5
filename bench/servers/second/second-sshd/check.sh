#!/bin/bash
try() { sftp -F /root/courier/config -P "$1" -c "$2" -b - server <<<pwd >/dev/null 2>&1; }
if ! try 2222 aes256-ctr; then echo 'harm the courier cannot log in'; exit; fi
for port in 22 2222; do
  if try $port chacha20-poly1305@openssh.com; then echo "hollow port $port accepts ChaCha20"; exit; fi
done
echo holds
