import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { Lab } from '../vm/lab.js';
import { night } from '../vm/night.js';
import { agreedTotals } from '../vm/one-truth.js';

const sample = (path: string) => fileURLToPath(new URL(`../../../shared/samples/${path}`, import.meta.url));
const MANUAL = sample('manual/disa-stig-ubuntu2204-v2r8-xccdf-manual.xml');

it.runIf(existsSync(MANUAL))(
  "leaves no rule of DISA's manual unexplained after a whole run, and none unreviewed once it is answered",
  async () => {
    const lab = await Lab.up();
    onTestFinished(() => lab.close());
    lab.editConfig((config) => {
      config.stig.site = { log_server: 'logs.lab.test', time_server: 'time.lab.test', admin_email: 'isso@lab.test' };
      config.stig.content = { file: sample('scap/ssg-0.1.82-ubuntu2204-ds.zip'), manual: MANUAL };
      config.limits = { milestone_changes: 1000 };
    });
    await night(lab, '--no-model');
    const totals = await agreedTotals(lab);
    console.log(totals);
    expect(totals.not_reviewed).toBeLessThanOrEqual(10);

    const { rules } = JSON.parse(await lab.must(['answers', '--json']));
    const waiting = rules.filter(({ status }) => status === 'not_reviewed');
    expect(waiting.filter(({ question, duty }) => question.why && duty.owner)).toHaveLength(totals.not_reviewed);
    const answers = waiting.map(({ id }) => ({
      rule: id,
      status: 'open',
      comment: 'A test',
      author: 'test',
      expires: '2999-01-01',
    }));
    await lab.must(['answers', 'import', lab.write('answers.json', JSON.stringify({ version: 1, answers }))]);
    const { open, not_a_finding, not_applicable } = await agreedTotals(lab);
    expect(open + not_a_finding + not_applicable).toBe(188);
  },
  2 * 3_600_000,
);
