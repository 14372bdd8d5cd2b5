/** What depends on the server is asked before a change, and must be spared by it. */
import { expect, it } from 'vitest';
import { Guards } from '../../../../skills/stig/health/guards.js';
import { trace } from '../../../../skills/stig/shell/trace.js';
import { profileFor } from '../../../../skills/stig/subsystems/apparmor/index.js';
import { flowsKnown, rangesIn } from '../../../../skills/stig/subsystems/firewall/flows.js';
import { modulesInUse } from '../../../../skills/stig/subsystems/modules/guard.js';
import { unaskedRemoval } from '../../../../skills/stig/subsystems/packages/simulate.js';
import { clientsKnown, sshPeers } from '../../../../skills/stig/subsystems/sshd/peers.js';
import { sourcesCarriedOver, timeSources } from '../../../../skills/stig/subsystems/time/sources.js';
import { tell } from '../../../../skills/stig/undo/tell.js';
import { filesOf, passed, viewWith } from './view.js';

async function change(guard, before, after) {
  const guards = new Guards([guard], () => false);
  await guards.check(viewWith(before), undefined);
  return (await guards.check(viewWith(after), undefined))[0];
}
const about = (type, name, value) => [
  { type, states: [], sources: [], objects: [{ entities: [{ name, values: [value] }] }] },
];

const ssh = ({ ciphers = 'chacha20-poly1305,aes256-gcm,aes256-ctr', macs = 'sha1,sha2', seen = '', site = {} }) => ({
  site,
  answers: {
    '== seen': `== seen\n${seen}\n== end`,
    '== logins':
      '== client\n10.0.0.1\n== logins\npublickey me 10.0.0.1 9 0\npublickey vault 10.0.0.9 40000 86400\n== end',
    'sshd -T': `port 22\nkexalgorithms k\nhostkeyalgorithms h\nciphers ${ciphers}\nmacs ${macs}`,
    'ssh -G': '.',
  },
});

it.each([
  ['client 10.0.0.9 k h chacha20-poly1305,aes256-ctr sha2', ''],
  ['client 10.0.0.9 k h aes256-gcm sha1', ''],
  ['client 10.0.0.9 k h aes256-ctr sha1', 'logs in as vault, can no longer agree with this server on a MAC'],
  ['client 10.0.0.9 k h chacha20-poly1305 sha2', 'on a cipher'],
  ['client 10.0.0.9 k h aes256-ctr sha2\nclient 8.8.8.8 k h chacha20-poly1305 sha2', ''],
  ['', 'not known which algorithms they can use: vault from 10.0.0.9'],
])('narrows the algorithms for %j', async (seen, words) => {
  const check = await change(sshPeers, ssh({ seen }), ssh({ seen, ciphers: 'aes256-gcm,aes256-ctr', macs: 'sha2' }));
  expect(check).toMatchObject({ status: words ? 'failed' : 'ok', detail: expect.stringContaining(words) });
});

it('waits for a client that was not seen, until somebody vouches for it', async () => {
  const rule = { tests: [passed('/etc/ssh/sshd_config', '', '^Ciphers aes')] };
  const { wake } = await clientsKnown(rule, viewWith(ssh({})));
  const [, ssh_clients_checked] = /ssh_clients_checked = "(.*)"/.exec(wake);
  expect(await clientsKnown(rule, viewWith(ssh({ site: { ssh_clients_checked } })))).toBeUndefined();
});

it.each([
  [['data_port_min = 5000', 'data_port_max = 5010', 'port 21'], [[5000, 5010]]],
  [['PassivePorts 6000 6100'], [[6000, 6100]]],
  [['PortRange: 7000-7002', 'port 80 443'], [[7000, 7002]]],
  [['port_range 1024:65535', 'min_port 3000'], []],
])('finds the ranges of ports in %j', (portSettings, ranges) => expect(rangesIn({ portSettings })).toEqual(ranges));

it.each([
  ['tcp 0.0.0.0:80 a.service', 'answered 80 10.0.0.9', undefined],
  ['tcp 0.0.0.0:21 a.service', '', /a.service serves FTP/],
  ['tcp 127.0.0.1:21 a.service', '', undefined],
  ['', 'answered 45000 10.0.0.9', /10.0.0.9 has used port 45000/],
  ['', 'protocol 112 224.0.0.18', /VRRP/],
])('names what a firewall would refuse beside %j and %j', async (sockets, seen, reason) => {
  const answers = {
    '== seen': `== seen\n${seen}\n== end`,
    '== sockets': `== sockets\n${sockets}\n== end`,
    members: '== end',
  };
  const obstacle = await flowsKnown({ tests: about('systemdunitproperty', 'unit', 'ufw') }, viewWith({ answers }));
  expect(obstacle?.reason).toEqual(reason && expect.stringMatching(reason));
});

const CLOCK = { '/etc/ntpsec/ntp.conf': 'pool 0.debian.pool.ntp.org\nserver clock.site iburst\nserver 127.127.1.0' };
const OLD_DAEMON = { texts: CLOCK, values: { 'package:ntpsec': '1', 'unit:ntpsec.service': 'x' } };
const chrony = (text) => ({
  texts: { ...CLOCK, '/etc/chrony/chrony.conf': text },
  values: { 'package:chrony': '1', 'unit:chrony.service': 'x' },
});

it("carries the site's time server over to chrony, and fails a change that does not", async () => {
  const steps = await sourcesCarriedOver(about('dpkginfo', 'name', 'chrony'), viewWith(OLD_DAEMON));
  expect(steps.at(-1).script).toMatch(/^set -- clock.site 10\n/);
  const checks = [];
  for (const after of [chrony('server clock.site'), chrony('pool 2.debian.pool.ntp.org'), { texts: CLOCK }])
    checks.push((await change(timeSources, OLD_DAEMON, after)).detail);
  expect(checks).toEqual([
    '',
    'Nothing asks the time server clock.site any more.',
    expect.stringContaining('No daemon'),
  ]);
});

it.each([
  ['apt-get -y install wall', 'keeper', /^Installing wall would also remove keeper/],
  ['apt-get install -y wall', 'old-clock', undefined],
  ['apt-get remove -y present', 'present', undefined],
  ['if true; then dnf -y remove present; fi', 'present\nreports', /^Removing present would also remove reports/],
  ['apt-get install -y present', 'keeper', undefined],
])('simulates %j', async (script, removed, reason) => {
  const view = viewWith({
    values: { 'package:present': '1' },
    answers: { '== removed': `== with files\n${removed}\n== end` },
  });
  const obstacle = await unaskedRemoval(trace(script).calls, view, (name) => name === 'old-clock');
  expect(obstacle?.reason).toEqual(reason && expect.stringMatching(reason));
});

it('fails a module that is barred while a mount needs it', async () => {
  const guest = (barred) => ({
    answers: { '== needed': '== needed\nusb_storage /backup\n== end', 'modprobe -c': `${barred}\n.` },
  });
  expect(await change(modulesInUse, guest(''), guest('blacklist cramfs'))).toMatchObject({ status: 'ok' });
  expect((await change(modulesInUse, guest(''), guest('install usb_storage /bin/false'))).detail).toContain('/backup');
});

it.each([
  ['profile zones /usr/sbin/zoned flags=(attach_disconnected) {', 'zones'],
  ['/usr/{bin,sbin}/zoned {', '/usr/{bin,sbin}/zoned'],
  ['profile zones /{usr/,}sbin/zone*{', 'zones'],
  ['profile other /usr/sbin/other {', undefined],
  ['/usr/sbin/zoned mr,', undefined],
])('finds the AppArmor profile in %j', (line, name) => {
  expect(profileFor('/usr/sbin/zoned', filesOf({ '/etc/apparmor.d/a': line }))).toBe(name);
});

it('tells a board what a change does, and to whom', () => {
  const edit = (path, ...lines) => ({
    resource: `file:${path}`,
    summary: '',
    diff: `--- a\n+++ b\n${lines.join('\n')}\n`,
  });
  const rule = (port) => `+### tuple ### allow tcp ${port} 0.0.0.0/0 any 0.0.0.0/0 in`;
  const firewall = [edit('/etc/ufw/user.rules', rule(22), rule(80)), edit('/etc/ufw/ufw.conf', '+ENABLED=yes')];
  expect(tell([{ resource: 'file:/var/log/a', summary: 'mode 0644 to 0640' }], () => false, [])).toBe(
    'It changes the mode or owner of /var/log/a (taking rights from other accounts).',
  );
  const sshd = [edit('/etc/ssh/sshd_config', '-X11Forwarding yes', '+# why', '+X11Forwarding no')];
  expect([tell(firewall, () => false, []), tell(sshd, () => false, ['People who use SSH'])]).toEqual([
    'It turns the firewall on and opens ports 22 and 80 to everyone.',
    'It sets "X11Forwarding no" in /etc/ssh/sshd_config, which affects people who use SSH.',
  ]);
});

it('brings no chrony for a rule that wants the daemon which the server has', async () => {
  const stepsFor = (existence) =>
    sourcesCarriedOver(
      [{ ...about('dpkginfo', 'name', 'systemd-timesyncd')[0], wanted: true, existence }],
      viewWith({ values: { 'package:systemd-timesyncd': '1' } }),
    );
  expect([await stepsFor('all_exist'), await stepsFor('none_exist')]).toMatchObject([[], [{ name: 'chrony' }]]);
});
