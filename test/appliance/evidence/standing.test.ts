import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { digestText } from '../../../appliance/cli/digest.js';
import { readAnswers } from '../../../appliance/standing/answers-file.js';
import { standingOf } from '../../../appliance/standing/standing.js';
import { dayOf } from '../../../appliance/support/clock.js';
import { scratch } from '../../skills/repo/sample.js';
import { csvRows, imported } from '../../skills/stig/reports/readers.js';
import { saved } from '../../skills/stig/scap/content/files.js';
import { commandsIn } from '../cli/bin.js';
import { AGE_RULE, HALVES_RULE, SCREEN_RULE, disputed } from './disputed.js';
import { AGE, FIRST, SCREEN, SECOND } from './night.js';

const FAULT = 'Two accounts never expire.';

describe('a fix under a rule that is still no pass', () => {
  it('is not FIXED in `status`, `digest` or `explain`', async () => {
    const n = await disputed({ [AGE]: true, [SCREEN]: false }, { [SECOND]: { upstream: undefined } });
    await n.answer(AGE_RULE, 'open');
    const home = scratch();
    cpSync(n.w.folder, join(home, 'state/targets/web1/stig'), { recursive: true });
    cpSync(n.desk.file, join(home, 'state/answers.yaml'));
    writeFileSync(join(home, 'stigwright.toml'), '[targets.web1]\n');
    const { cli } = commandsIn(home);
    const [status, digest, story] = [await cli('status'), await cli('digest'), await cli('explain', AGE)];

    expect(status.stdout + digest.stdout + story.stdout, status.stderr).not.toContain('FIXED');
    expect(status.stdout).toMatch(new RegExp(`OPEN +${AGE} .*as Ines answered`));
    expect(status.stdout).toMatch(new RegExp(`OPEN +${FIRST} .*also needs ${SECOND}`));
    expect(status.stdout).toMatch(new RegExp(`NOT_REVIEWED +${SCREEN}`));
    expect(digest.stdout).toContain(`Answered Open: 1\n  CAT I ${AGE_RULE}, by Ines: ${FAULT}`);
    expect(digest.stdout).toContain(
      `Fixed: none\nChanged, but Open: ${AGE}, ${FIRST}\nChanged, but Not reviewed: ${SCREEN}`,
    );
    expect(story.stdout).toContain(`${AGE_RULE} is Open, as Ines answered: ${FAULT}`);
  });

  it('is fixed once a person has passed the rule', async () => {
    const n = await disputed({ [AGE]: false });
    expect(digestText(n.status())).toContain('Fixed: 3 ');
    await n.answer(AGE_RULE, 'not_a_finding');
    expect(digestText(n.status())).toMatch(/Fixed: 4 (?![^]*Changed, but)/);
  });
});

describe('an answer to a rule that its commands confirm', () => {
  it.each([
    ['open', 'fail'],
    ['not_applicable', 'notapplicable'],
    ['not_a_finding', 'pass'],
  ])('counts as %s, and is in every report', async (status, result) => {
    const n = await disputed({ [AGE]: true });
    expect(await n.answer(AGE_RULE, status)).toMatchObject({ status, answer: { author: 'Ines' } });
    for (const format of ['ckl', 'cklb', 'xccdf']) {
      const [age] = imported(format, await n.text(format)).reviews;
      expect([format, age.result, `${age.comment}${age.detail}`]).toEqual([
        format,
        result,
        expect.stringContaining(FAULT),
      ]);
      expect(age.detail).not.toContain('commands confirm it');
    }
    for (const format of ['html', 'oscal']) expect(await n.text(format)).toContain(FAULT);
  });

  it("keeps the scanner's verdict beside the person's in XCCDF, and warns of the ARF", async () => {
    const n = await disputed({ [AGE]: true });
    await n.answer(AGE_RULE, 'open');
    expect(imported('xccdf', await n.text('xccdf')).reviews[0].resultEngine.overrides).toEqual([
      { authority: 'Ines', oldResult: 'pass', newResult: 'fail', remark: FAULT },
    ]);
    expect((await n.report('arf')).warnings).toEqual([expect.stringContaining(AGE)]);
  });

  it.each([
    ['open', 'not_reviewed'],
    ['not_applicable', 'not_a_finding'],
  ])('that said %s leaves it %s on expiry', async (status, then) => {
    const n = await disputed({ [AGE]: true });
    await n.answer(AGE_RULE, status);
    const { rules } = standingOf(n.w.journal.state, readAnswers(n.desk.file), Date.UTC(3000, 0));
    expect(rules[0].status).toBe(then);
  });

  it('puts a rule that always passed among the items of `status`', async () => {
    const n = await disputed({ [AGE]: true }, { [AGE]: { passing: true } });
    await n.answer(AGE_RULE, 'open');
    expect(n.status().items.find(({ id }) => id === AGE)).toMatchObject({ standing: 'open', owner: 'Ines' });
    expect(digestText(n.status())).not.toContain('Unfinished');
  });
});

it('shows an answer that sets no status, since the scanner has come to settle its rule', async () => {
  const asked = { [AGE]: false };
  const n = await disputed(asked);
  await n.answer(AGE_RULE, 'open');
  delete asked[AGE];
  await n.scan();
  for (const format of ['html', 'ckl']) expect(await n.text(format)).toMatch(/sets no status.*Two accounts/);
});

describe('the POA&M', () => {
  it("has an Open answer as the row's description, asks for a mitigation, and dates it from the answer", async () => {
    const n = await disputed({ [AGE]: false });
    await n.answer(AGE_RULE, 'open');
    const { content, warnings } = await n.report('poam');
    const [, row, ...more] = csvRows(content.toString());
    expect([row[4], row[5], row[8], more]).toEqual([
      expect.stringContaining(FAULT),
      expect.stringMatching(/^\[To be completed/),
      dayOf(Date.now() + 20 * 86_400_000),
      [],
    ]);
    expect(warnings).toContainEqual(expect.stringContaining('ask for a mitigation'));
    const [{ risks }] = JSON.parse(await n.text('oscal'))['assessment-results'].results;
    expect(risks).toMatchObject([{ status: 'open', description: expect.stringContaining(FAULT) }]);
    expect(Object.keys(risks[0])).not.toContain('mitigating-factors');
  });

  it('takes no carried comment for a mitigation either', async () => {
    const n = await disputed({ [SCREEN]: false });
    await n.answer(SCREEN_RULE, 'open');
    const carry = saved(await n.text('ckl'), 'ckl');
    writeFileSync(n.desk.file, readFileSync(n.desk.file, 'utf8').replace(SCREEN_RULE, HALVES_RULE));
    const [, row] = csvRows(await n.text('poam', { options: { carry } }));
    expect([row[4], row[5]]).toEqual([expect.stringContaining(FAULT), expect.stringMatching(/^\[To be completed/)]);
  });
});
