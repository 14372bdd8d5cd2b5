/** Runs the real loop on a random night, with faults at the boundary of any effect, and checks what must always hold. */
import assert from 'node:assert/strict';
import { Outage } from '../../../appliance/errors.js';
import { run } from '../../../appliance/loop/run.js';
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
    { id: 'unseen', passing: true, hidden: true },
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

/** `sabotage` may wrap the parts, to show that the invariants notice. Returns how many faults struck. */
export async function simulate(seed, sabotage = () => {}) {
  const random = seeded(seed);
  const { specs, limits } = night(random);
  const world = new World(specs, limits, seed);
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
      const parts = world.parts();
      sabotage(parts, world);
      const result = await run(parts, {}, stop.signal).catch((error) => {
        if (!dead && !full && !(error instanceof Outage)) throw error;
      });
      const undisturbed = !dead && !full;
      world.reopenJournal();
      assertAgreement(world);
      assert.ok(world.snapshots.size <= 7, 'checkpoints are bounded');
      if (result?.outcome === 'stopped' && undisturbed) assert.equal(world.journal.state.open, undefined);
      if (result?.outcome === 'complete' && undisturbed && !stop.signal.aborted) break;
    }
    assertEnding(world);
    return faults - left;
  } catch (error) {
    error.message = `Seed ${seed}: ${error.message}`;
    throw error;
  } finally {
    world.close();
  }
}
