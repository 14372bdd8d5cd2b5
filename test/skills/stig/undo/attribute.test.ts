import { expect, it } from 'vitest';
import { attribute } from '../../../../skills/stig/undo/attribute.js';
import { reverse } from '../../../../skills/stig/undo/reverse.js';
import { unlistedChanges } from '../../../../skills/stig/undo/unlisted.js';

const batchOf = (...texts) =>
  texts.map((text, at) => ({
    text,
    endedAt: 10 * (at + 1),
    foreign: [],
    record: { version: 1, files: [], others: [] },
  }));
const state = (mode) => ({ type: 'f', mode, owner: '0:0', link: '' });
const chmod = { path: '/usr/bin/x', before: state('0755'), after: state('0700'), changedAt: 25 };

it('shares a kernel setting that no member accounts for, and does not undo it with any one of them', () => {
  const members = batchOf('one', 'two');
  attribute(members, { files: [], others: [{ resource: 'sysctl:a.b', before: '1', after: '0' }] }, 0);
  for (const { record } of members) {
    expect(reverse(record, { value: () => '0' }, {})).toEqual({ operations: [], blockedBy: ['sysctl:a.b'] });
  }
});

it("gives firewalld's late rules to the member that started it", () => {
  const members = batchOf('one', 'two');
  members[1].record.others.push({ resource: 'unit:firewalld.service', after: 'id' });
  attribute(members, { files: [], others: [{ resource: 'kernel:firewall', before: '', after: 'table' }] }, 0);
  expect(members.map(({ record }) => record.others.filter(({ shared }) => !shared).length)).toEqual([0, 2]);
  expect(members[0].record.others).toEqual([]);
});

it.each([
  [
    ['a', 'b', 'chmod 700 /usr/bin/x'],
    [[], [], [undefined]],
  ],
  [
    ['chmod o-x /usr/bin/x', 'b', 'chmod g-x /usr/bin/x'],
    [[true], [], [true]],
  ],
])('gives a changed mode one owner, or marks it as shared, among %j', (texts, shared) => {
  const members = batchOf(...texts);
  attribute(members, { files: [chmod], others: [] }, 0);
  expect(members.map(({ record }) => record.files.map((delta) => delta.shared))).toEqual(shared);
});

it.each([
  ['chown -R nobody /srv/app/data', 'all'],
  ['find "$home" -exec chmod go-w {} +', 'all'],
  ['sed -i s/a/b/ /srv/app/conf/main.ini', 'named'],
  ['chmod -R go-w /etc/app; chmod 600 "$file"', undefined],
])('after `%s`, looks at unlisted files: %s', async (text, extent) => {
  const guest = { run: async ({ args }) => ({ stdout: Buffer.from(`/${args[1]}\n`) }) };
  const found = await unlistedChanges(guest, { text, startedAt: 0 }, () => false);
  expect(found.map(({ resource }) => resource)).toEqual(extent ? [`unlisted:/${extent}`] : []);
});
