/** The dashboard and the files are read by different people, who must be told the same. */
import { expect, it } from 'vitest';
import { decideOn } from '../../appliance/changes/decide.js';
import { pageOf } from '../../appliance/changes/page.js';
import { viewOfSet } from '../../appliance/changes/view.js';
import { AGE, FIRST, SCREEN, night } from '../appliance/evidence/night.js';
import { Server } from '../appliance/loop/server.js';
import { fixable, good } from '../appliance/loop/world.js';
import { dashboard } from '../appliance/web/browser.js';
import { served } from '../appliance/web/service.js';

/** Every piece of text under these elements, folded away or not, with the class that colours it. */
const pieces = (locator) =>
  locator.evaluateAll((roots) =>
    roots
      .flatMap((root) => [...root.querySelectorAll('*')])
      .filter((element) => element.children.length === 0 && !element.closest('button'))
      .map((element) => `${element.className}|${element.textContent}`),
  );

/** The file in a tab beside the dashboard's. What its own policy refuses is an error there. */
async function opened(page, html) {
  const file = await page.context().browser().newPage();
  const errors = [];
  file.on('console', (line) => errors.push(line.text()));
  await file.setContent(html);
  expect(errors).toEqual([]);
  return file;
}

it('tells the same post-mortem in the dashboard and in the report, of the latest run and of an earlier one', async () => {
  const n = night({ [AGE]: { unmet: () => ['<b>age</b> is \u202e09'] } });
  await n.w.run({ noModel: true });
  await n.w.run();
  const { url, keys } = await served(n.w);
  const { page, drawer } = await dashboard(url, keys.ada);
  const told = [];
  for (const run of [1, 2]) {
    const file = await opened(page, await n.text('html', { run }));
    for (const item of [AGE, FIRST, SCREEN]) {
      await page.goto(`${url}/#view=items&run=${run}&item=${item}`);
      const written = await pieces(
        file.locator('.item', { has: file.locator('summary', { hasText: item }) }).locator('.story'),
      );
      await expect.poll(() => pieces(drawer.locator('.story')), { timeout: 60_000 }).toEqual(written);
      told.push(written.join('\n'));
    }
  }
  expect(told[0]).toContain('<b>age</b> is \\u202e09');
  expect(told[1]).not.toContain('Proven');
  expect(told[4]).toMatch(/pill bad\|Failed[^]*Instead: Cure[^]*pill good\|Proven[^]*Proof \(/);
  expect(told[5]).toContain('It is a kiosk');
});

it('shows the same change set in the dashboard and in the file for the board', async () => {
  const server = new Server([
    ...fixable(2),
    { id: '<b>boot</b>', reboot: true, upstream: good('<b>boot</b>') },
    { id: 'hard' },
  ]);
  await server.rehearse(undefined, { noModel: true });
  decideOn(server.journal, 'sim', { approved: false, names: ['item0'], reason: 'Not this week' }, 'board');
  const { url, keys } = await served(server);
  const { page, view, button } = await dashboard(url, keys.ada);
  await view('Changes');
  await button('Read').first().waitFor();
  for (const read of await button('Read').all()) await read.click();

  const { state } = server.journal;
  const file = await opened(page, pageOf(viewOfSet(state.changeSet, undefined, state)));
  // The file alone has an index, since it is read on paper.
  await file.locator('.scroll').evaluate((index) => index.remove());
  const written = await pieces(file.locator('main'));
  expect(await pieces(page.locator('main'))).toEqual(written);
  expect(written.join('\n')).toMatch(/Left open[^]*hard[^]*Rejected[^]*Not this week[^]*<b>boot<\/b>[^]*Reboot/);
});
