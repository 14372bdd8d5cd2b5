import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { afterEach, expect, it, vi } from 'vitest';
import { registerChecklist } from '../../../../skills/stig/reports/command.js';
import { manualOf, resultsOf, saved, zipOf } from '../scap/content/files.js';
import { csvRows, imported } from './readers.js';

const manual = saved(
  zipOf({ 'U_Test_Manual_STIG/U_Test_Manual-xccdf.xml': manualOf(), 'Overview.pdf': '%PDF' }),
  'zip',
);
const results = (id, verdict) => ['--results', saved(resultsOf([[id, verdict]]))];

afterEach(() => vi.restoreAllMocks());

async function checklist(...args) {
  const log = vi.spyOn(process.stdout, 'write').mockImplementation(() => true);
  const program = new Command();
  registerChecklist(program);
  await program.parseAsync(['checklist', '--manual', manual, '--json', ...args], { from: 'user' });
  return JSON.parse(log.mock.lastCall[0]);
}

it('lays several results over a zipped manual, and carries the checklist into the other format', async () => {
  const [ckl, cklb] = [saved('', 'ckl'), saved('', 'cklb')];
  const summary = await checklist(
    ...results('SV-200010r1_rule', 'pass'),
    ...results('SV-200020r1_rule', 'fail'),
    '-o',
    ckl,
  );
  expect(summary.statuses).toEqual({ not_a_finding: 1, open: 1, not_applicable: 0, not_reviewed: 2 });
  expect(await checklist('--carry', ckl, '-o', cklb)).toMatchObject({
    format: 'cklb',
    carried: 2,
    review: [],
    warnings: [],
  });
  expect(imported('cklb', readFileSync(cklb, 'utf8')).stats).toMatchObject({ pass: 1, fail: 1, notchecked: 2 });
});

it('names controls from the CCI list, by its newest revision', async () => {
  const references = [
    'title="NIST SP 800-53" version="3" index="CM-5 a"',
    'title="NIST SP 800-53 Revision 5" version="5" index="CM-6 (1) b"',
  ];
  const list = `<cci_list><cci_items><cci_item id="CCI-000366"><references>${references.map((text) => `<reference ${text}/>`).join('')}</references></cci_item></cci_items></cci_list>`;
  const output = saved('', 'csv');
  await checklist(...results('SV-200010r1_rule', 'fail'), '--cci', saved(list), '--format', 'poam', '-o', output);
  expect(csvRows(readFileSync(output, 'utf8'))[1][0]).toBe('CM-6(1)');
});

it('never writes over the checklist that it carries from', async () => {
  const old = saved('', 'ckl');
  await checklist(...results('SV-200010r1_rule', 'fail'), '-o', old);
  const before = readFileSync(old, 'utf8');
  await expect(checklist('--carry', old, '-o', old)).rejects.toThrow(/is an input/);
  expect(readFileSync(old, 'utf8')).toBe(before);
});

it.each([
  ['CSV', [], 'poam'],
  ['oscal.json', [], 'oscal'],
  ['xml', ['--format', 'ckl'], 'ckl'],
])('follows the ending .%s %j', async (ending, args, format) => {
  expect(await checklist(...args, '-o', saved('', ending))).toMatchObject({ format });
});

it.each([
  ['xlsx', [], /gives no format[^]*\.csv for poam/],
  ['csv', ['--format', 'ckl'], /no name for the format ckl/],
])('refuses the ending .%s %j, and leaves the file alone', async (ending, args, message) => {
  const output = saved('old', ending);
  await expect(checklist(...args, '-o', output)).rejects.toThrow(message);
  expect(readFileSync(output, 'utf8')).toBe('old');
});
