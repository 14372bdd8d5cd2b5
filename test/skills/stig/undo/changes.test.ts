import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { attribute } from '../../../../skills/stig/undo/attribute.js';
import { Images } from '../../../../skills/stig/undo/images.js';
import { listSystem } from '../../../../skills/stig/undo/listing.js';
import { reverse } from '../../../../skills/stig/undo/reverse.js';
import { unpatch } from '../../../../skills/stig/undo/unpatch.js';
import { Redactor } from '../../../../skills/stig/secrets/redactor.js';
import { memoryBlobs } from '../../contract.js';

const redactor = new Redactor([]);
const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

function world() {
  const blobs = memoryBlobs();
  const images = new Images(blobs, redactor);
  const file = (content: string, mode = '0644') => ({
    type: 'f',
    mode,
    owner: '0:0',
    link: '',
    digest: images.hold(Buffer.from(content)),
  });
  return { blobs, images, file };
}
const guestWith = (files, values = {}) => ({ file: (path) => files[path], value: (resource) => values[resource] });
const record = (files, others = []) => ({ version: 1 as const, files, others });

describe('taking an edit out of a file', () => {
  it.each([
    ['an appended line, from under later ones', 'a', 'a b', 'a b c', 'a c'],
    ['a changed line', 'a x', 'a y', 'z a y', 'z a x'],
    ['a deleted line', 'a x b', 'a b', 'a b c', 'a x b c'],
    ['a line that is there twice, by its neighbour', 'a b', 'a x b', 'a x b x', 'a b x'],
  ])('takes back %s', (_, before, after, now, wanted) => {
    const [a, b, c, d] = [before, after, now, wanted].map((words) => text(words.split(' ')));
    expect(unpatch(a, b, c)).toBe(d);
  });

  it('gives up where a later change rewrote the line', () => {
    expect(unpatch('k 1\n', 'k 2\n', 'k 3\n')).toBeUndefined();
  });

  it('keeps whatever was appended since', () => {
    const lines = fc.uniqueArray(fc.stringMatching(/^[a-z]{1,4}$/), { minLength: 3, maxLength: 12 });
    const property = fc.property(lines, fc.nat(), ([added, later, ...before], at) => {
      const after = before.toSpliced(at % (before.length + 1), 0, added);
      expect(unpatch(text(before), text(after), text([...after, later]))).toBe(text([...before, later]));
    });
    fc.assert(property, { seed: 7 });
  });
});

describe('reversing a change', () => {
  it.each(['/home/alice/report.txt', '/srv/app/upload', '/var/log/new.log'])('leaves the new file %s', (path) => {
    const after = { type: 'f', mode: '0644', owner: '0:0', link: '' };
    const reversal = reverse(record([{ path, after }]), guestWith({ [path]: after }), world().images);
    expect(reversal).toEqual({ operations: [], blockedBy: [] });
  });

  it('removes what it made, deepest first, and puts content, modes and settings back', () => {
    const { images, file } = world();
    const folder = { type: 'd', mode: '0755', owner: '0:0', link: '' };
    const now = { '/etc/d': folder, '/etc/d/new': file('n'), '/etc/old': file('2'), '/etc/mode': file('m', '0600') };
    const before = { '/etc/old': file('1'), '/etc/mode': file('m') };
    const files = Object.entries(now).map(([path, after]) => ({ path, before: before[path], after }));
    const change = record(files, [{ resource: 'sysctl:a.b', before: '0', after: '1' }]);
    expect(reverse(change, guestWith(now, { 'sysctl:a.b': '1' }), images).operations).toEqual([
      ['remove', '/etc/d/new'],
      ['remove', '/etc/d'],
      ['write', '/etc/old', '0644', '0:0', btoa('1')],
      ['own', '/etc/mode', '0644', '0:0'],
      ['sysctl', 'a.b', '', '', '0'],
    ]);
  });

  it('will not remove a package whose file was edited since', () => {
    const { images, file } = world();
    const change = record([{ path: '/etc/p.conf', after: file('shipped') }], [{ resource: 'package:p', after: '1' }]);
    const guest = guestWith({ '/etc/p.conf': file('edited') }, { 'package:p': '1' });
    expect(reverse(change, guest, images).blockedBy).toEqual(['file:/etc/p.conf']);
  });

  it('leaves a log that the change began', () => {
    const log = { type: 'f', mode: '0640', owner: '0:4', link: '' };
    const change = record([{ path: '/var/log/sudo.log', after: log }]);
    expect(reverse(change, guestWith({ '/var/log/sudo.log': log }), world().images)).toEqual({
      operations: [],
      blockedBy: [],
    });
  });
});

it.each([{ stopped: 'time' }, { truncated: true }])(
  'does not take a listing for whole that ended with %j',
  async (end) => {
    const guest = { run: async () => ({ stdout: Buffer.alloc(0), ...end }) };
    await expect(listSystem(guest, new AbortController().signal)).rejects.toThrow("Listing the guest's state");
  },
);

describe('what one look at the system finds after a batch', () => {
  const state = (mode: string) => ({ type: 'f', mode, owner: '0:0', link: '', version: 'v' });

  it('goes to the member that was running, and a package keeps its own files', () => {
    const members = [
      { record: record([], [{ resource: 'package:p', after: '1' }]), endedAt: 10, foreign: [], text: 'install p' },
      { record: record([]), endedAt: 20, foreign: [], text: 'chmod -R go-rx /usr/bin' },
    ];
    const files = [
      { path: '/usr/bin/p', after: state('0755'), changedAt: 5 },
      { path: '/usr/bin/q', before: state('0755'), after: state('0700'), changedAt: 15 },
      { path: '/opt/deployed-before-the-batch', before: state('0644'), after: state('0600'), changedAt: 1 },
    ];
    attribute(members, { files, others: [] }, 2);
    expect(
      members.map(({ record }) => [
        record.files.map(({ path }) => path),
        record.others.map(({ resource }) => resource),
      ]),
    ).toEqual([
      [[], ['package:p']],
      [['/usr/bin/q'], []],
    ]);
  });
});
