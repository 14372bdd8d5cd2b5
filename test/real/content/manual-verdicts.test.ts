/** DISA's manuals, laid over every rule of the published contents. */
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { Applicability } from '../../../skills/stig/grading/applicability.js';
import { Coverage } from '../../../skills/stig/reports/manual/coverage.js';
import { ManualValues } from '../../../skills/stig/reports/manual/prevail.js';
import { readManual } from '../../../skills/stig/reports/manual/read.js';
import { loadContent } from '../../../skills/stig/scap/content/load.js';

const sample = (path: string) => fileURLToPath(new URL(`../../../../shared/samples/${path}`, import.meta.url));

describe.skipIf(!existsSync(sample('')))('with ../shared/samples present', () => {
  it.each([
    ['ubuntu2204', 'v2r8', ['251015', '251020', '653015'], ['271010', '271030', '291015', '232025']],
    ['rhel9', 'v2r9', ['251015', '251030', '231125'], ['271010', '671020', '672050', '252050', '231105', '254010']],
  ])(
    'a bare %s is exempt only where DISA says so, and SSG has no quarrel with it',
    async (system, release, open, exempt) => {
      const manual = await readManual(sample(`manual/disa-stig-${system}-${release}-xccdf-manual.xml`));
      const content = await loadContent({ file: sample(`scap/ssg-0.1.82-${system}-ds.zip`) });
      const { rules } = content;
      const coverage = new Coverage(manual, rules, []);
      const passedOver = rules.map(({ id }) => ({
        item: id,
        verdict: 'not_applicable' as const,
        unmet: [],
        basis: '',
      }));
      const guest = { value: (name: string) => (/^package:(?:linux-base|kernel)/.test(name) ? '1' : undefined) };
      const grades = new Applicability(content, coverage).regrade(rules, passedOver, guest);
      const having = (verdict: string) =>
        grades.flatMap((grade) =>
          grade.verdict === verdict ? coverage.of(grade.item).map((one) => one.requirement) : [],
        );
      const numbers = (verdict: string) => having(verdict).map(({ stigId }) => stigId.slice(-6));

      expect(numbers('fail')).toEqual(expect.arrayContaining(open));
      expect(numbers('not_applicable')).toEqual(expect.arrayContaining(exempt));
      expect(having('not_applicable').filter(({ checkText }) => !/not applicable/i.test(checkText))).toEqual([]);
      expect(having('fail').filter(({ checkText }) => /not applicable/i.test(checkText))).toEqual([]);
      const values = new ManualValues(manual);
      expect(rules.flatMap((rule) => values.conflict(rule) ?? [])).toEqual([]);
    },
  );
});
