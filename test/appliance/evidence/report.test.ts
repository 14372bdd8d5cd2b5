import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { h } from 'preact';
import { describe, expect, it } from 'vitest';
import { saveReport } from '../../../appliance/evidence/save.js';
import { scores } from '../../../appliance/evidence/summary.js';
import { tallyOf } from '../../../appliance/journal/views.js';
import { abandon } from '../../../appliance/loop/operations.js';
import { rollback, undo } from '../../../appliance/loop/undo.js';
import { htmlFile } from '../../../appliance/pages/file.js';
import { scoreOf } from '../../../appliance/pages/score.js';
import { saved } from '../../skills/stig/scap/content/files.js';
import { csvRows, HOSTILE, imported } from '../../skills/stig/reports/readers.js';
import { at, never } from '../loop/helpers.js';
import { change } from '../loop/world.js';
import { AGE, FIRST, night, SCREEN, SECOND } from './night.js';

const reviews = async (n, more?) => imported('ckl', await n.text('ckl', more)).reviews;
const results = async (n, more?) => (await reviews(n, more)).map(({ result }) => result);
const alerts = async (n, more?) => (await n.report('html', more)).record.alerts.map((alert) => alert.split(':')[0]);

async function finished(changes?, options?) {
  const n = night(changes);
  await n.w.run(options);
  return n;
}

describe('the exports of a run', () => {
  it.each(['ckl', 'cklb', 'xccdf'])('give STIG Manager the final results in %s', async (format) => {
    const rows = imported(format, await (await finished()).text(format)).reviews;
    expect(rows.map(({ result }) => result)).toEqual(['pass', 'pass', 'fail', 'notchecked']);
  });

  it("tell what was found and done, without the model's words, and justify a waiver", async () => {
    const n = await finished();
    const [, planned, waived] = await reviews(n);
    expect(planned.detail).toMatch(/Found before: .*is not ok[^]*model: failed[^]*model: proven[^]*Proof/);
    expect(planned.detail).not.toContain('Do otherwise');
    expect(waived.comment).toBe('Waived by ISSM until 2031-01-31: It is a kiosk');
    expect(csvRows(await n.text('poam')).map((row) => row.at(-2))).toEqual(['Scheduled Completion Date', '2031-01-31']);
  });

  it('follow the waivers of today, and date a finding by its CAT from when it was first found', async () => {
    const n = await finished({ [AGE]: { upstream: undefined } }, { noModel: true });
    n.w.now += 5 * 86_400_000;
    await n.w.run({ noModel: true });
    n.table.waivers = [{ rule: 'TEST-01-000020', owner: 'AO', reason: 'Until the rebuild', expires: '2099-01-01' }];
    const [, age, halves, screen] = csvRows(await n.text('poam'));
    expect([age[3], age[8], halves[5], screen[4]]).toEqual([
      expect.stringMatching(/^CAT I+$/),
      { 'CAT I': '2030-01-11', 'CAT II': '2030-01-21' }[age[3]],
      'Waived by AO until 2099-01-01: Until the rebuild',
      expect.stringContaining('withdrawn'),
    ]);
    expect([age, halves, screen].join()).not.toContain('`');
  });

  it('open a rule that the scanner passes and that is not in effect, and leave the ARF alone', async () => {
    const n = await finished({ [AGE]: { scanner: 'pass', upstream: undefined, unmet: () => ['not in effect'] } });
    const [age] = await reviews(n);
    expect([age.result, age.detail]).toEqual(['fail', expect.stringContaining('not in effect')]);
    const { content, warnings } = await n.report('arf');
    expect(content.toString()).toContain(`idref="${AGE}"><result>pass`);
    expect(warnings).toEqual([expect.stringContaining(AGE)]);
  });

  it('take the manual and the host from the options, and need a manual for a checklist', async () => {
    const n = await finished();
    const options = { manual: n.table.content.manual, host: 'db7' };
    n.table.content = {};
    expect(imported('ckl', await n.text('ckl', { options })).target.name).toBe('db7');
    await expect(n.report('ckl')).rejects.toThrow(/--manual/);
    expect((await n.report('bundle')).warnings).toContainEqual(expect.stringMatching(/has no ckl: .*--manual/));
  });
});

describe('a run that is not the last word', () => {
  it('claims nothing of a run that was cut off before its proof', async () => {
    const n = night();
    at(n.w, 'restart', () => (n.cut = Promise.all([alerts(n), reviews(n)])), { side: 'before' });
    await n.w.run();
    const [said, [age]] = await n.cut;
    expect(said).toEqual(['UNFINISHED', 'NO FINAL SCAN']);
    expect([age.result, age.detail]).toEqual(['fail', expect.stringContaining('NO FINAL SCAN')]);
    expect(await alerts(n)).toEqual([]);
  });

  it('does not call a rule not applicable once a fix has made it apply', async () => {
    const n = night({ [SCREEN]: { needs: AGE, passing: true } });
    at(n.w, 'restart', () => (n.cut = results(n)), { side: 'before' });
    await n.w.run();
    expect([(await n.cut)[2], (await results(n))[2]]).toEqual(['notchecked', 'pass']);
  });

  it('has only a page and a bundle before its first scan', async () => {
    const n = night();
    const start = { run: 1, options: {}, subject: { label: 'web1', environment: '', facts: {} }, limits: {} };
    await expect(n.report('html')).rejects.toThrow(/no run/);
    n.w.journal.append({ type: 'run_started', ...start });
    expect(await n.text('html')).toContain('NO SCAN');
    await expect(n.report('poam')).rejects.toThrow(/no full scan/);
    expect([...(await n.report('bundle')).content.keys()]).toContain('reports/report.html');
  });

  it('loses its passes in a rollback', async () => {
    const n = await finished();
    await rollback(n.w.parts(), 'alex', never);
    expect(await alerts(n)).toEqual(['ROLLED BACK', 'NO FINAL SCAN']);
    expect(await results(n)).toEqual(['fail', 'fail', 'fail', 'notchecked']);
  });

  it('loses one pass in an undo', async () => {
    const n = await finished();
    await undo(n.w.parts(), AGE, 'alex', never);
    expect(await alerts(n)).toContain('UNDONE');
    expect(await results(n)).toEqual(['fail', 'pass', 'fail', 'notchecked']);
  });

  it('says when a later scan has lost one of its passes', async () => {
    const n = await finished();
    delete n.w.target.values[AGE];
    const { subject } = n.w.journal.state.run;
    n.w.journal.append({ type: 'surveyed', purpose: 'scan', grading: n.w.grading([AGE]), subject });
    expect(await alerts(n)).toEqual(['DRIFTED']);
  });

  it('is still told as it was after later runs and a reset', async () => {
    const n = await finished({}, { only: [AGE] });
    await n.w.run();
    abandon(n.w.journal, 'alex');
    expect(await results(n, { run: 1 })).toEqual(['pass', 'fail', 'fail', 'notchecked']);
    expect(await alerts(n, { run: 1 })).toEqual(['RESET', 'SUPERSEDED']);
    expect(await results(n)).toEqual(['pass', 'pass', 'fail', 'notchecked']);
    await expect(n.report('html', { run: 3 })).rejects.toThrow(/from 1 to 2/);
  });
});

describe('the HTML report', () => {
  it('has the score, the banner, who must act and every post-mortem, and loads nothing', async () => {
    const { content, record } = await (await finished()).report('html');
    const page = content.toString();
    expect(scores(record.standings)).toMatchObject({ before: { percent: 25 }, after: { percent: 75 } });
    expect(page.match(/class="banner \w+ cui">CUI/g)).toHaveLength(2);
    expect(page).toMatch(/Who must act[^]*ISSM[^]*It is a kiosk/);
    expect(page.match(/<details class="item"/g)).toHaveLength(4);
    expect(page).toMatch(/The worker: scripted, seed \d+[^]*Write a plan\.[^]*<blockquote>[^<]*Instead: Cure/);
    expect(page).not.toMatch(/\bsrc=|url\(|@import|href="[^#]/);
  });

  it("names a rule's NIST control from DISA's CCI list", async () => {
    const n = night();
    const { grading } = n.w;
    n.w.grading = (ids) => {
      const graded = grading(ids);
      return { ...graded, items: graded.items.map((item) => ({ ...item, facts: { CCI: ['CCI-000366'] } })) };
    };
    await n.w.run();
    const reference = '<references><reference title="NIST SP 800-53" version="5" index="CM-6 b"/></references>';
    const cci = saved(`<cci_list><cci_items><cci_item id="CCI-000366">${reference}</cci_item></cci_items></cci_list>`);
    expect(await n.text('html', { options: { cci } })).toContain('<dt>NIST 800-53</dt><dd>CM-6</dd>');
  });

  it('keeps text from the target, the model and the config as text', async () => {
    const hostile = { plans: [{ ...change({}), text: HOSTILE }], unmet: () => [HOSTILE] };
    const n = await finished({
      [FIRST]: hostile,
      [SECOND]: {
        passing: false,
        obstacle: { key: 'k', state: 'WAITING_FOR_OPERATOR', owner: HOSTILE, reason: HOSTILE, wake: HOSTILE },
      },
    });
    n.config.report.banner = HOSTILE;
    const page = await n.text('html');
    expect(page.match(/<script/g)).toHaveLength(1);
    expect(page).toContain('&lt;script>x');
    expect(page).not.toContain('\u001b');
    expect(await results(n)).toEqual(['pass', 'fail', 'fail', 'notchecked']);
  });

  it('lets no value out of its element or attribute', () => {
    const inert = fc.property(fc.string({ unit: fc.constantFrom(...'<>&"\'a \n\0') }), (text) =>
      /<main><a title(="[^<"\0]*")?>[^<"\0]*<\/a><\/main>/.test(
        htmlFile({ title: '', main: h('a', { title: text }, text) }),
      ),
    );
    fc.assert(inert, { seed: 1 });
  });

  it('gives 100 only to a target with nothing open', () => {
    const grades = Array.from({ length: 5000 }, (_, at) => ({ verdict: at === 0 ? 'inconclusive' : 'pass' }));
    expect([scoreOf(tallyOf(grades)).percent, scoreOf(tallyOf([])).percent]).toEqual([99.9, undefined]);
  });
});

it('writes no report over an input, also through a link, and no bundle among other files', () => {
  const { w, table } = night();
  const { manual } = table.content;
  const link = join(w.folder, 'link');
  symlinkSync(manual, link);
  expect(() => saveReport(link, Buffer.from('x'), [manual])).toThrow(/is an input/);
  expect(() => saveReport(w.journal.chain.file, Buffer.from('x'), [w.folder])).toThrow(/is an input/);
  expect(() => saveReport(w.folder, new Map([['a', Buffer.from('x')]]), [])).toThrow(/new or empty folder/);
  expect(readFileSync(manual, 'utf8')).toContain('Test STIG');
});
