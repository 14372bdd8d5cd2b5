import { chmodSync, chownSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { Parser, stringify } from 'yaml';
import { Lookout } from '../../../appliance/fleet/lookout.js';
import { giveAnswer, presentStanding } from '../../../appliance/standing/answering.js';
import { readAnswers } from '../../../appliance/standing/answers-file.js';
import { doubtsAbout } from '../../../appliance/standing/doubts.js';
import { importAnswers } from '../../../appliance/standing/importing.js';
import { dayOf } from '../../../appliance/support/clock.js';
import { Audited } from './audited.js';

const fine = { rule: 'R-4', status: 'not_a_finding', comment: 'Fine', author: 'A', expires: '2999-01-01' };
const open = { ...fine, rule: 'SV-R-4r1_rule', status: 'open', comment: 'Found', author: 'B' };
const [early, late, own] = [{ answered: '2020-01-01' }, { answered: '2020-06-01' }, { target: 'sim' }];

async function holding(answers) {
  const w = new Audited();
  await w.scan();
  if (answers) writeFileSync(w.desk.file, typeof answers === 'string' ? answers : stringify({ version: 1, answers }));
  const config = { answers: w.desk.file, targets: [{ name: 'sim' }, { name: 'web01' }] };
  return Object.assign(w, { doubts: () => doubtsAbout(config, 'sim', presentStanding(w.desk)).join('\n') });
}

describe('a merged or edited file', () => {
  it.each([
    ['the newer', { ...open, ...late }, { ...fine, ...early }],
    ['the newer, which closes a finding', { ...fine, ...late }, { ...open, ...early }],
    ['the finding, on one day', { ...open, ...late }, { ...fine, ...late }],
    ['the finding, with no day', open, { ...fine, ...late }],
    ['the finding, against a day to come', { ...open, ...late }, { ...fine, answered: '2998-01-01' }],
    ['a newer finding on all targets', { ...open, ...late }, { ...fine, ...early, ...own }],
  ])('lets %s count in either order, and names the other', async (_, winner, loser) => {
    for (const answers of [
      [winner, loser],
      [loser, winner],
    ]) {
      const w = await holding(answers);
      expect(w.rule('R-4').status).toBe(winner.status);
      expect(w.doubts()).toMatch(new RegExp(`R-4 has two.*${winner.comment}.*does not.*${loser.comment}`));
    }
  });

  it("keeps a target's own finding against an answer for all", async () => {
    const w = await holding([
      { ...open, ...early, ...own },
      { ...fine, ...late },
    ]);
    expect([w.rule('R-4').status, w.doubts()]).toEqual(['open', '']);
  });

  it('reads a target in any case, and names a misspelt target or rule', async () => {
    const w = await holding([
      { ...open, target: 'Sim' },
      { ...open, target: 'web1' },
      { ...open, rule: 'SV-R-44' },
    ]);
    expect(w.rule('R-4').status).toBe('open');
    expect(w.doubts()).toMatch(/no such target: web1 \(did you mean web01\?\).*\n.*no such rule: SV-R-44/);
    await giveAnswer(w.desk, fine, 'olga');
    expect(readAnswers(w.desk.file).map(({ target }) => target)).toEqual(['web1', undefined, 'sim']);
  });

  it.each([
    ['Approved in ticket #4411 by the manager', 'Approved in ticket #4411 by the manager', /^$/],
    ['See item # 3', 'See item # 3', /^$/],
    ['#4411 approves it', '#4411 approves it', /^$/],
    ['See ticket\n      #4411', 'See ticket #4411', /^$/],
    ['"Fine" #remark', 'Fine', /^$/],
    ['Fine # ask Bob', 'Fine', /"# ask Bob" is no part of the comment/],
  ])('reads the comment %j, also once the file is saved again', async (written, comment, doubt) => {
    const w = await holding(
      stringify({ version: 1, answers: [{ ...fine, target: 'web01' }] }).replace('Fine', written),
    );
    await giveAnswer(w.desk, fine, 'olga');
    writeFileSync(w.desk.file, `${readFileSync(w.desk.file, 'utf8')}\n`);
    expect([readAnswers(w.desk.file)[0].comment, w.doubts()]).toEqual([comment, expect.stringMatching(doubt)]);
  });

  it.each(['expires', 'answered'])('is refused where it says %s: 2027-06-31', async (field) => {
    const w = await holding([{ ...fine, [field]: '2027-06-31' }]);
    expect(() => w.rule('R-4')).toThrow(`entry 1: ${field}: must be a day`);
  });
});

describe('saving', () => {
  it('makes a new file private', async () => {
    const w = await holding();
    await giveAnswer(w.desk, fine, 'olga');
    expect(statSync(w.desk.file).mode & 0o777).toBe(0o600);
  });

  it.each([0o600, 0o640, 0o664])('follows a link, and keeps the owner and the mode %d', async (mode) => {
    const w = await holding();
    const real = join(w.folder, 'in-git.yaml');
    symlinkSync('in-git.yaml', w.desk.file);
    await giveAnswer(w.desk, open, 'olga');
    chmodSync(real, mode);
    if (process.getuid() === 0) chownSync(real, 1234, 5678);
    const { uid, gid } = statSync(real);
    await giveAnswer(w.desk, fine, 'olga');
    expect(statSync(real)).toMatchObject({ uid, gid, mode: 0o100000 | mode });
    expect([lstatSync(w.desk.file).isSymbolicLink(), readAnswers(real)]).toMatchObject([true, [fine]]);
  });
});

it('parses the file once for an answer and once for an edit, however many targets there are', async () => {
  const names = Array.from({ length: 20 }, (_, at) => `server${at}`);
  const w = await holding(names.map((target) => ({ ...fine, target })));
  const lookouts = names.map((target) => new Lookout({ home: w.folder, target, answers: w.desk.file }));
  async function parses(change) {
    const parse = vi.spyOn(Parser.prototype, 'parse').mockClear();
    await change();
    for (const lookout of lookouts) lookout.card(Date.now());
    return parse.mock.calls.length;
  }
  expect(await parses(() => undefined)).toBe(1);
  expect(await parses(() => giveAnswer(w.desk, fine, 'olga'))).toBe(1);
  expect(await parses(() => writeFileSync(w.desk.file, '<<<<<<< HEAD'))).toBe(1);
});

describe('an import', () => {
  const today = { answered: dayOf(Date.now()) };
  const expired = { expires: '2020-12-31' };

  it.each([
    ['older', { ...open, ...late }, { ...fine, ...early }],
    ['older', { ...open, ...late, ...own }, { ...fine, ...early }],
    ['older', { ...open, ...late }, { ...fine, ...early, ...own }],
    ['older', { ...open, ...late, ...expired }, { ...fine, ...early }],
    ['expired', { ...open, ...early }, { ...fine, ...late, ...expired }],
    ['other evidence', { ...open, ...early }, { ...fine, ...late, evidence: 'of another day' }],
    ['same day', { ...open, ...late }, { ...fine, ...late }],
    ['nothing shows', { ...open, ...late }, fine],
    ['nothing shows', open, { ...fine, ...late }],
    ['nothing shows', { ...open, ...late }, { ...fine, answered: '2998-01-01' }],
  ])('replaces nothing, and says "%s"', async (why, held, answer) => {
    const w = await holding([held]);
    expect(await importAnswers(w.desk, [answer], 'olga')).toMatchObject({
      taken: 0,
      left: [expect.stringMatching(new RegExp(`^R-4: .*Fine.*${why}.*This stays: open by B`))],
    });
    expect(readAnswers(w.desk.file)).toEqual([held]);
  });

  it.each([
    [{ ...open, ...early }, late],
    [open, today],
    [{ ...fine, ...early, ...expired }, {}],
  ])('replaces %j', async (held, day) => {
    const w = await holding([held]);
    await importAnswers(w.desk, [{ ...fine, ...day }], 'olga');
    expect(readAnswers(w.desk.file)).toMatchObject([{ ...fine, ...day, evidence: w.output }]);
  });

  it("does not tie another target's answer to this one's evidence", async () => {
    const w = await holding();
    await importAnswers(w.desk, [{ ...fine, target: 'web01' }], 'olga');
    expect(readAnswers(w.desk.file)[0].evidence).toBeUndefined();
  });
});
