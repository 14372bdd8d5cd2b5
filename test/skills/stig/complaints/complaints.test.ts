import { expect, it } from 'vitest';
import { unjournalledNotes } from '../../../../appliance/sdk.js';
import { likelyCauses } from '../../../../skills/stig/complaints/blame.js';
import { Complaints } from '../../../../skills/stig/complaints/complaints.js';
import { gravityOf, missesHost, templateOf } from '../../../../skills/stig/complaints/templates.js';
import { filesOf } from '../subsystems/view.js';

const signal = new AbortController().signal;
const negotiate = (address, port = 40_000) =>
  `Unable to negotiate with ${address} port ${port}: no matching cipher found. Their offer: arcfour [preauth]`;

it.each([
  ['open() "/srv/www/a.html" failed (13: Permission denied)', 'refusal'],
  [negotiate('10.0.0.9'), 'refusal'],
  ['audit: apparmor="DENIED" operation="open" name="/srv/a"', 'refusal'],
  ['avc:  denied  { read } for comm="shop" path="/dev/shm" permissive=1', undefined],
  ['*  (2027-01-03  2:09:49): [nss] (0x0400): Object [ann] was not found in cache', undefined],
  ['ERROR:  permission denied for table orders', 'failure'],
  ['Failed password for invalid user admin from 10.0.0.9', undefined],
  ['ann : PWD=/ ; USER=root ; COMMAND=/usr/bin/grep error /var/log/x', undefined],
  ['10.0.0.9 - - "GET /error HTTP/1.1" 404 153', undefined],
  ['Consecutive login failures for user stigwright-user account temporarily locked', undefined],
])('takes %j for %s', (line, gravity) => expect(gravityOf(line)).toBe(gravity));

it.each([
  ['cannot connect to logs.example.mil:514', true],
  ["Can't synchronise: no selectable sources", true],
  ['(2027-01-04 10:26:13): [be[site.mil]] [be_ptask_done] (0x0040): Task [Enumeration]: failed with [11]', true],
  ['(2027-01-04 10:26:13): [nss] [cache_req_done] (0x3f7c0): CR #0: Data Provider Error: 1, 11', true],
  ['(2027-01-04 10:26:13): [sssd] [main] (0x0010): Cannot read /etc/sssd/sssd.conf: Permission denied', false],
  ['cannot connect to logs.example.mil:514: Operation not permitted', false],
  ['cannot connect to 127.0.0.1:5432', false],
  ['invalid certificate for logs.example.mil', false],
])("takes %j for a site's host that is out of reach: %s", (line, missed) =>
  expect(missesHost(line, { log_server: 'logs.example.mil' })).toBe(missed),
);

it('gives one template to what strangers are told, and another to a peer that is told the same', () => {
  const [one, other, peer] = [negotiate('8.8.1.1'), negotiate('9.9.1.1', 51_234), negotiate('10.0.0.9')].map((line) =>
    templateOf('sshd', line, new Set(['10.0.0.9'])),
  );
  expect([one === other, one === peer]).toEqual([true, false]);
});

it('knows a denial by who was refused what, whichever log has it', () => {
  const avc = (domain) =>
    `avc:  denied  { search } for  pid=5 comm="shop" scontext=system_u:system_r:${domain}:s0 tcontext=staff_u:object_r:user_home_t:s0 tclass=dir permissive=0`;
  const [early, late, other] = [
    ['kernel', `audit: type=1400 audit(1.2:3): ${avc('shop_t')}`],
    ['/var/log/audit/audit.log', `node=lab type=AVC msg=audit(4.5:6): ${avc('shop_t')}`],
    ['kernel', `audit: type=1400 audit(1.2:3): ${avc('mail_t')}`],
  ].map(([source, text]) => templateOf(source, text, new Set()));
  expect([early === late, early === other]).toEqual([true, false]);
});

it.each([
  ['shop_log_t', ['label', 'mode']],
  ['shop_log_tmp_t', ['mode']],
  ['user_home_t', ['mode']],
])('holds a denial of %s against %j', (type, blamed) => {
  const change = (name, path, line) => {
    const resource = `file:/etc/selinux/${path}`;
    const effects = [{ resource, summary: 'content changed', diff: `--- a\n+++ b\n@@ -0,0 +1 @@\n+${line}\n` }];
    return { name, applied: { resources: [resource], effects } };
  };
  const changes = [
    change('label', 'targeted/contexts/files/file_contexts.local', '/srv/log(/.*)? system_u:object_r:shop_log_t:s0'),
    change('mode', 'config', 'SELINUX=enforcing'),
  ];
  const text = `avc:  denied  { read } for scontext=system_u:system_r:shop_t:s0 tcontext=system_u:object_r:${type}:s0 permissive=0`;
  expect(likelyCauses({ text }, changes).map(([{ name }]) => name)).toEqual(blamed);
});

/** A server whose journal says what `say` is given. */
function server(past = [], notes = unjournalledNotes()) {
  let lines = [...past];
  const run = async ({ script }) => {
    const now = Date.now() / 1000;
    const journal = (): string =>
      lines
        .splice(0)
        .map((line) => `${now} ${line}\n`)
        .join('');
    const text = script.includes('== journal')
      ? `== now\n${now}\n== journal\n${journal()}`
      : '== service shop.service\nconfiguration /etc/shop\n';
    return { code: 0, stdout: Buffer.from(`${text}== end`), stderr: Buffer.alloc(0) };
  };
  const inventory = { ...filesOf({}), refresh: async () => {} };
  const complaints = new Complaints({ guest: { run }, inventory, notes, config: { ssh: { user: 'me' }, site: {} } });
  const say = (...more) => (lines = [...lines, ...more]);
  async function apply(applied, ...said) {
    await complaints.before(signal);
    complaints.notice(applied.resources, applied.reversal);
    complaints.after([applied]);
    say(...said);
    return complaints.check(signal);
  }
  return { complaints, say, apply, notes, start: () => complaints.check(signal) };
}

const change = (path, summary, line) => ({
  resources: [`file:${path}`],
  effects: [{ resource: `file:${path}`, summary, diff: line && `--- a\n+++ b\n@@\n+${line}\n` }],
});
const CHMOD = change('/var/log/shop', 'mode 755 to 750');
const CIPHERS = change('/etc/ssh/sshd_config', 'content changed', 'Ciphers aes256-ctr');
const BANNER = change('/etc/ssh/sshd_config', 'content changed', 'Banner /etc/issue.net');
const DENIED = 'reader[7]: /var/log/shop/a.log: Permission denied';

const INSTALL = {
  resources: ['package:sweeper'],
  effects: [{ resource: 'package:sweeper', summary: 'installed 1.0' }],
};
const denials = (program) => Array(3).fill(`kernel: avc:  denied  { execmem } for comm="${program}" permissive=0`);

it.each([
  [INSTALL, denials('sweeper'), 'ok'],
  [INSTALL, denials('shop'), 'failed'],
  [CHMOD, [DENIED], 'failed'],
  [CIPHERS, [`sshd[1]: ${negotiate('10.0.0.9')}`], 'failed'],
  [change('/etc/shop/shop.conf', 'content changed', 'x'), ['shop[2]: cannot parse line 3'], 'failed'],
  [BANNER, [DENIED, DENIED, DENIED], 'failed'],
  [BANNER, [DENIED], 'ok'],
  [CHMOD, ['shop[2]: order failed', 'shop[2]: order failed', 'shop[2]: order failed'], 'ok'],
])('judges what follows a change, case %#', async (applied, said, status) => {
  const { start, apply } = server();
  await start();
  expect(await apply(applied, ...said)).toMatchObject({ status });
});

it.each([
  ['shop_t', 'failed'],
  ['initrc_t', 'ok'],
])('finds ordinary days in which %s is denied something %s', async (domain, status) => {
  const { complaints, start, apply, say } = server();
  await start();
  await apply(BANNER);
  const denial = `kernel: avc:  denied  { read } for scontext=system_u:system_r:${domain}:s0 permissive=0`;
  const days = async () => {
    say(denial, denial, denial);
    return [];
  };
  expect(await complaints.during(days, false, signal)).toMatchObject({ status });
});

it('holds nothing against a change that the server said before it', async () => {
  const { start, apply } = server([DENIED.replace('a.log', 'b.log')]);
  await start();
  expect(await apply(CHMOD, DENIED)).toMatchObject({ status: 'ok' });
});

it('is well again once the change is taken back, and fails it again when it is retried', async () => {
  const { start, apply, say } = server();
  await start();
  const statuses = [(await apply(CHMOD, DENIED)).status];
  say(DENIED);
  statuses.push((await apply({ ...CHMOD, reversal: true }, DENIED)).status, (await apply(CHMOD, DENIED)).status);
  expect(statuses).toEqual(['failed', 'ok', 'failed']);
});

it('tells a later process of a complaint once, with the change that fits it best, and stores no line', async () => {
  const first = server();
  await first.start();
  const changes = Object.entries({ CHMOD, CIPHERS, BANNER }).map(([item, applied]) => ({ item, applied, at: 0 }));
  const logged = [`sshd[1]: ${negotiate('10.0.0.9')}`, 'shop[2]: order failed'];
  const tell = () => server(logged, first.notes).complaints.tell(changes, signal);
  expect(await tell()).toEqual([{ said: expect.stringContaining('no matching cipher'), items: ['CIPHERS'] }]);
  expect(await tell()).toEqual([]);
  expect([...first.notes.read('usual complaints').keys()].join()).toMatch(/^learnt(,[\da-f]{12}){2}$/);
});

it('keeps a secret out of the line that it quotes', async () => {
  const { start, apply } = server();
  await start();
  const { detail } = await apply(CHMOD, `${DENIED}, with password=MadeUp-41-Staple`);
  expect([detail.includes('Permission denied'), detail.includes('MadeUp')]).toEqual([true, false]);
});
