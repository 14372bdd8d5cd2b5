import { describe, expect, it } from 'vitest';
import { changeOf } from '../../../../skills/stig/subsystems/steps.js';
import { attribute, claim } from '../../../../skills/stig/undo/attribute.js';
import { Footprint } from '../../../../skills/stig/undo/footprint.js';
import { unlistedChanges } from '../../../../skills/stig/undo/unlisted.js';
import { tracked } from './guest.js';

const batchOf = (...texts) =>
  texts.map((text, at) => ({
    footprint: Footprint.of({ text }),
    endedAt: 10 * (at + 1),
    others: [],
    record: { version: 1, files: [], others: [] },
  }));
const state = (mode) => ({ type: 'f', mode, owner: '0:0', link: '', version: 'v' });
const chmod = { path: '/usr/bin/x', before: state('0755'), after: state('0700'), changedAt: 25 };
const shares = (members, kind) => members.map(({ record }) => record[kind].map(({ shared }) => shared ?? false));

describe("a change's footprint", () => {
  it.each([
    ['passwd -l ann', 'changed file:/etc/shadow', 'changed file:/etc/hosts'],
    ['chage -l ann; apt-get -qy install a', 'made package:a', 'changed file:/etc/shadow'],
    [
      'sed -i.bak s/a/b/ /etc/a.conf',
      'changed file:/etc/a.conf,made file:/etc/a.conf.bak',
      'changed file:/etc/a.conf.d,changed file:/etc/axconf',
    ],
    [
      'grep -q a /etc/hosts && echo >/etc/b/c',
      'made file:/etc/b,made file:/etc/b/c',
      'changed file:/etc/hosts,made file:/etc/b/d',
    ],
    [
      'echo >/usr/share/profiles/"$(id -u)"_notify',
      'made file:/usr/share/profiles/0_notify',
      'made file:/usr/share/profiles/x',
    ],
    ['f=$(cut -f 2 /etc/rsyslog.conf); echo >>"$f"', 'changed file:/etc/rsyslog.d/x.conf', 'changed file:/etc/hosts'],
    [
      'cd /etc/ssh && rm -f *.old',
      'removed file:/etc/ssh/a.old',
      'removed file:/etc/ssh/a.conf,changed file:/etc/ssh/a.old',
    ],
    ['find / -perm -2 -exec chmod o-w {} +', 'rights file:/etc/hosts', 'changed file:/etc/hosts,made file:/opt/a'],
    ['chmod 700 /bin/x', 'rights file:/usr/bin/x', 'rights file:/usr/bin/y'],
    ['chmod 750 /opt/app', 'rights file:/opt/app', 'made file:/opt/app/data/order-17'],
    [
      'systemctl enable --now cron',
      'made unit:cron.service,made file:/etc/systemd/system/a.wants/cron.service',
      'made unit:crony.service,removed unit:db.service',
    ],
    [
      'systemctl is-active cron; rpm -q a; sysctl a.b; auditctl -l',
      '',
      'removed unit:cron.service,made package:a,changed sysctl:a.b,changed kernel:audit',
    ],
    ['sysctl -w a.b=1; echo 1 >/proc/sys/c/d', 'changed sysctl:a.b,changed sysctl:c.d', 'changed sysctl:a.c'],
    ['service auditd restart', 'changed kernel:audit,changed file:/etc/audit/audit.rules', 'changed kernel:firewall'],
    ['chage -M 60 me', 'changed file:/etc/shadow', 'changed file:/etc/hosts'],
    ['mount -o remount,nodev /home', 'changed mount:/home', 'made mount:/var/lib/docker/x'],
    [
      '/opt/tool start web /srv/app/a.ini',
      'changed file:/etc/hosts,changed file:/srv/app/a.ini,made unit:web.service',
      'made unit:db.service,made file:/srv/app/b,made mount:/mnt',
    ],
  ])('of `%s` holds %s, and not %s', (text, inside, outside) => {
    const footprint = Footprint.of({ text });
    const events = `${inside},${outside}`.split(',').filter(Boolean);
    expect(events.filter((event) => footprint.has(...event.split(' '))).join()).toBe(inside);
  });

  it('holds what is generated from a file that a step edits', () => {
    const footprint = Footprint.of(changeOf([{ step: 'set_line', path: '/etc/default/grub', line: 'A=b' }]));
    expect(footprint.has('changed', 'file:/boot/grub/grub.cfg')).toBe(true);
  });
});

it("records a change's own edit, and only names someone else's", async () => {
  const { guest, perform } = tracked();
  for (const path of ['/etc/a', '/etc/hosts']) guest.write(path, 'old');
  const [applied] = await perform([
    'echo >/etc/a',
    () => ['/etc/a', '/etc/hosts'].map((path) => guest.write(path, 'new')),
  ]);
  expect(applied).toMatchObject({ resources: ['file:/etc/a'], output: expect.stringContaining('file:/etc/hosts') });
});

describe('what one look at the system finds after a batch', () => {
  it.each([
    [['sysctl --system', 'sysctl -w a.b=0', 'true'], 'sysctl:a.b', [[true], [true], []]],
    [['true', 'true'], 'sysctl:a.b', [[], []]],
    [['systemctl start firewalld', 'true'], 'kernel:firewall', [[false], []]],
  ])('among %j, %s goes to those that can have changed it', (texts, resource, shared) => {
    const members = batchOf(...texts);
    attribute(members, { files: [], others: [{ resource, before: '1', after: '0' }] }, 0);
    expect(shares(members, 'others')).toEqual(shared);
  });

  it.each([
    [
      ['chmod -R o-w /usr', 'true', 'chmod 700 /usr/bin/x'],
      [[], [], [false]],
    ],
    [
      ['chmod o-x /usr/bin/x', 'true', 'chmod g-x /usr/bin/x'],
      [[true], [], [true]],
    ],
    [
      ['true', 'true', 'true', 'chmod 700 /usr/bin/x'],
      [[], [], [], []],
    ],
  ])('gives a changed mode one owner, or marks it as shared, among %j', (texts, shared) => {
    const members = batchOf(...texts);
    attribute(members, { files: [chmod], others: [] }, 0);
    expect(shares(members, 'files')).toEqual(shared);
  });

  it('leaves a package its own files, and charges nobody with what happened before the batch', () => {
    const members = batchOf('/opt/install', 'chmod -R go-rx /usr/bin /opt');
    members[0].record.others.push({ resource: 'package:p', after: '1' });
    const files = [
      { path: '/usr/bin/p', after: state('0755'), changedAt: 5 },
      { ...chmod, changedAt: 15 },
      { ...chmod, path: '/opt/deployed', changedAt: 1 },
    ];
    attribute(members, { files, others: [] }, 2);
    expect(members.map(({ record }) => record.files.map(({ path }) => path))).toEqual([[], ['/usr/bin/x']]);
  });

  it('has a new log graded, and does not count it as its own', () => {
    const [member] = batchOf('touch /var/log/new.log');
    attribute([member], { files: [{ path: '/var/log/new.log', after: state('0644'), changedAt: 5 }], others: [] }, 1);
    expect([member.record.files, member.others]).toEqual([[], ['file:/var/log/new.log']]);
  });
});

it.each([
  ['chown -R nobody /srv/app/data', ['/srv/app/data/a']],
  ['find "$home" -exec chmod go-w {} +', ['/srv/app/data/a', '/srv/app/main.ini', '/var/lib/db/theirs']],
  ['sed -i s/a/b/ /srv/app/main.ini', ['/srv/app/main.ini']],
  ['grep a /srv/app/main.ini; chmod -R go-w /etc/app; chmod 600 "$file"', []],
])('after `%s`, counts these unlisted files as changed by it: %j', async (text, paths) => {
  const everywhere = ['/srv/app/data/a', '/srv/app/main.ini', '/var/lib/db/theirs'];
  const guest = { run: async ({ args }) => ({ stdout: (args[1] === 'all' ? everywhere : args.slice(2)).join('\n') }) };
  const found = await unlistedChanges(guest, { text, startedAt: 0, footprint: Footprint.of({ text }) }, () => false);
  expect(found.map(({ resource }) => resource)).toEqual(paths.map((path) => `unlisted:${path}`));
});

it('gives a large package the last of its files too', async () => {
  const listed = Buffer.from(`${'made =file:/usr/lib/big/module.py\n'.repeat(5000)}made =file:/etc/last.conf\n`);
  const guest = { run: async ({ maxBytes = 2 ** 16 }) => ({ stdout: listed.subarray(0, maxBytes) }) };
  const [member] = batchOf('apt-get install -y big');
  const files = [{ path: '/etc/last.conf', after: state('0644') }];
  await claim(member, { files, others: [{ resource: 'package:big', after: '1' }] }, guest);
  expect(member.record.files).toEqual(files);
});
