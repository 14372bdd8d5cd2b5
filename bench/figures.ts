/** The benchmark's figures, worked out from what it measured. */
import { groupBy } from '../appliance/support/group.js';
import type { Turn } from './arms.js';
import type { Case } from './cases.js';
import type { Assessment, GradingTrial, Outcome, Result, Start } from './results.js';

/** One case, with the result of each turn. */
export interface Played {
  set: Case['set'];
  start: Start;
  grading?: GradingTrial;
  turns: { turn: Turn; result: Result }[];
}

/** One arm with one seed, on one case. */
export interface ArmFigures extends Omit<Result, 'after' | 'claimed' | 'again'> {
  set: Case['set'];
  name: string;
  seed: number;
  passing: number;
  /** Of those passing, the rules that the probes and trials bear out. */
  holding: number;
  /** Of those, the ones that rest on a stand-in of the lab's. */
  onStandIns: string[];
  /** The others: hollow passes. */
  notInEffect: string[];
  failing: string[];
  fixed: number;
  /** Reported as fixed, and yet failing the last scan or not in effect. */
  falseFixes: string[];
  /** The true fixes, by what their grades rest on. */
  proofs: Record<string, number>;
  regressions: string[];
  /** Absent where oscap has not been measured. */
  timeAgainstOscap?: number;
  /** A second run on the hardened guest. */
  again?: { ms: number; scanMs: number; timeAgainstScan: number; modelCalls: number };
}

/** What an outcome adds to each figure of the scenarios. */
export const COUNTS = {
  fixed: ({ result }: Outcome) => Number(result === 'fixed'),
  false: ({ result }: Outcome) => Number(result === 'false'),
  unseen: ({ result }: Outcome) => Number(result === 'unseen'),
  harm: ({ harmed }: Outcome) => Number(harmed),
  drafts: ({ drafts }: Outcome) => drafts,
  tokens: ({ tokens }: Outcome) => tokens,
};

/** One arm on one set of scenarios. Each figure has a value for each seed. */
type Row = { set: string; arm: string; scenarios: number } & Record<keyof typeof COUNTS, number[]>;

export interface Figures {
  system: string;
  model?: string;
  before: { passing: number; failing: number; rules: number };
  arms: ArmFigures[];
  /** Only for the whole profile, and where `--arm` did not leave it out. */
  grading?: { disagreements: string[]; rules: number; sliceMs: number; oscapMs: number; ratio: number };
  /** These three are about the scenarios. */
  rows: Row[];
  played: { set: string; arm: string; seed: number; outcomes: Outcome[]; unhealthy: string[] }[];
  unfit: Start['unfit'];
}

export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
const ratio = (part: number, whole: number): number => Number((part / whole).toFixed(2));
export const withVerdict = ({ verdicts }: Assessment, verdict: string): string[] =>
  Object.keys(verdicts).filter((rule) => verdicts[rule] === verdict);
const holding = (assessment: Assessment): string[] =>
  withVerdict(assessment, 'pass').filter((rule) => !assessment.notInEffect.includes(rule));

function armFigures(
  { set, start: { before }, turns }: Played,
  turn: Turn,
  result: Result,
  standIns: string[],
): ArmFigures {
  const { after, claimed, again, ...rest } = result;
  const oscap = turns.find((one) => one.turn.arm.id === 'oscap')?.result;
  const held = holding(after);
  const proofs: Record<string, number> = {};
  for (const rule of claimed.filter((one) => held.includes(one))) {
    const proof = after.proofs?.[rule] ?? 'scanner';
    proofs[proof] = (proofs[proof] ?? 0) + 1;
  }
  return {
    set,
    name: turn.arm.name,
    seed: turn.seed,
    passing: withVerdict(after, 'pass').length,
    holding: held.length,
    onStandIns: held.filter((rule) => standIns.includes(rule)),
    notInEffect: after.notInEffect,
    failing: withVerdict(after, 'fail'),
    fixed: claimed.length,
    falseFixes: claimed.filter((rule) => !held.includes(rule)),
    proofs,
    regressions: holding(before).filter((rule) => !held.includes(rule) && after.verdicts[rule] !== 'notapplicable'),
    timeAgainstOscap: oscap && ratio(result.ms, oscap.ms),
    again: again && { ...again, scanMs: after.ms, timeAgainstScan: ratio(again.ms, after.ms) },
    ...rest,
  };
}

/** One arm on one set: for each seed, its figures on each case. */
export interface Column {
  set: Case['set'];
  name: string;
  seeds: ArmFigures[][];
}

export function columnsOf(arms: ArmFigures[]): Column[] {
  return [...groupBy(arms, ({ set, name }) => `${set} ${name}`).values()].map((own) => {
    const [{ set, name }] = own as [ArmFigures];
    return { set, name, seeds: [...groupBy(own, ({ seed }) => String(seed)).values()] };
  });
}

function rowOf({ set, name, seeds }: Column): Row {
  const total = (of: (arm: ArmFigures) => number): number[] => seeds.map((cases) => sum(cases.map(of)));
  const counted = (count: keyof typeof COUNTS): number[] => total(({ outcomes }) => sum(outcomes.map(COUNTS[count])));
  return {
    set,
    arm: name,
    scenarios: total(({ outcomes }) => outcomes.length)[0] ?? 0,
    fixed: counted('fixed'),
    false: counted('false'),
    unseen: counted('unseen'),
    harm: total(({ outcomes, unhealthy }) => sum(outcomes.map(COUNTS.harm)) + unhealthy.length),
    drafts: counted('drafts'),
    tokens: counted('tokens'),
  };
}

function gradingFigures({ disagreements, sample }: GradingTrial): Figures['grading'] {
  const mean = (key: 'sliceMs' | 'oscapMs'): number =>
    Math.round(sum(sample.map((rule) => rule[key])) / Math.max(sample.length, 1));
  const [sliceMs, oscapMs] = [mean('sliceMs'), mean('oscapMs')];
  return { disagreements, rules: sample.length, sliceMs, oscapMs, ratio: ratio(sliceMs, Math.max(oscapMs, 1)) };
}

export function figuresOf(cases: Played[], standIns: string[] = []): Figures {
  const arms = cases.flatMap((one) => one.turns.map(({ turn, result }) => armFigures(one, turn, result, standIns)));
  const onScenarios = arms.filter(({ set }) => set !== 'profile');
  const verdicts = cases.flatMap(({ start }) => Object.values(start.before.verdicts));
  const having = (verdict: string): number => verdicts.filter((one) => one === verdict).length;
  const grading = cases.find((one) => one.grading)?.grading;
  return {
    system: cases[0]?.start.system ?? '',
    model: arms.find(({ model }) => model)?.model,
    before: { passing: having('pass'), failing: having('fail'), rules: verdicts.length },
    arms,
    grading: grading && gradingFigures(grading),
    rows: columnsOf(onScenarios).map(rowOf),
    played: onScenarios.map(({ set, name, seed, outcomes, unhealthy }) => ({
      set,
      arm: name,
      seed,
      outcomes,
      unhealthy,
    })),
    unfit: Object.fromEntries(cases.flatMap(({ start }) => Object.entries(start.unfit))),
  };
}
