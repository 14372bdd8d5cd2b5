import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { speller } from '../appliance/web/speller.js';
import { fleet } from '../appliance/fleet/sample.js';

it('lists every target, those that need a person first, and settles a shared decision once', async () => {
  const { settings } = await speller();
  const [same, other] = [{ 'a.md': 'teh end\n' }, { 'a.md': 'teh start\n' }];
  const { json, cli, runAll, samples, home } = fleet(
    { clean: { 'a.md': 'fine\n' }, one: same, two: same, unlike: other, lost: { 'a.md': 'fine\n' } },
    `approval = "model"\n${settings}`,
  );
  await runAll();
  truncateSync(join(home, 'state/targets/lost/repo/journal.db'));
  const { targets, decisions } = await json('status', '--all');
  expect(targets).toMatchObject([
    { name: 'lost', outcome: null, alarms: [expect.stringContaining('has had a history')] },
    ...['one', 'two', 'unlike'].map((name) => ({ name, outcome: 'complete', open: 1, waiting: 1, alarms: [] })),
    { name: 'clean', open: 0, waiting: 0 },
  ]);
  expect(decisions).toMatchObject([{ targets: ['one', 'two'], plan: expect.stringContaining('the end') }]);
  const [{ decision }] = decisions;
  expect((await cli('status', '--all')).stdout).toMatch(
    new RegExp(`ALARM lost[^]*decide ${decision} approve\\|reject`),
  );

  expect((await cli('decide', decision, 'lift')).stderr).toContain('Use approve or reject');
  expect(await json('decide', decision, 'approve')).toEqual({ targets: ['one', 'two'] });
  expect((await cli('decide', decision, 'approve')).stderr).toContain('No target waits');
  expect((await cli('status', '--all')).stdout).toContain(`decide ${decision} withdraw`);
  expect(await json('decide', decision, 'withdraw')).toEqual({ targets: ['one', 'two'] });
  await cli('decide', decision, 'approve');
  await runAll();
  const texts = ['one', 'two', 'unlike'].map((name) => samples[name].git('show', 'stigwright/fixes:a.md'));
  expect(texts).toEqual(['the end\n', 'the end\n', 'teh start\n']);

  samples.one.git('merge', '-q', 'stigwright/fixes');
  samples.one.commit(same);
  await cli('scan', '--target', 'one');
  const rows = (await json('status', '--all')).targets;
  expect(rows.filter(({ drifted }) => drifted.length > 0)).toMatchObject([{ name: 'one', open: 1 }]);
});
