import { expect, it } from 'vitest';
import { attribute, dropForeignFiles } from '../../../../skills/stig/undo/attribute.js';
import { reverse } from '../../../../skills/stig/undo/reverse.js';

const file = (more = {}) => ({ type: 'f', mode: '0644', owner: '0:0', link: '', version: 'v', ...more });
const memberOf = (text, files = []) => ({
  record: { version: 1, files, others: [] },
  endedAt: 9,
  text,
  foreign: [],
  logs: [],
});
const undoing = (record, path, now) =>
  reverse(record, { file: (at) => (at === path ? now : undefined) }, {}).operations;

it.each([
  ['/opt/app/data/order-17', 'chmod 750 /opt/app', false],
  ['/usr/local/share/app/cache', 'sed -i s/a/b/ /etc/a', false],
  ['/opt/tool/new.conf', 'echo a >/opt/tool/new.conf', true],
  ['/boot/initrd.new', 'update-initramfs -c', true],
])('of the new %s, undoing "%s" deletes it: %s', (path, text, deleted) => {
  const member = memberOf(text);
  attribute([member], { files: [{ path, after: file(), changedAt: 5 }], others: [] }, 1);
  expect(undoing(member.record, path, file())).toEqual(deleted ? [['remove', path]] : []);
  expect(member.foreign).toEqual(deleted ? [] : [path]);
});

it.each([
  ['/etc/letsencrypt/live/cert.pem', '0:0', false],
  ['/etc/sysctl.d/written-by-the-application', '999:999', false],
  ['/etc/sysctl.d/a.conf', '0:0', true],
  ['/etc/frobd/conf.d/a', '0:0', true],
  ['/usr/share/profiles/ours_notify', '0:0', true],
  ['/usr/share/profiles/theirs', '999:999', false],
  ['/usr/share/others/ours_notify', '0:0', false],
])('counts the new configuration file %s of %s as its own: %s', (path, owner, own) => {
  const script = 'echo a >"/etc/frobd/$folder/a"; echo b >/usr/share/profiles/"$name"_notify';
  const member = memberOf(script, [{ path, after: file({ owner }) }]);
  dropForeignFiles(member);
  expect([member.record.files.length, member.foreign]).toEqual(own ? [1, []] : [0, [path]]);
});

it("deletes none of the application's files that an earlier release recorded", () => {
  const path = '/opt/app/order-17';
  expect(undoing({ files: [{ path, after: file() }], others: [] }, path, file())).toEqual([]);
});

it('has a new log graded, and does not count it as its own', () => {
  const member = memberOf('aideinit');
  attribute([member], { files: [{ path: '/var/log/new.log', after: file(), changedAt: 5 }], others: [] }, 1);
  expect([member.record.files, member.logs]).toEqual([[], ['/var/log/new.log']]);
});
