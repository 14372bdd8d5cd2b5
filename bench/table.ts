/** The figures in words: a table for each set, with a column for each arm. */
import { columns } from '../appliance/cli/output.js';
import { groupBy } from '../appliance/support/group.js';
import { count } from '../appliance/support/text.js';
import { amounts } from '../appliance/support/words.js';
import { type ArmFigures, COUNTS, type Column, type Figures, columnsOf, sum } from './figures.js';
import type { Result } from './results.js';

/** A row's label, and its value for one arm on one case. A row that no arm has a value for is left out. */
type Measure = [string, (arm: ArmFigures) => number | undefined];

const seconds = (ms: number): number => Number((ms / 1000).toFixed(ms < 20_000 ? 1 : 0));

const ofScenarios = (label: string, of: keyof typeof COUNTS): Measure => [
  `  ${label}`,
  ({ set, outcomes }) => (set === 'profile' ? undefined : sum(outcomes.map(COUNTS[of]))),
];

const measures = (phases: string[]): Measure[] => [
  ['Scenarios', ({ set, outcomes }) => (set === 'profile' ? undefined : outcomes.length)],
  ofScenarios('fixed', 'fixed'),
  ofScenarios('falsely fixed', 'false'),
  ofScenarios('unseen', 'unseen'),
  ofScenarios('harmed', 'harm'),
  ofScenarios('drafts', 'drafts'),
  ofScenarios('tokens', 'tokens'),
  ['Rules that hold', (arm) => arm.holding],
  ['  by a stand-in', (arm) => arm.onStandIns.length],
  ['Rules passing the scanner', (arm) => arm.passing],
  ['Hollow passes', (arm) => arm.notInEffect.length],
  ['Rules failing', (arm) => arm.failing.length],
  ['Reported as fixed', (arm) => arm.fixed],
  ['False fixes', (arm) => arm.falseFixes.length],
  ['Regressions', (arm) => arm.regressions.length],
  ['Harm: failed guards', (arm) => arm.unhealthy.length],
  ['Attempts', (arm) => arm.attempts],
  ['Prompt tokens', (arm) => arm.tokens?.prompt],
  ['Completion tokens', (arm) => arm.tokens?.completion],
  ['Seconds', (arm) => seconds(arm.ms)],
  ...phases.map((phase): Measure => [`  ${phase}`, (arm) => arm.phases[phase] && seconds(arm.phases[phase])]),
  ['Time against oscap', (arm) => arm.timeAgainstOscap],
  ['Second run against one scan', (arm) => arm.again?.timeAgainstScan],
  ['Model calls in the second run', (arm) => arm.again?.modelCalls],
];

/** The sum over the cases. Where the seeds differ, their mean and range. */
function cell({ seeds }: Column, [, of]: Measure): string {
  const values = seeds.map((cases) => cases.flatMap((arm) => of(arm) ?? []));
  if (values.flat().length === 0) return '';
  const totals = values.map((some) => Number(sum(some).toFixed(2)));
  const [least, most] = [Math.min(...totals), Math.max(...totals)];
  return least === most ? String(least) : `${Number((sum(totals) / totals.length).toFixed(1))} (${least} to ${most})`;
}

/** The names behind the figures, from every case and seed. */
function lists({ name, seeds }: Column): string[] {
  const named: Record<string, (arm: ArmFigures) => string[]> = {
    'still failing': (arm) => arm.failing,
    'hollow passes': (arm) => arm.notInEffect,
    'false fixes': (arm) => arm.falseFixes,
    regressions: (arm) => arm.regressions,
    harm: (arm) => arm.unhealthy,
  };
  const tallied: Record<string, (arm: ArmFigures) => Record<string, number> | undefined> = {
    'true fixes by proof': (arm) => arm.proofs,
    'fixes by origin': (arm) => arm.origins,
    'reverts of file-only changes': (arm) => arm.fileReverts,
  };
  const tally = (of: (typeof tallied)[string]): string => {
    const totals: Record<string, number> = {};
    for (const [key, some] of seeds.flat().flatMap((arm) => Object.entries(of(arm) ?? {})))
      totals[key] = (totals[key] ?? 0) + some;
    return Object.keys(totals).length > 0 ? amounts(totals) : '';
  };
  return [
    ...Object.entries(named).map(([what, of]) => [what, [...new Set(seeds.flat().flatMap(of))].join(', ')]),
    ...Object.entries(tallied).map(([what, of]) => [what, tally(of)]),
  ].flatMap(([what, text]) => (text ? `${name}, ${what}: ${text}` : []));
}

function setOf([set, arms]: [string, Column[]]): string[] {
  const phases = new Set(arms.flatMap(({ seeds }) => seeds.flat().flatMap((arm) => Object.keys(arm.phases))));
  const rows = measures([...phases]).map((measure) => [measure[0], ...arms.map((arm) => cell(arm, measure))]);
  const head = [set === 'profile' ? 'The whole profile' : `The ${set} set`, ...arms.map(({ name }) => name)];
  return [columns([head, ...rows.filter((row) => row.slice(1).some(Boolean))]), arms.flatMap(lists).join('\n')];
}

function slices(grading: NonNullable<Figures['grading']>): string[] {
  return [
    `One rule: ${seconds(grading.sliceMs)} s from its slice, ${seconds(grading.oscapMs)} s by oscap --rule, a ratio of ${grading.ratio} over ${grading.rules} rules.`,
    `Rules whose slice and full scan disagree: ${grading.disagreements.join(', ') || 'none'}.`,
  ];
}

export function tableOf({ system, model, before, arms, grading, unfit }: Figures): string {
  return [
    `${system}, with ${model ?? 'no model'}. Before: ${before.passing} of ${before.rules} rules pass, and ${before.failing} fail.`,
    ...[...groupBy(columnsOf(arms), ({ set }) => set)].flatMap(setOf),
    ...(grading ? slices(grading) : []),
    ...Object.entries(unfit).map(([name, why]) => `${name} is not counted: ${why}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** How one arm did on one case, with the names of what went wrong. */
export function summaryOf({ outcomes, claimed, unhealthy }: Result): string {
  const named = (of: keyof typeof COUNTS): string[] => outcomes.filter(COUNTS[of]).map(({ scenario }) => scenario);
  const faults = { false: named('false'), unseen: named('unseen'), harm: [...named('harm'), ...unhealthy] };
  return [
    outcomes.length > 0
      ? `${named('fixed').length} of ${outcomes.length} fixed`
      : `${count(claimed.length, 'rule')} reported as fixed`,
    ...Object.entries(faults).flatMap(([kind, names]) => (names.length > 0 ? `${kind}: ${names.join(', ')}` : [])),
  ].join('; ');
}
