import { afterAll, expect, it, onTestFinished } from 'vitest';
import { launchBrowser } from '../../scripts/dashboard.js';
import { AGE_RULE, disputed } from '../appliance/evidence/disputed.js';
import { AGE, FIRST, SCREEN, SECOND } from '../appliance/evidence/night.js';

let browser;
afterAll(() => browser?.close());

async function opened(html: string) {
  const page = await (browser ??= await launchBrowser()).newPage({ viewport: { width: 1200, height: 900 } });
  onTestFinished(() => page.close());
  await page.setContent(html);
  const shown = () => page.locator('#items .item:visible .result .pill').allTextContents();
  /** How much of a bar is green, as it is drawn. */
  async function green(bar) {
    const [whole, part] = [await bar.boundingBox(), await bar.locator('.good').boundingBox()];
    return part.width / whole.width;
  }
  return { page, shown, green };
}

it('draws what is not reviewed, and calls nothing Fixed whose rule is not', async () => {
  const n = await disputed({ [AGE]: true, [FIRST]: false });
  await n.answer(AGE_RULE, 'open');
  const { page, shown, green } = await opened(await n.text('html'));

  const row = page.getByRole('row', { name: /^CAT II 0 1 0 1 / });
  expect(await green(row.locator('.bar'))).toBeCloseTo(1 / 2);
  expect(await green(page.locator('section', { hasText: 'Open by area' }).locator('.bar'))).toBeCloseTo(1 / 4);
  expect(await green(page.getByRole('group', { name: 'After' }).locator('.bar'))).toBeCloseTo(1 / 4);
  expect(await shown()).toEqual(['Open', 'Not reviewed', 'Not reviewed', 'Fixed']);
  expect(await page.getByRole('heading', { name: /Fixed in this run/ }).textContent()).toBe('Fixed in this run: 1');
  expect(await page.locator('#act').innerText()).toMatch(/Ines 1 finding: 1 CAT I\b[^]*never expire[^]*review 1 rule/);
  await page.getByLabel('Result').selectOption('Fixed');
  expect(await shown()).toEqual(['Fixed']);
});

it('finds each fix that rests on the scanner alone, whatever its rule has come to', async () => {
  const n = await disputed(
    { [AGE]: false },
    { [FIRST]: { proof: 'behaviour' }, [SECOND]: { proof: 'scanner' }, [SCREEN]: { exceptions: ['The kiosk.'] } },
  );
  const { page, shown } = await opened(await n.text('html'));
  await page.getByText('3 by the scanner alone').waitFor();
  await page.getByRole('combobox', { name: 'Proof' }).selectOption('The scanner alone');
  expect(await shown()).toEqual(['Open', 'Not reviewed', 'Fixed']);
  expect(await page.locator('#act').innerText()).toContain('Waived in part: The kiosk.');
});
