/** The dashboard, tried as an operator would. test/slow/web-stig.test.ts does so on the lab guest. */
import { rmSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { addToken, client, serve } from '../../scripts/dashboard.js';
import { fleet } from '../appliance/fleet/sample.js';
import { serve as endpoint } from '../appliance/model/fixtures.js';
import { dashboard } from '../appliance/web/browser.js';
import { speller } from '../appliance/web/speller.js';

const files = { 'a.md': 'teh start\n', 'b.md': 'teh end\n' };
const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 200 });

async function started({ home }, name = 'olga') {
  const token = addToken(home, name, 'operator');
  const service = await serve(home);
  onTestFinished(service.stop);
  return { ...service, token, api: client(service.url, token) };
}

/** A model that answers only while it is let. */
async function heldModel() {
  const model = { waiting: [], open: false };
  const { settings } = await speller(() => model.open || new Promise((answer) => model.waiting.push(answer)));
  const asked = () => eventually(() => model.waiting.length).toBe(1);
  const release = () => ((model.open = true), model.waiting.splice(0).forEach((answer) => answer()));
  return { settings, asked, release };
}

it('opens on all targets, and approves one plan for those that share it once that is confirmed', async () => {
  const sample = fleet(
    { clean: { 'a.md': '' }, one: files, two: files },
    `approval = "model"\n${(await speller()).settings}`,
  );
  await sample.runAll();
  const { url, token } = await started(sample);
  const { page, button, view } = await dashboard(url, token);
  await page.getByRole('heading', { name: '2 of 3 targets need a person' }).waitFor();
  expect(await page.locator('tr.target a.name').allTextContents()).toEqual(['one', 'two', 'clean']);
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
  await button('Approve for 2 targets').first().dblclick();
  await button('Confirm').dblclick();
  await page.getByText('1 decision', { exact: true }).waitFor();
  expect([posts.length, await page.locator('.toast.failed').count()]).toEqual([1, 0]);

  await page.getByRole('link', { name: 'two', exact: true }).click();
  await view('Runs');
  await page.getByRole('link', { name: 'Run 1' }).waitFor();
  await sample.cli('run', '--target', 'two', '--rule', 'a.md');
  await page.getByRole('row', { name: /Run 2 Complete/ }).waitFor();

  // That run was asked for one file, and the plan for the other still waits.
  await view('Overview');
  await page
    .getByRole('region', { name: 'What waits on whom' })
    .getByRole('link', { name: /^b\.md/ })
    .click();
  await page
    .getByRole('complementary', { name: 'Rule' })
    .getByRole('link', { name: /^b\.md/ })
    .click();
  await button('Approve').waitFor();

  await page.goto(`${url}/#target=three`);
  await page.getByText('There is no target “three”').waitFor();
});

it('resumes a stopped run with its filters, and names who resumed it', async () => {
  const { settings, asked, release } = await heldModel();
  const sample = fleet({ app: files }, settings);
  const { url, api } = await started(sample);
  await api('targets/app/start', { only: ['a.md'] });
  await asked();
  await api('targets/app/stop', {});
  release();
  const { page, startRun } = await dashboard(url, addToken(sample.home, 'omar', 'operator'));
  await page.getByText('Stopped', { exact: true }).waitFor();
  await startRun();
  await page.getByText('Complete', { exact: true }).waitFor();
  await eventually(() => page.locator('.heading').textContent()).toMatch(
    /1 of 1 finding fixed.*by olga.*Resumed by omar/,
  );
  expect(sample.samples.app.git('show', 'stigwright/fixes:b.md')).toBe(files['b.md']);
});

it("resumes the night's run after a restart of the service, and leaves it stopped once a person has stopped it", async () => {
  const { settings, asked, release } = await heldModel();
  const at = (minutes) => new Date(Date.now() + minutes * 60_000).toTimeString().slice(0, 5);
  const sample = fleet(
    { app: { 'a.md': 'teh end\n' } },
    `schedule = { at = "${at(-60)}", until = "${at(120)}" }\n${settings}`,
  );
  const first = await started(sample);
  await asked();
  await first.stop();
  const second = await started(sample, 'omar');
  await eventually(() => second.api('runs')).toMatchObject([{ id: 1, outcome: null, resumedBy: 'schedule' }]);
  await second.api('targets/app/stop', {});
  release();
  await eventually(() => second.api('targets')).toMatchObject([{ running: false }]);
  await second.stop();
  const third = await started(sample, 'otto');
  await new Promise((resolve) => setTimeout(resolve, 1000));
  expect([second.output().match(/run started/g).length, third.output().includes('run started')]).toEqual([1, false]);
});

it('warns where the model fails throughout, and refuses a mistyped rule with a near name', async () => {
  const address = await endpoint((request, response) => response.writeHead(401).end());
  const sample = fleet({ app: files }, `[model]\nendpoint = "${address}"`);
  const { url, token } = await started(sample);
  const { page, button, startRun } = await dashboard(url, token);
  await startRun();
  expect(await page.getByText('Cut short', { exact: true }).getAttribute('class')).toContain('warn');
  await page.getByRole('alert').getByText('It needs the model').waitFor();

  await button('Start a run').click();
  await page.getByLabel('Only these items').fill('a.mdd');
  await button('Start').click();
  await page.getByRole('alert').getByText('Did you mean a.md?').first().waitFor();
  expect(await page.getByText('Nothing to fix').count()).toBe(0);
});

it('keeps a run that could not begin on show across a restart, and alarms', async () => {
  const sample = fleet({ app: files });
  const first = await started(sample);
  rmSync(sample.samples.app.project, { recursive: true });
  await first.api('targets/app/start', {});
  await eventually(async () => (await first.api('targets'))[0].problem).toContain('there is no folder');
  await first.stop();
  expect((await (await started(sample, 'omar')).api('targets'))[0].problem).toContain('there is no folder');
  expect(await sample.json('watchdog', '--once')).toMatchObject({
    alarms: [{ kind: 'never_started', text: expect.stringContaining('no folder') }],
  });
});
