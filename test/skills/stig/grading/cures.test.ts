import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Cures } from '../../../../skills/stig/grading/cures.js';
import { adapt } from '../../../../skills/stig/fix/adapt.js';
import { scratch } from '../../repo/sample.js';
import { filesOf } from '../subsystems/view.js';

const cure = { step: 'remove_line', path: '/etc/a', line: 'b' } as const;

it('keeps a cure for the next run, until its rule holds', () => {
  const file = join(scratch(), 'cures.json');
  new Cures(file).add('rule', [cure, cure, { ...cure, path: '/etc/no*path' }]);
  expect(new Cures(file).of('rule')).toEqual([cure]);
  new Cures(file).forget('rule');
  expect(new Cures(file).of('rule')).toEqual([]);
});

it("adapts the content's fix only for a cure, or for a link that it would cut", () => {
  const rule = { checks: [], fix: { script: 'sed -i s/a/b/ /etc/a' } };
  const files = (type) => filesOf({ '/etc/a': 'a' }, {}, { '/etc/a': { type } });
  expect(adapt(rule, files('f'), [])).toEqual([]);
  expect(adapt(rule, files('f'), [cure])).toEqual([
    { step: 'shell', script: '(\nsed -i s/a/b/ /etc/a\n) || true' },
    cure,
  ]);
  expect(adapt(rule, files('l'), [])[0].script).toContain('--follow-symlinks');
});
