/** Puts a pack of scenarios on the guest, lets an arm work on it, and judges what is left. */
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Model,
  type Parts,
  type State,
  type Target,
  Refusal,
  markup,
  note,
  withParts,
} from '../../../../appliance/sdk.js';
import { outputOf, script } from '../../guest/scripts.js';
import type { Content } from '../../scap/content/types.js';
import { discardSnapshots, runToTheEnd, withState } from '../arms.js';
import { Rig } from '../rig.js';
import { type Arm, DERIVATION, equip } from './arms.js';
import type { Staged } from './scenario.js';
import type { Outcome, Played } from './table.js';

const HELPERS = script(import.meta.url, 'helpers.sh');
const PROFILE = 'xccdf_org.stigwright.bench_profile_scenarios';
const SNAPSHOTS = { spoilt: 'stigwright-bench-spoilt', derived: 'stigwright-bench-derived' };

/** The profile cut down to these rules, which makes a scan take seconds. */
function tailoringFor({ profile, rules }: Content, kept: string[]): string {
  const others = rules.filter(({ shortId }) => !kept.includes(shortId));
  return markup`<Tailoring xmlns="http://checklists.nist.gov/xccdf/1.2" id="xccdf_org.stigwright.bench_tailoring_scenarios">
<version time="2025-01-01T00:00:00">1</version>
<Profile id="${PROFILE}" extends="${profile.id}"><title override="true">The scenarios' rules</title>
${others.map(({ id }) => markup`<select idref="${id}" selected="false"/>`)}
</Profile></Tailoring>`.source;
}

export class Pack {
  /** What is wrong with those scenarios that do not break this guest as they say. They are not counted. */
  readonly unfit = new Map<string, string>();

  private constructor(
    private readonly scenarios: Staged[],
    private readonly target: Target,
    private readonly rig: Rig,
    private readonly folder: string,
  ) {}

  private static flagsIn(folder: string): { tailoring: string; profile: string } {
    return { tailoring: join(folder, 'tailoring.xml'), profile: PROFILE };
  }

  /** `outer` has marked the state from which each pack starts. */
  static async on<T>(
    { outer, target, folder }: { outer: Rig; target: Target; folder: string },
    scenarios: Staged[],
    work: (pack: Pack) => Promise<T>,
  ): Promise<T> {
    const flags = Pack.flagsIn(folder);
    const rules = scenarios.map(({ rule }) => rule);
    mkdirSync(folder, { recursive: true });
    writeFileSync(flags.tailoring, tailoringFor(outer.parts.content, rules));
    await outer.locked(() => outer.begin());
    outer.parts.guest.disconnect();
    const rig = await Rig.open(target, folder, outer.signal, flags);
    const dropSnapshots = async (): Promise<void> => {
      for (const name of Object.values(SNAPSHOTS))
        await rig.parts.workspace.checkpoint.drop(name, new AbortController().signal);
    };
    try {
      await dropSnapshots();
      const pack = new Pack(scenarios, target, rig, folder);
      await rig.locked(() => pack.spoil());
      return await work(pack);
    } finally {
      await dropSnapshots();
      await rig.parts.workspace.close();
      await outer.locked(() => outer.end());
    }
  }

  /** The memory that an arm has left. */
  static memoryIn(folder: string, arm: Arm, seed: number): string {
    return join(Pack.stateIn(folder, arm, seed), 'memory.db');
  }

  private static stateIn(folder: string, { name }: Arm, seed: number): string {
    return join(folder, `${name.replace(/\W+/g, '-')}-${seed}`);
  }

  /** An arm with the model needs derivation to have been played. `teach` fills its memory. */
  async play(arm: Arm, seed: number, model?: Model, teach?: (parts: Parts) => void): Promise<Played> {
    const { rig, folder } = this;
    const { workspace, guest } = rig.parts;
    const state = Pack.stateIn(folder, arm, seed);
    const target = await withState(this.target, state);
    if (existsSync(state)) await discardSnapshots(target, rig);
    rmSync(state, { recursive: true, force: true });
    if (arm.model) cpSync(Pack.stateIn(folder, DERIVATION, 0), state, { recursive: true });
    await rig.locked(() => workspace.revert.restore(arm.model ? SNAPSHOTS.derived : SNAPSHOTS.spoilt, rig.signal));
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
      if (arm === DERIVATION) await workspace.checkpoint.save(SNAPSHOTS.derived, rig.signal);
      return { arm: arm.name, seed, ...(await this.judge(await target.readState())) };
    });
  }

  private async call({ script: text }: Staged, name: string): Promise<{ ok: boolean; output: string }> {
    const command = { script: `${HELPERS}\n${text}\n${name === 'spoil' ? 'set -e; ' : ''}${name}`, seconds: 900 };
    const outcome = await this.rig.parts.guest.run(command, this.rig.signal);
    return { ok: outcome.code === 0, output: outputOf(outcome).slice(-300) };
  }

  private async spoil(): Promise<void> {
    const { rig, unfit } = this;
    const { workspace } = rig.parts;
    await workspace.connect({ writes: true }, rig.signal);
    for (const scenario of this.scenarios) {
      const { ok, output } = await this.call(scenario, 'spoil');
      if (!ok) unfit.set(scenario.name, `spoil() failed: ${output}`);
    }
    const boot = await workspace.evaluator.restart?.(rig.signal);
    const sick = boot?.status === 'ok' ? await rig.unhealthy() : [boot?.detail];
    if (sick.length > 0) {
      const names = this.scenarios.map(({ name }) => name).join(', ');
      throw new Refusal(`With ${names}, the guest is unwell: ${sick.join('; ')}`, 'Mend the scenario that does this.');
    }
    await workspace.checkpoint.save(SNAPSHOTS.spoilt, rig.signal);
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
