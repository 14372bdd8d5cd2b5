/** A simulated target that can be worked on in service. */
import { onTestFinished } from 'vitest';
import { collect } from '../../../appliance/changes/collect.js';
import { Script } from '../../../appliance/loop/rehearsed.js';
import { run } from '../../../appliance/loop/run.js';
import { World } from './world.js';

export class Server extends World {
  inService = true;
  /** What an undo cannot put back, and the values that differ from the rehearsal's. */
  left = [];
  differs = [];
  signs = [];
  boots = 0;

  constructor(specs, limits = {}, seed = 1, closeWhen = onTestFinished) {
    super(specs, limits, seed);
    closeWhen(() => this.close());
  }

  /** A change is taken out of `patched` from under later ones, as lines are out of a file. */
  reverse(applied) {
    const { tag, before } = JSON.parse(applied.undo);
    const own = before.filter(([key, , after]) => key !== 'patched' || this.target.values[key] === after);
    return super.reverse({ ...applied, undo: JSON.stringify({ tag, before: own }) });
  }

  /** Someone else restarts it. */
  reboot() {
    return this.workspace().evaluator.restart(new AbortController().signal);
  }

  workspace() {
    const base = super.workspace();
    const unwind = this.effect(
      'unwind',
      (name) => {
        this.target = { ...this.copy(this.snapshots.get(name)), booted: this.target.booted };
        return this.left;
      },
      false,
    );
    return {
      ...base,
      inService: this.inService,
      rewinds: this.rewinds,
      queue: {
        ...base.queue,
        appraise: ({ body }, applied) => ({
          ...{ restarts: [], affects: [], versions: {}, irreversible: body.irreversible },
          [body.installs ? 'brought' : 'versions']: Object.fromEntries(
            (applied ? JSON.parse(applied.undo).before : []).map(([key, ...seen]) => [key, seen.map(String)]),
          ),
        }),
        misfits: async ({ body }, versions) =>
          Object.keys(body.byStructure ? {} : versions).filter(
            (key) => this.differs.includes(key) || !versions[key].includes(String(this.target.values[key] ?? null)),
          ),
      },
      evaluator: {
        ...base.evaluator,
        restart: (signal) => (this.boots++, base.evaluator.restart(signal)),
        whyNoRestart: async () => this.locked,
        boot: async () => `boot ${this.boots}`,
        use: async () => this.signs,
      },
      revert: { ...base.revert, unwind },
    };
  }

  parts() {
    return { ...super.parts(), reboots: this.reboots, halted: this.halted };
  }

  /** Rehearses on a copy with these items, and journals the change set here. */
  async rehearse(specs = [...this.specs.values()], options = {}) {
    const clone = Object.assign(new Server(specs, {}, 1, () => {}), { inService: false });
    await clone.run(options);
    const id = (this.journal.state.changeSet?.id ?? 0) + 1;
    this.journal.append({ type: 'rehearsed', set: collect(id, clone.journal.state, clone.workspace().queue) });
    clone.close();
    return this.journal.state.changeSet;
  }

  apply(options = {}, signal = new AbortController().signal) {
    const script = new Script(this.journal.state.changeSet, options.approval, () => this.journal.state.changeSet);
    return run(
      { ...this.parts(), model: undefined, script },
      { changeSet: { id: 1, from: 'here' }, noModel: true, ...options },
      signal,
    );
  }
}
