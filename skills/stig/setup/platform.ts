/** Asks the guest's scanner whether content is meant for it, by the content's own platform check. */
import { Refusal } from '../../../appliance/sdk.js';
import type { Benchmark } from '../scap/content/benchmark.js';
import { holding, readInput } from '../scap/content/input.js';
import { scannable } from '../scap/content/load.js';
import { idrefs } from '../scap/content/profile.js';
import { slice } from '../scap/content/slice.js';
import { children } from '../xml/parse.js';
import { contentAdvice } from '../host/platform/systems.js';
import { requireScanner } from './preflight.js';
import type { About } from '../host/platform/identify.js';
import { Scanner } from '../scap/scan/scanner.js';
import type { Guest } from '../host/ssh/types.js';

const PROBE = 'xccdf_stigwright_rule_platform';
const SECONDS = 600;

export async function readBenchmark(file: string): Promise<Benchmark> {
  return scannable(await readInput(file, holding('Benchmark')));
}

export const platformsOf = ({ node }: Benchmark): string[] => idrefs(node, 'platform').flat();

export async function requireFit(benchmark: Benchmark, guest: Guest, about: About, signal: AbortSignal): Promise<void> {
  requireScanner(about, { scapVersion: benchmark.stream?.version ?? '' });
  // A rule with the benchmark's platforms and no check is `notchecked` where they apply, and `notapplicable` elsewhere.
  const node = { ...benchmark.node, name: 'Rule', attributes: {}, children: children(benchmark.node, 'platform') };
  const xml = slice(benchmark, { rules: [{ id: PROBE, node, groups: [] }], values: new Map() }, [PROBE]);
  const scan = await new Scanner(guest, { xml, profile: { id: '', title: '' }, slice: () => xml }, SECONDS).full(
    signal,
  );
  if ('failure' in scan) {
    throw new Refusal(
      `The guest's scanner cannot run the platform check of ${benchmark.source}: ${scan.failure}`,
      'The guest needs a working oscap, tar and gzip, and room in /run.',
    );
  }
  if (scan.results.verdicts.get(PROBE) === 'notchecked') return;
  throw new Refusal(
    `${benchmark.source} is for ${platformsOf(benchmark).join(' or ')}, and by its own check the guest is not that.`,
    `${contentAdvice(about('release'))}Use the data stream for the guest's system and release. With this one, every rule would be not applicable.`,
  );
}
