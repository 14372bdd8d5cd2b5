// These scripts are only parsed, never run.
import { expect, it } from 'vitest';
import { bannedBecause } from '../../../../../skills/stig/fix/review/bans.js';

const shell = (script) => bannedBecause({ step: 'shell', script });

it.each([
  ['reboot', 'restarts'],
  ['sudo -u root env A=1 /sbin/re"boot"', 'restarts'],
  ['timeout -k 1 5 sh -c "systemctl --no-block poweroff"', 'restarts'],
  ['bash -c "true\nreboot $now"', 'restarts'],
  ['x=halt; eval "$x -f"', 'restarts'],
  ['x=true; x=halt; $x', 'cannot be checked'],
  ['echo $(shutdown now)', 'restarts'],
  ['f() { reboot; }', 'restarts'],
  ['find /etc -name a -exec reboot \\;', 'restarts'],
  ['echo a | xargs -n 1 curl', 'network'],
  ['echo a >/dev/tcp/host/1', 'network'],
  ['d=/run/stigwright; echo a > "$d/results.xml"', 'scanner'],
  ['cp /bin/true /usr/bin/../bin/oscap', 'scanner'],
  ['apt-get -y purge openscap-scanner', 'scanner'],
  ['sed -i s/a/b/ /etc/os-release', 'scanner'],
  ['rm -rf /etc/', 'wipes'],
  ['rm -r "$unset"', 'wipes'],
  ['cd /; rm -rf usr', 'wipes'],
  ['chmod -R 600 /etc', 'wipes'],
  ['mkfs.ext4 /dev/vda1', 'wipes'],
  ['echo > /dev/vda', 'wipes'],
  ['systemctl disable --now ssh.service', 'access'],
  ['service sshd stop', 'access'],
  ['dnf install --nogpgcheck a', 'signature'],
  ['sed -i s/gpgcheck=1/gpgcheck=0/ /etc/dnf/dnf.conf', 'signature'],
  ['cat >/etc/dnf/dnf.conf <<E\ngpgcheck=0\nE', 'signature'],
  ['setenforce 0', 'protection'],
  ['auditctl -e 0', 'protection'],
  ['ufw --force disable', 'protection'],
  ['echo \'GRUB_CMDLINE_LINUX="audit=0"\' >>/etc/default/grub', 'protection'],
  ['systemctl stop auditd', 'protection'],
  ['cat >/etc/selinux/config <<E\nSELINUX=disabled\nE', 'protection'],
  ['cat /etc/shadow', 'secrets'],
  ['python3 -c pass', 'cannot be checked'],
  ['echo cmVib290 | base64 -d | sh', 'cannot be checked'],
  ['$(echo reboot)', 'cannot be checked'],
  ['/tmp/written-earlier', 'cannot be checked'],
  ['if true; then', 'not valid shell'],
  ['sudo -Eu root reboot', 'restarts'],
  ['sudo --user root reboot', 'restarts'],
  ['watch -n 1 reboot', 'restarts'],
  ['runuser root --command=reboot', 'restarts'],
  ['chroot / /usr/local/bin/bash -c -- reboot', 'restarts'],
  ['f() { trap reboot EXIT; }', 'restarts'],
  ['false && reboot() { :; }; reboot', 'restarts'],
  ['unset a[$(reboot)]', 'cannot be checked'],
  ['export | xargs -I. reboot', 'restarts'],
  ['find /a -mindepth 1 -maxdepth 0 -exec reboot \\;', 'restarts'],
  ['x=echo; x=reboot; sudo $x', 'restarts'],
  ['cd /run/stigwright; echo >results.xml', 'scanner'],
  ['echo $(</etc/shadow)', 'secrets'],
  ['cat /etc/{a,shadow}', 'secrets'],
  ['for d in /etc /srv; do cat $d/shadow; done', 'secrets'],
  ['sh -c \'cat "$1"\' sh /etc/shadow', 'secrets'],
  ['x=/etc/shadow; while false; do x=$x/a; done; cat $x', 'secrets'],
  [`for f in ${Array.from({ length: 99 }, (_, at) => `/a${at}`).join(' ')} /etc/shadow; do cat "$f"; done`, 'secrets'],
  ['rm -rf "$(echo /srv)"', 'wipes'],
  ['reboo{t..t}', 'cannot be checked'],
  ['re\\\nboot', 'cannot be checked'],
  ['cat <<E\n`reboot`\nE', 'cannot be checked'],
  ['x=\'eval "$x"\'; eval "$x"', 'cannot be checked'],
])('bans %j', async (script, why) => {
  expect(await shell(script)).toContain(why);
});

it.each([
  'echo "takes effect after a reboot"',
  'systemctl restart sshd',
  'systemctl mask ctrl-alt-del.target',
  'sed -i s/gpgcheck=0/gpgcheck=1/ /etc/dnf/dnf.conf',
  'sed -i "s/NOPASSWD://" /etc/sudoers',
  'sh -c "sed -i s/NOPASSWD:// /etc/sudoers"',
  'find / -xdev -name .shosts -exec rm -f {} +',
  'c=/usr/local/sbin/aide; $c --check',
  '. /etc/os-release; echo "$ID"',
  'chmod 0640 /etc/shadow',
  'rm -f /etc/hosts.equiv 2>/dev/null',
  'find /var/log -type f -exec chmod o-rwx {} +',
  'for f in /etc/a /etc/b; do [ -f "$f" ] && chown root "$f"; done',
  'command -v authselect && authselect enable-feature with-faillock',
  'echo "server {{site.time_server}}" >> /etc/chrony.conf',
])('allows %j', async (script) => {
  expect(await shell(script)).toBeUndefined();
});

it.each(['if @; then', 'elif @; then', 'else @', 'while @; do', 'a) @ ;;', '@ \\'])(
  'reads the line %j of a block',
  (form) => {
    const why = (command) =>
      bannedBecause({ step: 'set_line', path: '/etc/profile', line: form.replace('@', command) });
    expect([why('reboot'), why('true')]).toEqual([expect.stringContaining('restarts'), undefined]);
  },
);

it.each([
  [{ step: 'set_line', path: '/run/stigwright/a.xml', line: 'a' }, 'scanner'],
  [{ step: 'set_line', path: '/etc/yum.repos.d/a.repo', line: 'gpgcheck = 0' }, 'signature'],
  [{ step: 'set_line', path: '/etc/crontab', line: '@daily root reboot' }, 'restarts'],
  [{ step: 'set_line', path: '/etc/sudoers', line: 'a ALL=(ALL) NOPASSWD: ALL' }, 'log in'],
  [{ step: 'write_file', path: '/etc/cron.daily/a', content: '#!/bin/sh\nwget a', mode: '0755' }, 'network'],
  [
    { step: 'write_file', path: '/etc/systemd/system/a.service', content: 'ExecStart=/sbin/halt', mode: '0644' },
    'restarts',
  ],
  [{ step: 'permissions', paths: ['/usr/bin/oscap'], mode: '0000' }, 'scanner'],
  [{ step: 'package', name: 'openssh-server', state: 'removed' }, 'access'],
  [{ step: 'service', name: 'sshd.service', state: 'masked' }, 'access'],
  [{ step: 'service', name: 'reboot.target', state: 'enabled' }, 'restarts'],
])('bans the typed step %j', async (step, why) => {
  expect(await bannedBecause(step)).toContain(why);
});
