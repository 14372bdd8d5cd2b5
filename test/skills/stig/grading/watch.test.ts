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
  watch.learn(rule, { grade: { verdict } }, results(true, { t: true }, { 't.o': [] }));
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
