/** The benchmark's own way to the guest, apart from the runs that it measures. */
import { join } from 'node:path';
import type { Target } from '../appliance/cli/target.js';
import { Refusal } from '../appliance/errors.js';
import { openBlobs } from '../appliance/journal/blobs.js';
import { failing } from '../appliance/journal/state.js';
import { withLock } from '../appliance/loop/lock.js';
import type { Check, Opening, Subject } from '../appliance/skill.js';
import type { Results } from '../skills/stig/scap/content/types.js';
import { viewOf } from '../skills/stig/subsystems/effect.js';
import { judge } from '../skills/stig/grading/judge.js';
import { reboot } from '../skills/stig/host/ssh/reboot.js';
import type { Scan } from '../skills/stig/scap/scan/scanner.js';
import { type Wiring, wire } from '../skills/stig/workspace.js';
import type { Assessment } from './results.js';

export async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const began = performance.now();
  return [await work(), Math.round(performance.now() - began)];
}

export function resultsIn(scan: Scan): Results {
  if ('failure' in scan) throw new Refusal(`A scan failed: ${scan.failure}`, 'Give the command again to resume.');
  return scan.results;
}

/** Each arm begins with a rewind, so whoever starts a benchmark has given the guest's data up. */
export function asDisposable(table: unknown): unknown {
  const { vm } = table as { vm?: object };
  return vm ? { ...(table as object), vm: { ...vm, disposable: true } } : table;
}

export class Rig {
  private constructor(
    readonly parts: Wiring,
    readonly signal: AbortSignal,
  ) {}

  static async open(
    { table, config }: Target,
    folder: string,
    signal: AbortSignal,
    flags: Opening['flags'] = {},
  ): Promise<Rig> {
    const blobs = openBlobs(join(folder, 'blobs'));
    const parts = await wire({ config: asDisposable(table), configFile: config.file, folder, blobs, flags });
    return new Rig(parts, signal);
  }

  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(this.parts.workspace.lockKey, work);
  }

  /** Without a hypervisor, a connection that may write would put the product's timer on the guest. */
  connect(): Promise<Subject> {
    return this.parts.workspace.connect({ writes: this.parts.machine !== undefined }, this.signal);
  }

  /** A plain reboot, with none of the product's ways back. */
  restart(): Promise<Check> {
    const { guest, machine, config, tracker } = this.parts;
    return reboot(guest, machine, config.reboot_seconds, this.signal).finally(() => tracker.forget());
  }

  /** Only the scan is timed. */
  async assess(): Promise<Assessment> {
    const { scanner, content, inventory, tracker } = this.parts;
    const [scan, ms] = await timed(() => scanner.full(this.signal));
    const results = resultsIn(scan);
    tracker.forget();
    await inventory.refresh('system', this.signal);
    const view = viewOf(this.parts, this.signal);
    const assessment: Required<Assessment> = { ms, verdicts: {}, notInEffect: [], proofs: {} };
    for (const rule of content.rules) {
      assessment.verdicts[rule.shortId] = results.verdicts.get(rule.id) ?? 'unknown';
      if (results.verdicts.get(rule.id) !== 'pass') continue;
      const { verdict, proof = 'scanner' } = (await judge(rule, results, view)).grade;
      if (verdict === 'pass') assessment.proofs[rule.shortId] = proof;
      else assessment.notInEffect.push(rule.shortId);
    }
    return assessment;
  }

  /** The first call sets what later ones compare with. */
  async unhealthy(): Promise<string[]> {
    this.parts.tracker.forget();
    const checks = await this.parts.workspace.evaluator.health(this.signal);
    return failing(checks).map(({ name, detail }) => `${name}: ${detail}`);
  }
}
