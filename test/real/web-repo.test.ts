import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { addToken, client, serve } from '../../scripts/dashboard.js';
import { configured } from '../appliance/cli/bin.js';
import { dashboard } from '../appliance/web/browser.js';
import { speller } from '../appliance/web/speller.js';

const MARKUP = '<img src=x onerror=document.body.remove()><b>bold</b>';
/** The markup is in the check command's output, and in the line that is fixed. */
const CHECK = `! git grep -nowE 'teh' | sed -E 's,:([a-z]+)$,: misspelt ${MARKUP},' | grep .`;

async function service(beforePlan) {
  const { settings } = await speller(beforePlan);
  const sample = configured(
    { 'a.md': `teh ${MARKUP}\n`, 'b.md': 'teh end\n' },
    `approval = "model"\n${settings}`,
    CHECK,
  );
  const token = addToken(sample.home, 'olga', 'operator');
  const { url, stop } = await serve(sample.home);
  onTestFinished(stop);
  return { ...sample, url, token };
}

it('follows a live run, approves a plan, reads the post-mortem and replays the run', async () => {
  let letModelAnswer;
  const allowed = new Promise((resolve) => (letModelAnswer = resolve));
  const { url, token, git } = await service(() => allowed);
  const { page, button, drawer, view, startRun, replayed } = await dashboard(url, token);

  await startRun();
  await button(/^a\.md.*: Queued$/).waitFor();
  await page.getByText('Running', { exact: true }).waitFor();
  letModelAnswer();
  await button(/^a\.md.*: Escalated$/).click();
  await drawer.getByText('held for approval').waitFor();
  expect(await drawer.locator('.held pre:visible').textContent()).toContain(`+ the ${MARKUP}`);
  await button('Start a run').waitFor();
  await button('Approve').click();
  await page.getByText('olga approved the plan for a.md').waitFor();

  await startRun();
  await page.getByRole('heading', { name: '1 of 2 findings fixed' }).waitFor();
  await page.getByText('Complete', { exact: true }).waitFor();
  expect(git('show', 'stigwright/fixes:a.md', 'stigwright/fixes:b.md')).toBe(`the ${MARKUP}\nteh end\n`);

  await view('Items');
  await button(/^a\.md.*: Fixed$/).click();
  await drawer.locator('dt:text-is("Approved by") + dd', { hasText: 'olga' }).waitFor();
  expect(await drawer.locator('.added').first().textContent()).toContain(`the ${MARKUP}`);
  expect(await drawer.locator('.list').first().textContent()).toContain(`misspelt ${MARKUP}`);
  expect(await page.locator('.desk :is(img, b)').count()).toBe(0);
  await button('Close').click();
  expect(await replayed(button(/^a\.md/))).toEqual(['Queued', 'In progress', 'Awaiting proof', 'Fixed']);

  await view('Runs');
  await page
    .getByRole('region', { name: 'What changed' })
    .getByRole('row', { name: /a\.md.*Escalated Fixed/ })
    .waitFor();

  await view('Overview');
  await button('Reports').click();
  const [download] = await Promise.all([page.waitForEvent('download'), button(/html/i).click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('a.md');
});

it('gives an auditor every view by keyboard, narrow too, and nothing to change', async () => {
  const { url, token, home } = await service();
  await client(url, token)('targets/default/start', {});
  const { page, button, drawer, view } = await dashboard(url, addToken(home, 'ada', 'auditor'));
  const focused = () => page.evaluate(() => document.activeElement.getAttribute('aria-label'));
  await page.getByText('Complete', { exact: true }).waitFor();

  await view('Items');
  await button(/^a\.md/).focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await drawer.locator('pre:visible', { hasText: '+ the end' }).waitFor();
  expect(await focused()).toBe('Post-mortem');
  expect(await button(/Approve|Reject|Reopen|Start a run/).count()).toBe(0);
  await page.keyboard.press('Escape');
  await expect.poll(focused).toMatch(/^b\.md/);
  await page.keyboard.press('/');
  await page.keyboard.type('A.MD');
  await page.getByText('1 of 2 items').waitFor();
  await button('Table').press('Enter');
  await page.getByRole('row', { name: /Escalated a\.md/ }).waitFor();
  await button(/^Fixed/).press('Enter');
  await page.getByText('0 of 2 items').waitFor();

  await page.setViewportSize({ width: 360, height: 700 });
  for (const name of ['Overview', 'Items', 'Runs', 'Lessons']) {
    await view(name);
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), { message: name }).toBe(360);
  }
});
