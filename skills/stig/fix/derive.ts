/** Finds the plans that follow from the rule and its check alone. */
import { distinct } from './grammar.js';
import { judge } from './review/judge.js';
import type { Candidate, Need } from './needs/need.js';
import { combinations } from './needs/routes.js';
import type { Situation } from './situation.js';

import type { Step } from '../subsystems/steps.js';

export interface Way {
  needs: Need[];
  /** The plans that survive review, the rule's own lines preferred. One: no real choice. None: the model must write. */
  plans: Step[][];
}

const MAX_TRIED = 32;

export function findWay(routes: Need[][], situation: Situation): Way {
  const credible = routes.filter((needs) => !needs.some((need) => need.doubtful));
  for (const needs of credible.length > 0 ? credible : routes) {
    const plans = plansFor(needs, situation);
    if (plans.length > 0) return { needs, plans };
  }
  // The model does best where the least is left open.
  const blanks = (needs: Need[]): number => needs.reduce((sum, need) => sum + (need.blanks ?? 0), 0);
  const [plainest = []] = (credible.length > 0 ? credible : routes).toSorted((a, b) => blanks(a) - blanks(b));
  return { needs: plainest, plans: [] };
}

function plansFor(needs: Need[], situation: Situation): Step[][] {
  const quotes = (picked: Candidate[]): number => picked.filter(({ quoted }) => quoted).length;
  const tried = combinations(
    needs.map(({ candidates }) => candidates),
    MAX_TRIED,
  ).toSorted((a, b) => quotes(b) - quotes(a));
  const plans = new Map<string, Step[]>();
  let best = 0;
  for (const picked of tried) {
    if (quotes(picked) < best) break;
    const steps = distinct(picked.flatMap((candidate) => candidate.steps));
    const judgement = judge({ steps }, situation, needs);
    if ('refused' in judgement) continue;
    plans.set(JSON.stringify(judgement.steps), steps);
    best = quotes(picked);
  }
  return [...plans.values()];
}
