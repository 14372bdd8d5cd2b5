/** Puts a pack of scenarios on the guest, lets an arm work on it, and judges what is left. */
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import {
  type Model,
  type Parts,
  type State,
  type Target,
  Refusal,
  note,
  sha256,
  withParts,
} from '../../../../appliance/sdk.js';
import { outputOf, script } from '../../host/ssh/scripts.js';
import { Remembered } from '../../fix/rules/remembered.js';
import { discardSnapshots, runToTheEnd, withState } from '../arms.js';
import { Rig } from '../rig.js';
import { ARMS, type Turn, equip, turnBefore } from './arms.js';
import { PROFILE, tailoringFor } from './profile.js';
import type { Staged } from './scenario.js';
import type { Outcome, Played } from './table.js';

const HELPERS = script(import.meta.url, 'helpers.sh');

const stateIn = (folder: string, { arm, seed, modelName }: Turn): string =>
  join(folder, arm.model ? `${arm.id}-${seed}-${modelName?.replace(/\W+/g, '-')}` : arm.id);

/** The memory that a turn has left. */
export const memoryIn = (folder: string, turn: Turn): string => join(stateIn(folder, turn), 'memory.db');

export class Pack {
  /** What is wrong with those scenarios that do not break this guest as they say. They are not counted. */
  readonly unfit = new Map<string, string>();
  /** Each of its snapshots' names begins so. */
  private readonly stem: string;

  private constructor(
    private readonly scenarios: Staged[],
    private readonly target: Target,
    private readonly rig: Rig,
    private readonly folder: string,
  ) {
    this.stem = `stigwright-bench-${sha256(folder).slice(0, 8)}-`;
  }

  private static flagsIn(folder: string): { tailoring: string; profile: string } {
    return { tailoring: join(folder, 'tailoring.xml'), profile: PROFILE };
  }

  /** `outer` marks the state from which each pack starts. A pack that is interrupted keeps its snapshots, to resume from. */
  static async on(
    { outer, target, folder }: { outer: Rig; target: Target; folder: string },
    scenarios: Staged[],
    work: (pack: Pack) => Promise<void>,
  ): Promise<void> {
    const flags = Pack.flagsIn(folder);
    const rules = scenarios.map(({ rule }) => rule);
    mkdirSync(folder, { recursive: true });
    writeFileSync(flags.tailoring, tailoringFor(outer.parts.content, rules));
    await outer.locked(() => outer.begin());
    outer.parts.guest.disconnect();
    const rig = await Rig.open(target, folder, outer.signal, flags);
    try {
      const pack = new Pack(scenarios, target, rig, folder);
      await rig.locked(() => pack.prepare());
      await work(pack);
      await pack.dropSnapshots();
    } finally {
      await rig.parts.workspace.close();
      await outer.locked(() => outer.end());
    }
  }

  /** Whether another arm can go on from this turn. */
  async isKept(turn: Turn): Promise<boolean> {
    return existsSync(stateIn(this.folder, turn)) && (await this.has(this.snapshotAfter(turn)));
  }

  /** `teach` fills the arm's memory. */
  async play(turn: Turn, model?: Model, teach?: (parts: Parts) => void): Promise<Played> {
    const { rig, folder } = this;
    const { arm, seed } = turn;
    const before = turnBefore(turn);
    const { workspace, guest } = rig.parts;
    const state = stateIn(folder, turn);
    const target = await withState(this.target, state);
    if (existsSync(state)) await discardSnapshots(target, rig);
    await workspace.checkpoint.drop(this.snapshotAfter(turn), rig.signal);
    rmSync(state, { recursive: true, force: true });
    if (before) cpSync(stateIn(folder, before), state, { recursive: true });
    await rig.locked(() => workspace.revert.restore(this.snapshotAfter(before), rig.signal));
    guest.disconnect();
    try {
      await withParts(target, Pack.flagsIn(folder), (parts) => {
        equip(parts, arm, model);
        teach?.(parts);
        return runToTheEnd(parts, { noModel: !arm.model, noMemory: !arm.taught }, rig.signal);
      });
    } finally {
      await discardSnapshots(target, rig);
    }
    return rig.locked(async () => {
      if (ARMS.some(({ after }) => after === arm))
        await workspace.checkpoint.save(this.snapshotAfter(turn), rig.signal);
      return { arm: arm.name, seed, ...(await this.judge(await target.readState())) };
    });
  }

  /** Before any turn, the guest is as the scenarios leave it. */
  private snapshotAfter(turn?: Turn): string {
    return this.stem + (turn ? basename(stateIn(this.folder, turn)) : 'spoilt');
  }

  private async dropSnapshots(): Promise<void> {
    const { parts, signal } = this.rig;
    const { checkpoint } = parts.workspace;
    for (const name of await checkpoint.list(signal))
      if (name.startsWith(this.stem)) await checkpoint.drop(name, signal);
  }

  private async has(snapshot: string): Promise<boolean> {
    return (await this.rig.parts.workspace.checkpoint.list(this.rig.signal)).includes(snapshot);
  }

  private async call({ script: text }: Staged, name: string): Promise<{ ok: boolean; output: string }> {
    const command = { script: `${HELPERS}\n${text}\n${name === 'spoil' ? 'set -e; ' : ''}${name}`, seconds: 900 };
    const outcome = await this.rig.parts.guest.run(command, this.rig.signal);
    return { ok: outcome.code === 0, output: outputOf(outcome).slice(-300) };
  }

  private async prepare(): Promise<void> {
    const { rig, unfit } = this;
    const { workspace } = rig.parts;
    const file = new Remembered(join(this.folder, 'unfit.json'), z.record(z.string(), z.string()));
    const known = file.read();
    await workspace.connect({ writes: true }, rig.signal);
    if (known && (await this.has(this.snapshotAfter()))) {
      for (const [name, why] of Object.entries(known)) unfit.set(name, why);
      await workspace.revert.restore(this.snapshotAfter(), rig.signal);
      return this.refuseUnwell();
    }
    await this.dropSnapshots();
    await this.spoil();
    file.write(Object.fromEntries(unfit));
  }

  /** It also sets what the guards compare with after each arm. */
  private async refuseUnwell(failure?: string): Promise<void> {
    const sick = failure ? [failure] : await this.rig.unhealthy();
    if (sick.length === 0) return;
    const names = this.scenarios.map(({ name }) => name).join(', ');
    throw new Refusal(`With ${names}, the guest is unwell: ${sick.join('; ')}`, 'Mend the scenario that does this.');
  }

  private async spoil(): Promise<void> {
    const { rig, unfit } = this;
    const { workspace } = rig.parts;
    for (const scenario of this.scenarios) {
      const { ok, output } = await this.call(scenario, 'spoil');
      if (!ok) unfit.set(scenario.name, `spoil() failed: ${output}`);
    }
    const boot = await workspace.evaluator.restart?.(rig.signal);
    await this.refuseUnwell(boot?.status === 'ok' ? undefined : (boot?.detail ?? 'it was not restarted'));
    await workspace.checkpoint.save(this.snapshotAfter(), rig.signal);
    for (const scenario of this.scenarios.filter(({ name }) => !unfit.has(name))) {
      if ((await this.call(scenario, 'holds')).ok) unfit.set(scenario.name, 'holds() succeeds before any fix');
      const { ok, output } = await this.call(scenario, 'works');
      if (!ok) unfit.set(scenario.name, `works() fails before any fix: ${output}`);
    }
    for (const [name, why] of unfit) note(`${name} is not counted: ${why}`);
  }

  /** The scenarios go first, since they let their jobs run, and the scan must see what those do. */
  private async judge({ items }: State): Promise<Pick<Played, 'outcomes' | 'unhealthy'>> {
    const seen = [];
    for (const scenario of this.scenarios.filter(({ name }) => !this.unfit.has(name))) {
      const holds = (await this.call(scenario, 'holds')).ok;
      seen.push({ scenario, holds, harmed: !(await this.call(scenario, 'works')).ok });
    }
    const { proofs = {} } = await this.rig.assess();
    const outcomes = seen.map(({ scenario: { name, rule }, holds, harmed }): Outcome => {
      const record = [...items.values()].find(({ item }) => item.name === rule);
      const calls = record?.calls ?? [];
      const claimed = record?.state === 'FIXED';
      return {
        scenario: name,
        result: !record?.state ? 'unseen' : !claimed ? 'open' : holds && rule in proofs ? 'fixed' : 'false',
        harmed,
        origin: record?.origin,
        reason: record?.reason ?? '',
        drafts: calls.filter(({ role }) => role === 'worker').length,
        tokens: calls.reduce((sum, { completion }) => sum + completion.promptTokens + completion.completionTokens, 0),
      };
    });
    return { outcomes, unhealthy: await this.rig.unhealthy() };
  }
}
