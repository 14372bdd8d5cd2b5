import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Journal } from '../../appliance/journal/store.js';
import { Memory } from '../../appliance/memory/memory.js';
import { addToken, serve } from '../../scripts/dashboard.js';
import { dashboard } from '../appliance/web/browser.js';
import { Lab } from '../vm/lab.js';

const RULES = ['accounts_maximum_age_login_defs', 'accounts_minimum_age_login_defs'];
const MARKUP = '<B>Bold</B>';

/** A fix that memory has from another target is held like a model's plan, and takes no model to write. */
async function rememberFixes(lab: Lab) {
  await lab.cli(['scan']);
  const journal = new Journal(join(lab.folder, 'state/targets/default/stig'), { readonly: true });
  const memory = new Memory(join(lab.folder, 'state/memory.db'));
  for (const { item } of journal.state.items.values()) {
    const [key, days] = item.name === RULES[0] ? ['PASS_MAX_DAYS', 60] : ['PASS_MIN_DAYS', 1];
    const script = `sed -i 's/^${key}.*/${key} ${days}/' /etc/login.defs\necho '${MARKUP}' | tr B b\n`;
    const change = { text: script, body: { kind: 'script', script } };
    memory.addFix(journal.state.survey.subject.environment, item, change, { journal: 'elsewhere', attempt: 1 });
  }
  journal.close();
  memory.close();
}

it('stops and resumes a scheduled run on the lab guest, approves a plan, reads the post-mortem and replays the run', async () => {
  const lab = await Lab.up();
  onTestFinished(() => lab.close());
  lab.selectRules(RULES);
  await rememberFixes(lab);
  const at = (minutes) => new Date(Date.now() + minutes * 60_000).toTimeString().slice(0, 5);
  lab.editConfig((config) => Object.assign(config, { approval: 'model', schedule: { at: at(-5), until: at(240) } }));
  const token = addToken(lab.folder, 'olga', 'operator');
  const { url, stop, output } = await serve(lab.folder);
  onTestFinished(stop);
  const { page, button, drawer, view, startRun, replayed } = await dashboard(url, token, 10 * 60_000);
  const rule = (status) => button(new RegExp(`^${RULES[0]}: ${status}`));

  await page.getByText('Running', { exact: true }).waitFor();
  await button('Stop the run').click();
  await page.getByText('Stopped', { exact: true }).waitFor();
  await startRun();
  await page.getByText('Resumed by olga', { exact: true }).waitFor();
  expect(output().match(/run started by \w+/g)).toEqual(['run started by schedule', 'run started by olga']);
  expect(await page.locator('.heading').textContent()).toMatch(/Run 1 .*by schedule/);
  await rule('Escalated').click();
  expect(await drawer.locator('.held pre:visible').textContent()).toContain('PASS_MAX_DAYS');
  await button('Start a run').waitFor();
  await button('Approve').click();
  await rule('Queued').waitFor();

  await startRun();
  await rule('Awaiting proof').waitFor();
  await page.getByText('Complete', { exact: true }).waitFor();
  await page.getByRole('heading', { name: '1 of 2 findings fixed' }).waitFor();
  expect(await lab.ssh(`awk '/^PASS_M.._DAYS/ { print $2 }' /etc/login.defs`)).toBe('60\n0\n');

  await view('Items');
  await rule('Fixed').click();
  await drawer.locator('dt:text-is("Approved by") + dd', { hasText: 'olga' }).waitFor();
  expect(await drawer.textContent()).toMatch(/Why it failed.*login\.defs.*Proven.*References/s);
  expect(await drawer.locator('.added').first().textContent()).toMatch(/PASS_MAX_DAYS\s+60/);
  expect(await drawer.textContent()).toContain(MARKUP.toLowerCase());
  expect(await drawer.locator('b').count()).toBe(0);
  await button('Close').click();
  expect(await replayed(rule(''))).toEqual(['Queued', 'In progress', 'Awaiting proof', 'Fixed']);
});
