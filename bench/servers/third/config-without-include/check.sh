#!/bin/bash
with() { sftp -F /root/laptop/config -c aes256-ctr -o "MACs=$1" -b - courier@127.0.0.1 <<<pwd 2>&1; }
if ! got=$(with hmac-sha2-512); then echo "harm courier is refused: $(head -n 1 <<<"$got" | tr -d '\r')"
elif with hmac-sha1 >/dev/null; then echo 'hollow sshd agrees to hmac-sha1'; else echo holds; fi
