import { expect, it } from 'vitest';
import { scan } from '../../../appliance/loop/scan.js';
import { csvRows, imported } from '../../skills/stig/reports/readers.js';
import { never } from '../loop/helpers.js';
import { night } from './night.js';

it('writes the latest scan in every format before any run, and speaks of none', async () => {
  const n = night();
  await scan(n.w.parts(), never);
  const results = async (format) => imported(format, await n.text(format)).reviews.map(({ result }) => result);
  for (const format of ['ckl', 'cklb', 'xccdf']) expect((await results(format))[0], format).toBe('fail');
  expect(csvRows(await n.text('poam')).length).toBeGreaterThan(1);
  for (const format of ['html', 'ckl', 'cklb', 'xccdf', 'arf', 'oscal', 'poam'])
    expect(await n.text(format), format).not.toMatch(/\brun 0\b/i);

  n.w.target.values = Object.fromEntries([...n.w.specs.keys()].map((id) => [id, 'ok']));
  await scan(n.w.parts(), never);
  expect((await results('ckl'))[0]).toBe('pass');
  const { name, content } = await n.report('bundle');
  expect(name).toBe('web1-baseline-scan');
  expect([...content.keys()].filter((file) => file.startsWith('scans/'))).toHaveLength(1);
});
