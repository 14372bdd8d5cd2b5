/** Which run made a fix, and what the fix rests on. */
import { expect, it } from 'vitest';
import { Server } from '../appliance/loop/server.js';
import { fixable } from '../appliance/loop/world.js';
import { dashboard } from '../appliance/web/browser.js';
import { served } from '../appliance/web/service.js';

class Target extends Server {
  inService = false;

  verdict(id) {
    return id === 'policy' ? 'not_checked' : super.verdict(id);
  }

  grading(ids) {
    const grading = super.grading(ids);
    const required = ({ id, severity }) =>
      (this.specs.get(id).rules ?? [id]).map((rule) => ({ id: rule, aliases: [], title: rule, severity }));
    return { ...grading, items: grading.items.map((item) => ({ ...item, requirements: required(item) })) };
  }
}

it('credits each run with its own fixes only', async () => {
  const w = new Target(fixable(3));
  await w.run({ only: ['item0', 'item1'] });
  await w.run();
  await w.run();
  const { url, keys } = await served(w);
  const { page, view } = await dashboard(url, keys.ada);
  await page.getByRole('heading', { name: 'Nothing to fix' }).waitFor();
  await page.getByText('3 fixed in earlier runs', { exact: true }).waitFor();
  await view('Runs');
  await page.getByRole('link', { name: 'Run 1' }).waitFor();
  expect(await page.getByRole('cell', { name: /^\d of \d$/ }).allTextContents()).toEqual([
    '0 of 0',
    '1 of 1',
    '2 of 2',
  ]);
  await page.getByRole('link', { name: 'Run 2' }).click();
  await page.getByRole('heading', { name: '1 of 1 finding fixed' }).waitFor();
});

it('finds every fix that rests on the scanner alone, whatever rule it counts towards', async () => {
  const rules = [['whole'], ['unreviewed'], ['open'], [], ['tried']];
  const w = new Target([
    ...fixable(5).map((spec, at) => ({ ...spec, rules: rules[at], proof: at === 4 ? 'behaviour' : undefined })),
    { id: 'policy', rules: ['unreviewed'] },
    { id: 'stubborn', rules: ['open'] },
  ]);
  await w.run({ noModel: true });
  const { url, keys } = await served(w);
  const { page, view } = await dashboard(url, keys.ada);
  const shown = () => page.getByRole('region', { name: 'Rules' }).getByRole('link').allTextContents();
  await view('Rules');
  await page.getByLabel('Result').selectOption('Fixed');
  await expect.poll(shown).toEqual(['whole', 'tried']);
  await page.getByLabel('Proof').selectOption('The scanner alone');
  await expect.poll(shown).toEqual(['open', 'unreviewed', 'whole', 'item3']);
  await page.getByText('Fixes with this proof: 4').waitFor();
});
