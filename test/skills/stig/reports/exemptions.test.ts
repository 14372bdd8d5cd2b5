import { expect, it } from 'vitest';
import { assess } from '../../../../skills/stig/reports/assess.js';
import { manualOf } from './manual/written.js';

it("a checklist from a scanner's own results says Not Applicable only where the manual does", () => {
  const finding = 'If it is inactive, this is a finding.';
  const manual = manualOf({ A: finding, B: `Note: With no desktop, this is not applicable.\n${finding}` });
  const outcomes = ['A', 'B'].map((id) => ({
    id,
    shortId: id,
    stigIds: [id],
    svIds: [],
    nist: [],
    verdict: 'notapplicable',
  }));
  const scan = { source: 'arf.xml', host: { name: 'web1' }, time: '2026-05-01T03:00:00Z', scanner: 'oscap', outcomes };
  const { findings } = assess({ manual, scans: [scan as never], now: new Date(0) });
  expect(findings.map(({ status }) => status)).toEqual(['not_reviewed', 'not_applicable']);
});
