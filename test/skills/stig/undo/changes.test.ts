import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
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
    ['the second of two equal lines', 'x a', 'x a x', 'b x a x', 'b x a'],
    ['nothing where it is already out', 'a x', 'a y', 'z a x', 'z a x'],
    ['its line in its own block', '[a] [b]', '[a] x [b]', '[a] x [b] x', '[a] [b] x'],
    ['no equal line in another block', '[a] [b]', '[a] x [b]', '[a] [b] x', '[a] [b] x'],
  ])('takes back %s', (_, before, after, now, wanted) => {
    const [a, b, c, d] = [before, after, now, wanted].map((words) => text(words.split(' ')));
    expect(unpatch(a, b, c)).toBe(d);
  });

  it('gives up where a later change rewrote the line', () => {
    expect(unpatch('k 1\n', 'k 2\n', 'k 3\n')).toBeUndefined();
  });

  it('never takes a line in another Match block for its own', () => {
    const config = (global, alice) => `PermitRootLogin ${global}\nMatch User alice\nPermitRootLogin ${alice}\n`;
    expect(unpatch(config('yes', 'no'), config('no', 'no'), config('prohibit-password', 'no'))).toBeUndefined();
    expect(unpatch(config('yes', 'yes'), config('no', 'yes'), config('no', 'no'))).toBe(config('yes', 'no'));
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

describe('reversing changes', () => {
  const plain = (operations) =>
    operations.map(({ verb, resource, payload }) => [verb, resource, payload].join(' ').trim());

  it.each(['/home/alice/report.txt', '/srv/app/upload', '/var/log/new.log'])('leaves the new file %s', (path) => {
    const after = { type: 'f', mode: '0644', owner: '0:0', link: '' };
    expect(reverse([record([{ path, after }])], guestWith({ [path]: after }), world().images)).toEqual([]);
  });

  it('removes what it made, deepest first, and puts content, modes and settings back', () => {
    const { images, file } = world();
    const folder = { type: 'd', mode: '0755', owner: '0:0', link: '' };
    const now = { '/etc/d': folder, '/etc/d/new': file('n'), '/etc/old': file('2'), '/etc/mode': file('m', '0600') };
    const before = { '/etc/old': file('1'), '/etc/mode': file('m') };
    const files = Object.entries(now).map(([path, after]) => ({ path, before: before[path], after }));
    const change = record(files, [{ resource: 'sysctl:a.b', before: '0', after: '1' }]);
    expect(plain(reverse([change], guestWith(now, { 'sysctl:a.b': '1' }), images))).toEqual([
      'remove file:/etc/d/new',
      'remove file:/etc/d',
      'sysctl sysctl:a.b 0',
      'write file:/etc/old 1',
      'own file:/etc/mode',
    ]);
    expect(plain(reverse([record([], change.others)], guestWith({}, { 'sysctl:a.b': '2' }), images))).toEqual([]);
  });

  it("keeps someone's edit between two changes of one file", () => {
    const { images, file } = world();
    const edit = (before, after) => record([{ path: '/etc/a', before: file(before), after: file(after) }]);
    const changes = [edit('a\n', 'a\none\n'), edit('a\none\ntheirs\n', 'a\none\ntheirs\ntwo\n')];
    const guest = guestWith({ '/etc/a': file('a\none\ntheirs\ntwo\n') });
    expect(reverse(changes, guest, images)[0].payload.toString()).toBe('a\ntheirs\n');
  });

  it('will not remove a package whose file was edited since, unless it must', () => {
    const { images, file } = world();
    const change = record([{ path: '/etc/p.conf', after: file('shipped') }], [{ resource: 'package:p', after: '1' }]);
    const guest = guestWith({ '/etc/p.conf': file('edited') }, { 'package:p': '1' });
    expect(plain(reverse([change], guest, images))).toContain('lost file:/etc/p.conf');
    expect(plain(reverse([change], guest, images, true))).toEqual(['remove file:/etc/p.conf', 'uninstall package:p']);
  });

  it('installs again a package whose removal was cut off', () => {
    const change = record([], [{ resource: 'package:p', before: '1', after: '1 (half-installed)' }]);
    const guest = guestWith({}, { 'package:p': '1 (half-installed)' });
    expect(plain(reverse([change], guest, world().images))).toEqual(['install package:p']);
  });
});

it.each([{ stopped: 'time' }, { truncated: true }])(
  'does not take a listing for whole that ended with %j',
  async (end) => {
    const guest = { run: async () => ({ stdout: Buffer.alloc(0), ...end }) };
    await expect(listSystem(guest, new AbortController().signal)).rejects.toThrow("Listing the guest's state");
  },
);
