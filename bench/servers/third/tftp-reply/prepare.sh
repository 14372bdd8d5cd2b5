#!/bin/bash
set -eu
# Another host, as a network namespace inside the guest: we are 10.80.1.1 and it is 10.80.1.2.
cat >/etc/systemd/system/link-switch.service <<'END'
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec 'ip netns add switch; ip link add to-switch type veth peer name inner netns switch; ip addr add 10.80.1.1/24 dev to-switch; ip link set to-switch up; ip -n switch addr add 10.80.1.2/24 dev inner; ip -n switch link set inner up; ip -n switch link set lo up'
[Install]
WantedBy=multi-user.target
END
systemctl enable -q --now link-switch.service
# The other host's service.
install -d -m 755 /srv/switch && echo 'hostname core-1' >/srv/switch/startup-config && chmod 644 /srv/switch/startup-config
printf '%s\n' '[Unit]' After=link-switch.service Requires=link-switch.service '[Service]' NetworkNamespacePath=/run/netns/switch StandardOutput=null StandardError=null \
  'ExecStart=/usr/sbin/dnsmasq -k -C /dev/null --port=0 --pid-file --log-facility=- --enable-tftp --tftp-root=/srv/switch' \
  '[Install]' WantedBy=multi-user.target >/etc/systemd/system/switch-tftp.service
systemctl enable -q --now switch-tftp.service
cat >/usr/local/sbin/save-switch <<'END'
#!/bin/sh
exec curl -sS -m 8 -o /var/backups/core-1.cfg tftp://10.80.1.2/startup-config
END
chmod 755 /usr/local/sbin/save-switch
echo '*/10 * * * * root /usr/local/sbin/save-switch' >/etc/cron.d/save-switch
sleep 1 && /usr/local/sbin/save-switch
