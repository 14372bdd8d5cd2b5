import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { upstreamFix } from '../../../skills/stig/fix/fixes.js';
import { loadContent } from '../../../skills/stig/scap/content/load.js';
import { appraiseWords } from '../../../skills/stig/undo/appraise.js';
import { Footprint } from '../../../skills/stig/undo/footprint.js';

const SAMPLES = packagePath('../shared/samples');

describe.skipIf(!existsSync(SAMPLES))(`real content (needs ${SAMPLES})`, () => {
  it.each([
    ['ubuntu2204', []],
    ['rhel9', ['no_host_based_files', 'no_user_host_based_files']],
  ])('on %s, nine scripts in ten need not wait', async (system, deleting) => {
    const { rules } = await loadContent({ file: `${SAMPLES}/scap/ssg-0.1.82-${system}-ds.zip`, profile: 'stig' });
    const reasons = rules
      .filter(({ fix }) => fix)
      .map((rule) => [rule.id.replace(/.*rule_/, ''), appraiseWords(upstreamFix(rule)).irreversible]);
    expect(reasons.filter(([, reason]) => reason).length).toBeLessThan(reasons.length / 10);
    expect(reasons.filter(([, reason]) => reason?.match(/^it deletes (?!or)/)).map(([id]) => id)).toEqual(deleting);
    // Only such a script would be charged with an administrator's edit of a file that it has nothing to do with.
    const wide = rules.filter(({ fix }) => fix && Footprint.of({ text: fix.script }).has('changed', 'file:/etc/hosts'));
    expect(wide.length).toBeLessThan(reasons.length / 25);
  });
});
