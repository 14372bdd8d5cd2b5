import { expect, test } from 'vitest';
import { simulate } from './simulation.js';

const seeds = Array.from({ length: 24 }, (_, i) => i + 1);

test('crashes, outages, signals and a full disk break no invariant', async () => {
  let faults = 0;
  for (const seed of seeds) faults += await simulate(seed);
  expect(faults).toBeGreaterThan(seeds.length);
});

test.each(['run in service', 'apply', 'a clone without snapshots'])(
  'nor do they, or bystanders, in %s',
  async (setting) => {
    let faults = 0;
    for (const seed of seeds.slice(0, 10)) faults += await simulate(seed, undefined, setting);
    expect(faults).toBeGreaterThan(0);
  },
);

const everySeed = async (sabotage, setting) => {
  for (let seed = 1; seed <= 300; seed++) await simulate(seed, sabotage, setting);
};

test.each([
  ['a loop that is blind to use', /restarted unasked|is kept/, ({ evaluator }) => delete evaluator.use],
  ['an undo that is a rewind', /nothing is rewound|no snapshot/, ({ revert }) => (revert.unwind = revert.restore)],
  ['a proof with no restart', /no FIXED is false/, ({ evaluator }) => delete evaluator.restart],
])('the simulation notices %s', async (_, complaint, spoil) => {
  await expect(everySeed(({ workspace }) => spoil(workspace), 'run in service')).rejects.toThrow(complaint);
});

test('the simulation notices a commit that is recorded before its checkpoint is saved', async () => {
  const saveLate = ({ workspace: { checkpoint } }, world) => {
    const { save, list } = checkpoint;
    const owed = [];
    checkpoint.save = async (...args) => (world.journal.state.open ? void owed.push(args) : save(...args));
    checkpoint.list = async (signal) => {
      while (owed.length > 0) await save(...owed.shift());
      return list(signal);
    };
  };
  await expect(everySeed(saveLate)).rejects.toThrow(/the committed checkpoint \S+ exists/);
});

test('the simulation notices a checkpoint that is dropped before the next commit is recorded', async () => {
  const dropEarly = ({ workspace: { checkpoint } }, world) => {
    const { save, drop } = checkpoint;
    checkpoint.save = async (name, signal) => {
      const { head, proven } = world.journal.state;
      await save(name, signal);
      if (head && head !== proven?.checkpoint) await drop(head, signal);
    };
  };
  await expect(everySeed(dropEarly)).rejects.toThrow(/the committed checkpoint \S+ exists|There is no snapshot/);
});
