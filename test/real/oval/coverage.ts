import { expect } from 'vitest';
import { descendants, textOf } from '../../../skills/stig/xml/parse.js';
import { explain } from '../../../skills/stig/scap/oval/explain.js';
import { translatePattern } from '../../../skills/stig/scap/oval/pcre.js';

/** Every test of the profile has plain words, and every pattern of its OVAL translates. */
export function expectCovered(content) {
  const checks = content.rules.flatMap((rule) => rule.checks);
  const tests = checks.flatMap((check) => explain(check, []).tests);
  expect(tests.length).toBeGreaterThan(300);
  expect(tests.filter((test) => test.raw || /undefined|\[object/.test(test.words))).toEqual([]);
  const patterns = [...new Set(checks.map((check) => check.document))]
    .flatMap((document) => descendants(document))
    .filter(({ attributes }) => attributes.operation === 'pattern match')
    .map(textOf);
  expect(patterns.length).toBeGreaterThan(200);
  expect(patterns.filter((pattern) => !translatePattern(pattern))).toEqual([]);
}
