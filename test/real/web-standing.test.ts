import { expect, it } from 'vitest';
import { giveAnswer } from '../../appliance/standing/answering.js';
import { Audited } from '../appliance/standing/audited.js';
import { dashboard } from '../appliance/web/browser.js';
import { served } from '../appliance/web/service.js';

it('shows no item as Fixed whose rule is answered Open', async () => {
  const w = new Audited();
  const grading = w.grading.bind(w);
  const questions = [{ id: 'R-2', why: 'Another release.', text: '', evidence: [], fingerprint: '', confirmed: true }];
  w.grading = (ids) => {
    const all = grading(ids);
    return { ...all, grades: all.grades.map((grade) => (grade.item === 'whole' ? { ...grade, questions } : grade)) };
  };
  await w.run({ noModel: true });
  const reply = { rule: 'R-2', status: 'open', comment: 'Not for root.', author: 'Ines', expires: '2999-01-31' };
  await giveAnswer(w.desk, reply, 'olga');
  const { url, keys } = await served(w);
  const { page, drawer } = await dashboard(url, keys.olga);

  await page.getByText('1 of 3 findings fixed').waitFor();
  await page.goto(`${url}/#view=items&form=Table&item=whole`);
  await drawer.getByText(/R-2 is Open, as Ines answered: Not for root\.\s+This check passes/).waitFor();
  expect(await page.getByRole('row', { name: /whole/ }).innerText()).toMatch(/^\s*Escalated/);
  expect(await drawer.locator('.facts').first().innerText()).not.toContain('Fixed');
});
