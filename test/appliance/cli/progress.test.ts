import { cpSync } from 'node:fs';
import { expect, it } from 'vitest';
import { linesOf, showProgress } from '../../../appliance/cli/progress.js';
import { step } from '../../../appliance/journal/fold.js';
import { emptyState } from '../../../appliance/journal/state.js';
import { Journal } from '../../../appliance/journal/store.js';
import { packagePath } from '../../../appliance/support/assets.js';
import { scratch } from '../../skills/repo/sample.js';
import { world } from '../loop/helpers.js';
import { BACKUP, change, fixable, good } from '../loop/world.js';

const untimed = (line) => line.slice('00:00:00 '.length).trimEnd();
const having = (lines, text) => lines.filter((line) => line.includes(text));

async function printed(w, options = { noModel: true }) {
  const lines = [];
  const end = showProgress(w.journal, { write: (line) => lines.push(untimed(line)) } as never);
  await w.run(options);
  end();
  return lines;
}

it('tells a real run with one line for each thing that happened', () => {
  const folder = scratch();
  cpSync(packagePath('test/fixtures/state-8be866c/targets/default/stig'), folder, { recursive: true });
  const [journal, state] = [new Journal(folder), emptyState()];
  const lines = [...journal.entries()].flatMap((entry) => {
    step(state, entry);
    return linesOf(entry, state).map(untimed);
  });
  journal.close();
  expect(having(lines, 'accounts_umask_etc_login_defs')).toEqual([
    'Trying the operator fix for accounts_umask_etc_login_defs',
    expect.stringMatching(/^FAILED \w+ \(the operator fix\): It ended in an error.* 0022/),
    expect.stringMatching(/^Trying the upstream fixes for \w+, \w+, \w+$/),
    expect.stringMatching(/^AWAITING_PROOF /),
    expect.stringMatching(/^FIXED /),
  ]);
  expect(lines.join('\n')).not.toMatch(/Sign|QUEUED|ACTIVE/);
});

it.each([
  ['leaves its rule failing', change({ bad: 'nearly' })],
  ['hurts somebody', good('bad', { backup: 'locked' })],
  ['is undone at boot', good('bad', { 'at-boot': 'bad' })],
])('says once why a fix failed that %s', async (_, upstream) => {
  const w = world([{ id: 'bad', upstream }]);
  const lines = await printed(w);
  const { reason } = w.item('bad').attempts[0].failure;
  expect(having(lines, reason.split(': ').at(-1))).toEqual([`FAILED bad (the upstream fix): ${reason}`]);
});

it('gives the choices when harm leaves a rule to a person, and the harm again in a run that has not shown it', async () => {
  const w = world([{ id: 'bad', upstream: good('bad', { backup: 'locked' }) }]);
  expect(having(await printed(w), 'WAITING_FOR_OPERATOR bad')).toEqual([
    expect.stringContaining('Give backup a password'),
  ]);
  expect(having(await printed(w), 'WAITING_FOR_OPERATOR bad')).toEqual([expect.stringContaining(BACKUP.detail)]);
});

it('says what harm a proof found, and which fix was taken back for it', async () => {
  const lines = await printed(
    world([...fixable(2), { id: 'bad', upstream: good('bad', { backup: 'locked-at-boot' }) }]),
  );
  expect(having(lines, 'The proof found harm')).toEqual([expect.stringContaining(BACKUP.detail)]);
  expect(having(lines, 'FAILED')).toEqual([expect.stringMatching(/^FAILED bad /)]);
});

it('raises an alarm in one line, and names all that it holds up in another', async () => {
  const later = fixable(6).map((spec) => ({ ...spec, stage: 1 }));
  const lines = await printed(world([{ id: 'bad', upstream: good('bad', { grader: 'edited' }) }, ...later]));
  expect(having(lines, 'Alarm: ')).toHaveLength(1);
  expect(having(lines, 'item0')).toEqual([expect.stringMatching(/^WAITING_FOR_OPERATOR .* and \d more: /)]);
});
