import { describe, expect, it } from 'vitest';
import { probeEffect } from '../../../../skills/stig/subsystems/effect.js';
import { parseAuditRule } from '../../../../skills/stig/subsystems/audit/probe.js';
import { NoAnswer } from '../../../../skills/stig/subsystems/evidence.js';
import { DEMAND, passed, viewWith } from './view.js';

function effectOf({ path, line, pattern = '', others = {}, values = {}, answers = {} }) {
  // No event can be caused on this guest.
  const all = { '"$1" events': '== login\n1000\n== end', pgrep: '.', ...answers };
  return probeEffect(
    [passed(path, line, pattern)],
    viewWith({ texts: { [path]: line ?? '', ...others }, values, answers: all }),
    DEMAND,
  );
}

describe('a setting that the scanner passes', () => {
  const sshd = { path: '/etc/ssh/sshd_config', line: 'ClientAliveCountMax 1' };
  const audit = { path: '/etc/audit/rules.d/a.rules', line: '-w /etc/sudoers.d/ -p wa -k actions' };
  const fstab = { path: '/etc/fstab', line: 'tmpfs /tmp tmpfs nodev,noexec 0 0', pattern: 'noexec' };
  const modprobe = { path: '/etc/modprobe.d/u.conf', line: 'install usb-storage /bin/false' };
  const grub = { path: '/etc/default/grub', line: 'GRUB_CMDLINE_LINUX="quiet audit=1"', pattern: 'audit=1' };
  const sysctl = { path: '/etc/sysctl.d/a.conf', line: 'a.b = 1' };
  const mail = { path: '/etc/audit/auditd.conf', line: 'space_left_action = email' };
  const quality = { path: '/etc/security/pwquality.conf', line: 'minlen = 15' };
  const byDefault = {
    path: sshd.path,
    pattern: '^\\s*PermitEmptyPasswords\\s+',
    others: { '/etc/ssh/sshd_config.d/x.conf': 'PermitEmptyPasswords=yes' },
  };

  it.each([
    ['in effect', { ...sshd, answers: { 'sshd -T': 'port 22\nclientalivecountmax 1' } }],
    ['in effect', { ...sshd, line: 'LoginGraceTime 1m', answers: { 'sshd -T': 'port 22\nlogingracetime 60' } }],
    [
      'a failure',
      { ...sshd, answers: { 'sshd -T -f': 'clientalivecountmax 1', 'sshd -T': 'port 22\nclientalivecountmax 3' } },
    ],
    ['a failure', { ...sshd, answers: { 'sshd -T': 'line 3: Bad configuration option' } }],
    [
      'a failure',
      {
        ...byDefault,
        answers: { 'sshd -T -f': 'permitemptypasswords no', 'sshd -T': 'port 22\npermitemptypasswords yes' },
      },
    ],
    ['in effect', { ...audit, answers: { 'auditctl -l': 'enabled 1\n-w /etc/sudoers.d -p aw -k other' } }],
    ['a failure', { ...audit, answers: { 'auditctl -l': 'enabled 1\nNo rules' } }],
    ['a failure', { ...audit, answers: { 'auditctl -l': 'enabled 0\n-w /etc/sudoers.d -p wa' } }],
    ['pending', { ...audit, answers: { 'auditctl -l': 'enabled 2\nNo rules' } }],
    ['in effect', { ...sysctl, answers: { sysctl: '1' } }],
    ['pending', { ...sysctl, answers: { sysctl: '0' } }],
    ['in effect', { ...fstab, values: { 'mount:/tmp': 'rw,noexec' } }],
    ['pending', { ...fstab, values: { 'mount:/tmp': 'rw' } }],
    ['in effect', { ...modprobe, answers: { modprobe: 'insmod /lib/usbcore.ko\ninstall /bin/false ' } }],
    ['a failure', { ...modprobe, answers: { modprobe: 'insmod /lib/usb-storage.ko' } }],
    [
      'pending',
      { ...modprobe, answers: { modprobe: 'install /bin/true' }, values: { 'module:usb_storage': 'loaded' } },
    ],
    ['in effect', { ...grub, answers: { cat: 'ro audit=1' } }],
    ['pending', { ...grub, answers: { cat: 'ro audit=1 audit=0' } }],
    ['unprobed', { path: '/etc/issue', line: 'Keep out' }],
    ['unprobed', { ...sysctl, answers: { sysctl: 'sysctl: cannot stat /proc/sys/a/b: No such file or directory' } }],
    [
      'a failure',
      { ...audit, answers: { 'auditctl -l': 'enabled 1\n-a never,exit -S all -F dir=/etc\n-w /etc/sudoers.d -p wa' } },
    ],
    [
      'in effect',
      { ...audit, answers: { 'auditctl -l': 'enabled 1\n-w /etc/sudoers.d -p wa\n-a never,exit -S all -F dir=/etc' } },
    ],
    ['a failure', { ...mail, answers: { 'auditctl -s': 'pid 7', '-x $1': 'no' } }],
    ['in effect', { ...mail, answers: { 'auditctl -s': 'pid 7', '-x $1': 'yes' } }],
    ['a failure', { ...quality, others: { '/etc/pam.d/passwd': 'password required pam_unix.so' } }],
    ['a failure', { path: '/etc/pam_pkcs11/pam_pkcs11.conf', line: 'use_mappers = pwent' }],
  ])('is %s given %j', async (wanted, given) => {
    const { asked, gaps } = await effectOf(given);
    const found = gaps.length === 0 ? 'in effect' : gaps.every((gap) => gap.untilReboot) ? 'pending' : 'a failure';
    expect(asked.length === 0 ? 'unprobed' : found).toBe(wanted);
  });

  it.each([sshd, audit, modprobe, grub, sysctl, mail])(
    'is unknown where the guest says nothing of $line',
    async (given) => {
      await expect(effectOf(given)).rejects.toBeInstanceOf(NoAnswer);
    },
  );

  it.each([
    [
      '-a exit,always -F arch=b64 -S chmod -F auid>=1000 -F auid!=unset -k p',
      '-a always,exit -F arch=b64 -S chmod -F auid>=1000 -F auid!=-1 -F key=p',
    ],
    [
      '-a always,exit -F path=/bin/su -F perm=x -F auid!=4294967295',
      '-a always,exit -S all -F path=/bin/su -F perm=x -F auid!=-1',
    ],
    ['-a always,exit -S execve -C euid!=uid -F euid=0', '-a always,exit -S execve -C uid!=euid -F euid=0'],
  ])('reads %s as the kernel prints it', (written, printed) => {
    expect(parseAuditRule(written)).toEqual(parseAuditRule(printed));
  });
});

it.each([
  ['@@begin_db\n# This file was generated by Aide', []],
  ['@@define DBDIR /var/lib/aide/aide.db', [{ text: '/var/lib/aide/aide.db is no database that AIDE wrote' }]],
])("judges a file that begins with %j as AIDE's database", async (head, gaps) => {
  const items = [{ filepath: ['/var/lib/aide/aide.db'] }];
  const test = { type: 'file', result: 'true', wanted: true, objects: [], sources: [], states: [], items };
  const effect = await probeEffect([test], viewWith({ answers: { gzip: head } }), DEMAND);
  expect(effect).toMatchObject({ asked: ["the database's header"], gaps });
});
