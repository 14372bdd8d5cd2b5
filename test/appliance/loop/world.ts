/** A simulated target and a scripted model, for the real loop to work on. */
import { mkdtempSync, rmSync, existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Outage } from '../../../appliance/errors.js';
import { Journal } from '../../../appliance/journal/store.js';
import { run } from '../../../appliance/loop/run.js';
import { limitsSchema } from '../../../appliance/limits.js';
import { Memory } from '../../../appliance/memory/memory.js';

export function seeded(seed) {
  return () => {
    seed = (seed + 0x9e3779b9) | 0;
    const a = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
    const b = Math.imul(a ^ (a >>> 15), 0x735a2d97);
    return ((b ^ (b >>> 15)) >>> 0) / 2 ** 32;
  };
}

/**
 * A change sets values, and item `x` passes when `x` is "ok". Some values have a meaning of their own:
 * `service: down`, `grader: edited`, `boot: broken`, `power: off`, `at-boot: x`, which resets x at each restart,
 * and `backup: locked`, which hurts someone at once, or `backup: locked-at-boot` after a restart.
 */
export const change = (set, more = {}) => ({ text: JSON.stringify(set), body: { set, ...more } });
export const good = (id, also = {}) => change({ [id]: 'ok', ...also });
export const fixable = (count, prefix = 'item') =>
  Array.from({ length: count }, (_, i) => ({ id: `${prefix}${i}`, upstream: good(`${prefix}${i}`) }));

export const BACKUP = {
  name: 'sudo',
  status: 'failed',
  detail: 'the account backup can no longer run rsync',
  choices: 'Give backup a password, or waive its line.',
};

const seconds = { save: 1.5, restore: 8, health: 5, grade: 4, survey: 120, restart: 75, apply: 2, complete: 20 };
let worlds = 0;

export class World {
  folder = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'stigwright-test-'));
  lockKey = `simulated-${process.pid}-${worlds++}-${this.folder}`;
  now = Date.UTC(2030, 0, 1);
  /** `changes` are those whose effects are on the target; `booted` are the values as of the last restart. */
  target = { values: {}, booted: {}, changes: [] };
  snapshots = new Map([['somebody-elses', undefined]]);
  /** Every effect, in order, and what the model was asked. */
  log = [];
  batches = [];
  requests = [];
  /** Called before and after each effect; it may throw. */
  fault = () => {};
  cheapUndo = true;
  canTakeBack = true;
  repository = false;
  unwell = false;
  conflicts = 0;
  free = 1e12;
  contextTokens = 4096;
  budgets;
  sequences = 1;
  advice = { advice: 'continue', why: 'It was close.' };
  asked = new Map();

  constructor(specs, limits = {}, seed = 1) {
    this.specs = new Map(specs.map((spec) => [spec.id, spec]));
    this.limits = limitsSchema.parse(limits);
    this.random = seeded(seed);
    for (const { id, passing } of specs) if (passing) this.target.values[id] = this.target.booted[id] = 'ok';
    this.clock = { now: () => this.now, sleep: async (ms) => void (this.now += ms) };
    this.journal = new Journal(this.folder, { clock: this.clock });
    this.memory = new Memory(join(this.folder, 'memory.db'));
  }

  parts() {
    const { journal, memory, limits, clock, random } = this;
    return { workspace: this.workspace(), model: this.model(), journal, memory, limits, clock, random };
  }

  run(options = {}, signal = new AbortController().signal) {
    return run(this.parts(), options, signal);
  }

  /** As a new process would. */
  reopenJournal() {
    this.journal.close();
    this.journal = new Journal(this.folder, { clock: this.clock });
  }

  close() {
    this.journal.close();
    this.memory.close();
    rmSync(this.folder, { recursive: true });
  }

  item = (id) => this.journal.state.items.get(id);
  count = (effect) => this.log.filter((name) => name === effect).length;
  events = (type) => [...this.journal.entries()].map(({ event }) => event).filter((event) => event.type === type);
  states = () => Object.fromEntries([...this.journal.state.items].map(([id, { state }]) => [id, state]));

  verdict(id) {
    const { values, booted } = this.target;
    const { needs, reboot, mute } = this.specs.get(id);
    if (mute?.(this)) return 'inconclusive';
    if ((needs && values[needs] !== 'ok') || values[id] === 'removed') return 'not_applicable';
    if (values[id] !== 'ok') return 'fail';
    return reboot && booted[id] !== 'ok' ? 'pending' : 'pass';
  }

  grading(ids) {
    const specs = ids.map((id) => this.specs.get(id));
    return {
      items: specs.map(
        ({
          id,
          family = 'family',
          severity = 'medium',
          stage = 0,
          overtakes,
          requires = [],
          conflicts = [],
          revision = '1',
        }) => ({
          ...{ id, name: id, aliases: [`V-${id}`], title: `Title of ${id}`, family, facts: {} },
          ...{ severity, stage, overtakes, requires, conflicts, revision },
        }),
      ),
      grades: specs.map(({ id, unmet, proof, exceptions }) => {
        const verdict = this.verdict(id);
        const why = unmet?.(this.target.values) ?? [`${id} is not ok`];
        return {
          item: id,
          verdict,
          unmet: verdict === 'fail' ? why : [],
          basis: 'the simulation',
          proof,
          exceptions,
          explained: this.explained,
        };
      }),
      artifacts: {},
    };
  }

  effect(name, work, needsPower = true) {
    return async (...args) => {
      await null;
      args.findLast((arg) => arg instanceof AbortSignal).throwIfAborted();
      this.fault(name, 'before');
      if (needsPower && this.target.values.power === 'off') throw new Outage('link', 'No answer');
      this.log.push(name);
      this.now += 1000 * (seconds[name] ?? 0);
      const result = work(...args);
      this.fault(name, 'after');
      return result;
    };
  }

  applyOne({ item, change: { body } }) {
    const { values, changes } = this.target;
    const nothing = { output: '', resources: [], effects: [] };
    if (body.repository && !this.repository) {
      const obstacle = {
        key: 'repo',
        state: 'BLOCKED_EXTERNAL',
        owner: 'admin',
        reason: 'No repository',
        wake: 'Add one',
      };
      return { ...nothing, status: 'error', obstacle };
    }
    if (body.conflict && this.conflicts-- > 0) return { ...nothing, status: 'conflict' };
    const resources = Object.keys(body.set).filter((key) => values[key] !== body.set[key]);
    const tag = `${item}:${JSON.stringify(body)}`;
    const undo = JSON.stringify({ tag, before: resources.map((key) => [key, values[key] ?? null, body.set[key]]) });
    Object.assign(values, body.set);
    if (resources.length > 0) changes.push(tag);
    if (values.power === 'off') throw new Outage('link', 'The connection dropped');
    return { status: body.status ?? 'ok', output: `output of ${item}`, resources, effects: [], undo };
  }

  reverse(applied) {
    const { tag, before } = JSON.parse(applied.undo);
    const { values, changes } = this.target;
    const blockedBy = before.filter(([key, , after]) => values[key] !== after).map(([key]) => key);
    if (blockedBy.length > 0) return { blockedBy };
    for (const [key, value] of before)
      if (value === null) delete values[key];
      else values[key] = value;
    changes.splice(changes.lastIndexOf(tag), 1);
    return { applied: { status: 'ok', output: '', resources: applied.resources, effects: [] } };
  }

  workspace() {
    const effect = this.effect.bind(this);
    const value = (key) => this.target.values[key];
    const check = (name, bad, status = 'failed') => ({
      name,
      status: bad ? status : 'ok',
      detail: bad ? 'it is bad' : '',
    });
    const readers = new Map();
    for (const { id, needs, hidden } of this.specs.values()) {
      for (const key of hidden ? [] : [id, needs]) readers.set(key, [...(key ? (readers.get(key) ?? []) : []), id]);
    }
    return {
      lockKey: this.lockKey,
      connect: effect('connect', () => ({ label: 'simulated', environment: 'simulation', facts: {} })),
      close: async () => {},
      queue: {
        obstacle: async (id) => this.specs.get(id).obstacle,
        cleared: async () => this.repository,
        fixes: async (id) => ({ operator: this.specs.get(id).operator, upstream: this.specs.get(id).upstream }),
        shortcut: async (id) => this.specs.get(id).shortcut,
        adapted: async (id) => this.specs.get(id).adapted,
        brief: effect('brief', (id) => {
          const { derived, inspection, task = '' } = this.specs.get(id);
          return { system: 'Write a plan.', task: `Fix ${id}.${task}`, plan: { type: 'string' }, derived, inspection };
        }),
        rebrief: async (id, setbacks) => this.specs.get(id).rebrief?.(setbacks),
        repeats: ({ body }, failed) => body.does !== undefined && body.does === failed.change.body.does,
        review: async (_, plan) => (plan.refused ? plan : { change: plan }),
      },
      executor: {
        inspect: effect('inspect', (request) => `${request} is ${value(request)}`),
        apply: effect('apply', (tasks) => {
          this.batches.push(tasks.map(({ item }) => item));
          return tasks.map((task) => this.applyOne(task));
        }),
      },
      evaluator: {
        survey: effect('survey', () => this.grading([...this.specs.keys()])),
        grade: effect('grade', (ids, touched) =>
          this.grading([...new Set([...ids, ...touched.flatMap((key) => readers.get(key) ?? [])])]),
        ),
        health: effect('health', () => [
          check('mission', value('service') === 'down' || this.unwell),
          check('integrity', value('grader') === 'edited', 'critical'),
          check('expiry', value('password') === 'ageing', 'warning'),
          ...(value('backup') === 'locked' || this.target.booted.backup === 'locked-at-boot' ? [BACKUP] : []),
        ]),
        suspects: ({ checks, victims }, resources) =>
          resources.filter(
            (key) => victims.includes(key) || (key === 'backup' && checks.some(({ name }) => name === BACKUP.name)),
          ),
        diagnose: effect('diagnose', () => 'the console log'),
        restart: effect('restart', () => {
          if (value('at-boot')) delete this.target.values[value('at-boot')];
          this.target.booted = { ...this.target.values };
          return check('restart', value('boot') === 'broken');
        }),
      },
      checkpoint: {
        save: effect(
          'save',
          (name) => {
            if (this.snapshots.has(name)) throw new Error(`${name} exists`);
            this.snapshots.set(name, this.copy(this.target));
          },
          false,
        ),
        list: effect('list', () => [...this.snapshots.keys()], false),
        drop: effect('drop', (name) => void this.snapshots.delete(name), false),
        space: async () => ({ free: this.free, each: 1e9 }),
      },
      revert: {
        undo: effect('undo', (all) => this.cheapUndo && all.toReversed().every((one) => this.reverse(one).applied)),
        takeBack: effect('takeBack', (one) => (this.canTakeBack ? this.reverse(one) : { blockedBy: one.resources })),
        restore: effect(
          'restore',
          (name) => {
            if (!this.snapshots.has(name)) throw new Error(`There is no snapshot ${name}`);
            this.target = this.copy(this.snapshots.get(name));
          },
          false,
        ),
      },
    };
  }

  copy = ({ values, booted, changes }) => ({ values: { ...values }, booted, changes: [...changes] });

  /** The Worker answers with an item's `plans` in turn, and then keeps to the last. */
  model() {
    const reply = ({ system, prompt, schema }) => {
      if (system.includes('Name the cause'))
        return {
          it_still_fails_because: schema.properties.it_still_fails_because.enum[0],
          the_next_change_must: `Cure ${this.requests.length}.`,
        };
      if (system.includes('stalled')) return this.advice;
      const id = /^Fix (\S+?)\./.exec(prompt)[1];
      const { plans = [change({})] } = this.specs.get(id);
      this.asked.set(id, (this.asked.get(id) ?? 0) + 1);
      return plans[Math.min(this.asked.get(id), plans.length) - 1];
    };
    return {
      info: this.effect(
        'info',
        () => ({
          name: 'scripted',
          device: 'none',
          contextTokens: this.contextTokens,
          sequences: this.sequences,
          budgets: this.budgets,
        }),
        false,
      ),
      countTokens: async (text) => Math.ceil(text.length / 4),
      complete: this.effect(
        'complete',
        (request) => {
          this.requests.push(request);
          const answer = reply(request);
          const usage = { promptTokens: 100, completionTokens: 20, promptMs: 15_000, completionMs: 5000 };
          return { text: JSON.stringify(answer), stop: answer.stop ?? 'done', ...usage };
        },
        false,
      ),
      close: async () => {},
    };
  }
}
