/** The figures of `bench --scenarios`. */
import { type Origin, columns, groupBy } from '../../../../appliance/sdk.js';
import { ARMS } from './arms.js';

export interface Outcome {
  scenario: string;
  /** `false`: it was called FIXED, and does not hold. `unseen`: the first scan found nothing wrong. */
  result: 'fixed' | 'open' | 'false' | 'unseen';
  /** Something that the scenario depends on no longer works. */
  harmed: boolean;
  origin?: Origin;
  reason: string;
  drafts: number;
  tokens: number;
}

/** One arm with one seed, on one pack. */
export interface Played {
  arm: string;
  seed: number;
  outcomes: Outcome[];
  unhealthy: string[];
}

const MEASURES = {
  fixed: ({ result }: Outcome) => Number(result === 'fixed'),
  false: ({ result }: Outcome) => Number(result === 'false'),
  unseen: ({ result }: Outcome) => Number(result === 'unseen'),
  harm: ({ harmed }: Outcome) => Number(harmed),
  drafts: ({ drafts }: Outcome) => drafts,
  tokens: ({ tokens }: Outcome) => tokens,
};

/** Each figure has a value for each seed. */
export type Row = { set: string; arm: string; scenarios: number } & Record<keyof typeof MEASURES, number[]>;

export interface Results {
  version: 1;
  system: string;
  model?: string;
  rows: Row[];
  /** By scenario, why it is not counted. */
  unfit: Record<string, string>;
  played: (Played & { set: string })[];
}

export function rowsOf(set: string, played: Played[]): Row[] {
  return ARMS.flatMap(({ name: arm }) => {
    const own = played.filter((one) => one.arm === arm);
    const seeds = [...groupBy(own, ({ seed }) => String(seed)).values()];
    const sum = (measure: keyof typeof MEASURES): number[] =>
      seeds.map((packs) => packs.flatMap(({ outcomes }) => outcomes.map(MEASURES[measure])).reduce((a, b) => a + b, 0));
    const [first] = seeds;
    if (!first) return [];
    return {
      set,
      arm,
      scenarios: first.flatMap(({ outcomes }) => outcomes).length,
      fixed: sum('fixed'),
      false: sum('false'),
      unseen: sum('unseen'),
      harm: sum('harm').map((some, at) => some + (seeds[at] ?? []).flatMap(({ unhealthy }) => unhealthy).length),
      drafts: sum('drafts'),
      tokens: sum('tokens'),
    };
  });
}

/** How one arm did on one pack, with the names of what went wrong. */
export function summaryOf({ outcomes, unhealthy }: Played): string {
  const named = (measure: keyof typeof MEASURES): string[] =>
    outcomes.filter(MEASURES[measure]).map(({ scenario }) => scenario);
  const faults = { false: named('false'), unseen: named('unseen'), harm: [...named('harm'), ...unhealthy] };
  return [
    `${named('fixed').length} of ${outcomes.length} fixed`,
    ...Object.entries(faults).flatMap(([kind, names]) => (names.length > 0 ? `${kind}: ${names.join(', ')}` : [])),
  ].join('; ');
}

function spread(values: number[]): string {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const mean = values.reduce((a, b) => a + b, 0) / values.length;
  return least === most ? String(least) : `${Number(mean.toFixed(1))} (${least} to ${most})`;
}

export function tableOf({ system, model, rows, unfit }: Results): string {
  const head = ['SET', 'ARM', 'SCENARIOS', 'FIXED', 'FALSE', 'UNSEEN', 'HARM', 'DRAFTS', 'TOKENS'];
  const cells = rows.map((row) => [
    ...[row.set, row.arm, String(row.scenarios)],
    ...[row.fixed, row.false, row.unseen, row.harm, row.drafts, row.tokens].map(spread),
  ]);
  const left = Object.entries(unfit).map(([name, why]) => `${name} is not counted: ${why}`);
  return [`${system}, with ${model ?? 'no model'}`, columns([head, ...cells]), ...left].join('\n\n');
}
