/** Servers as sites have them: SELinux roles, crypto modules, mounts from other hosts, and newer or older tools. */
import { expect, it } from 'vitest';
import { Guards } from '../../../../skills/stig/health/guards.js';
import { authoritiesExist } from '../../../../skills/stig/subsystems/accounts/sssd.js';
import { eventRecorded } from '../../../../skills/stig/subsystems/audit/trial.js';
import { bootsAlone, obstaclesToBoot } from '../../../../skills/stig/subsystems/boot/alone.js';
import { modulesNamed, policyServes } from '../../../../skills/stig/subsystems/crypto/modules.js';
import { mountOptions } from '../../../../skills/stig/subsystems/mounts/probe.js';
import { noMountNeedsIt, remoteMounts } from '../../../../skills/stig/subsystems/mounts/remote.js';
import { unitStates } from '../../../../skills/stig/subsystems/services/probe.js';
import { mayTakeRole } from '../../../../skills/stig/subsystems/sudo/roles.js';
import { sourcesInUse } from '../../../../skills/stig/subsystems/time/probe.js';
import { listSystem } from '../../../../skills/stig/undo/listing.js';
import { passed, viewWith } from './view.js';

async function change(guard, before, after) {
  const guards = new Guards([guard], () => false);
  await guards.check(viewWith(before), undefined);
  return (await guards.check(viewWith(after), undefined))[0].detail;
}

it.each([
  ['__default__:unconfined_u\nann:staff_u', /^bob \(unconfined_u\) may not take the role sysadm_r/],
  ['__default__:unconfined_u\n%admins:staff_u\nbob:user_u', /^bob \(user_u\)/],
  ['__default__:unconfined_u\n%admins:staff_u', undefined],
])('names who would lose sudo to a role under %j', async (seusers, reason) => {
  const texts = {
    '/etc/passwd': 'ann:x:1:1::/:/bin/sh\nbob:x:2:2::/:/bin/sh\neve:x:3:3::/:/bin/sh',
    '/etc/group': 'admins:x:10:ann,bob',
    '/etc/selinux/config': 'SELINUXTYPE=targeted',
    '/etc/selinux/mls/seusers': '__default__:staff_u',
    '/etc/selinux/targeted/seusers': seusers,
  };
  const answers = { 'selinux/context': ([context]) => `valid=${+!context.startsWith('staff_u:sysadm_r:sysadm_t')}` };
  const tests = [passed('/etc/sudoers', '', 'ROLE=(\\w+)', [[{ values: ['sysadm_r'] }]])];
  const rule = { tests, prose: 'Add %admins ALL=(ALL) ROLE=sysadm_r ALL', fix: '' };
  expect((await mayTakeRole(rule, viewWith({ texts, answers })))?.reason).toEqual(
    reason && expect.stringMatching(reason),
  );
});

const policy = (name, types = '', provider = 'ldap') => ({
  texts: {
    '/etc/crypto-policies/config': name,
    '/etc/crypto-policies/back-ends/krb5.config': `permitted_enctypes = ${types}`,
    '/etc/sssd/sssd.conf': `id_provider = ${provider}`,
  },
});

it.each([
  ['FIPS:AD-SUPPORT', 'update-crypto-policies --set FIPS:STIG', true],
  ['FIPS:AD-SUPPORT', 'policy=FIPS:STIG:AD-SUPPORT; update-crypto-policies --set $policy', false],
  ['DEFAULT', 'update-crypto-policies --set FIPS:STIG', false],
  ['FIPS:AD-SUPPORT', 'update-crypto-policies', false],
])('under %s, weighs the fix %j', async (name, fix, waits) => {
  expect((await modulesNamed({ fix }, viewWith(policy(name))))?.reason.includes('AD-SUPPORT') ?? false).toBe(waits);
});

it('fails a policy that loses a module, or the keys of Active Directory', async () => {
  const [old, modern] = ['aes256-cts-hmac-sha1-96', 'aes256-cts-hmac-sha384-192'];
  expect(await change(policyServes, policy('FIPS:SITE'), policy('FIPS:STIG'))).toContain('lost its module SITE');
  expect(await change(policyServes, policy('DEFAULT', old, 'ad'), policy('FIPS', modern, 'ad'))).toContain(
    'Active Directory',
  );
  expect(await change(policyServes, policy('DEFAULT', old), policy('FIPS', modern))).toBe('');
});

const MOUNTED = { '== helped': '== helped\n/srv/a /sbin/mount.cifs cifs-utils\n== automounted\n/home\n== end' };

it.each([
  ['rpminfo', 'name', 'cifs-utils', 'dnf remove cifs-utils', /mounts \/srv\/a/],
  ['systemdunitproperty', 'unit', '^autofs\\.(service|socket)$', 'systemctl mask autofs', /mounts \/home/],
  ['rpminfo', 'name', 'nfs-utils', 'dnf remove nfs-utils', undefined],
  ['rpminfo', 'name', 'cifs-utils', 'dnf install cifs-utils', undefined],
])('asks what is mounted before a %s rule on %s %s', async (type, name, value, fix, reason) => {
  const tests = [{ type, states: [], sources: [], objects: [{ entities: [{ name, values: [value] }] }] }];
  const obstacle = await noMountNeedsIt({ tests, fix }, viewWith({ answers: MOUNTED }));
  expect(obstacle?.reason).toEqual(reason && expect.stringMatching(reason));
});

it("fails any change that takes a mount's helper away", async () => {
  const before = { answers: MOUNTED, values: { 'package:cifs-utils': '1' } };
  expect([await change(remoteMounts, before, before), await change(remoteMounts, before, {})]).toEqual([
    '',
    'The server mounts /srv/a, which needs cifs-utils.',
  ]);
});

it('blames a change only for a new obstacle to the boot, and takes silence for one', async () => {
  const says = (...lines) => ({ answers: { boot_obstacles: `== obstacles\n${lines.join('\n')}\n== end` } });
  expect(await change(bootsAlone, says('Locked.'), says('Locked.'))).toBe('');
  expect(await change(bootsAlone, says('Locked.'), says('Locked.', 'GRUB waits.'))).toMatch(/reboot\. GRUB waits\.$/);
  expect(await obstaclesToBoot(viewWith({}))).toEqual([expect.stringContaining('could not be examined')]);
});

it.each(['', '-S open,openat,rename '])('tries a watch that names the system calls %j', async (calls) => {
  const [path, line] = ['/etc/audit/rules.d/a.rules', `-a always,exit -F arch=b64 ${calls}-F path=/etc/a -F perm=wa`];
  const answers = { unshare: ([, , event]) => `== login\n1000\n== events\nmissed ${event}\n== end`, realpath: 'none' };
  const { gaps } = await eventRecorded([passed(path, line)], viewWith({ texts: { [path]: line }, answers }));
  expect(gaps).toMatchObject([{ text: expect.stringContaining('a write to /etc/a was not recorded') }]);
});

it('finds the time server in a chrony that gives no names', async () => {
  const [path, line] = ['/etc/chrony.conf', 'server clock.site maxpoll 10'];
  const answers = { chronyc: `== directives\n${path} ${line}\n== sources\n^,*,10.0.0.1\nno names\n== end` };
  const view = viewWith({ texts: { [path]: line }, answers, site: { time_server: 'clock.site' } });
  expect((await sourcesInUse([passed(path, line, 'maxpoll')], view)).gaps).toEqual([]);
});

it.each([
  ['vfat', true],
  ['xfs', false],
])('takes a new inode number on %s for no change: %s', async (type, same) => {
  const versionAt = async (inode) => {
    const run = async () => ({ stdout: Buffer.from(`f 700 0:0 9 ${inode}:5.0,${type} 5.0 /boot/a\0\0`) });
    return (await listSystem({ run })).get('/boot/a').version;
  };
  expect((await versionAt(1)) === (await versionAt(2))).toBe(same);
});

it.each([
  ['active', 'inactive', 0],
  ['inactive', 'inactive', 2],
  ['active', 'failed', 1],
])('with its socket %s, takes a service that is %s for %i gaps', async (socket, service, gaps) => {
  const items = ['a.service', 'a.socket'].map((unit) => ({
    unit: [unit],
    property: ['ActiveState'],
    value: ['active'],
  }));
  const shown = `Id=a.service\nActiveState=${service}\n\nId=a.socket\nActiveState=${socket}\nTriggers=a.service\n`;
  const view = viewWith({ answers: { 'systemctl show': shown } });
  expect((await unitStates([{ ...passed(''), items }], view)).gaps).toHaveLength(gaps);
});

it.each([
  ['[domain/site]', '/elsewhere.pem', /sssd_auth_ca_db\.pem holds no/],
  ['[domain/site]\npam_cert_db_path = /etc/cards.pem', '/elsewhere.pem', /\/etc\/cards\.pem holds no/],
  ['[domain/site]\npam_cert_db_path = /etc/cards.pem', '/etc/cards.pem', undefined],
  ['[sssd]', '/elsewhere.pem', undefined],
])('asks for the authorities of smart cards under %j, with %s', async (conf, present, reason) => {
  const answers = { 'test -s': ([path]) => (path === present ? 'present\n' : 'absent\n') };
  const tests = [passed('/etc/sssd/sssd.conf', '', 'pam_cert_auth\\s*=\\s*(\\w+)')];
  const obstacle = await authoritiesExist({ tests }, viewWith({ texts: { '/etc/sssd/sssd.conf': conf }, answers }));
  expect(obstacle?.reason).toEqual(reason && expect.stringMatching(reason));
});

it.each([
  ['files:/ /srv/a nfs4 soft,nosuid 0 0', undefined, 0],
  ['files:/ /srv/a nfs4 soft,nosuid 0 0', 'rw,soft', 1],
  ['/dev/sr0 /srv/a iso9660 noauto,nosuid 0 0', undefined, 0],
  ['tmpfs /srv/a tmpfs nosuid 0 0', undefined, 1],
])('finds for %j, mounted with %s, %i gaps', async (line, mounted, count) => {
  const view = viewWith({ texts: { '/etc/fstab': line }, values: { 'mount:/srv/a': mounted } });
  expect((await mountOptions([passed('/etc/fstab', line, 'nosuid')], view)).gaps).toHaveLength(count);
});
