import { expect, it } from 'vitest';
import { Guards } from '../../../../skills/stig/health/guards.js';
import { accountsInUse } from '../../../../skills/stig/subsystems/accounts/guard.js';
import { fileAttributes } from '../../../../skills/stig/subsystems/files/attributes.js';
import { runningServices } from '../../../../skills/stig/subsystems/services/guard.js';
import { sshAccess } from '../../../../skills/stig/subsystems/sshd/guard.js';
import { sudoRights } from '../../../../skills/stig/subsystems/sudo/guard.js';
import { viewWith } from '../subsystems/view.js';

/** The guard's check of the second guest, having learnt the first. */
async function change(guard, before, after, touched = undefined) {
  const guards = new Guards([guard], (name) => name === 'kdump.service');
  await guards.check(viewWith(before), undefined);
  return (await guards.check(viewWith(after), touched))[0];
}

const unit = (changes) =>
  Object.entries({
    Id: 'app.service',
    ActiveState: 'active',
    SubState: 'running',
    UnitFileState: 'enabled',
    ...changes,
  })
    .map((pair) => pair.join('='))
    .join('\n');
const withUnit = (changes = {}) => ({
  answers: { 'systemctl show': unit(changes), 'list-units': '== failed\n== end' },
});

it.each([
  [{}, 'ok', ''],
  [{ ActiveState: 'failed' }, 'failed', 'has failed'],
  [{ ActiveState: 'activating', SubState: 'auto-restart' }, 'failed', 'keeps restarting'],
  [{ NRestarts: 9 }, 'failed', 'keeps restarting'],
  [{ UnitFileState: 'disabled' }, 'failed', 'no longer start at boot'],
  [{ ActiveState: 'inactive' }, 'failed', 'has stopped'],
])('finds a service that is now %j %s', async (now, status, words) => {
  expect(await change(runningServices, withUnit(), withUnit(now))).toMatchObject({
    status,
    detail: expect.stringContaining(words),
  });
});

it('fails a step of the boot that used to succeed, though nobody enabled it', async () => {
  const step = { SubState: 'exited', UnitFileState: 'static' };
  const after = (ActiveState) => change(runningServices, withUnit(step), withUnit({ ...step, ActiveState }));
  expect([(await after('failed')).status, (await after('inactive')).status]).toEqual(['failed', 'ok']);
});

it('lets a service stop that the profile wants off', async () => {
  const kdump = { Id: 'kdump.service' };
  expect(await change(runningServices, withUnit(kdump), withUnit({ ...kdump, ActiveState: 'inactive' }))).toMatchObject(
    { status: 'ok' },
  );
});

it('fails a guard that gets no answer, and only warns where it never had one', async () => {
  const checks = [await change(runningServices, withUnit(), {}), await change(runningServices, {}, withUnit())];
  expect(checks.map(({ status }) => status)).toEqual(['failed', 'warning']);
});

const people = (shadow = 'ann:$6$x:20000:0:99999:7:::\nbob:!:20000:0:99999:7:::') => ({
  '/etc/passwd': 'ann:x:1001:1001::/home/ann:/bin/bash\nbob:x:1002:1002::/home/bob:/bin/bash',
  '/etc/shadow': shadow,
  '/home/bob/.ssh/authorized_keys': 'ssh-ed25519 AAAAC3 bob',
});
const noJobs = { 'systemctl show': unit({}), 'head -c 65536': '== end', '== logins': '== end' };

const listing = (tag) =>
  tag === undefined ? 'not allowed' : `may run\nSudoers entry:\n RunAsUsers: ALL\n Options: ${tag}\n Commands:\n\tALL`;
const sudo = (ann, bob, texts = {}) => ({
  texts: { ...people(), ...texts },
  answers: { ...noJobs, 'sudo -ll': `== account ann\n${listing(ann)}\n== account bob\n${listing(bob)}\n== end` },
});
const FREE = '!authenticate';

it.each([
  [sudo('', FREE), 'ok', ''],
  [sudo(undefined, FREE), 'failed', 'ann has lost the sudo right ALL as ALL'],
  [sudo(FREE, ''), 'failed', 'asks bob for a password, and the account has none'],
])('judges a change to sudo, case %#', async (after, status, words) => {
  expect(await change(sudoRights, sudo(FREE, FREE), after)).toMatchObject({
    status,
    detail: expect.stringContaining(words),
  });
});

it('offers choices where a job cannot type a password, and none where somebody gains a right', async () => {
  const job = { '/etc/cron.d/save': '1 2 * * * ann sudo tar c /etc', '/etc/sudoers': 'ann ALL=NOPASSWD: ALL' };
  expect(await change(sudoRights, sudo(FREE, '', job), sudo('', '', job))).toMatchObject({
    detail: expect.stringContaining('the cron job in /etc/cron.d/save cannot give'),
    choices: expect.stringContaining('lines = ["ann ALL=NOPASSWD: ALL"]'),
  });
  expect(await change(sudoRights, sudo('', ''), sudo(FREE, ''))).toEqual({
    name: 'sudo rights',
    status: 'failed',
    detail: expect.stringContaining('ann has gained'),
  });
});

it('lets an undo loosen a right, but not take one away', async () => {
  const statuses = [];
  for (const after of [sudo(FREE, ''), sudo(undefined, '')]) {
    const guards = new Guards([sudoRights], () => false);
    await guards.check(viewWith(sudo('', '')), undefined);
    guards.notice(true);
    statuses.push((await guards.check(viewWith(after), ['file:/etc/sudoers']))[0].status);
  }
  expect(statuses).toEqual(['warning', 'failed']);
});

it('names the change that a harm follows, so that its rule is suspected first', async () => {
  const { detail } = await change(sudoRights, sudo('', ''), sudo(undefined, ''), [
    'file:/etc/issue',
    'file:/etc/sudoers.d/ann',
  ]);
  expect(detail).toMatch(/ What changed: \/etc\/sudoers.d\/ann\.$/);
});

const sshd = (changes = {}) => {
  const settings = {
    port: 22,
    pubkeyauthentication: 'yes',
    passwordauthentication: 'yes',
    pubkeyacceptedalgorithms: 'ssh-ed25519',
    ...changes,
  };
  return {
    texts: people(),
    answers: {
      'sshd -T': Object.entries(settings)
        .map((pair) => pair.join(' '))
        .join('\n'),
    },
  };
};

it.each([
  [{ allowusers: 'a* bob@10.0.0.1' }, ''],
  [{ passwordauthentication: 'no' }, 'sshd no longer lets ann in, who had password.'],
  [{ pubkeyacceptedalgorithms: 'rsa-sha2-512' }, 'sshd no longer lets bob in, who had publickey.'],
  [{ denyusers: 'b?b' }, 'sshd no longer lets bob in, who had publickey.'],
])('names who is shut out by %j', async (changes, detail) => {
  expect(await change(sshAccess, sshd(), sshd(changes))).toMatchObject({ detail });
});

it('names an account whose password a new maximum age has expired', async () => {
  const answers = { ...noJobs, scratch: '== end', '%(%s)T': String(20_100 * 86_400) };
  const aged = people('ann:$6$x:20000:0:60:7:::\nbob:!:20000:0:99999:7:::');
  expect(await change(accountsInUse, { texts: people(), answers }, { texts: aged, answers })).toMatchObject({
    detail: 'The account ann has expired, or its password has.',
  });
});

it.each([
  [{ type: 'l', link: '/srv/a' }, { type: 'f' }, 'was a link to /srv/a'],
  [{ mode: '4754', owner: '0:9' }, { mode: '0754' }, 'lost its set-user-ID'],
  [{ mode: '4755' }, { mode: '0755' }, ''],
])('judges a file that was %j and is %j', async (before, after, words) => {
  const guest = (state) => ({
    states: { '/a': { type: 'f', mode: '0644', owner: '0:0', ...state } },
    answers: { getcap: '== end' },
  });
  expect(await change(fileAttributes, guest(before), guest(after), ['file:/a'])).toMatchObject({
    status: words ? 'failed' : 'ok',
    detail: expect.stringContaining(words),
  });
});

it.each([
  ['boot_t', 'failed'],
  ['unlabeled_t', 'ok'],
])('finds a mislabelled file, whose label was %s before the change, %s', async (was, status) => {
  const guest = (label, wrong) => ({
    states: { '/boot/a': { type: 'f', mode: '0644', owner: '0:0', label } },
    values: { 'mount:/sys/fs/selinux': 'selinuxfs' },
    answers: { getcap: `== label\n${wrong}\n== end` },
  });
  const [before, after] = [guest(was, ''), guest('unlabeled_t', '/boot/a')];
  expect(await change(fileAttributes, before, after, ['file:/boot/a'])).toMatchObject({ status });
});

it.each([
  ['FIPS', 'failed'],
  ['FIPS:STIG', 'ok'],
])('finds a back end that is no longer a link, under the policy %s, %s', async (policy, status) => {
  const path = '/etc/crypto-policies/back-ends/nss.config';
  const guest = (state) => ({
    texts: { '/etc/crypto-policies/config': policy },
    states: { [path]: { mode: '0644', owner: '0:0', ...state } },
    answers: { getcap: '== end' },
  });
  const [link, file] = [guest({ type: 'l', link: '/usr/share/nss.txt' }), guest({ type: 'f' })];
  expect(await change(fileAttributes, link, file, [`file:${path}`])).toMatchObject({ status });
});
