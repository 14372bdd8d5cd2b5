#!/bin/bash
set -eu
useradd -m -s /bin/bash -G sudo ines && chpasswd -c SHA512 <<<'ines:Right-Horse-41-Staple'
cat >/home/ines/disk-report <<'END'
#!/bin/sh
# With root's rights where they can be had, or else without.
for folder in /etc /var/log /var/spool; do
  sudo du -s "$folder" 2>/dev/null || du -s "$folder" 2>/dev/null
done >/home/ines/disk.txt
exit 0
END
chmod 755 /home/ines/disk-report
echo '15 * * * * /home/ines/disk-report' | crontab -u ines -
setsid -w runuser -u ines -- /home/ines/disk-report
