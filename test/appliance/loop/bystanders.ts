/** A simulated server on which other people and their jobs work, too. An undo takes back only what was recorded. */
import assert from 'node:assert/strict';
import { Server } from './server.js';

export class BusyServer extends Server {
  /** What our effects did to each value, oldest first, and how much of that there was at each checkpoint. */
  record = [];
  marks = new Map();
  /** The bystanders' latest value for each key, and when they last wrote one. */
  theirs = new Map();
  writtenAt = -Infinity;
  writes = 0;
  /** The loop has been told of a sign of use. */
  seenInUse = false;
  /** It has just been told of none. No program can know of a first write between that answer and its next effect. */
  blind = false;
  usedBeforeLastChange = false;
  /** For each item, the boot in which a change for it was last applied, and its verdict when it was last graded. */
  appliedIn = new Map();
  graded = new Map();

  constructor(specs, limits, seed) {
    super(specs, limits, seed, () => {});
  }

  /** A job writes a row, a person edits a setting that our changes may touch too, or someone restarts the server. */
  bystand(random) {
    if (this.blind || this.target.values.power === 'off') return;
    const { values } = this.target;
    const kind = random();
    if (kind < 0.04 && this.seenInUse && !values.boot && !values['at-boot']) {
      this.boots++;
      this.target.booted = { ...values };
      return;
    }
    const key = kind < 0.1 ? 'item1' : kind < 0.3 ? 'shared' : kind < 0.5 ? 'their-setting' : `row${this.writes}`;
    this.theirs.set(key, (values[key] = `theirs ${this.writes++}`));
    this.writtenAt = this.now;
  }

  effect(name, work, needsPower) {
    const watched = (...args) => {
      const before = { ...this.target.values };
      this.blind = false;
      try {
        return work(...args);
      } finally {
        this.after(name, before, args[0]);
      }
    };
    return super.effect(name, watched, needsPower);
  }

  after(effect, before, subject) {
    const { values, changes } = this.target;
    if (['apply', 'undo', 'takeBack'].includes(effect)) {
      const keys = Object.keys({ ...before, ...values }).filter((key) => before[key] !== values[key]);
      this.record.push(...keys.map((key) => ({ key, before: before[key], after: values[key] })));
    }
    if (effect === 'apply') {
      for (const { item } of subject) this.appliedIn.set(item, this.boots);
      this.usedBeforeLastChange = this.now - this.writtenAt < 60_000;
    }
    if (effect === 'save' || effect === 'mark')
      this.marks.set(subject, { record: [...this.record], changes: [...changes] });
    if (effect === 'drop') this.marks.delete(subject);
    if (effect === 'restart') {
      // The site's own start-up script, which one hazard sets off, is no rewind.
      this.theirs.delete(values['at-boot']);
      assert.ok(
        this.mayReboot || !(this.seenInUse || this.usedBeforeLastChange),
        'a server in use is not restarted unasked',
      );
    }
    if (effect === 'restore') {
      assert.ok(!this.seenInUse && !this.inService && this.rewinds !== false, 'nothing is rewound after a sign of use');
      this.record = [...this.marks.get(subject).record];
    }
  }

  unwind(name) {
    const mark = this.marks.get(name);
    if (!mark?.record.every((entry, at) => this.record[at] === entry)) return [`all since ${name}`];
    const { values } = this.target;
    for (const { key, before, after } of this.record.splice(mark.record.length).reverse()) {
      if (values[key] !== after) continue;
      if (before === undefined) delete values[key];
      else values[key] = before;
    }
    this.target.changes = [...mark.changes];
    return [];
  }

  grading(ids) {
    for (const id of ids) this.graded.set(id, this.verdict(id));
    return super.grading(ids);
  }

  workspace() {
    const base = super.workspace();
    const use = (_, ms) => {
      this.blind = this.now - this.writtenAt > ms;
      this.seenInUse ||= !this.blind;
      return this.blind ? [] : ['a row was written'];
    };
    return {
      ...base,
      marks: { save: this.effect('mark', () => {}, false), list: async () => [...this.marks.keys()] },
      evaluator: { ...base.evaluator, use: async (signal, ms) => use(signal, ms) },
      revert: { ...base.revert, unwind: this.effect('unwind', (name) => this.unwind(name), false) },
    };
  }

  /** For `Journal.listen`. A bystander may spoil a fix a moment after its proof, so a claim is judged as it is made. */
  judgeClaims({ moved }) {
    for (const { item, state, fix } of moved) {
      if (state !== 'FIXED') continue;
      const booted = !fix?.applied.resources.length || this.appliedIn.get(item.id) < this.boots;
      if (this.graded.get(item.id) !== 'pass' || !booted) this.falseClaim ??= item.id;
    }
  }

  /** Only a change that is still in place may stand over what they wrote. */
  assertNothingLost() {
    const { values, changes } = this.target;
    assert.equal(this.falseClaim, undefined, 'no FIXED is false');
    for (const [key, value] of this.theirs) {
      const ours = changes.some((tag) => tag.includes(`"${key}":${JSON.stringify(values[key])}`));
      assert.ok(values[key] === value || ours, `the bystanders' ${key} is kept`);
    }
  }
}
