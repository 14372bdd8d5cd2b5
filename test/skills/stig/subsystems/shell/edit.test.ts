import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { editText, whyUnsafe } from '../../../../../skills/stig/fix/steps/edit.js';

const path = '/etc/profile';
const lines = (text) => `${text.replaceAll(' | ', '\n')}\n`;
const parses = (input) => spawnSync('bash', ['-n'], { input }).status === 0;
const BRANCHES = 'if a; then |   umask 002 | else |   umask 022 | fi';

// prettier-ignore
it.each([
  ['sets both branches', BRANCHES, 'umask 077', 'if a; then |   umask 077 | else |   umask 077 | fi | umask 077'],
  ['sets branches on one line', 'if a; then umask 002; else umask 022; fi', 'umask 077', 'if a; then umask 077; else umask 077; fi | umask 077'],
  ['keeps the rest of a line', 'umask 022; export A # why', 'umask 077', 'umask 077; export A # why'],
  ['sets one name of several', 'export A=1 B=2', 'B=3', 'export A=1 B=3'],
  ['leaves a function and a subshell alone', 'f() { umask 0; } | (umask 0; a)', 'umask 077', 'f() { umask 0; } | (umask 0; a) | umask 077'],
  ['leaves a here-document alone', 'cat <<E | umask 0 | E', 'umask 077', 'cat <<E | umask 0 | E | umask 077'],
  ['comes before the end', 'a | exit 0', 'B=1', 'a | B=1 | exit 0'],
])('%s', (_, before, line, after) => {
  const step = { step: 'set_line', path, line };
  expect([editText(lines(before), step), editText(lines(after), step)]).toEqual([lines(after), lines(after)]);
});

it('leaves a branch something to do', () => {
  expect(editText(lines(BRANCHES), { step: 'remove_line', path, line: 'umask 022' })).toContain('else\n  :\nfi');
});

it('accepts only edits that bash can parse', () => {
  const line = fc.constantFrom('umask 002', 'umask 022', 'umask 077', 'else', 'fi', 'if a; then', 'A="1', '}', 'done');
  const step = fc.record({ step: fc.constantFrom('set_line', 'remove_line'), path: fc.constant(path), line });
  const text = fc.constantFrom(BRANCHES, 'for a in b; do | umask 022 | done', 'f() { | umask 002 | }').map(lines);
  const property = fc.property(text, fc.array(step, { minLength: 1, maxLength: 3 }), (before, steps) => {
    const refused = whyUnsafe(steps, new Map([[path, before]])) !== undefined;
    expect(refused || parses(steps.reduce(editText, before))).toBe(true);
  });
  fc.assert(property, { seed: 12, numRuns: 200 });
});
