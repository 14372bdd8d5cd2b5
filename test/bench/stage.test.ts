import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { LADDER } from '../../bench/arms.js';
import { Stage } from '../../bench/stage.js';
import { scratch } from '../skills/repo/sample.js';

// The guest is the list of what has been done to it, and each run adds its arm to that and to its state folder.
const world = vi.hoisted(() => ({ guest: [], runs: [] }));

vi.mock('../../bench/harden.js', () => ({
  withState: async (_, state) => ({ config: { state }, readState: async () => ({ journal: 'j', items: new Map() }) }),
  async byStigwright(_, { turn: { arm }, target: { config } }) {
    world.guest.push(arm.id);
    world.runs.push(arm.id);
    mkdirSync(config.state, { recursive: true });
    writeFileSync(join(config.state, 'journal'), `${arm.id} `, { flag: 'a' });
    return { state: config.state };
  },
}));

function stageOn({ snapshots, spoils = () => true }) {
  Object.assign(world, { guest: [], runs: [] });
  const kept = new Map();
  const rewind = {
    toStart: async () => (world.guest = []),
    keep: async (name) => snapshots && kept.set(name, [...world.guest]),
    restore: async (name) => kept.has(name) && Boolean((world.guest = [...kept.get(name)])),
    drop: async (prefix) => [...kept.keys()].filter((name) => name.startsWith(prefix)).map((name) => kept.delete(name)),
  };
  async function run({ script }) {
    const called = /\w+$/.exec(script)[0];
    if (called === 'spoil') world.guest.push(called);
    return { code: Number(called === 'holds' || (called === 'spoil' && !spoils())), stdout: '', stderr: '' };
  }
  const rig = {
    parts: { guest: { run } },
    locked: (work) => work(),
    connect: async () => ({ facts: {} }),
    restart: async () => ({ status: 'ok' }),
    unhealthy: async () => [],
    assess: async () => ({ seen: [...world.guest], left: world.guest.push('trials') }),
  };
  const subject = { name: 'case', set: 'test', scenarios: [{ name: 'one', rule: 'a', script: '' }] };
  return new Stage(subject, { out: scratch() }, rig, rewind, {});
}

const turn = (id) => ({ arm: LADDER.find((arm) => arm.id === id), seed: 1, modelName: 'm' });

it.each([
  [true, 4],
  [false, 7],
])('goes on from where another arm stopped, before it was judged (snapshots: %s)', async (snapshots, runs) => {
  const stage = stageOn({ snapshots });
  await stage.survey();
  for (const ids of [['derivation'], ...['retries', 'reflection'].map((id) => ['derivation', 'one-try', id])]) {
    const { after, state } = await stage.play(turn(ids.at(-1)));
    expect(after.seen).toEqual(['spoil', ...ids]);
    expect(readFileSync(join(state, 'journal'), 'utf8').trim()).toBe(ids.join(' '));
  }
  expect(world.runs).toHaveLength(runs);
});

it('does not count a scenario that cannot spoil the guest', async () => {
  const stage = stageOn({ snapshots: false, spoils: () => false });
  expect((await stage.survey()).unfit).toEqual({ one: 'spoil() failed: ' });
  expect((await stage.play(turn('derivation'))).outcomes).toEqual([]);
});

it('stops where a scenario that is counted fails to spoil the guest again', async () => {
  const stage = stageOn({ snapshots: false, spoils: vi.fn().mockReturnValueOnce(true) });
  await stage.survey();
  await expect(stage.play(turn('derivation'))).rejects.toThrow('spoil() of one worked before');
});
