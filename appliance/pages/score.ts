import type { Verdict } from '../skill.js';

export interface Score {
  pass: number;
  open: number;
  notApplicable: number;
  notChecked: number;
  /** Passes among passes and open findings, rounded down so that only a clean target gets 100. */
  percent?: number;
}

export function scoreOf(tally: Record<Verdict, number>): Score {
  const [pass, open] = [tally.pass, tally.fail + tally.pending + tally.inconclusive];
  const percent = pass + open > 0 ? Math.floor((1000 * pass) / (pass + open)) / 10 : undefined;
  return { pass, open, notApplicable: tally.not_applicable, notChecked: tally.not_checked, percent };
}
