import { expect, it } from 'vitest';
import { Cures } from '../../../../skills/stig/grading/cures.js';
import { adapt } from '../../../../skills/stig/fix/adapt.js';
import { unjournalledNotes } from '../../../../appliance/sdk.js';
import { Redactor } from '../../../../skills/stig/secrets/redactor.js';
import { filesOf } from '../subsystems/view.js';

const cure = { step: 'remove_line', path: '/etc/a', line: 'b' } as const;
const redactor = new Redactor(['tr0ub4dor']);

it('keeps a cure for the next run, until its rule holds', () => {
  const notes = unjournalledNotes();
  new Cures(notes, redactor).add('rule', [cure, cure, { ...cure, path: '/etc/no*path' }]);
  expect(new Cures(notes, redactor).of('rule')).toEqual([cure]);
  new Cures(notes, redactor).forget('rule');
  expect(new Cures(notes, redactor).of('rule')).toEqual([]);
});

it("keeps a cure that quotes one of the config's secrets out of the journal", () => {
  const notes = unjournalledNotes();
  new Cures(notes, redactor).add('rule', [cure, { ...cure, line: 'mount -o tr0ub4dor' }]);
  expect([...notes.read('cures').values()]).toEqual([[cure]]);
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
