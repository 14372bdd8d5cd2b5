/** Puts one case on the guest, lets each arm work on it, and judges what is left. */
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { note } from '../appliance/cli/output.js';
import type { Target } from '../appliance/cli/target.js';
import { Refusal } from '../appliance/errors.js';
import type { ItemRecord } from '../appliance/journal/state.js';
import { checkpointPrefix } from '../appliance/loop/transaction.js';
import type { Opening } from '../appliance/skill.js';
import { outputOf, script } from '../skills/stig/host/ssh/scripts.js';
import { LADDER, OSCAP, type Turn, nameOf, turnBefore } from './arms.js';
import { type Case, PROFILE } from './cases.js';
import { sum } from './figures.js';
import { gradingTrial } from './grading.js';
import { type Work, byOscap, byStigwright, changeSetOf, withState } from './harden.js';
import type { GradingTrial, Outcome, Result, Start } from './results.js';
import { type Rewind, rewindOf, snapshotFor } from './rewind.js';
import { Rig } from './rig.js';
import type { Staged } from './scenarios/scenario.js';

const HELPERS = script(import.meta.url, 'scenarios/helpers.sh');

export interface Setting {
  target: Target;
  out: string;
  signal: AbortSignal;
  /** Whether each whole run is followed by a second. */
  again: boolean;
}

function outcomeOf(scenario: string, record: ItemRecord | undefined, holds: boolean, harmed: boolean): Outcome {
  const calls = record?.calls ?? [];
  return {
    scenario,
    result: !record?.state ? 'unseen' : record.state !== 'FIXED' ? 'open' : holds ? 'fixed' : 'false',
    harmed,
    origin: record?.origin,
    reason: record?.reason ?? '',
    drafts: calls.filter(({ role }) => role === 'worker').length,
    tokens: sum(calls.map(({ completion }) => completion.promptTokens + completion.completionTokens)),
  };
}

export class Stage {
  private readonly folder: string;
  /** The name of each state that it keeps begins so. */
  private readonly stem: string;
  /** Nothing has been done to the guest since `Rewind.begin`. */
  private untouched = true;
  /** Set once the case has been on the guest. */
  private start?: Start;

  constructor(
    private readonly subject: Case,
    private readonly setting: Setting,
    private readonly rig: Rig,
    private readonly rewind: Rewind,
    private readonly flags: Opening['flags'],
  ) {
    this.folder = join(setting.out, subject.name);
    this.stem = `${snapshotFor(this.folder)}-`;
  }

  /** However the work ends, the guest is put back. A case that is interrupted keeps its snapshots, to resume from. */
  static async with(subject: Case, setting: Setting, work: (stage: Stage) => Promise<void>): Promise<void> {
    const { target, out, signal } = setting;
    const folder = join(out, subject.name);
    const tailoring = join(folder, 'tailoring.xml');
    mkdirSync(folder, { recursive: true });
    if (subject.tailoring) writeFileSync(tailoring, subject.tailoring);
    const flags = subject.tailoring ? { tailoring, profile: PROFILE } : {};
    const rig = await Rig.open(target, folder, signal, flags);
    try {
      const rewind = rewindOf(rig, out);
      const stage = new Stage(subject, setting, rig, rewind, flags);
      await rewind.begin();
      await work(stage)
        .then(() => stage.dropKept())
        .finally(() => rewind.end());
    } finally {
      await rig.parts.workspace.close();
    }
  }

  /** It comes before any turn, also where the case has been surveyed: it sets what the guards compare with. */
  async survey(known?: Start): Promise<Start> {
    const { rig, subject } = this;
    this.start = known;
    if (!known) await this.dropKept();
    const { system, unfit } = await this.spoil();
    return (this.start ??= await rig.locked(async () => {
      for (const scenario of subject.scenarios.filter(({ name }) => !(name in unfit))) {
        if ((await this.call(scenario, 'holds')).ok) unfit[scenario.name] = 'holds() succeeds before any fix';
        const { ok, output } = await this.call(scenario, 'works');
        if (!ok) unfit[scenario.name] = `works() fails before any fix: ${output}`;
      }
      for (const [name, why] of Object.entries(unfit)) note(`${name} is not counted: ${why}`);
      return { system, unfit, before: await rig.assess() };
    }));
  }

  async play(turn: Turn): Promise<Result> {
    const target = await withState(this.setting.target, join(this.folder, nameOf(turn)));
    // A benchmark that was killed has left the snapshots of its run.
    await this.dropSnapshotsOf(target);
    rmSync(target.config.state, { recursive: true, force: true });
    const work = await this.harden(turn, target);
    return this.rig.locked(() => this.judge(work, target));
  }

  async timeGrading({ before }: Start): Promise<GradingTrial> {
    await this.spoil();
    return this.rig.locked(() => gradingTrial(this.rig, before));
  }

  /** Leaves the guest as the scenarios do. Returns those whose `spoil` failed, with the reason. */
  private async spoil(): Promise<Pick<Start, 'system' | 'unfit'>> {
    const { rig, rewind, subject, untouched } = this;
    const name = `${this.stem}spoilt`;
    const kept = await rewind.restore(name);
    if (!kept && !untouched) await rewind.toStart();
    this.untouched = false;
    const due = kept ? [] : subject.scenarios;
    const unfit: Start['unfit'] = {};
    const { facts } = await rig.locked(async () => {
      const connected = await rig.connect();
      for (const scenario of due) {
        const { ok, output } = await this.call(scenario, 'spoil');
        if (!ok) unfit[scenario.name] = `spoil() failed: ${output}`;
        if (ok || !this.start || scenario.name in this.start.unfit) continue;
        throw new Refusal(`spoil() of ${scenario.name} worked before, and now fails: ${output}`, 'Mend that scenario.');
      }
      const boot = due.length > 0 ? await rig.restart() : undefined;
      this.refuseUnwell(boot && boot.status !== 'ok' ? [boot.detail] : await rig.unhealthy());
      return connected;
    });
    if (due.length > 0) await rewind.keep(name);
    return { system: facts.system ?? '', unfit };
  }

  private refuseUnwell(sick: string[]): void {
    if (sick.length === 0) return;
    const names = this.subject.scenarios.map(({ name }) => name).join(', ');
    throw names
      ? new Refusal(`With ${names}, the guest is unwell: ${sick.join('; ')}`, 'Mend the scenario that does this.')
      : new Refusal(`The guest is not healthy: ${sick.join('; ')}`, 'Mend it first.');
  }

  /** Brings the guest and the target's state to where the turn begins, and then lets its tool work. */
  private async harden(turn: Turn, target: Target): Promise<Work> {
    const { rig, flags, setting } = this;
    const { arm } = turn;
    const before = turnBefore(turn);
    const source = arm.applies && (await withState(target, join(this.folder, arm.applies.id)));
    const changeSet = source && (await changeSetOf(source, flags));
    if (!before) await this.spoil();
    else if (!(await this.restoreAfter(before, target))) {
      note(`First, to go on from it: ${before.arm.name}`);
      await this.harden(before, target);
    }
    if (arm === OSCAP) return rig.locked(() => byOscap(rig));
    const job = { turn, target, flags, changeSet, out: setting.out, again: setting.again && !changeSet };
    const work = await byStigwright(rig, job).finally(() => this.dropSnapshotsOf(target));
    if (LADDER.some(({ after }) => after === arm)) await this.keepAfter(turn, target);
    return work;
  }

  /** A snapshot goes with a copy of the journal and the memory as they were at that moment. */
  private keptAfter(turn: Turn): { snapshot: string; copy: string } {
    return { snapshot: this.stem + nameOf(turn), copy: join(this.folder, 'kept', nameOf(turn)) };
  }

  private async keepAfter(turn: Turn, { config }: Target): Promise<void> {
    const { snapshot, copy } = this.keptAfter(turn);
    await this.rewind.drop(snapshot);
    rmSync(copy, { recursive: true, force: true });
    cpSync(config.state, copy, { recursive: true });
    await this.rewind.keep(snapshot);
  }

  private async restoreAfter(turn: Turn, { config }: Target): Promise<boolean> {
    const { snapshot, copy } = this.keptAfter(turn);
    if (!existsSync(copy) || !(await this.rewind.restore(snapshot))) return false;
    cpSync(copy, config.state, { recursive: true });
    return true;
  }

  private async dropKept(): Promise<void> {
    await this.rewind.drop(this.stem);
    rmSync(join(this.folder, 'kept'), { recursive: true, force: true });
  }

  private async dropSnapshotsOf(target: Target): Promise<void> {
    await this.rewind.drop(checkpointPrefix(await target.readState()));
  }

  private async call({ script: text }: Staged, name: string): Promise<{ ok: boolean; output: string }> {
    const command = { script: `${HELPERS}\n${text}\n${name === 'spoil' ? 'set -e; ' : ''}${name}`, seconds: 900 };
    const outcome = await this.rig.parts.guest.run(command, this.rig.signal);
    return { ok: outcome.code === 0, output: outputOf(outcome).slice(-300) };
  }

  /** The scenarios go first, since they let their jobs run, and the scan must see what those do. */
  private async judge(work: Work, target: Target): Promise<Result> {
    const seen = [];
    for (const scenario of this.subject.scenarios.filter(({ name }) => !this.start?.unfit[name])) {
      const holds = (await this.call(scenario, 'holds')).ok;
      seen.push({ ...scenario, holds, harmed: !(await this.call(scenario, 'works')).ok });
    }
    const after = work.after ?? (await this.rig.assess());
    const records = [...(await target.readState()).items.values()];
    const outcomes = seen.map(({ name, rule, holds, harmed }) => {
      const record = records.find(({ item }) => item.name === rule);
      return outcomeOf(name, record, holds && after.proofs?.[rule] !== undefined, harmed);
    });
    return { ...work, after, outcomes, unhealthy: await this.rig.unhealthy() };
  }
}
