import { benchmarksIn, idOf, noBenchmark, rulesOf, type Benchmark } from './benchmark.js';
import { shortId } from './ids.js';
import { readInputs } from './input.js';
import { profilesOf } from './profile.js';
import { severityOf } from './rule.js';
import { childText } from '../../xml/parse.js';
import { SEVERITIES } from '../../../../appliance/sdk.js';

export interface BenchmarkSummary {
  id: string;
  title: string;
  version: string;
  /** Of the data stream; null for a bare XCCDF file, which cannot be scanned with. */
  scapVersion: string | null;
  rules: number;
  severities: Record<string, number>;
  profiles: { id: string; title: string }[];
}

function summarise(benchmark: Benchmark): BenchmarkSummary {
  const { node } = benchmark;
  const rules = rulesOf(benchmark).map((rule) => severityOf(rule.node.attributes.severity));
  const count = (severity: string): number => rules.filter((found) => found === severity).length;
  return {
    id: idOf(node),
    title: childText(node, 'title'),
    version: childText(node, 'version'),
    scapVersion: benchmark.stream?.version ?? null,
    rules: rules.length,
    severities: Object.fromEntries(SEVERITIES.map((severity) => [severity, count(severity)])),
    profiles: profilesOf(node).map((profile) => ({ id: idOf(profile), title: childText(profile, 'title') })),
  };
}

export async function inspectContent(file: string): Promise<{ benchmarks: BenchmarkSummary[] }> {
  const benchmarks = (await readInputs(file)).flatMap(benchmarksIn).map(summarise);
  if (benchmarks.length === 0) throw noBenchmark(file);
  return { benchmarks };
}

export function describe({ id, title, version, scapVersion, rules, severities, profiles }: BenchmarkSummary): string[] {
  const counts = Object.entries(severities).flatMap(([severity, count]) => (count > 0 ? `${count} ${severity}` : []));
  return [
    title,
    `  ${id}, version ${version}`,
    scapVersion ? `  SCAP ${scapVersion} data stream` : '  XCCDF alone: good for checklists, not for scanning',
    `  ${rules} rules: ${counts.join(', ')}`,
    '  Profiles:',
    ...profiles.map((profile) => `    ${shortId(profile.id)}: ${profile.title}`),
  ];
}
