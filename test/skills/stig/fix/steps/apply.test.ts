import { expect, it, vi } from 'vitest';
import { applySteps } from '../../../../../skills/stig/fix/steps/apply.js';
import { tableGuest } from '../guest.js';

const apply = (guest, steps, site = {}) =>
  applySteps(steps, { guest, site, seconds: 60 }, new AbortController().signal);
const setLine = (path, line) => ({ step: 'set_line', path, line });

it('writes through a link, and keeps bytes that are not UTF-8', async () => {
  const guest = tableGuest({ '/etc/real': '# caf\xe9\na=1\n' }, { links: { '/etc/link': '/etc/real' } });
  await apply(guest, [setLine('/etc/link', 'a=é')]);
  expect(guest.files).toEqual({ '/etc/real': '# caf\xe9\na=\xc3\xa9\n' });
});

it('writes a whole file over another only where no setting is lost', async () => {
  const guest = tableGuest({ '/etc/a': '# note\nb=1\n', '/etc/issue': 'Welcome\n' });
  const write = (path, content) => apply(guest, [{ step: 'write_file', path, content, mode: '0644' }]);
  expect(await write('/etc/a', 'c=2')).toEqual({
    code: 1,
    stepsBegun: 1,
    output: expect.stringContaining('would lose'),
  });
  expect(guest.files['/etc/a']).toBe('# note\nb=1\n');
  await write('/etc/a', 'b=1\nc=2');
  await write('/etc/issue', 'Keep out');
  expect(guest.files).toEqual({ '/etc/a': 'b=1\nc=2\n', '/etc/issue': 'Keep out\n' });
});

it('fills in site values, and masks them in the output', async () => {
  const guest = tableGuest({}, { outcomes: { shell: { stdout: Buffer.from('sent to logs.test') } } });
  const steps = [setLine('/etc/a', 'to {{site.host}}'), { step: 'shell', script: 'send {{site.host}}' }];
  const { output } = await apply(guest, steps, { host: 'logs.test' });
  expect([guest.files['/etc/a'], guest.calls]).toEqual(['to logs.test\n', [['shell', 'send logs.test']]]);
  expect(output).toContain('sent to {{site.host}}');
  expect(output).not.toContain('logs.test');
});

it.each([
  ['is missing', {}, 'not a site value'],
  ['would be read as shell', { host: 'a; b' }, 'safely'],
])('changes nothing where a site value %s', async (_, site, why) => {
  const guest = tableGuest();
  const outcome = await apply(guest, [setLine('/etc/a', 'a'), { step: 'shell', script: 'send {{site.host}}' }], site);
  expect([outcome.code, guest.files, guest.calls]).toEqual([1, {}, []]);
  expect(outcome.output).toContain(why);
});

it.each([
  ['/etc/pam.d/system-auth', '/etc/authselect/system-auth', 'authselect enable-feature'],
  ['/etc/crypto-policies/back-ends/a.config', '/usr/share/crypto-policies/FIPS/a.txt', 'update-crypto-policies'],
])('refuses to edit the generated %s, and names the way', async (path, real, way) => {
  const guest = tableGuest({ [real]: 'a\n' }, { links: { [path]: real } });
  const { code, output } = await apply(guest, [setLine(path, 'b')]);
  expect([code, guest.files]).toEqual([1, { [real]: 'a\n' }]);
  expect(output).toContain(way);
});

it('sets a kernel parameter for the next boot and at once', async () => {
  const guest = tableGuest({ '/etc/sysctl.conf': 'a.b = 0\n' });
  await apply(guest, [{ step: 'sysctl', key: 'a.b', value: '1' }]);
  expect(guest.files).toEqual({ '/etc/sysctl.conf': 'a.b=1\n', '/etc/sysctl.d/zz-stigwright.conf': 'a.b = 1\n' });
  expect(guest.calls).toEqual([['sysctl', 'a.b', '1']]);
});

it('rebuilds a generated file once, after the edits to its source', async () => {
  const guest = tableGuest();
  await apply(guest, [setLine('/etc/default/grub', 'A=1'), setLine('/etc/default/grub', 'B=1')]);
  expect(guest.calls).toEqual([['regenerate']]);
});

it('reads and writes a file once for edits that follow each other', async () => {
  const guest = tableGuest({ '/etc/a': 'x=0\n' });
  const run = vi.spyOn(guest, 'run');
  await apply(guest, [setLine('/etc/a', 'x=1'), setLine('/etc/a', 'y=1'), setLine('/etc/b', 'z=1')]);
  expect([guest.files, run.mock.calls.length]).toEqual([{ '/etc/a': 'x=1\ny=1\n', '/etc/b': 'z=1\n' }, 4]);
});

it('stops at a step that hangs', async () => {
  const guest = tableGuest({}, { outcomes: { package: { code: 124, stopped: 'time' } } });
  const outcome = await apply(guest, [{ step: 'package', name: 'a', state: 'installed' }, setLine('/etc/a', 'a')]);
  expect([outcome.code, outcome.stopped, guest.files]).toEqual([124, 'time', {}]);
});
