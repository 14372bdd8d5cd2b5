import { expect, it } from 'vitest';
import { rollback } from '../../appliance/loop/undo.js';
import { never } from '../appliance/loop/helpers.js';
import { Audited } from '../appliance/standing/audited.js';
import { dashboard } from '../appliance/web/browser.js';
import { served } from '../appliance/web/service.js';

it('shows an auditor how the target stands, and lets an operator answer a rule', async () => {
  const w = new Audited();
  await w.run({ noModel: true });
  const report = async () => ({ fileName: 'r.html', body: new Uint8Array(1), warnings: ['“52 rules” differ'] });
  const { url, keys } = await served(w, {}, { report });
  const { page, view, button, drawer } = await dashboard(url, keys.olga);
  const standing = page.getByRole('region', { name: 'How the target stands' });
  const shown = () => page.getByRole('region', { name: 'Rules' }).getByRole('link').allTextContents();

  await standing.getByRole('row', { name: 'CAT I 1 1 0 0 0' }).waitFor();
  await standing.getByText(/Last full scan .* UTC/).waitFor();
  await button('Reports').click();
  await button('HTML').click();
  await page.getByText('The saved report: “52 rules” differ').waitFor();

  await view('Rules');
  await page.getByLabel('Proof').selectOption('The scanner alone');
  await page.getByLabel('Search').fill('always');
  await expect.poll(shown).toEqual(['R-5']);
  await page.reload();
  await expect.poll(shown).toEqual(['R-5']);
  await page.getByRole('link', { name: 'R-5' }).click();
  await page.getByText('Pass, by the simulation').waitFor();

  await page.goto(`${url}/#item=V-whole`);
  await drawer.getByText(/^Proof \(.* UTC\)$/).waitFor();
  expect(page.url()).toContain('run=1');

  await page.goto(`${url}/#view=rules&rule=r-4`);
  const rule = page.getByRole('complementary', { name: 'Rule' });
  await rule.getByText('policy 1 <b>bold</b>').waitFor();
  await rule.getByLabel('Status').selectOption('Not a finding');
  await rule.getByLabel('What you found').fill('The policy is signed.');
  await rule.getByLabel('Holds until').fill('2999-01-31');
  await button('Answer').click();
  await rule.getByText('answered by olga for sim until 2999-01-31').waitFor();

  await rollback(w.parts(), 'olga', never);
  await view('Overview');
  await standing.getByRole('row', { name: 'All 3 0 0 2 0' }).waitFor();
  await page.getByRole('region', { name: 'What waits on whom' }).getByRole('link', { name: 'R-2' }).waitFor();
  await page.getByText('2 pass, 3 do not').nth(1).waitFor();
});
