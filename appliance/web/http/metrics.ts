/** The Prometheus text format. Figures of a run are those of the target's latest. */
import type { Card } from '../../fleet/card.js';
import type { Member } from '../../fleet/fleet.js';
import { speed } from '../views/safeguards.js';
import type { Service } from './context.js';

type Sample = [labels: Record<string, string>, value: number];
type Reader = (member: Member, run: Card['run']) => Sample[];

const one = (value: number | null | undefined): Sample[] => (typeof value === 'number' ? [[{}, value]] : []);
const by = (label: string, values: Record<string, number> | null | undefined, scale = 1): Sample[] =>
  Object.entries(values ?? {}).map(([name, value]) => [{ [label]: name }, value * scale]);
const seconds = (ms: number | null | undefined): Sample[] => one(typeof ms === 'number' ? ms / 1000 : ms);

const GAUGES: [name: string, help: string, read: Reader][] = [
  ['running', 'Whether a run is at work.', ({ running }) => one(+running)],
  ['problem', 'Whether a run could not begin or go on.', ({ problem }) => one(+(problem !== undefined))],
  ['readable', 'Whether the journal is sound and can be read.', ({ card }) => one(+(card !== undefined))],
  ['scan_timestamp_seconds', 'When the last full scan was made.', ({ card }) => seconds(card?.standing.scannedAt)],
  ['journal_entries', 'Entries in the journal.', ({ card }) => one(card?.seq)],
  ['run_start_timestamp_seconds', 'When the run began.', (_, run) => seconds(run?.startedAt)],
  ['run_end_timestamp_seconds', 'When the run ended.', (_, run) => seconds(run?.endedAt)],
  ['items', 'Items of the run, by status.', (_, run) => by('status', run?.before && run.counts)],
  ['verdicts', 'Verdicts of the latest full check.', (_, run) => by('verdict', run?.after ?? run?.before)],
  ['phase_seconds', 'Time that the run spent, by phase.', (_, run) => by('phase', run?.spent, 0.001)],
  [
    'gate_level',
    '0 for PASS, 1 for HOLD, 2 for FAIL.',
    ({ card }) => card?.gates.map(({ key, level }) => [{ gate: key }, ['HOLD', 'FAIL'].indexOf(level) + 1]) ?? [],
  ],
  [
    'breakers_open',
    'Breakers that are open.',
    ({ card }, run) => one(run && card?.signs.filter(({ kind }) => kind === 'breaker').length),
  ],
  ['model_tokens', 'Tokens that the run used.', (_, run) => one(run && run.tokens.prompt + run.tokens.completion)],
  [
    'model_tokens_per_second',
    'How fast the model wrote.',
    (_, run) => one(run?.tokens.calls ? speed(run.tokens.completion, run.tokens.completionMs) : undefined),
  ],
];

function labelText(labels: Record<string, string>): string {
  const quote = (value: string): string => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${quote(value)}"`)
    .join(',');
}

export function metricsText({ stations }: Service): string {
  const members = stations.map((station) => station.member());
  const lines = GAUGES.flatMap(([name, help, read]) => [
    `# HELP stigwright_${name} ${help}`,
    `# TYPE stigwright_${name} gauge`,
    ...members.flatMap((member) =>
      read(member, member.card?.run).map(
        ([labels, value]) => `stigwright_${name}{${labelText({ target: member.name, ...labels })}} ${value}`,
      ),
    ),
  ]);
  return `${lines.join('\n')}\n`;
}
