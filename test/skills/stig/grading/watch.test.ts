import { expect, it } from 'vitest';
import { Watch } from '../../../../skills/stig/grading/watch.js';
import { and, check, ovalTest, results } from '../scap/oval/build.js';

const noWritableFile = check(
  and('t'),
  ovalTest(
    't',
    'file',
    '<behaviors recurse_direction="down"/><path>/</path><filename operation="pattern match">.*</filename><filter action="include">open</filter>',
    '',
    'check_existence="none_exist"',
  ) + '<file_state id="open"><owrite datatype="boolean">true</owrite></file_state>',
);

function walksAgain(verdict, modes) {
  const rule = { id: 'walk', checks: [noWritableFile], conditions: [] };
  const watch = new Watch([rule], { file: (path) => ({ type: 'f', mode: modes[path], owner: '0:0' }) });
  watch.learn(rule, { grade: { verdict } }, results(true, { t: true }, { 't.o': [] }), new Map());
  return watch.affected(Object.keys(modes).map((path) => `file:${path}`)).length > 0;
}

it.each([
  ['/etc/login.defs'],
  ['/etc/audit/rules.d/a.rules'],
  ['/etc/default/grub', '/boot/grub/grub.cfg'],
  ['/etc/authselect/system-auth'],
])('walks the file system again only where a change to %s may have spoilt the rule', (...paths) => {
  const harmless = Object.fromEntries(paths.map((path) => [path, '644']));
  expect(walksAgain('pass', harmless)).toBe(false);
  expect(walksAgain('pass', { ...harmless, [paths.at(-1)]: '666' })).toBe(true);
  expect(walksAgain('fail', harmless)).toBe(true);
});

it.each([
  ['644', false],
  ['666', true],
])('walks again after a package only where its files may have spoilt the rule: %s', (mode, expected) => {
  const rule = { id: 'walk', checks: [noWritableFile], conditions: [] };
  const files = new Map([['/usr/bin/true', { type: 'f', mode: '755', owner: '0:0' }]]);
  const watch = new Watch([rule], { file: (path) => files.get(path), all: () => new Map(files) });
  watch.learn(rule, { grade: { verdict: 'pass' } }, results(true, { t: true }, { 't.o': [] }), new Map(files));
  files.set('/usr/lib/locker/module.so', { type: 'f', mode, owner: '0:0' });
  expect(watch.affected(['package:locker']).length > 0).toBe(expected);
});
