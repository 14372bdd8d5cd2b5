/** Runs the real loop on a random night, with faults at the boundary of any effect, and checks what must always hold. */
import assert from 'node:assert/strict';
import { Outage } from '../../../appliance/errors.js';
import { run } from '../../../appliance/loop/run.js';
import { Script } from '../../../appliance/loop/rehearsed.js';
import { BusyServer } from './bystanders.js';
import { change, good, seeded, World } from './world.js';

class Crash extends Error {}

/** Each hazard passes its item's check, or seems to, and does some harm. */
function hazards(id, victim) {
  return [
    change({}),
    change({ [`junk-${id}`]: 'left' }),
    change({ [`junk-${id}`]: 'left', shared: id }, { status: 'error' }),
    change({ [id]: 'ok' }, { status: 'stopped' }),
    change({ [id]: 'removed' }),
    good(id, { service: 'down' }),
    good(id, { backup: 'locked' }),
    good(id, { boot: 'broken' }),
    good(id, { power: 'off' }),
    good(id, { 'at-boot': id }),
    good(id, { [victim]: 'spoilt' }),
  ];
}

function night(random) {
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const specs = [
    { id: 'seen', passing: true, upstream: random() < 0.5 ? good('seen') : undefined },
    { id: 'unseen', passing: true, hidden: true, upstream: random() < 0.5 ? good('unseen') : undefined },
  ];
  for (let i = 0, count = 2 + random() * 5; i < count; i++) {
    const id = `item${i}`;
    const fix = () =>
      random() < 0.65 ? good(id, random() < 0.2 ? { shared: id } : {}) : pick(hazards(id, pick(['seen', 'unseen'])));
    specs.push({
      id,
      stage: pick([0, 0, 1]),
      reboot: random() < 0.2,
      needs: i > 0 && random() < 0.15 ? 'item0' : undefined,
      requires: random() < 0.15 ? [`item${pick([0, 1, 2])}`] : [],
      operator: random() < 0.15 ? fix() : undefined,
      upstream: random() < 0.8 ? fix() : undefined,
      plans: [pick([fix(), { refused: 'futile', reason: 'It cannot pass' }]), fix()],
    });
  }
  return { specs, limits: { batch_size: pick([1, 3, 24]), milestone_changes: pick([2, 200]) } };
}

const tagOf = ({ item, change }) => `${item}:${JSON.stringify(change.body)}`;

/** The committed checkpoint exists, and holds exactly the changes that the journal says it does. */
function assertAgreement(world, where = world.snapshots.get(world.journal.state.head)) {
  const { attempts, ledger, head } = world.journal.state;
  if (!head && !where) return;
  assert.ok(where, `the committed checkpoint ${head} exists`);
  const kept = [...attempts.values()].filter((one) => ledger.has(one) || one.outcome === 'proven');
  const expected = kept.filter(({ applied }) => applied.resources.length > 0).map(tagOf);
  assert.deepEqual(where.changes.toSorted(), expected.toSorted(), 'the journal and the target agree');
}

function assertEnding(world) {
  const { state } = world.journal;
  const { values } = world.target;
  assertAgreement(world, world.target);
  assert.equal(state.ledger.size, 0, 'every change that survives is proven');
  assert.deepEqual(
    [values.service, values.backup, values.boot, values.power],
    [undefined, undefined, undefined, undefined],
    'the target is well',
  );
  assert.deepEqual([values.seen, values.unseen], ['ok', 'ok'], 'nothing has regressed');
  assert.deepEqual(
    Object.keys(values).filter((key) => key.startsWith('junk')),
    [],
    'failed changes left nothing',
  );

  for (const [id, record] of state.items) {
    const verdict = world.verdict(id);
    const blocker = state.blockers.get(record.blocker);
    if (record.state === 'FIXED') assert.equal(verdict, 'pass', `${id} is truly fixed`);
    else if (record.state) assert.ok(blocker?.owner && blocker.reason && blocker.wake, `${id} is ${record.state}`);
    else assert.notEqual(verdict, 'fail', `${id} is not forgotten`);

    const failed = record.attempts.filter(({ outcome }) => outcome === 'failed');
    assert.equal(new Set(failed.map(tagOf)).size, failed.length, `no change for ${id} failed twice`);
    // Two outages in a row are held against a change, so only the other verdicts must be deserved.
    const innocent = failed.find(
      (one) => one.change.text === good(id).text && one.change.body.status === undefined && one.outages.alone < 2,
    );
    assert.equal(innocent?.failure.reason, undefined, `${id} was not charged for another's failure`);
  }
  const needed = ['somebody-elses', state.head, state.proven?.checkpoint, state.rollback?.checkpoint];
  assert.deepEqual(
    [...world.snapshots.keys()].filter((name) => !needed.includes(name)),
    [],
    'no orphan is left',
  );
  assert.ok(world.snapshots.has('somebody-elses'));
}

function assertServed(world) {
  const { state } = world.journal;
  const { values } = world.target;
  world.assertNothingLost();
  assert.equal(state.open, undefined, 'no change is left half done');
  assert.deepEqual([values.service, values.backup, values.power], [undefined, undefined, undefined], 'it serves');
  assert.deepEqual(
    [...state.blockers.keys()].filter((key) => key.startsWith('left:')),
    [],
    'every undo was whole',
  );
  assert.deepEqual(
    Object.keys(values).filter((key) => key.startsWith('junk')),
    [],
    'failed changes left nothing',
  );
  // What could not be taken out from under the others stays, with a warning.
  if (![...state.run.warnings.keys()].some((name) => name.startsWith('proof of'))) assertAgreement(world, world.target);
  const needed = [state.head, state.proven?.checkpoint, state.rollback?.checkpoint, state.run.baseline?.checkpoint];
  assert.deepEqual(
    [...world.marks.keys()].filter((name) => !needed.includes(name)),
    [],
    'no orphan is left',
  );
}

/** Each gives the target, the options and further parts of its runs, and what must hold after each life and at the end. */
export const SETTINGS = {
  idle: (specs, limits, seed) => ({
    world: new World(specs, limits, seed),
    afterLife: assertAgreement,
    atEnd: assertEnding,
  }),
  /** It may be restarted at will, and can only undo. */
  'a clone without snapshots': (specs, limits, seed) => ({
    world: Object.assign(new BusyServer(specs, limits, seed), { inService: false, rewinds: false, mayReboot: true }),
    atEnd: (world) => (assertServed(world), assertEnding(world)),
  }),
  /** It has snapshots, and its people come at any moment, or it has none and is in service from the start. */
  'run in service': (specs, limits, seed, random) => {
    const [inService, mayReboot] = [random() < 0.25, random() < 0.6];
    return {
      world: Object.assign(new BusyServer(specs, limits, seed), { inService, mayReboot }),
      options: { reboot: mayReboot },
      quietSteps: random() * 700,
      atEnd: assertServed,
    };
  },
  apply: async (specs, limits, seed, random) => {
    const world = Object.assign(new BusyServer(specs, limits, seed), { mayReboot: random() < 0.6 });
    const script = new Script(await world.rehearse(), 'none');
    const options = { changeSet: { id: 1, from: 'here' }, noModel: true, reboot: world.mayReboot };
    return { world, options, more: { script }, quietSteps: 0, atEnd: assertServed };
  },
};

/** `sabotage` may wrap the parts, to show that the invariants notice. Returns how many faults struck. */
export async function simulate(seed, sabotage = () => {}, setting = 'idle') {
  const random = seeded(seed);
  const { specs, limits } = night(random);
  const {
    world,
    options = {},
    more,
    quietSteps = Infinity,
    afterLife,
    atEnd,
  } = await SETTINGS[setting](specs, limits, seed, random);
  world.cheapUndo = random() < 0.7;
  world.canTakeBack = random() < 0.7;
  world.sequences = random() < 0.5 ? 1 : 2;
  const faults = 1 + Math.floor(random() * 6);
  let left = faults;
  let steps = 0;
  try {
    for (let lives = 0; ; lives++) {
      assert.ok(lives <= faults + 1, 'the run ends');
      const stop = new AbortController();
      let dead = false;
      let full = false;
      // A short fuse goes off during recovery.
      const fuse = () => 1 + Math.floor(random() * (random() < 0.3 ? 12 : 150));
      let until = fuse();
      world.fault = (name) => {
        if (dead || ++steps > 50_000) throw new Crash();
        if (steps > quietSteps && random() < 0.05) world.bystand(random);
        if (full && name === 'append') throw new Error('database or disk is full');
        if (left === 0 || --until > 0) return;
        left--;
        until = fuse();
        const kind = random();
        if (kind < 0.1) return stop.abort();
        if (kind < 0.2) return void (full = true);
        if (kind < 0.45 && !name.startsWith('append'))
          throw new Outage(['complete', 'info'].includes(name) ? 'model' : 'link', 'Lost');
        dead = true;
        throw new Crash();
      };
      const { journal } = world;
      const update = journal.update.bind(journal);
      journal.update = (decide) => {
        world.fault('append');
        update(decide);
        world.fault('appended');
      };
      journal.listen((_, state) => world.judgeClaims?.(state));
      const parts = { ...world.parts(), ...more };
      sabotage(parts, world);
      const result = await run(parts, options, stop.signal).catch((error) => {
        if (error instanceof assert.AssertionError || (!dead && !full && !(error instanceof Outage))) throw error;
      });
      const undisturbed = !dead && !full;
      world.reopenJournal();
      afterLife?.(world);
      assert.ok(world.snapshots.size <= 7, 'checkpoints are bounded');
      if (result?.outcome === 'stopped' && undisturbed) assert.equal(world.journal.state.open, undefined);
      const isOver = result?.outcome === 'complete' || (result?.outcome === 'gated' && quietSteps < Infinity);
      if (isOver && undisturbed && !stop.signal.aborted) break;
    }
    atEnd(world);
    return faults - left;
  } catch (error) {
    error.message = `Seed ${seed}, ${setting}: ${error.message}`;
    throw error;
  } finally {
    world.close();
  }
}
