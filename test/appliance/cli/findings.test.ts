import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { blockersOf, blockersText } from '../../../appliance/cli/blockers.js';
import { statusOf, statusText } from '../../../appliance/cli/status.js';
import { scan } from '../../../appliance/loop/scan.js';
import { never, world } from '../loop/helpers.js';
import { change, fixable } from '../loop/world.js';
import { configured } from './bin.js';

const many = (count, severity) => fixable(count, severity).map((spec) => ({ ...spec, severity }));

function shown(w, full = false) {
  const text = statusText(statusOf({ config: { answers: 'none.yaml' }, settings: w }, w.journal.state), full);
  const rows = text.split('\n').filter((line) => /^CAT I+ /.test(line));
  return { text, rows: rows.map((row) => row.split(/ {2,}/).slice(0, 3).join(' ')) };
}

describe('status', () => {
  it('lists what a scan found, the most severe first, and says how to see the rest', async () => {
    const w = world([...many(20, 'low'), ...many(9, 'medium'), ...many(1, 'high')]);
    await scan(w.parts(), never);
    const { text, rows } = shown(w);
    expect([rows.length, rows[0], rows[1], rows.at(-1)]).toEqual([
      25,
      'CAT I OPEN high0',
      'CAT II OPEN medium0',
      'CAT III OPEN low14',
    ]);
    expect(text).toContain('30 OPEN; `status --full` lists the other 5');
    expect(shown(w, true).rows).toHaveLength(30);
  });

  it('leaves no CAT I finding out', async () => {
    const w = world([...many(2, 'low'), ...many(30, 'high')]);
    await scan(w.parts(), never);
    expect(shown(w).rows).toEqual(fixable(30, 'high').map(({ id }) => `CAT I OPEN ${id}`));
  });

  it('puts a finding that the run was not asked to fix before what it fixed', async () => {
    const w = world([...many(1, 'high'), ...many(1, 'low')]);
    await w.run({ noModel: true, only: ['high0'] });
    expect(shown(w).rows).toEqual(['CAT III OPEN low0', 'CAT I FIXED high0']);
  });
});

it('lists the findings and writes a baseline that can be verified, with a scan and no run', async () => {
  const { home, cli, json } = configured({ 'a.txt': 'teh\n' });
  expect(await cli('report', '-o', 'baseline.html')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('scan'),
  });
  await cli('scan');
  expect((await cli('status')).stdout).toMatch(/OPEN +a\.txt.*misspelt teh/);
  expect(await json('status')).toMatchObject({ run: null, items: [], untried: [{ verdict: 'fail' }] });
  expect(await json('report', '-o', 'baseline.html')).toMatchObject({ run: null, after: { open: 1 }, alerts: [] });
  const page = readFileSync(join(home, 'baseline.html'), 'utf8');
  expect(page).toMatch(/Baseline[^]*misspelt teh/);
  expect(page).not.toMatch(/run 0|this run/i);
  await cli('report', '-o', 'baseline.tar.gz');
  expect(await cli('verify', 'baseline.tar.gz')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('baseline'),
  });
});

it('tells of a failed fix once in `blockers`', async () => {
  const w = world([{ id: 'a', upstream: change({}) }]);
  await w.run({ noModel: true });
  const { state } = w.journal;
  expect(blockersOf(state)).toHaveLength(2);
  expect(blockersText(blockersOf(state), state).match(/^\S+/gm)).toEqual(['WAITING_FOR_OPERATOR']);
});
