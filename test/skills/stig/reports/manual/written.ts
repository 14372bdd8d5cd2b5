/** Manuals for tests, from their check texts by STIG ID. */
import type { Manual } from '../../../../../skills/stig/reports/types.js';
import { manualIn } from '../../../../../skills/stig/reports/manual/read.js';

export function manualWith(checks: Record<string, string>): string {
  const groups = Object.entries(checks).map(
    ([stigId, text], at) =>
      `<Group id="V-90000${at}"><title>SRG</title><Rule id="SV-90000${at}r1_rule" severity="medium"><version>${stigId}</version><title>${stigId}</title><check system="C"><check-content>${text}</check-content></check></Rule></Group>`,
  );
  return `<Benchmark xmlns="http://checklists.nist.gov/xccdf/1.1" id="Made_Up"><title>A made-up STIG</title><plain-text id="release-info">Release: 1</plain-text><version>1</version>${groups.join('')}</Benchmark>`;
}

export const manualOf = (checks: Record<string, string>): Manual =>
  manualIn({ text: manualWith(checks), source: 'made-up.xml' });
