/** The benchmark's own way to the guest, apart from the runs that it measures. */
import { join } from 'node:path';
import { type Opening, type Target, Refusal, failing, openBlobs, sha256, withLock } from '../../../appliance/sdk.js';
import type { Results } from '../scap/content/types.js';
import { viewOf } from '../subsystems/effect.js';
import { judge } from '../grading/judge.js';
import type { Scan } from '../scap/scan/scanner.js';
import { type Wiring, wire } from '../workspace.js';
import type { Assessment } from './results.js';

const START = /^stigwright-bench-[\da-f]{8}$/;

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
    /** The snapshot from which every arm starts. It is named for the folder of results. */
    private readonly start: string,
  ) {}

  static async open(
    { table, config }: Target,
    folder: string,
    signal: AbortSignal,
    flags: Opening['flags'] = {},
  ): Promise<Rig> {
    const blobs = openBlobs(join(folder, 'blobs'));
    const parts = await wire({ config: asDisposable(table), configFile: config.file, folder, blobs, flags });
    return new Rig(parts, signal, `stigwright-bench-${sha256(folder).slice(0, 8)}`);
  }

  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(this.parts.workspace.lockKey, work);
  }

  /** Marks the state from which every arm starts, or goes back to it where an interrupted benchmark marked one. */
  async begin(): Promise<void> {
    const { checkpoint } = this.parts.workspace;
    const marked = (await checkpoint.list(this.signal)).filter((name) => START.test(name));
    if (marked.includes(this.start)) return this.rewind();
    if (marked.length > 0) {
      throw new Refusal(
        `A benchmark with another --out was interrupted, and may have left the guest half hardened. It began at the snapshot ${marked.join()}.`,
        'Resume it with its own --out. Or use `lab reset`; on another guest, restore that snapshot and delete it.',
      );
    }
    await this.parts.workspace.connect({ writes: true }, this.signal);
    await checkpoint.save(this.start, this.signal);
  }

  rewind(signal = this.signal): Promise<void> {
    return this.parts.workspace.revert.restore(this.start, signal);
  }

  async end(): Promise<void> {
    const signal = new AbortController().signal;
    await this.rewind(signal);
    await this.parts.workspace.checkpoint.drop(this.start, signal);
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
