import { expect, it } from 'vitest';
import { adapt } from '../../../../../skills/stig/fix/adapt.js';
import { switchWorks } from '../../../../../skills/stig/subsystems/firewall/switch.js';
import { explain } from '../../../../../skills/stig/scap/oval/explain.js';
import { and, check, lines, ovalTest, results } from '../../scap/oval/build.js';
import { filesOf, viewWith } from '../view.js';

const wanting = (pattern) => check(and('t'), ovalTest('t', 'textfilecontent54', lines('/etc/ufw/ufw.conf', pattern)));
const fixFor = (pattern) =>
  adapt({ checks: [wanting(pattern)], fix: { script: 'ufw --force enable' } }, filesOf({}), []);

it("turns ufw's switch on by the step that allows the served ports, and not by the content's script", () => {
  expect(fixFor('^ENABLED=yes$')).toEqual([{ step: 'service', name: 'ufw', state: 'enabled' }]);
  expect(fixFor('^LOGLEVEL=low$')).toEqual([]);
});

it.each([
  ['Status: active\n\nTo Action From', 0],
  ['Status: inactive', 1],
])('asks ufw whether its switch is in effect: %j', async (answer, gaps) => {
  const { tests } = explain(wanting('^ENABLED=yes$'), results(true, { t: true }, {}));
  expect((await switchWorks(tests, viewWith({ answers: { 'ufw status': answer } }))).gaps).toHaveLength(gaps);
});
