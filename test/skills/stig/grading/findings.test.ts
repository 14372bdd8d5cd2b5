import { expect, it } from 'vitest';
import { Findings } from '../../../../skills/stig/grading/findings.js';

const rule = { id: 'libraries' };
const evidence = { results: [], notInEffect: [] };
const owned = (owner) => ({ type: 'f', mode: '0644', owner, link: '' });

/** The rule reads /lib and its unit. */
function guest() {
  const files = { '/lib/a': owned('0:5'), '/etc/b': owned('0:5') };
  const reads = (resource) => /^file:\/lib\/|^unit:/.test(resource);
  const findings = new Findings({ file: (path) => files[path] }, (_, touched) => touched.some(reads));
  const set = (path, after, ...others) => {
    findings.changed([`file:${path}`, ...others], [{ path, before: files[path], after }]);
    files[path] = after;
  };
  findings.keep(rule, evidence);
  return { findings, set };
}

it('holds a finding until what the rule reads changes, and again once that is undone', () => {
  const { findings, set } = guest();
  set('/etc/b', owned('0:0'));
  expect(findings.of(rule)).toBe(evidence);
  set('/lib/a', owned('0:0'));
  set('/lib/new', owned('0:0'));
  expect(findings.of(rule)).toBeUndefined();
  set('/lib/a', owned('0:5'));
  expect(findings.of(rule)).toBeUndefined();
  set('/lib/new', undefined);
  expect(findings.of(rule)).toBe(evidence);
});

it('does not take what was found with a change in place for the guest without it', () => {
  const { findings, set } = guest();
  set('/lib/a', owned('0:0'));
  findings.keep(rule, evidence);
  set('/lib/a', owned('0:5'));
  expect(findings.of(rule)).toBeUndefined();
});

it('cannot know that anything but a file is as it was', () => {
  const { findings, set } = guest();
  set('/lib/a', owned('0:0'), 'unit:a.service');
  set('/lib/a', owned('0:5'), 'unit:a.service');
  expect(findings.of(rule)).toBeUndefined();
});

it('holds nothing after a restore or a reboot', () => {
  const { findings } = guest();
  findings.clear();
  expect(findings.of(rule)).toBeUndefined();
});
